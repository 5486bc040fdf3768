// The fields of a definition: their names for people, and how two definitions differ.

import { locale, t } from "./i18n.js";
import { h } from "./ui/dom.js";
import { renderFormat, renderNone } from "./ui/values.js";
import { resets } from "./words.js";

/** @import { Definition, VarRule } from "numero-api" */

/** @typedef {keyof Definition} FieldName */

/** @type {Record<FieldName, string>} */
export const labels = {
  name: t("Name"),
  category: t("Category"),
  description: t("Description"),
  format: t("Format"),
  alphabet: t("Custom alphabet"),
  reset: t("Start over"),
  timezone: t("Time zone"),
  day_start: t("A day starts at"),
  week_start: t("A week starts on"),
  fiscal_start_month: t("The fiscal year starts in"),
  fiscal_start_day: t("First day of the fiscal year"),
  start: t("First value"),
  step: t("Step"),
  max: t("Maximum"),
  overflow: t("Past the maximum"),
  ranges: t("Issue from granted ranges"),
  vars: t("Variables"),
  per: t("Counted separately by"),
  scoped: t("Count separately for each scope"),
  new_scopes: t("Unknown scopes"),
  exact_scopes: t("Allow scopes that look alike"),
  namespace: t("Namespace"),
  max_length: t("Longest number, characters"),
  future_days: t("Days a date may lie ahead"),
  past_days: t("Days a date may lie back"),
  chronological: t("Keep dates in order"),
  retention: t("Keep records for"),
  ledger: t("Record numbers in the ledger"),
  allow_repeats: t("Allow repeated numbers"),
  enabled: t("Enabled"),
};

/** The API omits these fields when they are false. @type {FieldName[]} */
const booleanFields = ["scoped", "ranges", "exact_scopes", "chronological", "allow_repeats"];

export const fieldNames = /** @type {FieldName[]} */ (Object.keys(labels));

/** @type {Record<keyof VarRule | "per", string>} */
export const variableRuleLabels = {
  charset: t("Characters"),
  length: t("Exact length"),
  max_length: t("Longest"),
  values: t("Allowed values"),
  per: t("Count separately for each value"),
};

/** @type {Record<string, string>} */
export const charsets = {
  "": t("Any"),
  digits: t("Digits"),
  letters: t("Latin letters"),
  upper: t("Latin capitals"),
  lower: t("Small Latin letters"),
  upper_alnum: t("Latin capitals and digits"),
  alnum: t("Latin letters and digits"),
};

const monthName = new Intl.DateTimeFormat(locale, { month: "long" });

/** @type {Partial<Record<FieldName, Record<string, string>>>} */
export const choices = {
  reset: { auto: t("As the printed date changes"), ...resets },
  week_start: { monday: t("Monday"), sunday: t("Sunday") },
  fiscal_start_month: Object.fromEntries(Array.from({ length: 12 }, (_, month) => [month + 1, monthName.format(new Date(2024, month, 15))])),
  overflow: { error: t("Refuse"), extend: t("Go on, with a warning"), wrap: t("Go back to the first value") },
  new_scopes: { allow: t("Allow"), refuse: t("Refuse") },
};

/**
 * @param {Definition} definition
 * @param {FieldName} name
 * @returns {Node | string}
 */
export function describeField(definition, name) {
  const value = definition[name];
  if (name === "format") return renderFormat(definition.format);
  if (typeof value === "boolean" || booleanFields.includes(name)) return value ? t("Yes") : t("No");
  if (value === undefined) return renderNone();
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value === "object") {
    return Object.entries(value).map(([variable, rule]) => `${variable} (${describeVariableRule(rule)})`).join(", ");
  }
  return name === "retention" && value === "forever" ? t("Forever") : (choices[name]?.[value] ?? String(value));
}

/** @param {VarRule} rule */
function describeVariableRule(rule) {
  const ruleNames = /** @type {(keyof VarRule)[]} */ (Object.keys(rule));
  return ruleNames.map((name) => `${variableRuleLabels[name]}: ${name === "charset" ? (charsets[rule.charset ?? ""] ?? rule.charset) : rule[name]}`).join("; ");
}

/**
 * @param {Definition} before
 * @param {Definition} after
 */
export function getChangedFields(before, after) {
  return fieldNames.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
}

/**
 * @param {Definition} before
 * @param {Definition} after
 */
export function renderChangeList(before, after) {
  return h("ul.changes", getChangedFields(before, after).map((name) =>
    h("li", h("span.muted", labels[name]), h("span", h("del", describeField(before, name)), " → ", h("ins", describeField(after, name)))),
  ));
}
