import { t } from "../i18n.js";
import { createButton, runWhileBusy } from "./blocks.js";
import { generateId, h } from "./dom.js";
import { clearError, createField, createInput, showError } from "./form.js";

/** @import { Child } from "./dom.js" */

/**
 * @template Result
 * @typedef {object} DialogOptions
 * @property {string} title
 * @property {Child} body
 * @property {string} verb The label of the submit button.
 * @property {boolean} [danger]
 * @property {string | false} [cancel] The label of the cancel button, or false for none.
 * @property {boolean} [persistent] Escape and navigation do not close the dialog.
 * @property {(form: HTMLFormElement) => Promise<Result | false>} [action] An error or false keeps the dialog open.
 */

/**
 * Opens a modal form. Resolves to the action's result, to true if it has none, or to undefined if the user cancels.
 * @template [Result=true]
 * @param {DialogOptions<Result>} options
 * @returns {Promise<(Result extends void ? true : Result) | undefined>}
 */
export function showDialog({ title, body, verb, danger, cancel = t("Cancel"), persistent, action }) {
  const heading = h("h2", { id: generateId() }, title);
  const errors = h("div.errors");
  const submit = h(`button.button.${danger ? "danger" : "primary"}`, verb);
  /** @type {HTMLFormElement} */
  const form = h("form", heading, body, errors, h("footer", cancel && createButton(cancel, () => dialog.close()), submit));
  const dialog = h("dialog", form);
  dialog.setAttribute("aria-labelledby", heading.id);
  if (persistent) dialog.setAttribute("closedby", "none");

  /** An action that is running when the dialog is closed still yields its result. */
  let pendingAction = Promise.resolve();
  /** @type {unknown} */
  let result;
  const runAction = async () => {
    clearError(form);
    try {
      const outcome = await action?.(form);
      if (outcome === false) return;
      result = outcome ?? true;
      dialog.close();
    } catch (error) {
      showError(form, error, errors)?.focus();
    }
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!submit.ariaBusy) pendingAction = runWhileBusy(submit, runAction);
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = async () => {
      dialog.remove();
      await pendingAction;
      resolve(/** @type {(Result extends void ? true : Result) | undefined} */ (result));
    };
  });
}

/** Closes every dialog that is not persistent. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    if (!dialog.hasAttribute("closedby")) dialog.close();
  }
}

/**
 * Returns a field that is invalid until the user has typed `name`.
 * @param {string} name
 */
export function createTypedConfirmation(name) {
  const prompt = t("Type {name} to confirm", { name });
  const control = createInput("confirmation", { oninput: () => control.setCustomValidity(control.value.trim() === name ? "" : prompt) });
  control.setCustomValidity(prompt);
  return createField(prompt, control);
}

/** Returns the state of a dialog whose first submit shows the effect of a request, and whose second sends it. */
export function createEffectReview() {
  const element = h("div.errors");
  let reviewedRequest = "";
  return {
    element,

    /**
     * Whether the effect of exactly this request is on the screen.
     * @param {object} request
     */
    isReviewed: (request) => reviewedRequest === JSON.stringify(request),

    /**
     * @param {HTMLElement} effect
     * @param {object} [request] Omitted if the request has no effect, so that it is never sent.
     */
    show(effect, request) {
      reviewedRequest = request ? JSON.stringify(request) : "";
      element.replaceChildren(effect);
      element.closest("form")?.addEventListener("input", () => {
        reviewedRequest = "";
        element.replaceChildren();
      }, { once: true });
    },
  };
}
