// The counts of a period by status, and its signed evidence.

import { callApi, fetchBlob } from "../api.js";
import { saveCsv, saveFile } from "../download.js";
import { t } from "../i18n.js";
import { isScopeBound } from "../session.js";
import { createButton, createCopyButton, createEmptyState } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createDatalist, createField, createInput, readValues } from "../ui/form.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderBadge, renderRange } from "../ui/values.js";
import { statuses } from "../words.js";
import { createCounterFilters, getCounterColumns, readCounterFilters } from "./counter-filters.js";

/** @import { ReportItem, Sequence, StatusCounts } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("./page.js").Tab} */
export async function renderReportTab(sequence, visit) {
  const { key } = sequence;
  const { items: counters } = await callApi("get", "/v1/sequences/{key}/counters", { path: { key }, query: { order: "desc", page_size: 100 }, signal: visit.signal });
  const periods = [...new Set(counters.map(({ period }) => period).filter(Boolean))].sort().reverse();
  const query = visit.query.size ? visit.query : new URLSearchParams({ period: periods[0] ?? "" });
  const filters = createCounterFilters(sequence, query, periods);

  // A report reads every record of its period, so the page does not wait for it.
  const placeholder = h("div.listing", { ariaBusy: "true" }, createEmptyState(t("Counting the records…")));
  createPagedTable({
    visit,
    filters,
    load: (paging, signal) => callApi("get", "/v1/sequences/{key}/report", { path: { key }, query: { ...paging, ...readCounterFilters(filters) }, signal }),
    columns: /** @type {Column<ReportItem>[]} */ ([
      ...getCounterColumns(sequence),
      { label: t("Numbers"), cell: ({ first_number, last_number, first, last }) => (first_number ? renderRange(first_number, last_number) : renderRange(first, last)) },
      { label: t("Issued"), kind: "number", cell: ({ counts }) => formatCount(counts.issued) },
      { label: t("Other statuses"), cell: ({ counts }) => renderOtherCounts(counts) },
      { label: t("Closed through"), kind: "date", cell: ({ closed_through }) => closed_through },
    ]),
    empty: createEmptyState(t("No counters yet"), t("A counter is made by the first reserve of its period.")),
  }).then(({ element }) => placeholder.replaceWith(element), reportError);

  const downloadCsv = () => saveCsv(fetchBlob("/v1/sequences/{key}/report", { path: { key }, query: { ...readCounterFilters(filters), format: "csv" } }), `${key}-report.csv`);
  return [
    filters,
    h("div.bar",
      h("p.muted", t("Each number counts under the status that it has now.")),
      h("div.actions",
        createButton(t("Download CSV"), downloadCsv, { icon: "download" }),
        !isScopeBound() && createButton(t("Audit export"), () => exportEvidence(sequence, readValues(filters).period, periods), { icon: "download" }),
      ),
    ),
    placeholder,
  ];
}

/** @param {StatusCounts} counts */
function renderOtherCounts(counts) {
  const names = /** @type {(keyof StatusCounts)[]} */ (Object.keys(counts)).filter((name) => name !== "issued" && counts[name] > 0);
  return names.length > 0 && h("span.inline", names.map((name) => renderBadge([`${statuses[name][0]}: ${formatCount(counts[name])}`, statuses[name][1]])));
}

/**
 * @param {Sequence} sequence
 * @param {string | undefined} selectedPeriod
 * @param {string[]} periods The periods of the sequence's counters. It is empty if they never reset.
 */
async function exportEvidence({ key, resolved_reset }, selectedPeriod, periods) {
  const publicKey = h("pre.secret", (await callApi("get", "/v1/audit-key")).public_key);
  const period = createInput("period", { required: resolved_reset !== "never", value: periods.find((name) => name === selectedPeriod) ?? periods[0] ?? "" });
  await showDialog({
    title: t("Audit export"),
    body: [
      h("p", t("A ZIP file with every record and the report of one period, for all scopes, under a signed checkpoint.")),
      periods.length > 0 && createField(t("Period"), period),
      createDatalist(period, periods),
      h("p", t("The auditor verifies it offline with this public key. Send the key separately.")),
      h("div.copyable", publicKey, createCopyButton(publicKey)),
      h("pre", "numero audit verify FILE --public-key KEY"),
    ],
    verb: t("Download"),
    action(form) {
      const { period } = readValues(form);
      return saveFile(fetchBlob("/v1/sequences/{key}/audit-export", { path: { key }, query: { period } }), `${key}-audit-${period ?? "all"}.zip`);
    },
  });
}
