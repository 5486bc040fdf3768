// The pieces that pages are laid out with.

import { t } from "../i18n.js";
import { setChildren, h } from "./dom.js";
import { createIcon } from "./icons.js";
import { showErrorToast } from "./notices.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/** @typedef {{ icon?: IconName, look?: "primary" | "danger" | "quiet" }} ButtonStyle */

/**
 * A button that is busy while its action runs, and reports the action's failure.
 * @param {string} label
 * @param {() => unknown} action
 * @param {ButtonStyle} [style]
 */
export function createButton(label, action, style = {}) {
  const element = h(`button.button.${style.look ?? "normal"}`, { type: "button" }, style.icon && createIcon(style.icon), label);
  element.onclick = () => runWhileBusy(element, action).catch(showErrorToast);
  return element;
}

/**
 * Ignores a second press while the first action runs. Disabling the button would drop the focus.
 * @param {HTMLElement} element
 * @param {() => unknown} action
 */
export async function runWhileBusy(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = null;
  }
}

/**
 * @param {string} label
 * @param {string} href
 * @param {ButtonStyle} [style]
 */
export function createLinkButton(label, href, style = {}) {
  return h(`a.button.${style.look ?? "normal"}`, { href }, style.icon && createIcon(style.icon), label);
}

/**
 * Returns a button that copies an element's text.
 * @param {HTMLElement} source
 */
export function createCopyButton(source) {
  const element = createButton(t("Copy"), () => {
    getSelection()?.selectAllChildren(source);
    // Unlike navigator.clipboard, execCommand works on plain HTTP too.
    const copied = document.execCommand("copy");
    setChildren(element, createIcon(copied ? "check" : "alert"), copied ? t("Copied") : t("Press Ctrl+C"));
    if (copied) setTimeout(() => setChildren(element, createIcon("copy"), t("Copy")), 1500);
  }, { icon: "copy", look: "quiet" });
  return element;
}

/**
 * @param {{ title: string, above?: Child, below?: Child, actions?: Child }} head
 * @param {...Child} body
 */
export function createPage({ title, above, below, actions }, ...body) {
  return h("div.page",
    h("header.page-head",
      h("div.titles", above, h("h1", { tabIndex: -1 }, h("bdi", title)), below && h("div.subtitle", below)),
      h("div.actions", actions),
    ),
    ...body,
  );
}

/**
 * @param {string} label
 * @param {string} href
 */
export function createBackLink(label, href) {
  return h("a.back", { href }, createIcon("left"), h("bdi", label));
}

/**
 * @param {string | [string, Child]} head A title, perhaps with controls beside it.
 * @param {...Child} body
 */
export function createCard(head, ...body) {
  const [title, controls] = typeof head === "string" ? [head] : head;
  return h("section.card", h("header", h("h2", title), controls), ...body);
}

/** @param {[string, Child][]} entries */
export function createTiles(entries) {
  return h("dl.tiles", entries.map(([label, value]) => h("div", h("dt", label), h("dd", value))));
}

/**
 * Labelled values in rows, without the empty ones.
 * @param {[string, Child][]} entries
 */
export function createFacts(entries) {
  return h("dl.facts", entries.filter(([, value]) => value).map(([label, value]) => h("div", h("dt", label), h("dd", value))));
}

/**
 * @param {string} title
 * @param {string} [advice]
 * @param {Child} [action]
 */
export function createEmptyState(title, advice, action) {
  return h("div.empty", createIcon("empty"), h("strong", title), advice && h("p", advice), action);
}
