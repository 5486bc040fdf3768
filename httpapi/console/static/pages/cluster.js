// The cluster's members and backups, from the monitor's latest status.

import { fetchBlob } from "../api.js";
import { renderMemberLink } from "../cluster-notices.js";
import { saveFile } from "../download.js";
import { locale, t } from "../i18n.js";
import { hasQuorum, monitor } from "../monitor.js";
import { isOperator } from "../session.js";
import { createButton, createPage, createTiles } from "../ui/blocks.js";
import { h, setChildren } from "../ui/dom.js";
import { createNotice } from "../ui/notices.js";
import { createTable } from "../ui/table.js";
import { formatCount, renderBadge, renderMono, renderRelativeTime, renderStacked, renderTruncated } from "../ui/values.js";
import { memberRoles } from "../words.js";

/** @import { Cluster, Member } from "numero-api" */

/** Past this lag, the server acknowledges an unarchived write with a warning. */
const maxArchiveLagMs = 2000;

const secondsFormat = new Intl.NumberFormat(locale, { style: "unit", unit: "second", maximumFractionDigits: 1 });

/** @type {import("../router.js").Page} */
export async function renderClusterPage({ signal }) {
  const initialStatus = monitor.cluster ?? (await monitor.loadStatus());
  const view = h("div.stack");
  let renderedHealth = "";
  monitor.subscribe(() => {
    const cluster = monitor.cluster ?? initialStatus;
    const health = JSON.stringify([monitor.isStale, cluster.leader, cluster.sealed, cluster.members.map((member) => [member.name, member.healthy, member.reachable, member.diverged])]);
    // Rendering drops the focus and the selection, which only a change of health justifies.
    const isInUse = view.contains(document.activeElement) || getSelection()?.type === "Range";
    if (isInUse && health === renderedHealth) return;
    renderedHealth = health;
    view.classList.toggle("stale", monitor.isStale);
    setChildren(view, renderStatus(cluster));
  }, signal);

  return createPage({
    title: t("Cluster"),
    below: renderMono(initialStatus.id),
    actions: isOperator() && createButton(t("Download a backup"), downloadBackup, { icon: "download" }),
  }, view);
}

function downloadBackup() {
  return saveFile(fetchBlob("/v1/snapshot"), `numero-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.snap`);
}

/** @param {Cluster} cluster */
function renderClusterHealth(cluster) {
  if (monitor.isStale) return renderBadge([t("unknown"), "bad"]);
  if (!cluster.id) return renderBadge([t("not in a cluster"), "warn"]);
  if (!hasQuorum(cluster)) return renderBadge([t("not issuing"), "bad"]);
  if (cluster.sealed) return renderBadge([t("sealed"), "warn"]);
  return renderBadge(cluster.members.every(({ healthy }) => healthy) ? [t("healthy"), "good"] : [t("degraded"), "warn"]);
}

/**
 * @param {Member} member
 * @param {Cluster} cluster
 */
function renderMemberHealth(member, cluster) {
  if (monitor.isStale) return renderBadge(monitor.nodeUnreachable && member.name === cluster.node ? [t("unreachable"), "bad"] : [t("unknown"), "plain"]);
  if (!member.reachable) return renderBadge([t("unreachable"), "bad"]);
  if (member.diverged) return renderBadge([t("diverged: keep its data"), "bad"]);
  if (!hasQuorum(cluster)) return renderBadge([t("up, without a leader"), "warn"]);
  return renderBadge(member.healthy ? [t("healthy"), "good"] : [t("up, catching up"), "warn"]);
}

/** @param {Member} member */
function renderArchiveLag({ archive_lag_ms: lagMs }) {
  if (lagMs === undefined) return undefined;
  const text = secondsFormat.format(lagMs / 1000);
  return lagMs > maxArchiveLagMs ? renderBadge([text, "bad"]) : text;
}

/**
 * One current archive is enough for a restore.
 * @param {Member[]} members
 */
function renderArchiveHealth(members) {
  const lagsMs = members.flatMap(({ archive_lag_ms }) => archive_lag_ms ?? []);
  if (monitor.isStale || (!lagsMs.length && members.some(({ reachable }) => !reachable))) return renderBadge([t("unknown"), "plain"]);
  if (!lagsMs.length) return renderBadge([t("not configured"), "warn"]);
  return renderBadge(Math.min(...lagsMs) > maxArchiveLagMs ? [t("lagging"), "bad"] : [t("up to date"), "good"]);
}

/** @param {Cluster} cluster */
function renderStatus(cluster) {
  const { node, leader, floor, members, last_backup } = cluster;
  const isCurrent = !monitor.isStale;
  const hasArchive = members.some(({ archive_lag_ms }) => archive_lag_ms !== undefined);
  return [
    floor && createNotice("info", t("Since a restore, each new counter skips this many values: {floor}", { floor: formatCount(floor) }),
      h("p", t("An operator ends this with:"), " ", h("code", "numero cluster lift-floor")),
    ),
    createTiles([
      [t("Status"), renderClusterHealth(cluster)],
      [t("Leader"), renderMono(isCurrent && hasQuorum(cluster) ? leader : undefined)],
      [t("Reachable members"), `${isCurrent ? members.filter(({ reachable }) => reachable).length : "?"} / ${members.length}`],
      [t("Last backup"), last_backup ? renderRelativeTime(last_backup) : h("span.muted", t("None since the nodes started"))],
      [t("Continuous backup"), renderArchiveHealth(members)],
    ]),
    h("div.listing", createTable([
      { label: t("Member"), cell: (member) => renderStacked(h("span.inline", h("strong", member.name), member.name === node && h("span.muted", t("this node"))), renderMemberLink(member)) },
      { label: t("Role"), cell: ({ role, reachable }) => reachable && renderBadge(memberRoles[role]) },
      { label: t("Status"), cell: (member) => renderMemberHealth(member, cluster) },
      { label: t("Lag, entries"), kind: "number", cell: ({ healthy, lag }) => healthy && formatCount(lag) },
      { label: t("Archive lag"), kind: "number", hidden: !hasArchive, cell: renderArchiveLag },
      { label: t("Clock skew, ms"), kind: "number", cell: (member) => member.reachable && formatCount(member.clock_skew_ms) },
      { label: t("Version"), cell: ({ version }) => renderTruncated(version) },
    ], members)),
  ];
}
