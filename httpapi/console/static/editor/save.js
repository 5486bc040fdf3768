// Saves a definition on the condition that nobody else has, and describes a conflict.

import { callApi, getProblem } from "../api.js";
import { renderChangeList } from "../definition.js";
import { t } from "../i18n.js";
import { attribution } from "../session.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createNotice } from "../ui/notices.js";

/** @import { Definition, Sequence } from "numero-api" */
/** @import { WriteTracker } from "../api.js" */

/**
 * @param {string} key
 * @param {Definition} definition
 * @param {{ revision?: number, restart?: boolean, tracker: WriteTracker }} options `revision` is the one to replace, or undefined to create the sequence.
 * @returns {Promise<{ saved: boolean, sequence: Sequence }>} If `saved` is false, `sequence` is what someone else saved first.
 */
export async function saveDefinition(key, definition, { revision, restart, tracker }) {
  const request = { path: { key }, body: definition };
  /** @type {Record<string, string>} */
  const headers = revision ? { "If-Match": `"${revision}"` } : { "If-None-Match": "*" };
  try {
    return { saved: true, sequence: await callApi("put", "/v1/sequences/{key}", { ...request, query: { restart, ...attribution }, headers, tracker }) };
  } catch (error) {
    if (getProblem(error)?.code !== "precondition_failed") throw error;
  }
  const sequence = await callApi("get", "/v1/sequences/{key}", { path: { key } });
  if (!tracker.outcomeUnknown) return { saved: false, sequence };
  // The precondition also fails after an attempt whose response was lost. The definition is then stored already, so a dry run adds no revision.
  const dryRun = await callApi("put", "/v1/sequences/{key}", { ...request, query: { dry_run: true } }).catch((error) => (getProblem(error) ? undefined : Promise.reject(error)));
  return { saved: dryRun?.revision === sequence.revision, sequence };
}

/**
 * @param {Definition} base
 * @param {Definition} remote
 * @param {{ conflicts: string[], dropped: string[] }} merge
 */
export function showConflictDialog(base, remote, { conflicts, dropped }) {
  return showDialog({
    title: t("Someone else changed this first"),
    body: [
      h("p", t("Nothing of yours was saved. Their changes are now in your form: look it over and save again.")),
      renderChangeList(base, remote),
      conflicts.length > 0 && createNotice("warn", t("You both changed these, and the form has your values:"), h("p", conflicts.join("; "))),
      dropped.length > 0 && createNotice("warn", t("These changes of yours were dropped, because the format no longer has the variable:"), h("p", dropped.join("; "))),
    ],
    verb: t("Review"),
    cancel: false,
  });
}
