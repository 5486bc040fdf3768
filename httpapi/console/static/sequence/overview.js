// A sequence's totals, settings and sample request.

import { callApi } from "../api.js";
import { describeField, labels } from "../definition.js";
import { getSampleValue, getVariables } from "../format.js";
import { t } from "../i18n.js";
import { renderNextNumber } from "../pages/sequences.js";
import { isScopeBound, session } from "../session.js";
import { createCard, createCopyButton, createFacts, createTiles } from "../ui/blocks.js";
import { setChildren, h } from "../ui/dom.js";
import { createNotice } from "../ui/notices.js";
import { formatCount, renderRelativeTime, renderUsage } from "../ui/values.js";
import { resets } from "../words.js";
import { createActivityChart } from "./chart.js";
import { createReserveCard } from "./reserve.js";

/** @import { Sequence } from "numero-api" */
/** @import { FieldName } from "../definition.js" */

/** @type {import("./page.js").Tab} */
export async function renderOverviewTab(sequence, { signal }) {
  const figures = h("div", renderFigures(sequence));
  const chart = isScopeBound() ? undefined : await createActivityChart(sequence, signal);
  async function refresh() {
    const [fresh] = await Promise.all([callApi("get", "/v1/sequences/{key}", { path: { key: sequence.key } }), chart?.refresh()]);
    setChildren(figures, renderFigures(fresh));
  }
  const sample = h("pre", buildSampleRequest(sequence));
  const advice = h("p.hint", t("The reference is your document's own id. A repeated call gets the same number, so change it for each new one."));
  return [
    sequence.description && h("p.description", sequence.description),
    sequence.floor && createNotice("info", t("Since a restore, each new counter skips this many values: {floor}", { floor: formatCount(sequence.floor) })),
    !isScopeBound() && figures,
    h("div.columns",
      h("div.stack", chart?.element, createCard([t("Call it from a program"), createCopyButton(sample)], sample, advice)),
      h("div.stack", createReserveCard(sequence, refresh), createCard(t("Settings"), renderSettings(sequence))),
    ),
  ];
}

/** @param {Sequence} sequence */
function renderFigures(sequence) {
  return createTiles([
    [t("Next number"), renderNextNumber(sequence)],
    [t("Issued"), formatCount(sequence.issued)],
    [t("Last reserve"), renderRelativeTime(sequence.last_issued_at)],
    [t("Maximum used"), sequence.max_used === undefined ? h("span.muted", t("No limit")) : renderUsage(sequence.max_used)],
  ]);
}

/** @param {Sequence} sequence */
function renderSettings(sequence) {
  /** @type {FieldName[]} */
  const names = ["category", "timezone", "start", "step", "max", "per", "scoped", "chronological", "past_days", "namespace", "retention"];
  return createFacts([
    [t("Starts over"), resets[sequence.resolved_reset]],
    [t("Closed through"), sequence.closed_through],
    ...names.filter((name) => sequence[name] || sequence[name] === 0).map((name) => /** @type {[string, Node | string]} */ ([labels[name], describeField(sequence, name)])),
  ]);
}

/** @param {Sequence} sequence */
function buildSampleRequest(sequence) {
  const quoteForShell = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;
  const requiredVariables = [...getVariables(sequence.format)].filter(([, fallback]) => fallback === undefined);
  const body = {
    reference: "document-1",
    scope: sequence.scoped ? (session.identity?.scopes?.[0] ?? "acme") : undefined,
    vars: requiredVariables.length ? Object.fromEntries(requiredVariables.map(([name]) => [name, getSampleValue(sequence.vars?.[name])])) : undefined,
  };
  return [
    `curl ${quoteForShell(new URL(`v1/sequences/${sequence.key}/reserve`, location.href).href)}`,
    session.token && '-H "Authorization: Bearer $NUMERO_TOKEN"',
    session.tenant !== "default" && `-H ${quoteForShell(`Numero-Tenant: ${session.tenant}`)}`,
    `-d ${quoteForShell(JSON.stringify(body))}`,
  ].filter(Boolean).join(" \\\n  ");
}
