// Requests to the HTTP API. Paths, parameters and responses are typed from openapi.yaml.

import { language } from "./i18n.js";
import { session } from "./session.js";

/** @import { paths, Problem } from "numero-api" */

/** @typedef {"get" | "put" | "post" | "delete"} Method */

/**
 * @template Operation
 * @typedef {{
 *   path?: Operation extends { parameters: { path: infer Path } } ? Path : never,
 *   query?: Operation extends { parameters: { query?: infer Query } } ? Query : never,
 *   body?: Operation extends { requestBody?: { content: { "application/json": infer Body } } } ? Body : never,
 * } & TransportOptions} Options
 */

/**
 * @typedef {object} TransportOptions
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {boolean} [retry] False disables retries after a network error or a retryable problem.
 * @property {string} [token] Replaces the session's token. A 401 response is then thrown without a sign-in prompt.
 * @property {boolean} [allTenants] Omits the Numero-Tenant header.
 * @property {WriteTracker} [tracker]
 */

/** @typedef {{ path?: unknown, query?: unknown, body?: unknown } & TransportOptions} UntypedOptions */

/**
 * @template Operation
 * @typedef {Operation extends { responses: { 200: Json<infer Body> } | { 201: Json<infer Body> } } ? Body : void} ResponseBody
 */

/**
 * @template Body
 * @typedef {{ content: { "application/json": Body } }} Json
 */

/** With the server's own timeout, these delays outlast an election. */
const retryDelaysMs = [100, 400, 1500];

const responseTimeoutMs = 15_000;

/** An error response or, without a problem, a request that got no response from Numero. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {Problem} [problem]
   */
  constructor(message, problem) {
    super(message);
    this.problem = problem;
  }
}

/** @param {unknown} error */
export function getProblem(error) {
  return error instanceof ApiError ? error.problem : undefined;
}

/**
 * Resolves to undefined if the request fails with not_found.
 * @template T
 * @param {Promise<T>} request
 */
export function ignoreNotFound(request) {
  return request.catch((error) => (getProblem(error)?.code === "not_found" ? undefined : Promise.reject(error)));
}

/** Links the attempts of one write: automatic retries, and the user's resubmissions of a form. */
export class WriteTracker {
  /** Whether an attempt may have taken effect although its response was lost. */
  outcomeUnknown = false;

  /** @type {Map<string, string>} */
  #keysByRequest = new Map();

  /**
   * Returns the same random key for each attempt of the same request.
   * @param {string} request The URL and the body.
   */
  getIdempotencyKey(request) {
    // crypto.randomUUID needs a secure context.
    const key = this.#keysByRequest.get(request) ?? Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.#keysByRequest.set(request, key);
    return key;
  }
}

/** Dispatches "not-archived" when a write has succeeded, but no archive has confirmed it. */
export const apiEvents = new EventTarget();

/** @type {() => Promise<void>} */
let renewSession = () => Promise.reject(new ApiError("no session renewal handler is set"));

/**
 * Sets what happens when the session's token is rejected. The request is sent again once the handler resolves.
 * @param {() => Promise<void>} handler
 */
export function setSessionRenewalHandler(handler) {
  renewSession = handler;
}

/**
 * @template {keyof paths} Path
 * @template {Method} M
 * @param {M} method
 * @param {Path} route
 * @param {Options<paths[Path][M]>} [options]
 * @returns {Promise<ResponseBody<paths[Path][M]>>}
 */
export function callApi(method, route, options = {}) {
  return sendWithRetries(method, route, options, async (response) => (response.status === 204 ? undefined : response.json()));
}

/**
 * Deletes a resource. It succeeds too if an earlier attempt, whose response was lost, has deleted it.
 * @template {keyof paths} Path
 * @param {Path} route
 * @param {Options<paths[Path]["delete"]> & { tracker: WriteTracker }} options
 */
export async function deleteResource(route, options) {
  const request = callApi("delete", route, options);
  await request.catch(() => (options.tracker.outcomeUnknown ? ignoreNotFound(request) : request));
}

/**
 * Reads a whole response. A plain link could not send the token.
 * @template {keyof paths} Path
 * @param {Path} route
 * @param {Options<paths[Path]["get"]>} [options]
 */
export function fetchBlob(route, options = {}) {
  return sendWithRetries("get", route, { ...options, retry: false }, (response) => response.blob());
}

/**
 * @template T
 * @param {Method} method
 * @param {string} route
 * @param {UntypedOptions} options
 * @param {(response: Response) => Promise<T>} readBody
 */
async function sendWithRetries(method, route, options, readBody) {
  const url = buildUrl(route, options);
  const body = JSON.stringify(options.body);
  const headers = new Headers({ "Accept-Language": language, ...options.headers });
  if (session.identity && !options.token && !options.allTenants) headers.set("Numero-Tenant", session.tenant);
  if (options.body) headers.set("Content-Type", "application/json");
  if (options.tracker && method === "post") headers.set("Idempotency-Key", options.tracker.getIdempotencyKey(url + body));

  for (let retryCount = 0; ;) {
    const token = options.token ?? session.token;
    if (token) headers.set("Authorization", `Bearer ${token}`);
    try {
      return await readBody(await sendRequest(url, { method: method.toUpperCase(), headers, body }, options.signal));
    } catch (error) {
      options.signal?.throwIfAborted();
      const problem = getProblem(error);
      if (problem?.code === "unauthenticated" && options.token === undefined) {
        if (token === session.token) await renewSession();
        continue;
      }
      if (options.tracker && (!problem || problem.code === "outcome_unknown")) options.tracker.outcomeUnknown = true;
      if (options.retry === false || retryCount === retryDelaysMs.length || problem?.retryable === false) {
        throw error instanceof ApiError ? error : new ApiError(String(error));
      }
      await new Promise((resolve) => setTimeout(resolve, retryDelaysMs[retryCount++]));
    }
  }
}

/**
 * The timeout ends with the response headers, so that it does not abort a long download.
 * @param {URL} url
 * @param {RequestInit} request
 * @param {AbortSignal} [signal]
 */
async function sendRequest(url, request, signal) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), responseTimeoutMs);
  try {
    const response = await fetch(url, { ...request, cache: "no-store", signal: AbortSignal.any(signal ? [timeout.signal, signal] : [timeout.signal]) });
    if (response.headers.get("Numero-Warning")?.includes("not_archived")) apiEvents.dispatchEvent(new Event("not-archived"));
    if (response.ok) return response;
    if (!response.headers.get("Content-Type")?.includes("problem+json")) throw new ApiError(`HTTP ${response.status}`);
    /** @type {Problem} */
    const problem = await response.json();
    throw new ApiError(problem.detail, problem);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The URL is relative to the page, so the console also works behind a path prefix.
 * @param {string} route
 * @param {UntypedOptions} options
 */
function buildUrl(route, { path, query }) {
  for (const [name, value] of Object.entries(path ?? {})) route = route.replace(`{${name}}`, encodeURIComponent(value));
  const url = new URL(`.${route}`, location.href);
  for (const [name, value] of Object.entries(query ?? {})) {
    if (value !== undefined && value !== "") url.searchParams.set(name, value);
  }
  return url;
}
