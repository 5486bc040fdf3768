// The granted ranges that a sequence issues from.

import { callApi } from "../api.js";
import { printsRangeLabel } from "../format.js";
import { t } from "../i18n.js";
import { attribution, hasRole } from "../session.js";
import { createButton, createEmptyState } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createDigitsInput, createField, createInput, readValues } from "../ui/form.js";
import { showToast } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderBadge, renderMono, renderRange, renderTruncated } from "../ui/values.js";
import { rangeStatuses } from "../words.js";
import { createScopeFilter } from "./counter-filters.js";
import { createScopeField } from "./scope-field.js";

/** @import { Range, Sequence } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("./page.js").Tab} */
export async function renderRangesTab(sequence, visit) {
  const { key, scoped } = sequence;
  const filters = h("form.toolbar", createScopeFilter(sequence, visit.query));
  const list = await createPagedTable({
    visit,
    filters,
    load: (paging, signal) => callApi("get", "/v1/sequences/{key}/ranges", { path: { key }, query: { ...paging, scope: readValues(filters).scope }, signal }),
    columns: /** @type {Column<Range>[]} */ ([
      { label: t("Values"), cell: ({ first, last }) => renderRange(first, last) },
      { label: t("Scope"), hidden: !scoped, cell: ({ scope }) => renderTruncated(scope) },
      { label: t("Label"), cell: ({ label }) => renderMono(label) },
      { label: t("Valid from"), kind: "date", cell: ({ valid_from }) => valid_from },
      { label: t("Valid through"), kind: "date", cell: ({ valid_through }) => valid_through },
      { label: t("Status"), cell: ({ status }) => renderBadge(rangeStatuses[status]) },
      { label: t("Remaining"), kind: "number", cell: ({ remaining }) => formatCount(remaining) },
    ]),
    empty: createEmptyState(t("No ranges yet"), t("This sequence issues nothing until a range is added.")),
  });
  const addButton = hasRole("manage") && createButton(t("Add a range"), () => addRange(sequence).then(list.refresh), { icon: "plus" });
  return [h("div.bar", filters, h("div.actions", addButton)), list.element];
}

/** @param {Sequence} sequence */
async function addRange(sequence) {
  const scopeField = createScopeField(sequence);
  const range = await showDialog({
    title: t("Add a range"),
    body: [
      h("p", t("Ranges are used in the order added. A range cannot be changed or removed.")),
      ...scopeField.elements,
      h("div.fields",
        createField(t("First value"), createDigitsInput("first", { required: true })),
        createField(t("Last value"), createDigitsInput("last", { required: true })),
        createField(t("Valid from"), createInput("valid_from", { type: "date" })),
        createField(t("Valid through"), createInput("valid_through", { type: "date" })),
      ),
      printsRangeLabel(sequence.format) && createField(t("Label"), createInput("label", { required: true }), t("It is printed in each number of this range.")),
    ],
    verb: t("Add"),
    async action(form) {
      await scopeField.verify();
      const { scope, label, first = "", last = "", valid_from, valid_through } = readValues(form);
      return callApi("post", "/v1/sequences/{key}/ranges", { path: { key: sequence.key }, body: { scope, label, first, last, valid_from, valid_through, ...attribution } });
    },
  });
  // The server accepts a range that it has already, so the toast states the result.
  if (range) showToast(t("The range has {count} values left", { count: formatCount(range.remaining) }), range.warnings);
}
