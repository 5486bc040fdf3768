// A simulated reserve, and a real one.

import { callApi, getProblem, WriteTracker } from "../api.js";
import { getVariables } from "../format.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { attribution, hasRole } from "../session.js";
import { createButton, createCard, runWhileBusy } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h, setChildren } from "../ui/dom.js";
import { clearError, createField, createInput, readValues, readVars, showError } from "../ui/form.js";
import { createNotice, createWarningNotices, renderServerText, showErrorToast } from "../ui/notices.js";
import { formatCount, renderBadge, renderMono, renderRange } from "../ui/values.js";
import { createScopeField } from "./scope-field.js";

/** @import { Reservation, Sequence } from "numero-api" */

const maxListedNumbers = 5;

/**
 * @param {Sequence} sequence
 * @param {() => Promise<void>} onReserved
 */
export function createReserveCard(sequence, onReserved) {
  const { key, format } = sequence;
  const scopeField = createScopeField(sequence);
  const result = h("div.stack.reserve-result", { ariaLive: "polite" });
  const errors = h("div.errors");
  const simulateButton = h("button.button.normal", t("Simulate"));
  /** @type {HTMLFormElement} */
  const form = h("form.stack",
    scopeField.elements,
    h("div.fields.narrow",
      [...getVariables(format)].map(([name, defaultValue]) =>
        createField(name, createInput(`vars.${name}`, { required: defaultValue === undefined, placeholder: defaultValue ?? "" })),
      ),
      createField(t("How many"), createInput("count", { type: "number", min: "1", max: "10000", value: "1", required: true })),
      createField(t("Document date"), createInput("date", { type: "date" })),
    ),
    h("div.actions", simulateButton, hasRole("reserve") && createButton(t("Reserve for real"), () => form.reportValidity() && runAction(reserve))),
    errors,
    result,
  );

  /** It is replaced after a success only, so that a repeat after a lost response takes no more numbers. */
  let tracker = new WriteTracker();

  function readRequest() {
    const { count, scope, date } = readValues(form);
    return { count: Number(count), scope, date, vars: readVars(form) };
  }

  /** @param {() => Promise<void>} action */
  async function runAction(action) {
    clearError(form);
    setChildren(result);
    await action().catch((error) => showError(form, error, errors));
  }

  function loadPreview() {
    return callApi("post", "/v1/sequences/{key}/preview", { path: { key }, body: readRequest() });
  }

  async function simulate() {
    setChildren(result, h("div", renderBadge([t("simulated: nothing was used up"), "plain"])), renderReservation(await loadPreview(), renderMono));
  }

  /** A conflict in the preview does not stop the reserve, because only a real request is recorded under Refusals. */
  async function renderExpectedOutcome() {
    try {
      const { numbers } = await loadPreview();
      return h("p.expected", renderRange(numbers[0], numbers.at(-1)));
    } catch (error) {
      const problem = getProblem(error);
      if (problem?.status !== 409) throw error;
      return createNotice("warn", t("This is expected to be refused, and then listed under Refusals"), renderServerText(problem.detail));
    }
  }

  async function reserve() {
    await scopeField.verify();
    const body = { ...readRequest(), ...attribution };
    const reservation = await showDialog({
      title: t("Reserve for real?"),
      body: [await renderExpectedOutcome(), h("p", t("Real numbers are used up for good. The ledger will mark them as reserved in the console."))],
      verb: t("Reserve"),
      action: () => callApi("post", "/v1/sequences/{key}/reserve", { path: { key }, body, tracker }),
    });
    if (!reservation) return;
    tracker = new WriteTracker();
    const renderLink = (/** @type {string} */ number) => h("a", { href: buildHash(["lookup"], { number, scope: body.scope }) }, renderMono(number));
    setChildren(result, h("div", renderBadge([t("issued"), "good"])), renderReservation(reservation, renderLink));
    // The numbers are issued, so a failed refresh must not look like a failed reserve.
    onReserved().catch(showErrorToast);
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    void runWhileBusy(simulateButton, () => runAction(simulate));
  };
  return createCard(t("Try it"), form);
}

/**
 * @param {Reservation} reservation
 * @param {(number: string) => HTMLElement} renderNumber
 */
function renderReservation({ numbers, warnings }, renderNumber) {
  const renderItems = (/** @type {string[]} */ listed) => listed.map((number) => h("li", renderNumber(number)));
  const list = numbers.length <= maxListedNumbers
    ? h("ol.numbers", renderItems(numbers))
    : h("ol.numbers", renderItems(numbers.slice(0, 3)), h("li.muted", t("… {count} more …", { count: formatCount(numbers.length - 4) })), renderItems(numbers.slice(-1)));
  return [list, ...createWarningNotices(warnings)];
}
