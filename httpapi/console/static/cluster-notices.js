// The notices about the cluster that every page shows: an outage, and a seal.

import { t } from "./i18n.js";
import { monitor } from "./monitor.js";
import { h, setChildren } from "./ui/dom.js";
import { createNotice, renderServerText } from "./ui/notices.js";
import { renderMono, renderTime } from "./ui/values.js";
import { sealReasons } from "./words.js";

/** @import { Member, Seal } from "numero-api" */

/**
 * Links to the current page on another member.
 * @param {Member} member
 */
export function renderMemberLink({ url }) {
  return url && /^https?:\/\//.test(url) ? h("a", { href: `${url}/${location.hash}` }, renderMono(url)) : renderMono(url);
}

/** Returns an element that shows the cluster's seal while it has one. */
export function createSealBanner() {
  const element = h("div.banner");
  let renderedSeal = "";
  monitor.subscribe(() => {
    const seal = monitor.cluster?.seal;
    if (JSON.stringify(seal) === renderedSeal) return;
    renderedSeal = JSON.stringify(seal);
    setChildren(element, seal && renderSealNotice(seal));
  });
  return element;
}

/** @param {Seal} seal */
function renderSealNotice({ reason, as_of, member, archive, successor }) {
  const { cause, remedy } = sealReasons[reason];
  const isRollback = reason === "rollback";
  const evidence = [
    [t("Last write:"), renderTime(as_of)],
    member && [t("Keep the data of this member, which has the lost records:"), renderMono(member)],
    archive && [isRollback ? t("Keep this archive, which has the lost records:") : t("Archive:"), renderMono(archive)],
    successor && [t("Its successor:"), renderMono(successor)],
  ];
  return createNotice(isRollback ? "bad" : "warn", t("The cluster is sealed and issues no numbers"),
    h("p", cause, " ", remedy),
    evidence.map((line) => line && h("p", line[0], " ", line[1])),
  );
}

/** Returns an element that describes an outage while it lasts, with the age of the data on the page. */
export function createOutageBanner() {
  const element = h("div.outage");
  // The age changes each second, and a screen reader should not repeat it.
  const dataAge = h("p", { ariaLive: "off" });
  let availableAt = Date.now();
  let renderedState = "";
  monitor.subscribe(() => {
    if (!monitor.hasOutage) availableAt = monitor.receivedAt;
    dataAge.textContent = t("Last known to be working {seconds} s ago. The data on this page may be out of date.", { seconds: Math.round((Date.now() - availableAt) / 1000) });
    const state = JSON.stringify([monitor.hasOutage, monitor.isStale, monitor.nodeUnreachable, monitor.cluster?.members.map(({ reachable }) => reachable), location.hash]);
    if (state === renderedState) return;
    renderedState = state;
    setChildren(element, monitor.hasOutage && renderOutageNotice(dataAge));
  });
  return element;
}

/** @param {HTMLElement} dataAge */
function renderOutageNotice(dataAge) {
  const { id, node, members = [] } = monitor.cluster ?? {};
  if (monitor.isStale) {
    const otherMembers = members.filter(({ name }) => name !== node);
    return createNotice("bad", monitor.nodeUnreachable ? t("This node does not answer") : t("The cluster's status is unavailable on this node"),
      !monitor.nodeUnreachable && renderServerText(monitor.statusProblem?.detail ?? ""),
      dataAge,
      otherMembers.length > 0 && h("p.inline", t("The cluster may still be issuing. Try another node:"), otherMembers.map(renderMemberLink)),
    );
  }
  if (!id) return createNotice("bad", t("This node is not in a cluster yet, so it issues no numbers"));
  const listNames = (/** @type {boolean} */ reachable) => members.filter((member) => member.reachable === reachable).map(({ name }) => name).join(", ") || "—";
  return createNotice("bad", t("Issuing has stopped: this node has no leader with a majority"),
    h("p", t("Reachable: {reachable}. Unreachable: {unreachable}.", { reachable: listNames(true), unreachable: listNames(false) })),
    dataAge,
  );
}
