// Errors, warnings and toasts.

import { ApiError } from "../api.js";
import { t } from "../i18n.js";
import { problemTitles } from "../words.js";
import { h } from "./dom.js";
import { createIcon } from "./icons.js";
import { renderMono } from "./values.js";

/** @import { Warning } from "numero-api" */
/** @import { Child } from "./dom.js" */
/** @import { Tone } from "../words.js" */

/** An error that the console detects itself. Its message is translated. */
export class ConsoleError extends Error {
  /**
   * @param {string} message
   * @param {{ field?: string, details?: Child }} [options] The name of the control at fault, and content to show under the message.
   */
  constructor(message, { field, details } = {}) {
    super(message);
    this.field = field;
    this.details = details;
  }
}

/**
 * @param {Tone} tone
 * @param {string} title
 * @param {...Child} details
 */
export function createNotice(tone, title, ...details) {
  return h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : "status" },
    createIcon(tone === "good" ? "check" : "alert"),
    h("div", h("strong", title), ...details),
  );
}

/**
 * Renders a message that the server has translated, by Accept-Language.
 * @param {string} text
 */
export function renderServerText(text) {
  return h("p.server-text", text);
}

/** @param {Warning[]} [warnings] */
export function createWarningNotices(warnings = []) {
  return warnings.map(({ detail }) => createNotice("warn", t("Warning"), renderServerText(detail)));
}

/** @param {unknown} error */
export function createErrorNotice(error) {
  if (error instanceof ConsoleError) return createNotice("bad", error.message, error.details);
  if (!(error instanceof ApiError)) {
    reportError(error);
    return createNotice("bad", t("The console failed"), h("p", { lang: "en" }, String(error)));
  }
  if (!error.problem) {
    return createNotice("bad", t("This node does not answer"), h("p", t("Try again, or open the console on another node.")));
  }
  const { code, detail, collision } = error.problem;
  return createNotice("bad", problemTitles[code] ?? code,
    collision && h("div.collision", renderMono(collision.text), h("ol", h("li", collision.first), h("li", collision.second))),
    renderServerText(detail),
  );
}

export const toasts = h("div.toasts", { ariaLive: "polite" });

const successDurationMs = 3500;
const warningDurationMs = 10_000;

/**
 * @param {HTMLElement} notice
 * @param {number} durationMs
 */
function appendToast(notice, durationMs) {
  toasts.append(notice);
  notice.onclick = () => notice.remove();
  setTimeout(() => notice.remove(), durationMs);
}

/**
 * Reports a success, with the warnings of its response.
 * @param {string} text
 * @param {Warning[]} [warnings]
 */
export function showToast(text, warnings) {
  appendToast(createNotice("good", text), successDurationMs);
  for (const notice of createWarningNotices(warnings)) appendToast(notice, warningDurationMs);
}

/**
 * Reports that a request changed nothing.
 * @param {string} text
 */
export function showNoChangeToast(text) {
  appendToast(createNotice("info", text), warningDurationMs);
}

/** @param {string} text */
export function showWarningToast(text) {
  appendToast(createNotice("warn", text), warningDurationMs);
}

/** @param {unknown} error */
export function showErrorToast(error) {
  appendToast(createErrorNotice(error), warningDurationMs);
}
