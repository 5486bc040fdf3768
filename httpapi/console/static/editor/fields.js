// The controls of a definition, and the conversion between the two.

import { choices, fieldNames, labels } from "../definition.js";
import { isPermuted, printsFiscalYear } from "../format.js";
import { t } from "../i18n.js";
import { createCard } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createDatalist, createDigitsInput, createField, createInput, createSelect } from "../ui/form.js";
import { createFormatTools } from "./format-tools.js";
import { createTimezoneDatalist, resolveTimezone } from "./timezones.js";
import { createVariables } from "./variables.js";

/** @import { Definition, Sequence } from "numero-api" */
/** @import { FieldName } from "../definition.js" */
/** @import { Control } from "../ui/form.js" */

/** @typedef {Exclude<FieldName, "vars" | "per">} ScalarField */

/** @param {FieldName} name */
const createChoice = (name) => createSelect(name, choices[name] ?? {});

/** @param {FieldName} name */
const createCheckbox = (name, defaultChecked = false) => createInput(name, { type: "checkbox", defaultChecked });

/** @param {FieldName} name */
const createCountInput = (name, placeholder = "") => createInput(name, { type: "number", min: "0", placeholder });

function createControls() {
  return /** @satisfies {Record<ScalarField, Control>} */ ({
    name: createInput("name", { spellcheck: true }),
    category: createInput("category"),
    description: h("textarea", { name: "description", rows: 2 }),
    format: createInput("format", { required: true, className: "format-input" }),
    alphabet: createInput("alphabet", { placeholder: "23456789ABCDEFGHJKMNPQRSTUVWXYZ" }),
    reset: createChoice("reset"),
    timezone: createInput("timezone", { placeholder: "UTC" }),
    day_start: createInput("day_start", { type: "time" }),
    week_start: createChoice("week_start"),
    fiscal_start_month: createChoice("fiscal_start_month"),
    fiscal_start_day: createInput("fiscal_start_day", { type: "number", min: "1", max: "31", placeholder: "1" }),
    start: createDigitsInput("start", { placeholder: "1" }),
    step: createDigitsInput("step", { placeholder: "1" }),
    max: createDigitsInput("max", { placeholder: t("No limit") }),
    overflow: createChoice("overflow"),
    ranges: createCheckbox("ranges"),
    scoped: createCheckbox("scoped"),
    new_scopes: createChoice("new_scopes"),
    exact_scopes: createCheckbox("exact_scopes"),
    namespace: createInput("namespace"),
    max_length: createCountInput("max_length", "128"),
    future_days: createCountInput("future_days", "1"),
    past_days: createCountInput("past_days", t("No limit")),
    chronological: createCheckbox("chronological"),
    retention: createInput("retention", { placeholder: t("Forever") }),
    ledger: createCheckbox("ledger", true),
    allow_repeats: createCheckbox("allow_repeats"),
    enabled: createCheckbox("enabled", true),
  });
}

/** @type {Partial<Record<ScalarField, string>>} */
const hints = {
  format: t("Text is printed as it is. Parts in braces are filled in."),
  timezone: t("Decides the printed date, and when a period ends."),
  alphabet: t("The characters in order. The first is zero."),
  day_start: t("With 04:00, a number at 01:30 belongs to the day before."),
  ranges: t("For values that a tax office or a carrier grants. Add them under Ranges after saving."),
  scoped: t("Each request names a scope, such as a company or a plant. It is not printed."),
  exact_scopes: t("For case-sensitive ids. Otherwise Acme is refused beside acme."),
  chronological: t("Refuses a document date before the latest one that the same counter has issued."),
  namespace: t("Sequences that share a namespace never print the same number."),
  retention: t("In days, such as 90d. Counters are always kept."),
  allow_repeats: t("For queue tickets and the like. It cannot be changed later."),
  enabled: t("A disabled sequence issues nothing, and keeps its counters."),
};

/** Only a restart can change these once the sequence has issued numbers. @type {ScalarField[]} */
const fieldsFixedByUse = ["allow_repeats", "scoped", "ranges", "week_start", "fiscal_start_month", "fiscal_start_day"];

const scalarFields = fieldNames.filter((name) => name !== "vars" && name !== "per");

/**
 * Returns false for each field that does not apply to the controls' current values.
 * @param {ReturnType<typeof createControls>} controls
 * @returns {Partial<Record<ScalarField, boolean>>}
 */
function getApplicableFields(controls) {
  const format = controls.format.value;
  const isOrdered = !isPermuted(format);
  const hasRanges = controls.ranges.checked;
  const hasFiscalYear = controls.reset.value === "fiscal_yearly" || printsFiscalYear(format) || controls.fiscal_start_month.value !== "1" || Number(controls.fiscal_start_day.value) > 1;
  return {
    alphabet: format.includes(":custom}"),
    reset: !hasRanges,
    start: isOrdered,
    step: isOrdered && !hasRanges,
    max: isOrdered,
    overflow: isOrdered && !hasRanges && controls.max.value.trim() !== "",
    ranges: isOrdered || hasRanges,
    new_scopes: controls.scoped.checked,
    exact_scopes: controls.scoped.checked,
    week_start: controls.reset.value === "weekly" || controls.week_start.value !== "monday",
    fiscal_start_month: hasFiscalYear,
    fiscal_start_day: hasFiscalYear,
  };
}

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & { type: "checkbox" }}
 */
