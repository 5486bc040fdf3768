// The key of a new sequence: its suggestion from the name, and whether another sequence has or had it.

import { callApi, ignoreNotFound } from "../api.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { h } from "../ui/dom.js";
import { createInput } from "../ui/form.js";
import { ConsoleError, createNotice } from "../ui/notices.js";
import { renderFormat } from "../ui/values.js";

/** @import { Revision } from "numero-api" */

/** @param {string} [savedKey] */
export function createKeyInput(savedKey) {
  return createInput("key", {
    value: savedKey ?? "",
    required: true,
    readOnly: Boolean(savedKey),
    pattern: "[A-Za-z0-9][A-Za-z0-9._:\\-]{0,127}",
    title: t("Latin letters, digits and . _ : -"),
  });
}

/**
 * Derives the key from the name, until the user edits the key.
 * @param {HTMLInputElement} nameControl
 * @param {HTMLInputElement} keyControl
 */
export function suggestKeyFromName(nameControl, keyControl) {
  let suggestedKey = "";
  nameControl.oninput = () => {
    if (keyControl.value !== suggestedKey) return;
    const words = nameControl.value.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
    suggestedKey = words.join("-").slice(0, 128);
    keyControl.value = suggestedKey;
  };
}

/**
 * Throws if a sequence has the key. Resolves to a notice if a deleted sequence had it.
 * @param {string} key
 * @param {AbortSignal} signal
 */
export async function checkKeyAvailable(key, signal) {
  const revisions = await ignoreNotFound(callApi("get", "/v1/sequences/{key}/revisions", { path: { key }, query: { page_size: 1 }, signal }));
  const latest = revisions?.items[0];
  if (!latest) return undefined;
  if (latest.deleted) {
    return createNotice("warn", t("A deleted sequence had the key {key}", { key }), h("p", t("The new one continues its counters and its ledger.")), renderSummary(latest));
  }
  throw new ConsoleError(t("Another sequence has the key {key}", { key }), { field: "key", details: h("a", { href: buildHash(["sequences", key]) }, renderSummary(latest)) });
}

/** @param {Revision} revision */
function renderSummary({ definition: { name, format } }) {
  return h("p.inline", name && h("bdi", name), renderFormat(format));
}
