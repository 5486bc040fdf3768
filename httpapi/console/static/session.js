// The signed-in token, which lasts as long as the tab, and the tenant of the current page.

/** @import { Role, Token } from "numero-api" */

/** @type {Role[]} */
const rolesByRank = ["hold", "read", "reserve", "manage", "admin"];

export const defaultTenant = "default";

export const session = {
  /** @type {Token | undefined} */
  identity: undefined,

  /** The router sets it from the URL. */
  tenant: defaultTenant,

  get token() {
    return sessionStorage.getItem("token") ?? "";
  },
  set token(token) {
    sessionStorage.setItem("token", token);
  },
};

/**
 * Whether to offer what needs this role. The server authorizes each request again.
 * @param {Role} role
 */
export function hasRole(role) {
  return rolesByRank.indexOf(session.identity?.role ?? "hold") >= rolesByRank.indexOf(role);
}

/** A token that is bound to scopes cannot edit definitions or see a sequence's totals, which concern every scope. */
export function isScopeBound() {
  return Boolean(session.identity?.scopes);
}

export function canEditDefinitions() {
  return hasRole("manage") && !isScopeBound();
}

/** Whether the token is an admin's that is bound to no sequence or scope. */
export function isTenantAdmin() {
  return hasRole("admin") && !session.identity?.sequence && !isScopeBound();
}

/** Whether the token is an admin's that is bound to no tenant, sequence or scope. */
export function isOperator() {
  return isTenantAdmin() && !session.identity?.tenant;
}

/** Marks a write in the ledger as made in the console. */
export const attribution = { source: "console" };
