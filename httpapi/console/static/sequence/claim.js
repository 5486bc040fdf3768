// The dialog that claims a number.

import { callApi, WriteTracker } from "../api.js";
import { t } from "../i18n.js";
import { attribution } from "../session.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createInput, readValues } from "../ui/form.js";
import { showToast } from "../ui/notices.js";
import { createScopeField } from "./scope-field.js";

/** @param {import("numero-api").Sequence} sequence */
export async function claimNumber(sequence) {
  const scopeField = createScopeField(sequence);
  const tracker = new WriteTracker();
  const claim = await showDialog({
    title: t("Claim a number"),
    body: [
      h("p", t("For a number that was typed by hand. The counter will step over it.")),
      createField(t("Number"), createInput("number", { required: true })),
      sequence.allow_repeats && createField(t("Document date"), createInput("date", { type: "date" })),
      ...scopeField.elements,
    ],
    verb: t("Claim"),
    async action(form) {
      await scopeField.verify();
      const { number = "", scope, date } = readValues(form);
      return callApi("post", "/v1/sequences/{key}/claim", { path: { key: sequence.key }, body: { number, scope, date, ...attribution }, tracker });
    },
  });
  if (claim) showToast(t("Number claimed"), claim.warnings);
}
