// Signs in and out, and renews a session whose token has expired or was revoked.

import { callApi } from "./api.js";
import { confirmDiscardDraft } from "./draft.js";
import { t } from "./i18n.js";
import { session } from "./session.js";
import { showDialog } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { createField, createInput } from "./ui/form.js";
import { ConsoleError } from "./ui/notices.js";

/**
 * Verifies a token and stores it in the session.
 * @param {string} token Empty for a node that requires none.
 * @param {string} [requiredTenant] A token that is bound to another tenant is rejected.
 */
export async function signIn(token, requiredTenant) {
  const identity = await callApi("get", "/v1/whoami", { token, retry: false });
  if (identity.role === "hold") throw new ConsoleError(t("A hold token cannot use the console."), { field: "token" });
  if (requiredTenant && identity.tenant && identity.tenant !== requiredTenant) {
    throw new ConsoleError(describeTenantMismatch(requiredTenant, identity.tenant), { field: "token" });
  }
  session.token = token;
  session.identity = identity;
}

/**
 * @param {string} pageTenant
 * @param {string} tokenTenant
 */
export function describeTenantMismatch(pageTenant, tokenTenant) {
  return t("This page belongs to tenant {pageTenant}, and the token to tenant {tokenTenant}.", { pageTenant, tokenTenant });
}

/** Reloads the page without a token, and resolves to false if the user keeps a draft instead. */
export async function signOut() {
  if (!(await confirmDiscardDraft())) return false;
  sessionStorage.clear();
  history.replaceState(null, "", "#/");
  location.reload();
  return true;
}

export function createTokenInput() {
  // A header value is limited to visible ASCII.
  return createInput("token", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
}

/** Prompts for a new token over the current page, which keeps its state. It never resolves if the user signs out. */
export async function promptForNewToken() {
  const token = createTokenInput();
  const renewed = await showDialog({
    title: t("Your token has expired or was revoked"),
    body: [h("p", t("Sign in with another token to continue. This page keeps what you have typed.")), createField(t("Token"), token)],
    verb: t("Sign in"),
    cancel: t("Sign out"),
    persistent: true,
    action: () => signIn(token.value.trim(), session.tenant),
  });
  if (renewed) return;
  await ((await signOut()) ? new Promise(() => {}) : promptForNewToken());
}
