// A three-way merge of definitions: field by field, and rule by rule for each variable.

import { fieldNames, labels, variableRuleLabels } from "../definition.js";
import { getRuleVariables } from "../format.js";

/** @import { Definition } from "numero-api" */

/**
 * One value that merges on its own: a field, or one rule of a variable.
 * @typedef {{ label: string, field: string, variable?: string, value: unknown }} Setting
 */

/**
 * Maps each variable that `oldFormat` prints and `newFormat` does not to the name that replaced it.
 * @param {string} oldFormat
 * @param {string} newFormat
 * @returns {Map<string, string>}
 */
function findRenames(oldFormat, newFormat) {
  const oldNames = [...getRuleVariables(oldFormat).keys()];
  const newNames = [...getRuleVariables(newFormat).keys()];
  const removed = oldNames.filter((name) => !newNames.includes(name));
  const added = newNames.filter((name) => !oldNames.includes(name));
  return new Map(removed.length === added.length ? removed.map((name, index) => [name, added[index]]) : []);
}

/**
 * Lists a definition's settings by path, with variables under their names in `mergedFormat`.
 * @param {Definition} definition
 * @param {string} mergedFormat
 */
function listSettings(definition, mergedFormat) {
  /** @type {Map<string, Setting>} */
  const settings = new Map();
  for (const field of fieldNames) {
    if (field !== "vars" && field !== "per") settings.set(field, { label: labels[field], field, value: definition[field] });
  }
  const renames = findRenames(definition.format, mergedFormat);
  for (const name of getRuleVariables(definition.format).keys()) {
    const variable = renames.get(name) ?? name;
    /** @type {Record<string, unknown>} */
    const rules = { ...definition.vars?.[name], per: definition.per?.includes(name) || undefined };
    for (const [field, label] of Object.entries(variableRuleLabels)) {
      settings.set(`${variable}.${field}`, { label: `$${variable}: ${label}`, field, variable, value: rules[field] });
    }
  }
  return settings;
}

/**
 * Applies the changes from `base` to `local` on top of `remote`. Where both changed a setting, `local` wins.
 * @param {Definition} base
 * @param {Definition} local
 * @param {Definition} remote
 * @returns {{ merged: Definition, conflicts: string[], dropped: string[] }} `conflicts` has the labels of the settings that both changed,
 *   and `dropped` those of the local changes to variables that the merged format does not print.
 */
export function mergeDefinitions(base, local, remote) {
  const format = local.format === base.format ? remote.format : local.format;
  const [baseSettings, localSettings, remoteSettings] = [base, local, remote].map((definition) => listSettings(definition, format));
  const isEqual = (/** @type {unknown} */ left, /** @type {unknown} */ right) => JSON.stringify(left) === JSON.stringify(right);
  /** @type {Record<string, unknown>} */
  const fields = {};
  /** @type {Record<string, Record<string, unknown>>} */
  const vars = Object.create(null);
  const per = [];
  const conflicts = [];
  const dropped = [];

  for (const [path, { label, field, variable }] of new Map([...remoteSettings, ...localSettings])) {
    const [baseValue, localValue, remoteValue] = [baseSettings, localSettings, remoteSettings].map((settings) => settings.get(path)?.value);
    const changedLocally = localSettings.has(path) && !isEqual(localValue, baseValue);
    const value = changedLocally ? localValue : remoteValue;
    if (variable && !getRuleVariables(format).has(variable)) {
      if (changedLocally) dropped.push(label);
      continue;
    }
    if (changedLocally && !isEqual(remoteValue, baseValue) && !isEqual(remoteValue, localValue)) conflicts.push(label);
    if (!variable) fields[field] = value;
    else if (field !== "per") vars[variable] = { ...vars[variable], [field]: value };
    else if (value) per.push(variable);
  }
  return { merged: { ...fields, format, vars, per }, conflicts, dropped };
}
