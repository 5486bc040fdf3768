// A bar chart of numbers issued, in the visitor's time zone.

import { callApi } from "../api.js";
import { locale, t } from "../i18n.js";
import { createCard } from "../ui/blocks.js";
import { setChildren, h, keepLatestRun } from "../ui/dom.js";
import { createSelect } from "../ui/form.js";
import { createErrorNotice } from "../ui/notices.js";
import { formatCount } from "../ui/values.js";

/** @import { Sequence } from "numero-api" */

/**
 * @typedef {object} Span
 * @property {number} bars
 * @property {(now: Date, back: number) => Date} start When the bar so many before the last begins.
 * @property {Intl.DateTimeFormatOptions} label
 */

const hour = 3_600_000;

/** @type {Record<string, Span>} */
const spans = {
  hours: { bars: 24, start: (now, back) => new Date((Math.floor(now.getTime() / hour) - back) * hour), label: { timeStyle: "short" } },
  days: { bars: 30, start: (now, back) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - back), label: { month: "short", day: "numeric" } },
  months: { bars: 12, start: (now, back) => new Date(now.getFullYear(), now.getMonth() - back), label: { year: "numeric", month: "short" } },
};

const compactFormat = new Intl.NumberFormat(locale, { notation: "compact" });

/**
 * @param {Sequence} sequence
 * @param {AbortSignal} signal
 */
export async function createActivityChart({ key, created_at }, signal) {
  const isNew = Date.now() - Date.parse(created_at) < 24 * hour;
  const span = createSelect("span", { hours: t("24 hours"), days: t("30 days"), months: t("12 months") }, isNew ? "hours" : "days");
  span.ariaLabel = t("Period");
  const body = h("div");
  const refresh = keepLatestRun(signal, async (current) => {
    try {
      setChildren(body, renderPlot(await loadBars(key, spans[span.value], current)));
    } catch (error) {
      current.throwIfAborted();
      setChildren(body, createErrorNotice(error));
    }
  });
  span.onchange = refresh;
  await refresh();
  return { element: createCard([t("Numbers issued"), span], body), refresh };
}

/**
 * @param {string} key
 * @param {Span} span
 * @param {AbortSignal} signal
 */
async function loadBars(key, span, signal) {
  const now = new Date();
  const label = new Intl.DateTimeFormat(locale, span.label);
  const starts = Array.from({ length: span.bars }, (_, index) => span.start(now, span.bars - 1 - index));
  const bars = starts.map((start) => ({ start, label: label.format(start), issued: 0 }));
  /** @type {string | undefined} */
  let page_token;
  do {
    const reply = await callApi("get", "/v1/sequences/{key}/activity", { path: { key }, query: { from: starts[0].toISOString(), page_size: 1000, page_token }, signal });
    for (const { hour, issued } of reply.items) {
      const at = new Date(hour);
      (bars.findLast(({ start }) => start <= at) ?? bars[0]).issued += issued;
    }
    page_token = reply.next_page_token;
  } while (page_token);
  return bars;
}

/**
 * The least round number at or above a count, whose half is whole too.
 * @param {number} count
 */
function getAxisMaximum(count) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 2)));
  return unit * ([1, 2, 4, 6, 8].find((factor) => factor * unit >= Math.max(count, 2)) ?? 10);
}

/** @param {{ label: string, issued: number }[]} bars */
function renderPlot(bars) {
  const total = bars.reduce((sum, { issued }) => sum + issued, 0);
  const top = getAxisMaximum(Math.max(...bars.map(({ issued }) => issued)));
  const summary = total ? t("In all: {count}", { count: formatCount(total) }) : t("None in this period");
  const reading = h("figcaption", { ariaLive: "polite" }, summary);
  const columns = bars.map(({ issued }, index) => {
    const bar = h("span", { hidden: !issued });
    bar.style.height = `${(issued / top) * 100}%`;
    return h("div", { onpointerenter: () => highlightBar(index) }, bar);
  });

  let highlightedIndex = -1;
  /** @param {number} index -1 for none. */
  function highlightBar(index) {
    highlightedIndex = index;
    columns.forEach((column, each) => column.classList.toggle("pointed", each === index));
    reading.textContent = index < 0 ? summary : `${bars[index].label} · ${formatCount(bars[index].issued)}`;
  }

  const area = h("div.bars", { tabIndex: 0, role: "img", ariaLabel: `${t("Numbers issued")}. ${summary}`, onpointerleave: () => highlightBar(-1), onblur: () => highlightBar(-1) }, columns);
  area.onkeydown = ({ key }) => {
    if (key === "ArrowLeft") highlightBar(highlightedIndex <= 0 ? bars.length - 1 : highlightedIndex - 1);
    if (key === "ArrowRight") highlightBar((highlightedIndex + 1) % bars.length);
  };
  return h("figure.chart",
    reading,
    h("div.y-axis", { ariaHidden: "true" }, [top, top / 2, 0].map((count) => h("span", compactFormat.format(count)))),
    area,
    h("div.x-axis", { ariaHidden: "true" }, [0, bars.length / 2, bars.length - 1].map((index) => h("span", bars[index].label))),
  );
}
