// Finds what became of a number, in any sequence of the tenant.

import { callApi, WriteTracker } from "../api.js";
import { t } from "../i18n.js";
import { buildHash, navigate } from "../router.js";
import { getRecordColumns } from "../sequence/ledger.js";
import { findScope, findSimilarScopes } from "../sequence/scope-field.js";
import { attribution, hasRole } from "../session.js";
import { createButton, createEmptyState, createFacts, createPage } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createInput, readValues } from "../ui/form.js";
import { createErrorNotice, createNotice, renderServerText, showNoChangeToast, showToast } from "../ui/notices.js";
import { createTable } from "../ui/table.js";
import { renderBadge, renderMono } from "../ui/values.js";
import { statuses } from "../words.js";

/** @import { Explanation } from "numero-api" */

/** @typedef {{ number: string, scope: string, date?: string }} NumberQuery */

const maxMatches = 50;

/** @type {import("../router.js").Page} */
export async function renderLookupPage({ query, signal }) {
  const number = query.get("number") ?? "";
  const scope = query.get("scope") ?? "";
  // Only a link from the ledger of a sequence whose numbers repeat has a date.
  const date = query.get("date") ?? undefined;
  const form = h("form.toolbar.lookup", { role: "search" },
    createInput("number", { type: "search", value: number, required: true, autofocus: true, placeholder: t("Paste a number"), ariaLabel: t("Number") }),
    createInput("scope", { value: scope, placeholder: t("Scope (optional)"), ariaLabel: t("Scope") }),
    date && createInput("date", { type: "date", value: date, ariaLabel: t("Document date") }),
    h("button.button.primary", t("Find")),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    navigate(buildHash(["lookup"], readValues(form)));
  };
  return createPage({ title: t("Find a number"), below: t("Learn which sequence issued it, when and to whom.") },
    form,
    number && (await renderResults({ number, scope, date }, signal).catch((error) => (signal.aborted ? undefined : createErrorNotice(error)))),
  );
}

/**
 * @param {NumberQuery} query
 * @param {AbortSignal} signal
 */
async function renderResults(query, signal) {
  const { number, scope } = query;
  /** @type {Explanation[]} */
  const explanations = [];
  /** @type {string | undefined} */
  let page_token;
  do {
    const page = await callApi("get", "/v1/explain", { query: { ...query, near: true, page_token, page_size: maxMatches }, signal });
    explanations.push(...page.items);
    page_token = page.next_page_token;
  } while (page_token && explanations.length < maxMatches);

  if (!explanations.length) {
    const advice = scope ? t("Check the spelling and the tenant.") : t("Check the spelling and the tenant. Without a scope, a scoped sequence is listed only if it has used the number.");
    return h("div.listing", createEmptyState(t("No sequence prints this number"), advice));
  }
  // A sequence that has used the number comes before one that only could, and an exact match before a near one.
  const getRank = (/** @type {Explanation} */ explanation) => 2 * Number(explanation.status === "unissued") + Number(explanation.number !== number);
  explanations.sort((left, right) => getRank(left) - getRank(right));
  // Many formats can read a near match, which is noise beside a better result.
  const relevant = explanations.filter((explanation) => getRank(explanation) < 3 || getRank(explanations[0]) === 3);
  const cards = await Promise.all(relevant.slice(0, maxMatches).map((explanation) => renderMatch(explanation, query)));
  return [...cards, page_token ? h("p.hint", t("There are more matches. Give a scope to narrow them.")) : null];
}

/**
 * @param {Explanation} explanation
 * @param {NumberQuery} query
 */
async function renderMatch(explanation, query) {
  const { sequence, number, scope, status, detail, value, period, records } = explanation;
  const isUnknownScope = scope && status === "unissued" && !(await findScope(sequence, scope));
  const canVoid = hasRole("reserve") && ["issued", "claimed", "imported"].includes(status);
  return h("section.card.explanation",
    number !== query.number && createNotice("info", t("Near match: the number differs from what you typed")),
    h("header",
      h("h2", renderMono(number), renderBadge(isUnknownScope ? [t("unknown scope"), "warn"] : statuses[status])),
      canVoid && createButton(t("Void"), () => voidNumber(explanation, query.date)),
    ),
    // For the other statuses the detail only repeats the badge.
    isUnknownScope ? await renderUnknownScope(sequence, number, scope) : ["skipped", "unissued", "unknown"].includes(status) && renderServerText(detail),
    createFacts([
      [t("Sequence"), h("a", { href: buildHash(["sequences", sequence]) }, renderMono(sequence))],
      [t("Scope"), scope],
      [t("Period"), period],
      [t("Value"), value && renderMono(value)],
    ]),
    records.length > 0 && createTable(getRecordColumns(), records),
  );
}

/**
 * @param {string} key
 * @param {string} number
 * @param {string} scope
 */
async function renderUnknownScope(key, number, scope) {
  const links = (await findSimilarScopes(key, scope)).map((similar) => h("a", { href: buildHash(["lookup"], { number, scope: similar }) }, h("bdi", similar)));
  return createNotice("warn", t("There is no scope {name}", { name: scope }), links.length > 0 && h("p.inline", t("Did you mean:"), links));
}

/**
 * @param {Explanation} explanation
 * @param {string | undefined} date
 */
async function voidNumber({ sequence, number, scope, period }, date) {
  const tracker = new WriteTracker();
  const result = await showDialog({
    title: t("Void {number}?", { number }),
    body: [
      createFacts([[t("Sequence"), renderMono(sequence)], [t("Scope"), scope], [t("Period"), period]]),
      h("p", t("It is marked as unused and is never issued again. This cannot be undone.")),
      createField(t("Reason"), createInput("reason", { required: true })),
    ],
    verb: t("Void"),
    danger: true,
    action: (form) => callApi("post", "/v1/sequences/{key}/void", { path: { key: sequence }, body: { number, scope, date, reason: readValues(form).reason, ...attribution }, tracker }),
  });
  if (!result) return;
  if (result.changed || tracker.outcomeUnknown) showToast(t("Number voided"));
  else showNoChangeToast(t("It was voided already. Your reason was not saved."));
  navigate();
}
