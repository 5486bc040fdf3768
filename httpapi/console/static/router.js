// A page's URL fragment holds its tenant, path and filters: #/@acme/sequences/order/ledger?kind=voided.

import { session } from "./session.js";

/**
 * @typedef {object} Visit
 * @property {string[]} path The segments after the section's name.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the user navigates away.
 */

/** @typedef {(visit: Visit) => Promise<HTMLElement>} Page */

/**
 * @param {string[]} path
 * @param {Record<string, string | undefined>} [query]
 * @param {string} [tenant]
 */
export function buildHash(path, query = {}, tenant = session.tenant) {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/@${[tenant, ...path].map(encodeURIComponent).join("/")}${search.size ? `?${search}` : ""}`;
}

export function getCurrentRoute() {
  const [, pathText = "", search = ""] = /^#\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this does not throw on a stray percent sign.
  const decodeSegment = (/** @type {string} */ segment) => new URLSearchParams(`segment=${segment}`).get("segment") ?? "";
  const path = pathText.split("/").filter(Boolean).map(decodeSegment);
  const tenant = path[0]?.startsWith("@") ? path.shift()?.slice(1) : undefined;
  return { tenant, path: path.length ? path : ["sequences"], query: new URLSearchParams(search) };
}

/** The latest URL fragment of each page, by its fragment without a query. @type {Map<string, string>} */
const latestHashes = new Map();

/**
 * Replaces the query in the URL, so that Back, a reload and a shared link keep a page's filters.
 * @param {Record<string, string | undefined>} query
 */
export function replaceQuery(query) {
  const { path } = getCurrentRoute();
  const hash = buildHash(path, query);
  latestHashes.set(buildHash(path), hash);
  history.replaceState(null, "", hash);
}

/**
 * Returns the fragment of a page with the filters that it had when it was last shown.
 * @param {string[]} path
 */
export function getLatestHash(path) {
  return latestHashes.get(buildHash(path)) ?? buildHash(path);
}

/**
 * Shows a page. The current page is loaded again.
 * @param {string} [hash]
 */
export function navigate(hash = location.hash) {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange", { oldURL: location.href }));
  else location.hash = hash;
}
