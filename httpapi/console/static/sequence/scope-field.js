// A scope input that suggests existing scopes, and accepts an unknown one only on explicit request.

import { callApi } from "../api.js";
import { t } from "../i18n.js";
import { createButton } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createField, createInput, createSearchDatalist, enterValue } from "../ui/form.js";
import { ConsoleError } from "../ui/notices.js";

/** @import { Scope, Sequence } from "numero-api" */

/**
 * @param {string} key
 * @param {string} text
 * @param {number} limit
 */
async function searchScopes(key, text, limit) {
  const { items } = await callApi("get", "/v1/sequences/{key}/scopes", { path: { key }, query: { q: text, sort: "name", page_size: limit } });
  return items.map(({ scope }) => scope).filter(Boolean);
}

/**
 * Resolves to the scope with exactly this name, or to undefined.
 * @param {string} key
 * @param {string} scope
 * @returns {Promise<Scope | undefined>}
 */
export async function findScope(key, scope) {
  return (await callApi("get", "/v1/sequences/{key}/scopes", { path: { key }, query: { scope } })).items[0];
}

/**
 * Resolves to the scopes that contain `scope` in any letter case or, if none does, its first characters.
 * @param {string} key
 * @param {string} scope
 */
export async function findSimilarScopes(key, scope) {
  const limit = 5;
  const matches = await searchScopes(key, scope, limit);
  return matches.length ? matches : searchScopes(key, [...scope].slice(0, 3).join(""), limit);
}

/**
 * @param {string} key
 * @param {HTMLInputElement} control
 */
export function createScopeDatalist(key, control) {
  return createSearchDatalist(control, (text) => searchScopes(key, text, 20));
}

/**
 * @param {Sequence} sequence
 * @param {Partial<HTMLInputElement>} [properties]
 */
export function createScopeField({ key, scoped }, properties = { required: true }) {
  const control = createInput("scope", properties);
  const createNew = createInput("create_scope", { type: "checkbox" });
  const createNewField = createField(t("Create it as a new scope"), createNew);
  createNewField.hidden = true;
  control.addEventListener("input", () => {
    createNew.checked = false;
    createNewField.hidden = true;
  });

  return {
    elements: scoped ? [createField(t("Scope"), control), createNewField, createScopeDatalist(key, control)] : [],

    /**
     * Resolves to the scope that was entered, or to undefined for none or a new one.
     * It throws for an unknown scope unless the user has chosen to create it.
     */
    async verify() {
      const name = control.value.trim();
      const scope = name ? await findScope(key, name) : undefined;
      if (!name || scope || createNew.checked) return scope;
      const similarScopes = await findSimilarScopes(key, name);
      createNewField.hidden = false;
      throw new ConsoleError(t("There is no scope {name}", { name }), {
        field: "scope",
        details: similarScopes.length > 0 && h("p.inline", t("Did you mean:"), similarScopes.map((similar) => createButton(similar, () => enterValue(control, similar)))),
      });
    },
  };
}
