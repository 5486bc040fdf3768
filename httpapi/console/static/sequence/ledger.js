// Who took which number, with filters and CSV.

import { callApi, fetchBlob } from "../api.js";
import { saveCsv } from "../download.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { createButton, createEmptyState } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createField, createInput, createSelect, createDatalist, readValues } from "../ui/form.js";
import { createNotice } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderBadge, renderPairs, renderRange, renderStacked, renderStackedTime, renderTruncated } from "../ui/values.js";
import { recordKinds } from "../words.js";
import { createCounterFilters } from "./counter-filters.js";

/** @import { LedgerRecord, RecordKind } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/**
 * Renders who made a request, for whom and from where.
 * @param {{ caller?: string, caller_id?: string, actor?: string, source?: string }} attribution
 */
export function renderCaller({ caller, caller_id, actor, source }) {
  const sourceLabel = source === "console" ? renderBadge([t("console"), "warn"]) : source && h("span.muted", renderTruncated(source));
  return renderStacked(h("span.inline", renderTruncated(caller, caller_id && `${caller} (${caller_id})`), sourceLabel), renderTruncated(actor));
}

/**
 * @param {LedgerRecord} record
 * @param {boolean} repeats Whether numbers repeat, so that only the date identifies one.
 */
function renderNumbers({ number, last_number, first, last, count, scope, date }, repeats) {
  const numbers = number ? h("a", { href: buildHash(["lookup"], { number, scope, date: repeats ? date : undefined }) }, renderRange(number, last_number)) : renderRange(first, last);
  return renderStacked(numbers, count > 1 && t("In all: {count}", { count: formatCount(count) }));
}

/** @returns {Column<LedgerRecord>[]} */
export function getRecordColumns(repeats = false) {
  return [
    { label: t("Number"), cell: (record) => renderNumbers(record, repeats) },
    { label: t("Event"), cell: ({ kind, erased }) => h("span.inline", renderBadge(recordKinds[kind]), erased && kind !== "erased" && renderBadge(recordKinds.erased)) },
    { label: t("Document date"), kind: "date", cell: ({ date, period }) => (date || period) && renderStacked(date ?? "", period !== date && period) },
    { label: t("Recorded"), cell: (record) => renderStackedTime(record.time) },
    { label: t("Caller"), cell: renderCaller },
    {
      label: t("Details"),
      cell: ({ scope, reference, holder, reason, vars }) => renderPairs([
        [t("Scope"), scope], [t("Reference"), reference], [t("Holder"), holder], [t("Reason"), reason], ...Object.entries(vars ?? {}),
      ]),
    },
  ];
}

/** @type {import("./page.js").Tab} */
export async function renderLedgerTab(sequence, visit) {
  const { key, ledger, allow_repeats } = sequence;
  const { query } = visit;
  const createFilterInput = (/** @type {string} */ name, type = "text") => createInput(name, { type, value: query.get(name) ?? "" });
  const kinds = Object.fromEntries(Object.entries(recordKinds).map(([kind, [label]]) => [kind, label]));
  const source = createFilterInput("source");
  const filters = createCounterFilters(sequence, query);
  filters.append(
    createField(t("Event"), createSelect("kind", { "": t("Any"), ...kinds }, query.get("kind"))),
    createField(t("Reference"), createFilterInput("reference")),
    createField(t("Recorded from"), createFilterInput("from", "date")),
    createField(t("Recorded through"), createFilterInput("to", "date")),
    createField(t("Caller"), createFilterInput("caller")),
    createField(t("End user"), createFilterInput("actor")),
    createField(t("Source"), source),
    createDatalist(source, ["api", "cli", "console", "hold", "import"]),
  );

  /** Times are shown in the visitor's zone, so the dates are taken in it too. */
  function readConditions() {
    const { from, to, kind, ...texts } = readValues(filters);
    const toInstant = (/** @type {string} */ local) => new Date(local).toJSON() ?? local;
    return {
      ...texts,
      kind: /** @type {RecordKind | undefined} */ (kind),
      from: from && toInstant(`${from}T00:00`),
      to: to && toInstant(`${to}T23:59:59.999`),
    };
  }

  const list = await createPagedTable({
    visit,
    filters,
    columns: getRecordColumns(allow_repeats),
    load: (paging, signal) => callApi("get", "/v1/sequences/{key}/ledger", { path: { key }, query: { ...paging, ...readConditions(), order: "desc" }, signal }),
    empty: createEmptyState(t("No records yet"), t("Each number that is reserved will be listed here.")),
  });
  const downloadCsv = () => saveCsv(fetchBlob("/v1/sequences/{key}/ledger", { path: { key }, query: { ...readConditions(), format: "csv" } }), `${key}-ledger.csv`);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return [
    ledger === false && createNotice("warn", t("This sequence does not record its numbers")),
    filters,
    h("div.bar", h("p.muted", t("Newest first. Times are in {zone}.", { zone })), createButton(t("Download CSV"), downloadCsv, { icon: "download" })),
    list.element,
  ];
}
