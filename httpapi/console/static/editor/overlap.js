// Other sequences of the tenant that can print the same numbers as a definition.

import { callApi, ignoreNotFound } from "../api.js";
import { labels } from "../definition.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { attribution } from "../session.js";
import { createButton } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createInput, enterValue } from "../ui/form.js";
import { createNotice } from "../ui/notices.js";
import { renderBadge, renderMono } from "../ui/values.js";
import { statuses } from "../words.js";
import { sampleScope } from "./preview.js";

/** @import { Sequence, Status } from "numero-api" */

/** @typedef {{ key: string, status: Status, sequence?: Sequence }} Overlap `sequence` is absent if it was deleted. */

const maxOverlaps = 3;

/**
 * @param {string} number
 * @param {string} ownKey
 * @param {AbortSignal} signal
 * @returns {Promise<Overlap[]>}
 */
export async function findOverlaps(number, ownKey, signal) {
  // With a scope the response has one item for each sequence that can print the number.
  const { items } = await callApi("get", "/v1/explain", { query: { number, scope: sampleScope, page_size: maxOverlaps + 1 }, signal });
  const overlaps = await Promise.all(items.filter(({ sequence }) => sequence !== ownKey).slice(0, maxOverlaps).map(async ({ sequence: key, status, scope }) => {
    const sequence = await ignoreNotFound(callApi("get", "/v1/sequences/{key}", { path: { key }, signal }));
    return sequence || scope || status !== "unissued" ? [{ key, status, sequence }] : [];
  }));
  return overlaps.flat();
}

/**
 * @param {string} number
 * @param {Overlap[]} overlaps
 * @param {HTMLInputElement} namespaceControl
 */
export function renderOverlapNotice(number, overlaps, namespaceControl) {
  const neighbour = overlaps.find(({ sequence }) => sequence && !sequence.allow_repeats)?.sequence;
  return createNotice("warn", t("Another sequence can print {number} too", { number }),
    h("ul.overlaps", overlaps.map(({ key, status, sequence }) => h("li.inline",
      sequence ? h("a", { href: buildHash(["sequences", key]) }, h("bdi", sequence.name || key)) : renderMono(key),
      !sequence && renderBadge([t("deleted"), "plain"]),
      status !== "unissued" && renderBadge(statuses[status]),
    ))),
    h("p", t("Each counts on its own. To keep their numbers apart, change the format. A shared namespace enforces that.")),
    neighbour && createButton(t("Share a namespace"), () => shareNamespace(neighbour, namespaceControl)),
  );
}

/**
 * Puts the form in the namespace of `neighbour`, after saving one there if it has none.
 * @param {Sequence} neighbour
 * @param {HTMLInputElement} namespaceControl
 */
async function shareNamespace(neighbour, namespaceControl) {
  const { key, revision } = neighbour;
  const name = createInput("namespace", { required: true, value: namespaceControl.value.trim() || key });
  const namespace = neighbour.namespace || (await showDialog({
    title: t("Share a namespace"),
    body: [h("p", t("{name} is saved with this namespace now. Your form is then refused until its format differs.", { name: neighbour.name || key })), createField(labels.namespace, name)],
    verb: t("Save"),
    async action() {
      const body = { ...neighbour, namespace: name.value.trim() };
      await callApi("put", "/v1/sequences/{key}", { path: { key }, query: attribution, headers: { "If-Match": `"${revision}"` }, body });
      return body.namespace;
    },
  }));
  if (!namespace) return;
  namespaceControl.closest("details")?.setAttribute("open", "");
  enterValue(namespaceControl, namespace);
}
