// One sequence: its heading and tabs.

import { callApi, deleteResource, WriteTracker } from "../api.js";
import { saveDefinition } from "../editor/save.js";
import { t } from "../i18n.js";
import { buildHash, getLatestHash, navigate } from "../router.js";
import { attribution, canEditDefinitions } from "../session.js";
import { createBackLink, createButton, createLinkButton, createPage } from "../ui/blocks.js";
import { showDialog, createTypedConfirmation } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { ConsoleError, showToast } from "../ui/notices.js";
import { renderBadge, renderFormat, renderEnabledBadge, renderMono } from "../ui/values.js";
import { renderCountersTab } from "./counters.js";
import { renderGapsTab, renderRefusalsTab, renderRevisionsTab } from "./history.js";
import { renderLedgerTab } from "./ledger.js";
import { renderOverviewTab } from "./overview.js";
import { renderRangesTab } from "./ranges.js";
import { renderReportTab } from "./report.js";
import { renderScopesTab } from "./scopes.js";

/** @import { Sequence } from "numero-api" */
/** @import { Visit } from "../router.js" */
/** @import { Child } from "../ui/dom.js" */

/** @typedef {(sequence: Sequence, visit: Visit) => Promise<Child>} Tab */

/** @type {import("../router.js").Page} */
export async function renderSequencePage(visit) {
  const [key, tabName] = visit.path;
  const sequence = await callApi("get", "/v1/sequences/{key}", { path: { key }, signal: visit.signal });
  const tabs = [
    { name: "overview", label: t("Overview"), render: renderOverviewTab },
    { name: "counters", label: t("Counters"), render: renderCountersTab },
    ...(sequence.scoped ? [{ name: "scopes", label: t("Scopes"), render: renderScopesTab }] : []),
    ...(sequence.ranges ? [{ name: "ranges", label: t("Ranges"), render: renderRangesTab }] : []),
    { name: "ledger", label: t("Ledger"), render: renderLedgerTab },
    { name: "report", label: t("Report"), render: renderReportTab },
    { name: "gaps", label: t("Gaps"), render: renderGapsTab },
    { name: "refusals", label: t("Refusals"), render: renderRefusalsTab },
    { name: "revisions", label: t("Revisions"), render: renderRevisionsTab },
  ];
  const current = tabs.find(({ name }) => name === tabName) ?? tabs[0];

  return createPage({
    title: sequence.name || key,
    above: createBackLink(t("Sequences"), getLatestHash(["sequences"])),
    below: [
      sequence.name && renderMono(key),
      renderFormat(sequence.format),
      renderEnabledBadge(sequence.enabled),
      sequence.allow_repeats && renderBadge([t("Numbers may repeat"), "warn"]),
    ],
    actions: canEditDefinitions() && [
      createButton(t("Delete"), () => deleteSequence(sequence), { icon: "trash", look: "quiet" }),
      sequence.enabled ? createButton(t("Disable"), () => disableSequence(key)) : createButton(t("Enable"), () => setSequenceEnabled(key, true)),
      createLinkButton(t("Duplicate"), buildHash(["new"], { copy: key }), { icon: "copy" }),
      createLinkButton(t("Edit"), buildHash(["sequences", key, "edit"]), { icon: "edit", look: "primary" }),
    ],
  },
  h("nav.tabs", { ariaLabel: t("Sequence") }, tabs.map((tab) => h("a", { href: buildHash(["sequences", key, tab.name]), ariaCurrent: tab === current ? "page" : null }, tab.label))),
  await current.render(sequence, visit));
}

/**
 * @param {string} key
 * @param {boolean} enabled
 */
async function setSequenceEnabled(key, enabled) {
  const current = await callApi("get", "/v1/sequences/{key}", { path: { key } });
  const { saved } = await saveDefinition(key, { ...current, enabled }, { revision: current.revision, tracker: new WriteTracker() });
  if (!saved) throw new ConsoleError(t("Someone else changed this first"));
  showToast(enabled ? t("{name} is enabled", { name: key }) : t("{name} is disabled", { name: key }));
  navigate();
}

/** @param {string} key */
function disableSequence(key) {
  return showDialog({
    title: t("Disable {name}?", { name: key }),
    body: h("p", t("Its reserves are refused until it is enabled again.")),
    verb: t("Disable"),
    danger: true,
    action: () => setSequenceEnabled(key, false),
  });
}

/** @param {Sequence} sequence */
async function deleteSequence({ key }) {
  // It may have come into use since the page was loaded.
  const { used, revision } = await callApi("get", "/v1/sequences/{key}", { path: { key } });
  const tracker = new WriteTracker();
  const deleted = await showDialog({
    title: t("Delete {name}?", { name: key }),
    body: used
      ? [h("p", t("It is in use: programs that reserve from it will fail. Its counters are kept, so if it is made again it continues.")), createTypedConfirmation(key)]
      : h("p", t("It has issued no numbers.")),
    verb: t("Delete"),
    danger: true,
    action: () => deleteResource("/v1/sequences/{key}", { path: { key }, query: { force: used, ...attribution }, headers: { "If-Match": `"${revision}"` }, tracker }),
  });
  if (!deleted) return;
  showToast(t("Sequence deleted"));
  navigate(buildHash(["sequences"]));
}
