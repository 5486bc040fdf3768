// The read-only lists: gaps, refused reserves and revisions.

import { callApi, fetchBlob } from "../api.js";
import { renderChangeList } from "../definition.js";
import { saveCsv } from "../download.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { createButton, createEmptyState } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { renderServerText } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { renderBadge, renderFormat, renderMono, renderRange, renderStacked, renderStackedTime, renderTruncated } from "../ui/values.js";
import { gapCauses, problemTitles } from "../words.js";
import { createCounterFilters, getCounterColumns, readCounterFilters } from "./counter-filters.js";
import { renderCaller } from "./ledger.js";

/** @import { Gap, Refusal, Revision } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("./page.js").Tab} */
export async function renderGapsTab(sequence, visit) {
  const { key } = sequence;
  const filters = createCounterFilters(sequence, visit.query);
  /** @type {Column<Gap>[]} */
  const columns = [
    ...getCounterColumns(sequence),
    { label: t("Values"), cell: ({ first, last, number, scope }) => renderStacked(renderRange(first, last), number && h("a", { href: buildHash(["lookup"], { number, scope }) }, renderMono(number))) },
    { label: t("Cause"), cell: ({ cause, reason }) => renderStacked(renderBadge(gapCauses[cause]), reason) },
    { label: t("Time"), cell: (gap) => renderStackedTime(gap.time) },
    { label: t("Caller"), cell: ({ caller }) => renderTruncated(caller) },
  ];
  const list = await createPagedTable({
    visit,
    filters,
    columns,
    load: (paging, signal) => callApi("get", "/v1/sequences/{key}/gaps", { path: { key }, query: { ...paging, ...readCounterFilters(filters), order: "desc" }, signal }),
    empty: createEmptyState(t("No gaps"), t("Values that were skipped, voided or held and never confirmed are listed here.")),
  });
  const downloadCsv = () => saveCsv(fetchBlob("/v1/sequences/{key}/gaps", { path: { key }, query: { ...readCounterFilters(filters), format: "csv" } }), `${key}-gaps.csv`);
  return [filters, h("div.bar", h("div.actions", createButton(t("Download CSV"), downloadCsv, { icon: "download" }))), list.element];
}

/** @type {import("./page.js").Tab} */
export async function renderRefusalsTab({ key, scoped }, visit) {
  const list = await createPagedTable({
    visit,
    load: (query, signal) => callApi("get", "/v1/sequences/{key}/refusals", { path: { key }, query, signal }),
    columns: /** @type {Column<Refusal>[]} */ ([
      { label: t("Cause"), cell: ({ code, detail }) => renderStacked(problemTitles[code], renderServerText(detail)) },
      { label: t("Scope"), hidden: !scoped, cell: ({ scope }) => renderTruncated(scope) },
      { label: t("Reference"), cell: ({ reference }) => renderTruncated(reference) },
      { label: t("Time"), cell: (refusal) => renderStackedTime(refusal.time) },
      { label: t("Caller"), cell: renderCaller },
    ]),
    empty: createEmptyState(t("No refusals"), t("Reserves that were recently refused are listed here.")),
  });
  return list.element;
}

/** @type {import("./page.js").Tab} */
export async function renderRevisionsTab({ key }, visit) {
  /** @param {Revision & { before?: Revision }} revision */
  function renderChanges({ definition, deleted, before }) {
    if (deleted) return renderBadge([t("deleted"), "bad"]);
    if (before && !before.deleted) return renderChangeList(before.definition, definition);
    return h("span.inline", renderBadge([t("created"), "good"]), renderFormat(definition.format));
  }

  const list = await createPagedTable({
    visit,
    async load(query, signal) {
      const { items, next_page_token } = await callApi("get", "/v1/sequences/{key}/revisions", { path: { key }, query, signal });
      // The last row is compared with the first of the next page.
      const older = next_page_token ? await callApi("get", "/v1/sequences/{key}/revisions", { path: { key }, query: { page_size: 1, page_token: next_page_token }, signal }) : undefined;
      return { items: items.map((item, index) => ({ ...item, before: items[index + 1] ?? older?.items[0] })), next_page_token };
    },
    columns: /** @type {Column<Revision & { before?: Revision }>[]} */ ([
      { label: t("Revision"), cell: ({ revision }) => h("strong", String(revision)) },
      { label: t("Changes"), cell: renderChanges },
      { label: t("Time"), cell: (revision) => renderStackedTime(revision.time) },
      { label: t("Caller"), cell: renderCaller },
    ]),
    empty: createEmptyState(t("There is no more")),
  });
  return list.element;
}
