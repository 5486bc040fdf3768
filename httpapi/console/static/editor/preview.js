// What the server says an unsaved definition would issue.

import { callApi, getProblem } from "../api.js";
import { t } from "../i18n.js";
import { createButton, createFacts } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { ConsoleError, createWarningNotices } from "../ui/notices.js";
import { renderMono, renderStacked } from "../ui/values.js";
import { problemTitles, resets } from "../words.js";

/** @import { Definition, Preview, PreviewRequest } from "numero-api" */

/** The scope of a scoped definition's preview. No real scope is expected to have this name. */
export const sampleScope = "(preview)";

/**
 * @param {Pick<PreviewRequest, "definition" | "sequence" | "vars" | "restart">} request With `sequence`, its counters and earlier formats apply.
 * @param {AbortSignal} signal
 */
export function loadPreview(request, signal) {
  const scope = request.definition.scoped ? sampleScope : undefined;
  const requestPreview = (/** @type {number} */ count) => callApi("post", "/v1/preview", { signal, body: { ...request, count, scope } });
  return requestPreview(3).catch((error) => (getProblem(error)?.code === "exhausted" ? requestPreview(1) : Promise.reject(error)));
}

/**
 * Replaces the numbers after an error, since the field at fault may be outside the viewport.
 * @param {import("../ui/form.js").Control} control
 * @param {unknown} error
 */
export function renderErrorLink(control, error) {
  const focusControl = () => {
    control.parentElement?.scrollIntoView({ block: "center" });
    control.focus();
  };
  return [
    h("p.verdict.bad", error instanceof ConsoleError ? error.message : problemTitles[getProblem(error)?.code ?? "invalid_definition"]),
    createButton(t("Go to “{field}”", { field: control.labels?.[0].textContent ?? "" }), focusControl),
  ];
}

/**
 * @param {Preview} preview
 * @param {Definition} definition
 */
export function renderPreview({ numbers, resolved_reset, period, next_period, warnings }, { scoped, ranges }) {
  return [
    h("ol.numbers", numbers.map((number) => h("li", renderMono(number)))),
    createFacts([
      [t("Starts over"), resets[resolved_reset]],
      [t("Period"), period],
      [t("Next period"), next_period && renderStacked(renderMono(next_period.number), t("from {date}", { date: next_period.starts }))],
    ]),
    scoped && h("p.hint", t("Shown for a new scope.")),
    ranges && h("p.hint", t("Shown for a sample range, unless the sequence has a valid one.")),
    ...createWarningNotices(warnings),
  ];
}
