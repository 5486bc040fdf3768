// The dialog that closes and reopens periods.

import { callApi, getProblem } from "../api.js";
import { t } from "../i18n.js";
import { attribution, isScopeBound } from "../session.js";
import { createFacts } from "../ui/blocks.js";
import { createEffectReview, showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createInput, createSelect, readValues } from "../ui/form.js";
import { ConsoleError, createNotice, showToast } from "../ui/notices.js";
import { createScopeField } from "./scope-field.js";

/** @import { Sequence } from "numero-api" */

/**
 * Returns today's date in a time zone, as 2024-03-15.
 * @param {string | undefined} timeZone
 */
function getToday(timeZone = "UTC") {
  return new Intl.DateTimeFormat("sv", { timeZone }).format();
}

/**
 * The first submit shows the effect, and the second applies it.
 * @param {Sequence} sequence
 */
export async function closePeriods(sequence) {
  const { key, scoped, timezone } = sequence;
  const loadClosedThrough = async () => (await callApi("get", "/v1/sequences/{key}", { path: { key } })).closed_through;
  const review = createEffectReview();
  const scopeField = createScopeField(sequence, isScopeBound() ? { required: true } : { placeholder: t("All") });
  const laterScopes = createSelect("later_scopes", { keep: t("Leave them closed"), reopen: t("Reopen them") });
  const laterScopesField = createField(t("Scopes that are closed through a later date"), laterScopes);
  laterScopesField.hidden = true;

  const outcome = await showDialog({
    title: t("Close periods"),
    body: [
      h("p", t("A closed date takes no more numbers, voids or claims.")),
      createFacts([[scoped ? t("All scopes are closed through") : t("Closed through"), (await loadClosedThrough()) ?? t("Nothing is closed")]]),
      createField(t("Up to and including"), createInput("through", { type: "date", required: true })),
      ...scopeField.elements,
      laterScopesField,
      review.element,
    ],
    verb: t("Close periods"),
    async action(form) {
      const { through = "", scope } = readValues(form);
      const knownScope = await scopeField.verify();
      const closedThrough = knownScope ? knownScope.closed_through : await loadClosedThrough();
      const laterScopesChoice = scope || laterScopesField.hidden ? undefined : laterScopes.value;
      const reopen = (closedThrough !== undefined && through < closedThrough) || laterScopesChoice === "reopen";
      const body = { through, scope, reopen, keep_later: laterScopesChoice === "keep" && !reopen, ...attribution };
      if (!review.isReviewed(body)) {
        const changesNothing = through === closedThrough && !reopen;
        review.show(changesNothing ? renderNoEffect(through) : renderEffect(closedThrough, body, getToday(timezone)), changesNothing ? undefined : body);
        return false;
      }
      try {
        const result = await callApi("post", "/v1/sequences/{key}/close", { path: { key }, body });
        return reopen || result.reopen ? t("Reopened after {date}", { date: through }) : t("Closed through {date}", { date: through });
      } catch (error) {
        const problem = getProblem(error);
        if (!scoped || scope || problem?.code !== "conflict" || problem.field !== "through") throw error;
        laterScopesField.hidden = false;
        review.element.replaceChildren();
        throw new ConsoleError(t("Nothing was closed yet: some scope is closed through a later date"), { field: "later_scopes" });
      }
    },
  });
  if (outcome) showToast(outcome);
}

/** @param {string} through */
function renderNoEffect(through) {
  return createNotice("info", t("Nothing changes: it is already closed through {date}.", { date: through }));
}

/**
 * @param {string | undefined} closedThrough The present date.
 * @param {{ through: string, reopen: boolean }} request
 * @param {string} today
 */
function renderEffect(closedThrough, { through, reopen }, today) {
  const stopsReserves = through >= today;
  return createNotice(reopen || stopsReserves ? "bad" : "warn",
    reopen ? t("This reopens every date after {date}", { date: through }) : t("This closes every date through {date}", { date: through }),
    h("p", t("Closed through"), ": ", closedThrough ?? "—", " → ", through),
    stopsReserves && h("p", t("That includes today: every reserve will be refused until {date} has passed.", { date: through })),
    h("p", t("Press again to go ahead.")),
  );
}
