// The filters and columns that the lists of a sequence share.

import { t } from "../i18n.js";
import { h } from "../ui/dom.js";
import { createDatalist, createField, createInput, readValues } from "../ui/form.js";
import { renderPairs, renderTruncated } from "../ui/values.js";
import { createScopeDatalist } from "./scope-field.js";

/** @import { Counter, Sequence } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/**
 * Returns the controls of a toolbar that select one scope of a scoped sequence.
 * @param {Sequence} sequence
 * @param {URLSearchParams} query
 */
export function createScopeFilter({ key, scoped }, query) {
  const control = createInput("scope", { type: "search", value: query.get("scope") ?? "", placeholder: t("Scope, in full"), ariaLabel: t("Scope") });
  return scoped ? [control, createScopeDatalist(key, control)] : [];
}

/**
 * Returns a form that selects by period, document date and scope.
 * @param {Sequence} sequence
 * @param {URLSearchParams} query
 * @param {string[]} [periods] Suggestions.
 */
export function createCounterFilters({ key, scoped }, query, periods = []) {
  const createFilterInput = (/** @type {string} */ name, type = "text") => createInput(name, { type, value: query.get(name) ?? "" });
  const period = Object.assign(createFilterInput("period"), { placeholder: "2026, 2026-12" });
  const scope = createFilterInput("scope");
  return h("form.filters",
    createField(t("Period"), period),
    createDatalist(period, periods),
    createField(t("Dated from"), createFilterInput("date_from", "date")),
    createField(t("Dated through"), createFilterInput("date_to", "date")),
    scoped && [createField(t("Scope"), scope), createScopeDatalist(key, scope)],
  );
}

/** @param {HTMLFormElement} filters */
export function readCounterFilters(filters) {
  const { period, date_from, date_to, scope } = readValues(filters);
  return { period, date_from, date_to, scope };
}

/**
 * Returns the columns that identify a row's counter.
 * @param {Sequence} sequence
 * @returns {Column<Pick<Counter, "scope" | "per" | "period">>[]}
 */
export function getCounterColumns({ scoped, per }) {
  return [
    { label: t("Scope"), hidden: !scoped, cell: ({ scope }) => renderTruncated(scope) },
    { label: t("Variables"), hidden: !per?.length, cell: (row) => renderPairs(Object.entries(row.per ?? {})) },
    { label: t("Period"), kind: "date", cell: ({ period }) => period || t("All time") },
  ];
}
