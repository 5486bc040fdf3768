// A row of rules for each variable that the format prints.

import { charsets, variableRuleLabels } from "../definition.js";
import { getRuleVariables, getSampleValue, printsRangeLabel, rangeVariable } from "../format.js";
import { t } from "../i18n.js";
import { h, setChildren } from "../ui/dom.js";
import { createField, createInput, createLinesInput, createSelect, readLines } from "../ui/form.js";
import { renderMono } from "../ui/values.js";

/** @import { Definition, VarRule } from "numero-api" */

/**
 * @param {string} name
 * @param {VarRule} rule
 * @param {boolean} splitsCounter Whether the variable is in `per`.
 * @param {string} format
 */
function createVariableRow(name, rule, splitsCounter, format) {
  const isRangeLabel = name === rangeVariable && printsRangeLabel(format);
  const createLengthInput = (/** @type {"length" | "max_length"} */ field) => createInput(`rule.${name}.${field}`, { type: "number", min: "1", max: "255", value: String(rule[field] ?? "") });
  const length = createLengthInput("length");
  const maxLength = createLengthInput("max_length");
  const charset = createSelect(`rule.${name}.charset`, { [rule.charset ?? ""]: rule.charset ?? "", ...charsets }, rule.charset);
  const values = createLinesInput(`rule.${name}.values`, rule.values, t("Any"));
  const per = createInput(`rule.${name}.per`, { type: "checkbox", checked: splitsCounter });
  const sample = createInput(`vars.${name}`);
  return {
    name,
    per,
    sample,
    /** @returns {VarRule} */
    readRule: () => ({ length: Number(length.value) || undefined, max_length: Number(maxLength.value) || undefined, charset: charset.value || undefined, values: readLines(values) }),
    element: h("fieldset.variable",
      h("legend.part-variable", renderMono(isRangeLabel ? "{range}" : `$${name}`)),
      h("div.fields",
        createField(variableRuleLabels.charset, charset),
        createField(variableRuleLabels.length, length),
        createField(variableRuleLabels.max_length, maxLength),
        createField(t("Sample value"), sample),
      ),
      createField(variableRuleLabels.values, values, t("One per line.")),
      !isRangeLabel && createField(variableRuleLabels.per, per),
    ),
  };
}

/** @typedef {ReturnType<typeof createVariableRow>} VariableRow */

export function createVariables() {
  const element = h("div.stack");
  /** The rows of the format's variables, in its order. @type {VariableRow[]} */
  let rows = [];
  /** Rows whose variable has left the format, with their index in it, newest first. @type {{ row: VariableRow, index: number }[]} */
  let removedRows = [];

  /**
   * Returns the row for a variable that has entered the format. A variable that returns gets its previous rules,
   * and one that takes the index of a removed variable is that variable renamed.
   * @param {string} name
   * @param {number} index
   * @param {string} format
   */
  function restoreRow(name, index, format) {
    const removed = removedRows.find(({ row }) => row.name === name) ?? removedRows.find((entry) => entry.index === index && !getRuleVariables(format).has(entry.row.name));
    if (!removed) return createVariableRow(name, {}, false, format);
    removedRows = removedRows.filter((entry) => entry !== removed);
    const row = createVariableRow(name, removed.row.readRule(), removed.row.per.checked && name !== rangeVariable, format);
    row.sample.value = removed.row.sample.value;
    return row;
  }

  /** @returns {Pick<Definition, "vars" | "per">} */
  function read() {
    const sortedRows = rows.toSorted((left, right) => (left.name < right.name ? -1 : 1));
    const rules = sortedRows.filter(({ readRule }) => Object.values(readRule()).some(Boolean)).map(({ name, readRule }) => [name, readRule()]);
    const per = sortedRows.filter((row) => row.per.checked).map(({ name }) => name);
    return { vars: rules.length ? Object.fromEntries(rules) : undefined, per: per.length ? per : undefined };
  }

  return {
    element,
    read,

    /** @param {Definition} definition */
    write({ format, vars, per }) {
      rows = [...getRuleVariables(format).keys()].map((name) => createVariableRow(name, vars?.[name] ?? {}, Boolean(per?.includes(name)), format));
      removedRows = [];
    },

    /**
     * Shows the rows of a format's variables.
     * @param {string} format
     */
    update(format) {
      const defaults = getRuleVariables(format);
      const names = [...defaults.keys()];
      removedRows.unshift(...rows.flatMap((row, index) => (defaults.has(row.name) ? [] : [{ row, index }])));
      rows = names.map((name, index) => rows.find((row) => row.name === name) ?? restoreRow(name, index, format));
      for (const { name, sample, readRule } of rows) sample.placeholder = defaults.get(name) || getSampleValue(readRule());
      const isRendered = rows.length === element.children.length && rows.every((row, index) => row.element === element.children[index]);
      if (!isRendered) setChildren(element, rows.map((row) => row.element));
    },

    readSamples() {
      return Object.fromEntries(rows.map(({ name, sample }) => [name, sample.value.trim() || sample.placeholder]));
    },
  };
}
