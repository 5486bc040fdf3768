// A sequence's counters.

import { callApi } from "../api.js";
import { isPermuted } from "../format.js";
import { t } from "../i18n.js";
import { hasRole } from "../session.js";
import { createButton, createEmptyState } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createSearchInput, readValues } from "../ui/form.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderMono, renderBadge, renderRange, renderUsage } from "../ui/values.js";
import { advanceCounter } from "./advance.js";
import { claimNumber } from "./claim.js";
import { closePeriods } from "./close.js";
import { createScopeFilter, getCounterColumns } from "./counter-filters.js";

/** @import { Counter } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("./page.js").Tab} */
export async function renderCountersTab(sequence, visit) {
  const { key, scoped, per } = sequence;
  const hasSeveralSeries = Boolean(scoped || per?.length);
  const filters = h("form.toolbar", { role: "search" },
    hasSeveralSeries && createSearchInput(t("Search counters"), visit.query),
    visit.query.has("scope") && createScopeFilter(sequence, visit.query),
  );
  const canAdvance = hasRole("manage") && !isPermuted(sequence.format);

  const isBeforeRestart = (/** @type {Counter} */ counter) => (counter.restarts ?? 0) < (sequence.restarts ?? 0);
  /** The others are advanced by a number, or not at all. */
  const isSelectableByDate = (/** @type {Counter} */ counter) => !counter.erased && counter.reset !== "hourly" && !counter.range && !isBeforeRestart(counter);

  /**
   * @param {Promise<unknown>} dialog
   * @returns {Promise<void>}
   */
  const refreshAfter = (dialog) => dialog.then(list.refresh);

  /** @type {Column<Counter>[]} */
  const columns = [
    ...getCounterColumns(sequence),
    { label: t("Range"), hidden: !sequence.ranges, cell: ({ range }) => renderRange(range?.first, range?.last) },
    { label: t("Last value"), kind: "number", cell: (counter) => h("span.inline", isBeforeRestart(counter) && renderBadge([t("before a restart"), "plain"]), renderMono(counter.last)) },
    { label: t("Issued"), kind: "number", cell: ({ issued }) => formatCount(issued) },
    { label: t("Document dates"), cell: ({ first_date, last_date }) => renderRange(first_date, last_date) },
    { label: t("Maximum used"), hidden: sequence.max_used === undefined, cell: ({ max_used }) => renderUsage(max_used) },
    {
      label: t("Actions"),
      kind: "controls",
      hidden: !canAdvance,
      cell: (counter) => isSelectableByDate(counter) && createButton(t("Advance"), () => refreshAfter(advanceCounter(sequence, counter)), { look: "quiet" }),
    },
  ];
  const list = await createPagedTable({
    visit,
    filters,
    columns,
    load(paging, signal) {
      const { q, scope } = readValues(filters);
      const order = hasSeveralSeries ? /** @type {const} */ ({ sort: "name" }) : /** @type {const} */ ({ order: "desc" });
      return callApi("get", "/v1/sequences/{key}/counters", { path: { key }, query: { ...paging, q, scope, ...order }, signal });
    },
    empty: createEmptyState(t("No counters yet"), t("A counter is made by the first reserve of its period.")),
  });
  const actions = h("div.actions",
    hasRole("manage") && createButton(t("Close periods"), () => closePeriods(sequence)),
    hasRole("reserve") && createButton(t("Claim a number"), () => refreshAfter(claimNumber(sequence))),
    canAdvance && createButton(t("Advance a counter"), () => refreshAfter(advanceCounter(sequence))),
  );
  return [h("div.bar", filters, actions), list.element];
}
