// Builds elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Content */
/** @typedef {Content | Content[]} Child */

/**
 * Makes an element from "tag.class.class". Plain objects among the parts set
 * its properties; the rest are its children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {...(Child | Partial<HTMLElementTagNameMap[Tag]>)} parts
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length) element.className = classes.join(" ");
  for (const part of parts.flat()) {
    if (typeof part === "string" || part instanceof Node) element.append(part);
    else if (part) Object.assign(element, part);
  }
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

let lastId = 0;

export function generateId() {
  lastId++;
  return `e${lastId}`;
}

/**
 * Wraps a task so that each start aborts the previous run, and a slow old
 * response never replaces a newer one.
 * @param {AbortSignal} parent
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
export function keepLatestRun(parent, task) {
  let currentRun = new AbortController();
  return async () => {
    currentRun.abort();
    currentRun = new AbortController();
    const signal = AbortSignal.any([parent, currentRun.signal]);
    try {
      signal.throwIfAborted();
      await task(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
}

/**
 * Runs an action once typing pauses.
 * @param {() => unknown} action
 */
export function debounce(action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}
