// The list of sequences.

import { callApi } from "../api.js";
import { getVariables } from "../format.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { canEditDefinitions, isScopeBound } from "../session.js";
import { createEmptyState, createLinkButton, createPage } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createFilterSelect, createSearchInput, readValues } from "../ui/form.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderFormat, renderEnabledBadge, renderMono, renderStacked, renderUsage } from "../ui/values.js";

/** @import { Sequence } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @param {AbortSignal} signal */
export async function loadCategories(signal) {
  return (await callApi("get", "/v1/categories", { query: { page_size: 1000 }, signal })).items;
}

/**
 * The next number, or why there is no single one.
 * @param {Sequence} sequence
 */
export function renderNextNumber({ next, scoped, format, enabled }) {
  if (next) return renderMono(next);
  if (scoped) return h("span.muted", t("Depends on the scope"));
  if (getVariables(format).size) return h("span.muted", t("Depends on variables"));
  return enabled ? h("span.muted", t("None can be issued")) : renderMono(undefined);
}

/** @type {import("../router.js").Page} */
export async function renderSequencesPage(visit) {
  const { query, signal } = visit;
  const selectedCategory = query.get("category");
  const category = createFilterSelect("category", t("Category"), { "": t("All categories"), ...(selectedCategory && { [selectedCategory]: selectedCategory }) }, query);
  const status = createFilterSelect("enabled", t("Status"), { "": t("Any status"), true: t("enabled"), false: t("disabled") }, query);
  const filters = h("form.toolbar", { role: "search" }, createSearchInput(t("Search by name, key or number"), query), category, status);
  const createNewButton = () => canEditDefinitions() && createLinkButton(t("New sequence"), buildHash(["new"]), { icon: "plus", look: "primary" });

  const [categories, list] = await Promise.all([loadCategories(signal), createPagedTable({
    visit,
    filters,
    load(paging, signal) {
      const { q, category, enabled } = readValues(filters);
      return callApi("get", "/v1/sequences", { query: { ...paging, q, category, enabled: enabled ? enabled === "true" : undefined }, signal });
    },
    columns: /** @type {Column<Sequence>[]} */ ([
      { label: t("Sequence"), cell: ({ key, name }) => renderStacked(h("a.row-link", { href: buildHash(["sequences", key]) }, h("bdi", name || key)), name && renderMono(key)) },
      { label: t("Next number"), cell: (sequence) => renderStacked(renderNextNumber(sequence), renderFormat(sequence.format)) },
      { label: t("Category"), cell: ({ category }) => category },
      { label: t("Issued"), kind: "number", hidden: isScopeBound(), cell: ({ issued }) => formatCount(issued) },
      { label: t("Maximum used"), cell: ({ max_used }) => renderUsage(max_used) },
      { label: t("Status"), cell: ({ enabled }) => renderEnabledBadge(enabled) },
    ]),
    empty: createEmptyState(t("No sequences yet"), t("A sequence numbers one kind of document, such as orders or invoices."), createNewButton()),
  })]);
  category.append(...categories.filter((name) => name !== selectedCategory).map((name) => new Option(name, name)));

  return createPage({ title: t("Sequences"), actions: createNewButton() }, filters, list.element);
}
