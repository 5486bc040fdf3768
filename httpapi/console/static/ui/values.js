// How single values are shown. Counter values stay strings or BigInts, so they are exact past 2^53.

import { locale, t } from "../i18n.js";
import { splitFormat } from "../format.js";
import { h } from "./dom.js";

/** @import { Tone } from "../words.js" */

const countFormat = new Intl.NumberFormat(locale);
const percentFormat = new Intl.NumberFormat(locale, { style: "percent", roundingMode: "floor" });
const dateTimeFormat = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });
const dateFormat = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const timeFormat = new Intl.DateTimeFormat(locale, { timeStyle: "medium" });
const relativeTimeFormat = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const unitSeconds = [["year", 31_557_600], ["month", 2_629_800], ["day", 86_400], ["hour", 3600], ["minute", 60]];

export function renderNone() {
  return h("span.none", "—");
}

/** @param {string | number | bigint} value */
export function formatCount(value) {
  return countFormat.format(BigInt(value));
}

/**
 * A number, key or value, with every character as it is.
 * @param {string | undefined} text
 */
export function renderMono(text) {
  return text ? h("bdi.mono", { translate: false }, text) : renderNone();
}

/**
 * @param {string | undefined} first
 * @param {string | undefined} last
 */
export function renderRange(first, last) {
  return last && last !== first ? h("span.range", h("span", renderMono(first), h("span.muted", "\u00A0…")), " ", renderMono(last)) : renderMono(first);
}

/** @param {string} instant */
export function formatTime(instant) {
  return dateTimeFormat.format(new Date(instant));
}

/** @param {string | undefined} instant */
export function renderTime(instant) {
  return instant ? h("time", { dateTime: instant, title: instant }, formatTime(instant)) : renderNone();
}

/**
 * Renders an instant in two lines, for a table's column.
 * @param {string} instant
 */
export function renderStackedTime(instant) {
  const date = new Date(instant);
  return h("time", { dateTime: instant, title: instant }, renderStacked(dateFormat.format(date), timeFormat.format(date)));
}

/** @param {string | undefined} instant */
export function renderRelativeTime(instant) {
  if (!instant) return renderNone();
  const seconds = (Date.parse(instant) - Date.now()) / 1000;
  const unit = unitSeconds.find(([, length]) => Math.abs(seconds) >= length);
  const text = unit ? relativeTimeFormat.format(Math.round(seconds / unit[1]), unit[0]) : seconds > 5 ? t("within a minute") : t("just now");
  return h("time", { dateTime: instant, title: formatTime(instant) }, text);
}

/** @param {[string, Tone]} word */
export function renderBadge([text, tone]) {
  return h(`span.badge.${tone}`, text);
}

/** @param {boolean | undefined} enabled */
export function renderEnabledBadge(enabled) {
  return renderBadge(enabled === false ? [t("disabled"), "plain"] : [t("enabled"), "good"]);
}

/**
 * How much of the maximum is used.
 * @param {number | undefined} share
 */
export function renderUsage(share) {
  if (share === undefined) return renderNone();
  const bar = h(`span.${share >= 0.95 ? "bad" : share >= 0.8 ? "warn" : "info"}`);
  bar.style.width = `${Math.min(share, 1) * 100}%`;
  return h("span.usage", h("span.track", bar), percentFormat.format(share));
}

/**
 * A format with its tokens coloured by kind.
 * @param {string} format
 */
export function renderFormat(format) {
  return h("bdi.mono.format", { translate: false }, splitFormat(format).map(({ kind, text }) => h(`span.part-${kind}`, text)));
}

/**
 * Labelled values in a line, without the empty ones.
 * @param {[string, string | undefined][]} entries
 */
export function renderPairs(entries) {
  const items = entries.filter(([, value]) => value).map(([name, value]) => h("span", { title: value }, h("span.muted", name), " ", h("bdi", value)));
  return items.length ? h("span.pairs", items) : renderNone();
}

/**
 * Renders a user's text. Text that is too long for its table cell is truncated, and the tooltip has all of it.
 * @param {string | undefined} text
 * @param {string} [tooltip]
 */
export function renderTruncated(text, tooltip = text) {
  return text ? h("bdi.truncated", { title: tooltip }, text) : undefined;
}

/**
 * A main line and a quieter one under it.
 * @param {Node | string} main
 * @param {Node | string | undefined | false} below
 */
export function renderStacked(main, below) {
  return h("div.stacked", h("div", main), below ? h("div.muted", below) : null);
}
