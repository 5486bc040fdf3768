// Reads just enough of a format to colour it and list its variables. The server validates it.

/** @import { VarRule } from "numero-api" */

/** @typedef {"literal" | "counter" | "date" | "variable" | "check"} PartKind */

/**
 * @param {string} format
 * @returns {{ kind: PartKind, text: string }[]}
 */
export function splitFormat(format) {
  return (format.match(/\{\{|\}\}|\{[^{}]*\}|[^{}]+|[{}]/g) ?? []).map((text) => ({ kind: getPartKind(text), text }));
}

/**
 * @param {string} text
 * @returns {PartKind}
 */
export function getPartKind(text) {
  if (!/^\{[^{}]*\}$/.test(text)) return "literal";
  if (text.startsWith("{$") || text === "{range}") return "variable";
  if (text.startsWith("{check")) return "check";
  return /^\{(seq|random|uuid)/.test(text) ? "counter" : "date";
}

/**
 * The variables that a format prints, each with its default if it has one.
 * @param {string} format
 * @returns {Map<string, string | undefined>}
 */
export function getVariables(format) {
  const matches = splitFormat(format).map(({ text }) => /^\{\$([^|]+)(?:\|(.*))?\}$/.exec(text));
  return new Map(matches.flatMap((match) => (match ? [[match[1], match[2]]] : [])));
}

/**
 * A value that the variable's rule accepts, for previews and sample calls.
 * @param {VarRule} [rule]
 */
export function getSampleValue(rule = {}) {
  if (rule.values) return rule.values[0];
  const length = Math.min(rule.length || Math.min(rule.max_length || 3, 3), 255);
  const alphabet = rule.charset === "digits" ? "123" : rule.charset === "lower" ? "abc" : "ABC";
  return "".padEnd(length, alphabet);
}

/**
 * Whether the body is random or a UUID, which take no start, step or maximum.
 * @param {string} format
 */
export function isPermuted(format) {
  return splitFormat(format).some(({ text }) => /^\{(random|uuid)\b/.test(text));
}

/** @param {string} format */
export function printsFiscalYear(format) {
  return splitFormat(format).some(({ text }) => /^\{fy(end)?[:}]/.test(text));
}

/** The groups are the token's name, its width and its alphabet. */
const counterWithWidth = /^\{(seq|random)(?::(\d+)(:\w+)?)?\}$/;

/**
 * Returns the width of the counter token, or undefined if the format has none that takes a width.
 * @param {string} format
 */
export function getCounterWidth(format) {
  const match = splitFormat(format).map(({ text }) => counterWithWidth.exec(text)).find(Boolean);
  return match ? Number(match[2] ?? 1) : undefined;
}

/**
 * @param {string} format
 * @param {number} width
 */
export function setCounterWidth(format, width) {
  return splitFormat(format).map(({ text }) => text.replace(counterWithWidth, `{$1:${width}$3}`)).join("");
}

/** The name under which `vars` holds the rules for the labels that {range} prints. */
export const rangeVariable = "range";

/** @param {string} format */
export function printsRangeLabel(format) {
  return splitFormat(format).some(({ text }) => text === "{range}");
}

/**
 * Like getVariables, with the range label, which takes rules as a variable does.
 * @param {string} format
 */
export function getRuleVariables(format) {
  const variables = getVariables(format);
  return printsRangeLabel(format) ? variables.set(rangeVariable, undefined) : variables;
}
