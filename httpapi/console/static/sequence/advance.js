// The dialog that advances a counter.

import { callApi, WriteTracker } from "../api.js";
import { t } from "../i18n.js";
import { attribution } from "../session.js";
import { createEffectReview, showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createDigitsInput, createField, createInput, readValues, readVars } from "../ui/form.js";
import { createNotice, showToast } from "../ui/notices.js";
import { renderMono } from "../ui/values.js";
import { createScopeField } from "./scope-field.js";

/** @import { Advance, Counter, Sequence } from "numero-api" */

/**
 * A counter never moves back, so the first submit is a dry run.
 * @param {Sequence} sequence
 * @param {Counter} [counter] Fills in the fields that select it.
 */
export async function advanceCounter(sequence, counter) {
  const { key, per = [] } = sequence;
  const review = createEffectReview();
  const tracker = new WriteTracker();
  const scopeField = createScopeField(sequence, { required: true, value: counter?.scope ?? "" });
  const number = createInput("number");
  const valueFields = h("fieldset.fields",
    createField(t("Last value"), createDigitsInput("last", { required: true, placeholder: counter?.last ?? "", autofocus: Boolean(counter) })),
    createField(t("Document date"), createInput("date", { type: "date", value: counter?.period_start ?? "" })),
    per.map((name) => createField(name, createInput(`vars.${name}`, { required: true, value: counter?.per?.[name] ?? "" }))),
  );
  number.oninput = () => {
    valueFields.disabled = number.value.trim() !== "";
  };

  const advance = await showDialog({
    title: t("Advance a counter"),
    body: [
      h("p", t("Numbering continues after this value. The values between are recorded as a gap.")),
      ...scopeField.elements,
      valueFields,
      createField(t("Or the last number, in full"), number),
      review.element,
    ],
    verb: t("Advance"),
    async action(form) {
      const { last, number, scope, date } = readValues(form);
      const body = { last, number, scope, date, vars: readVars(form), ...attribution };
      const confirmed = review.isReviewed(body);
      if (!confirmed) await scopeField.verify();
      const result = await callApi("post", "/v1/sequences/{key}/advance", { path: { key }, body: { ...body, dry_run: !confirmed }, tracker: confirmed ? tracker : undefined });
      // After a lost response the retry finds the counter advanced already.
      if (confirmed && (result.changed || tracker.outcomeUnknown)) return result;
      review.show(renderEffect(result), result.changed ? body : undefined);
      return false;
    },
  });
  if (advance) showToast(t("Counter advanced to {last}", { last: advance.last }));
}

/** @param {Advance} advance */
function renderEffect({ changed, period, previous, last }) {
  if (!changed) return createNotice("info", t("Nothing changes: numbering already continues after {last}, and never moves back.", { last }));
  return createNotice("warn", t("This cannot be undone. Press again to go ahead."), h("p", period && `${period}: `, renderMono(previous), " → ", renderMono(last)));
}
