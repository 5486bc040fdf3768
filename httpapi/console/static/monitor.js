// Polls the cluster's status while the tab is visible, and detects that the page's own node is unreachable.

import { callApi, fetchBlob, getProblem } from "./api.js";

/** @import { Cluster, Problem } from "numero-api" */

const pollIntervalMs = 500;

/** Intervals are counted instead of elapsed time, so that a suspended tab raises no false alarm. */
const maxIntervalsWithoutResponse = 3;

/** A single error response, as under overload, is not an outage. */
const maxStatusErrors = 3;

/** Dispatches "update" after each poll interval and each response. */
class ClusterMonitor extends EventTarget {
  /** The last status received. @type {Cluster | undefined} */
  cluster;

  /** When `cluster` was received, in Unix milliseconds. */
  receivedAt = Date.now();

  /** The problem of the last status request that failed. @type {Problem | undefined} */
  statusProblem;

  #consecutiveStatusErrors = 0;
  #intervalsWithoutResponse = 0;
  #statusPending = false;
  #probePending = false;

  get nodeUnreachable() {
    return this.#intervalsWithoutResponse >= maxIntervalsWithoutResponse;
  }

  /** Whether `cluster` may no longer be true. */
  get isStale() {
    return this.nodeUnreachable || this.#consecutiveStatusErrors >= maxStatusErrors;
  }

  /** Whether requests are expected to fail: the node gives no status, or has no quorum. */
  get hasOutage() {
    return this.isStale || (this.cluster !== undefined && !hasQuorum(this.cluster));
  }

  start() {
    void this.#requestStatus();
    setInterval(() => document.hidden || this.#poll(), pollIntervalMs);
  }

  /**
   * Calls a listener now and after each update.
   * @param {() => void} listener
   * @param {AbortSignal} [signal] Ends the subscription.
   */
  subscribe(listener, signal) {
    this.addEventListener("update", listener, { signal });
    listener();
  }

  async loadStatus() {
    const cluster = await callApi("get", "/v1/cluster", { allTenants: true, retry: false });
    this.cluster = cluster;
    this.receivedAt = Date.now();
    this.#consecutiveStatusErrors = 0;
    return cluster;
  }

  #poll() {
    this.#intervalsWithoutResponse++;
    // A status request waits for the node's peers, so a late response does not show that the node is down.
    if (!this.#statusPending) void this.#requestStatus();
    else if (!this.#probePending) void this.#probeLiveness();
    this.dispatchEvent(new Event("update"));
  }

  async #requestStatus() {
    this.#statusPending = true;
    await this.#recordResponse(() => this.loadStatus());
    this.#statusPending = false;
  }

  async #probeLiveness() {
    this.#probePending = true;
    await this.#recordResponse(() => fetchBlob("/livez"));
    this.#probePending = false;
  }

  /** @param {() => Promise<unknown>} sendRequest */
  async #recordResponse(sendRequest) {
    try {
      await sendRequest();
      this.#intervalsWithoutResponse = 0;
    } catch (error) {
      const problem = getProblem(error);
      if (problem) {
        this.statusProblem = problem;
        this.#consecutiveStatusErrors++;
        this.#intervalsWithoutResponse = 0;
      }
    }
    this.dispatchEvent(new Event("update"));
  }
}

export const monitor = new ClusterMonitor();

/** @param {Cluster} cluster */
export function hasQuorum({ leader, members }) {
  const voters = members.filter(({ role }) => role !== "learner");
  return Boolean(leader) && voters.filter(({ reachable }) => reachable).length > voters.length / 2;
}
