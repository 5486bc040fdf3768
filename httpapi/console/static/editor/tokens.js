// The buttons that insert a token into a format.

import { getPartKind, splitFormat } from "../format.js";
import { t } from "../i18n.js";
import { h } from "../ui/dom.js";

/** @typedef {[group: string, tokens: [label: string, token: string][]]} TokenGroup */

/** @type {TokenGroup[]} */
const commonTokens = [
  [t("Body"), [[t("Counter"), "{seq:4}"], [t("Random digits"), "{random:8}"], [t("Random code"), "{random:8:alnum}"], ["UUID", "{uuid}"]]],
  [t("Date"), [
    [t("Year"), "{yyyy}"], [t("Short year"), "{yy}"], [t("Month"), "{MM}"], [t("Day"), "{dd}"], [t("Time"), "{HHmmss}"],
    [t("Quarter"), "{quarter}"], [t("ISO week"), "{isoyear}-W{isoweek}"], [t("Fiscal year"), "{fy}"], [t("End of fiscal year"), "{fyend}"],
  ]],
  [t("Other"), [[t("Variable"), "{$name}"], [t("Luhn check"), "{check:luhn}"], [t("GS1 check"), "{check:gs1}"], [t("Mod 97 check"), "{check:mod97}"]]],
];

/** @type {TokenGroup[]} */
const rareTokens = [
  [t("Body"), [
    [t("Hexadecimal"), "{seq:4:hex}"], [t("Digits and letters"), "{seq:4:base36}"], [t("Without I, L, O, U"), "{seq:4:crockford}"],
    [t("Custom alphabet"), "{seq:4:custom}"], ["AA001", "{seq:AA001}"],
  ]],
  [t("Date"), [
    [t("Month, unpadded"), "{M}"], [t("Day, unpadded"), "{d}"], [t("Day of the year"), "{doy}"], [t("Last digit of the year"), "{y}"], [t("Month's name"), "{MMM}"],
    [t("Roman month"), "{month:roman}"], [t("Month as a letter"), "{month:letter}"], [t("Buddhist year"), "{year:buddhist}"], [t("Minguo year"), "{year:minguo}"],
  ]],
  [t("Check digit"), [
    ["Damm", "{check:damm}"], ["Verhoeff", "{check:verhoeff}"], ["MOD 11-2", "{check:mod11_2}"], ["MOD 11,10", "{check:mod11_10}"], ["MOD 37,36", "{check:mod37_36}"],
    ["ISBN-10", "{check:isbn10}"], ["ISO 6346", "{check:iso6346}"], ["ISIN", "{check:isin}"], ["LEI", "{check:lei}"], ["ISO 11649 (RF)", "{check:rf}"],
    [t("Swiss QR reference"), "{check:swiss_qr}"], [t("Belgian reference"), "{check:belgian}"], [t("Finnish reference"), "{check:finnish}"],
  ]],
  [t("Other"), [[t("Range label"), "{range}"]]],
];

/**
 * @param {HTMLInputElement} formatControl
 * @param {(token: string) => Promise<boolean>} prepareInsert Resolves to false to cancel.
 */
export function createTokenButtons(formatControl, prepareInsert) {
  /** @param {[string, string]} entry */
  const createTokenButton = ([label, token]) => h(`button.part-${splitFormat(token)[0].kind}`, label, {
    type: "button",
    title: token,
    onclick: async () => (await prepareInsert(token)) && insertToken(formatControl, token),
  });
  const renderGroups = (/** @type {TokenGroup[]} */ groups) => h("div.token-groups", groups.map(([group, tokens]) =>
    h("div", { role: "group", ariaLabel: group }, h("span.muted", group), h("div", tokens.map(createTokenButton))),
  ));
  return [renderGroups(commonTokens), h("details.more-tokens", h("summary", t("More parts")), renderGroups(rareTokens))];
}

/**
 * Inserts a token at the caret, but never inside another. A format has one counter token, so a new one replaces the old.
 * @param {HTMLInputElement} formatControl
 * @param {string} token
 */
function insertToken(formatControl, token) {
  let start = formatControl.selectionStart ?? 0;
  let end = formatControl.selectionEnd ?? 0;
  for (const { 0: text, index } of formatControl.value.matchAll(/\{[^{}]*\}/g)) {
    const tokenEnd = index + text.length;
    if (getPartKind(token) === "counter" && getPartKind(text) === "counter") {
      start = index;
      end = tokenEnd;
      break;
    }
    if (index < start && start < tokenEnd) start = tokenEnd;
    if (index < end && end < tokenEnd) end = tokenEnd;
  }
  formatControl.setRangeText(token, start, end, "end");
  // A variable's name is left selected, so that typing replaces it.
  if (token.startsWith("{$")) formatControl.setSelectionRange(start + "{$".length, start + token.length - 1);
  formatControl.focus();
  formatControl.dispatchEvent(new Event("input", { bubbles: true }));
}