function isCheckbox(control) {
  return control.type === "checkbox";
}

/**
 * @param {Sequence | undefined} saved The sequence being edited.
 * @param {HTMLElement} keyField
 * @param {string[]} categories
 */
export function createFields(saved, keyField, categories) {
  const controls = createControls();
  const variables = createVariables();
  const formatTools = createFormatTools(controls.format, controls.fiscal_start_month, controls.ranges);
  const renderFields = (/** @type {ScalarField[]} */ ...names) => names.map((name) => createField(labels[name], controls[name], hints[name]));

  const restart = createInput("restart", { type: "checkbox" });
  const restartField = createField(t("Restart the counters"), restart, t("Lets every setting change. The new format must differ from all that were used, as with a new prefix."));
  restartField.hidden = !saved?.used;
  const fixedFields = saved?.used ? fieldsFixedByUse : saved ? /** @type {const} */ (["allow_repeats"]) : [];
  restart.oninput = () => {
    for (const name of restart.checked ? [] : fixedFields) writeField(name, saved?.[name]);
  };

  const variablesCard = createCard(t("Variables"), variables.element);
  const formatCard = createCard(t("Format"), renderFields("format"), formatTools.elements, renderFields("alphabet"), restartField);
  const otherCards = [
    variablesCard,
    createCard(t("About"),
      h("div.fields", renderFields("name"), keyField, renderFields("category", "description")),
      renderFields("enabled"),
      createDatalist(controls.category, categories),
    ),
    createCard(t("Counting"),
      h("div.fields", renderFields("reset", "timezone", "week_start", "fiscal_start_month", "fiscal_start_day")),
      h("div.fields.narrow", renderFields("start", "step", "max", "overflow")),
      renderFields("ranges", "scoped"),
      h("div.fields", renderFields("new_scopes", "exact_scopes")),
      createTimezoneDatalist(controls.timezone),
    ),
    createCard(t("Document dates"), h("div.fields", renderFields("past_days", "future_days", "day_start")), renderFields("chronological")),
    h("details.card", h("summary", t("More settings")), h("div.stack",
      h("div.fields", renderFields("namespace", "retention", "max_length")),
      renderFields("ledger", "allow_repeats"),
    )),
  ];

  /** Shows only the controls that apply to the current values. */
  function update() {
    for (const name of fixedFields) {
      controls[name].disabled = !restart.checked;
      controls[name].title = saved?.used && !restart.checked ? t("Fixed, since the sequence has been used") : "";
    }
    const applicableFields = getApplicableFields(controls);
    for (const name of scalarFields) controls[name].parentElement?.toggleAttribute("hidden", applicableFields[name] === false);
    formatTools.update();
    variables.update(controls.format.value);
    variablesCard.hidden = !variables.element.hasChildNodes();
  }

  /** @param {ScalarField} name */
  function readField(name) {
    const control = controls[name];
    if (control.parentElement?.hidden) return undefined;
    if (isCheckbox(control)) return control.checked;
    const text = control.value.trim();
    if (text === "") return undefined;
    if (name === "timezone") return resolveTimezone(text);
    return control.type === "number" || name === "fiscal_start_month" ? Number(text) : text;
  }

  /**
   * @param {ScalarField} name
   * @param {Definition[ScalarField]} value Undefined for the default.
   */
  function writeField(name, value) {
    const control = controls[name];
    if (isCheckbox(control)) control.checked = Boolean(value ?? control.defaultChecked);
    else if (control instanceof HTMLSelectElement) control.value = String(value ?? control.options[0].value);
    else control.value = name === "retention" && value === "forever" ? "" : String(value ?? "");
  }

  /**
   * Writes the variables and the fields that `definition` has as properties. The other controls keep their values.
   * @param {Definition} definition
   */
  function patch(definition) {
    for (const name of scalarFields) {
      if (name in definition) writeField(name, definition[name]);
    }
    variables.write(definition);
    update();
  }

  return {
    controls,
    restart,
    formatCard,
    otherCards,
    update,
    patch,
    readSamples: variables.readSamples,

    /** @returns {Definition} */
    read() {
      // Spaces at the ends of a format are printed, so it is not trimmed.
      return { ...Object.fromEntries(scalarFields.map((name) => [name, readField(name)])), format: controls.format.value, ...variables.read() };
    },

    /** @param {Definition} definition */
    write(definition) {
      patch({ ...Object.fromEntries(scalarFields.map((name) => [name, undefined])), ...definition });
    },
  };
}
