// The controls that edit a format without its syntax: token buttons, the counter's width, a sample number, and corrections.

import { choices, labels } from "../definition.js";
import { getCounterWidth, printsFiscalYear, printsRangeLabel, setCounterWidth } from "../format.js";
import { t } from "../i18n.js";
import { createButton } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h, setChildren } from "../ui/dom.js";
import { createField, createInput, createSelect, enterValue } from "../ui/form.js";
import { createNotice } from "../ui/notices.js";
import { renderFormat } from "../ui/values.js";
import { inferFormat, replaceFullWidthSyntax } from "./infer-format.js";
import { createTokenButtons } from "./tokens.js";

/**
 * Returns a correction for a format that has full-width syntax or is a sample number.
 * @param {string} format
 */
export function suggestCorrection(format) {
  const asciiFormat = replaceFullWidthSyntax(format);
  if (asciiFormat !== format) return { format: asciiFormat, reason: t("The full-width characters ｛ ｝ ： are ordinary text. A token is written with the half-width ones.") };
  const inferredFormat = /[{}]/.test(format) ? undefined : inferFormat(format);
  return inferredFormat ? { format: inferredFormat, reason: t("This looks like a number, not a format.") } : undefined;
}

/**
 * @param {HTMLInputElement} formatControl
 * @param {HTMLSelectElement} fiscalMonthControl
 * @param {HTMLInputElement} rangesControl
 */
export function createFormatTools(formatControl, fiscalMonthControl, rangesControl) {
  const correction = h("div.errors");
  const sampleSuggestion = h("div.errors");
  const width = createInput("width", { type: "number", min: "1", max: "64" });
  const widthField = createField(t("Counter width"), width, t("Shorter values are padded with zeros."));
  const sample = createInput("sample", { placeholder: "INV/2026-27/00001" });

  /**
   * Asks for the first month when a format starts to print a fiscal year, since January would make it the calendar year.
   * @param {string} newText
   */
  async function confirmFiscalMonth(newText) {
    if (!printsFiscalYear(newText) || printsFiscalYear(formatControl.value) || fiscalMonthControl.value !== "1" || fiscalMonthControl.disabled) return true;
    const month = createSelect("month", choices.fiscal_start_month ?? {});
    month.add(new Option(t("Choose a month"), "", true, true), 0);
    month.required = true;
    const confirmed = await showDialog({ title: t("Fiscal year"), body: createField(labels.fiscal_start_month, month), verb: t("Done") });
    if (confirmed) fiscalMonthControl.value = month.value;
    return Boolean(confirmed);
  }

  /** @param {string} token */
  function prepareToken(token) {
    if (printsRangeLabel(token) && !rangesControl.disabled) rangesControl.checked = true;
    return confirmFiscalMonth(token);
  }

  /** @param {string} format */
  async function applyFormat(format) {
    if (!(await confirmFiscalMonth(format))) return;
    sample.value = "";
    enterValue(formatControl, format);
  }

  /**
   * Renders a suggestion only when it changes, so that its button keeps the focus.
   * @param {HTMLElement} container
   * @param {string | undefined} format
   * @param {string} reason
   */
  function showSuggestion(container, format = "", reason) {
    if (container.dataset.format === format) return;
    container.dataset.format = format;
    setChildren(container, format && createNotice("info", reason, h("div.bar", renderFormat(format), createButton(t("Use this format"), () => applyFormat(format)))));
  }

  width.oninput = () => {
    if (width.value && width.validity.valid) formatControl.value = setCounterWidth(formatControl.value, width.valueAsNumber);
  };
  sample.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    // Enter would submit the form with the previous format.
    event.preventDefault();
    sampleSuggestion.querySelector("button")?.click();
  };

  return {
    elements: [
      correction,
      ...createTokenButtons(formatControl, prepareToken),
      h("div.fields", widthField, createField(t("Or paste a sample number"), sample)),
      sampleSuggestion,
    ],

    /** Follows the current format. */
    update() {
      const counterWidth = getCounterWidth(formatControl.value);
      widthField.hidden = counterWidth === undefined;
      if (document.activeElement !== width) width.value = String(counterWidth ?? "");
      const suggestion = suggestCorrection(formatControl.value);
      showSuggestion(correction, suggestion?.format, suggestion?.reason ?? "");
      showSuggestion(sampleSuggestion, inferFormat(sample.value), t("A format that prints such numbers"));
    },
  };
}
