// Form controls, and errors beside the field at fault.

import { getProblem } from "../api.js";
import { debounce, generateId, h, setChildren } from "./dom.js";
import { ConsoleError, createErrorNotice } from "./notices.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * @param {string} name The API's field name, by which an error finds the control.
 * @param {Partial<HTMLInputElement>} [properties]
 */
export function createInput(name, properties = {}) {
  // The `required` attribute alone accepts whitespace, which readValues trims to nothing.
  const defaults = { name, autocomplete: /** @type {const} */ ("off"), autocapitalize: "off", spellcheck: false, ...(properties.required && { pattern: ".*\\S.*" }) };
  return h("input", defaults, properties);
}

/**
 * Returns the search box of a list, with its value from the URL.
 * @param {string} label
 * @param {URLSearchParams} query
 */
export function createSearchInput(label, query) {
  return createInput("q", { type: "search", value: query.get("q") ?? "", placeholder: label, ariaLabel: label });
}

/**
 * Returns an input for an integer that is kept as text, so that it is exact past 2^53.
 * @param {string} name
 * @param {Partial<HTMLInputElement>} [properties]
 */
export function createDigitsInput(name, properties = {}) {
  return createInput(name, { inputMode: "numeric", pattern: "\\s*[0-9]{1,19}\\s*", ...properties });
}

/**
 * Returns a control for a list of texts, one per line.
 * @param {string} name
 * @param {string[] | undefined} lines
 * @param {string} placeholder
 */
export function createLinesInput(name, lines, placeholder) {
  return h("textarea", { name, rows: 1, spellcheck: false, value: lines?.join("\n") ?? "", placeholder });
}

/**
 * Returns the trimmed lines that are not empty, or undefined for none.
 * @param {HTMLTextAreaElement} control
 */
export function readLines(control) {
  const lines = control.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return lines.length ? lines : undefined;
}

/**
 * @param {string} name
 * @param {Record<string, string>} labelsByValue
 * @param {string | null} [selectedValue]
 */
export function createSelect(name, labelsByValue, selectedValue) {
  return h("select", { name }, Object.entries(labelsByValue).map(([value, label]) => new Option(label, value, false, value === selectedValue)));
}

/**
 * Returns a toolbar's select, with its value from the URL.
 * @param {string} name
 * @param {string} label
 * @param {Record<string, string>} labelsByValue
 * @param {URLSearchParams} query
 */
export function createFilterSelect(name, label, labelsByValue, query) {
  return Object.assign(createSelect(name, labelsByValue, query.get(name)), { ariaLabel: label });
}

/**
 * Suggests values for an input. The caller puts the result anywhere in the page.
 * @param {HTMLInputElement} control
 * @param {string[]} values
 */
export function createDatalist(control, values) {
  const datalist = h("datalist", { id: generateId() }, values.map((value) => h("option", { value })));
  control.setAttribute("list", datalist.id);
  return datalist;
}

/**
 * Like createDatalist, with values that are searched for as the user types.
 * @param {HTMLInputElement} control
 * @param {(text: string) => Promise<string[]>} searchValues
 */
export function createSearchDatalist(control, searchValues) {
  const datalist = createDatalist(control, []);
  const updateOptions = debounce(async () => {
    const text = control.value;
    // A value can be typed without suggestions, so a failed search is not reported.
    const values = await searchValues(text.trim()).catch(() => []);
    if (control.value === text) setChildren(datalist, values.map((value) => h("option", { value })));
  });
  control.addEventListener("focus", updateOptions);
  control.addEventListener("input", updateOptions);
  return datalist;
}

/**
 * Sets a control's value and notifies its form, as typing does.
 * @param {Control} control
 * @param {string} value
 */
export function enterValue(control, value) {
  control.value = value;
  control.focus();
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {string} label
 * @param {Control} control
 * @param {string} [hint]
 */
export function createField(label, control, hint) {
  control.id = generateId();
  const notes = h("div.notes", { id: generateId() }, hint && h("p.hint", hint));
  control.setAttribute("aria-describedby", notes.id);
  const caption = h("label", { htmlFor: control.id }, label);
  return control.type === "checkbox" ? h("div.field.check", control, caption, notes) : h("div.field", caption, control, notes);
}

/**
 * Returns the trimmed text of each named control, or undefined for an empty one.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string | undefined>}
 */
export function readValues(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim() || undefined]));
}

/**
 * Returns the values of the controls named vars.NAME.
 * @param {HTMLFormElement} form
 */
export function readVars(form) {
  const entries = Object.entries(readValues(form)).flatMap(([name, value]) => (name.startsWith("vars.") && value ? [[name.slice("vars.".length), value]] : []));
  return entries.length ? /** @type {Record<string, string>} */ (Object.fromEntries(entries)) : undefined;
}

/** @param {HTMLFormElement} form */
export function clearError(form) {
  for (const notice of form.querySelectorAll(".form-error")) notice.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/**
 * Shows an error under the field that it names, or else in `fallbackContainer`.
 * @param {HTMLFormElement} form
 * @param {unknown} error
 * @param {Element} fallbackContainer
 * @returns {Control | undefined} The field's control.
 */
export function showError(form, error, fallbackContainer) {
  clearError(form);
  const fieldName = error instanceof ConsoleError ? error.field : getProblem(error)?.field?.replace(/^definition\./, "");
  const controls = /** @type {Control[]} */ ([...form.querySelectorAll(".field:not([hidden]) > [name]")]);
  const control = controls.find(({ name }) => name === fieldName);
  const notice = createErrorNotice(error);
  notice.classList.add("form-error");
  (control?.parentElement?.querySelector(".notes") ?? fallbackContainer).prepend(notice);
  if (control) {
    control.ariaInvalid = "true";
    control.closest("details")?.setAttribute("open", "");
  }
  return control;
}
