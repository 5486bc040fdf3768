// Starts the console: signs in, then shows the page that the URL names.

import { apiEvents, getProblem, setSessionRenewalHandler } from "./api.js";
import { describeTenantMismatch, promptForNewToken, signIn } from "./authentication.js";
import { confirmDiscardDraft, discardDraft, hasDraft } from "./draft.js";
import { language, t } from "./i18n.js";
import { monitor } from "./monitor.js";
import { renderSignInPage } from "./pages/sign-in.js";
import { tenantExists } from "./pages/tenants.js";
import { buildHash, getCurrentRoute, navigate, replaceQuery } from "./router.js";
import { findPage } from "./sections.js";
import { defaultTenant, session } from "./session.js";
import { applyTheme, createShell } from "./shell.js";
import { createButton, createEmptyState, createLinkButton, createPage } from "./ui/blocks.js";
import { closeDialogs } from "./ui/dialog.js";
import { h, setChildren } from "./ui/dom.js";
import { createErrorNotice, showWarningToast, toasts } from "./ui/notices.js";

/** @import { Visit } from "./router.js" */

/** The tenant whose existence was last confirmed. */
let verifiedTenant = "";

function getHomeTenant() {
  return session.identity?.tenant || defaultTenant;
}

/** @param {string} tenant */
function createHomeButton(tenant) {
  return createLinkButton(t("All sequences"), buildHash(["sequences"], {}, tenant));
}

/**
 * @param {string} reason
 * @param {string} homeTenant
 */
function renderNotFoundPage(reason, homeTenant) {
  return createPage({ title: t("Not found") }, h("div.listing", createEmptyState(reason, undefined, createHomeButton(homeTenant))));
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function renderErrorPage(error, signal) {
  const notFound = getProblem(error)?.code === "not_found";
  if (monitor.hasOutage) monitor.subscribe(() => monitor.hasOutage || navigate(), signal);
  return createPage({ title: notFound ? t("Not found") : t("This page did not load") },
    h("div.listing", h("div.failure", createErrorNotice(error), notFound ? createHomeButton(session.tenant) : createButton(t("Try again"), () => navigate()))),
  );
}

function renderWaitingPage() {
  return createPage({ title: t("This page did not load") }, h("div.listing", createEmptyState(t("Waiting for the cluster"), t("The page will load when the cluster answers."))));
}

/**
 * @param {string} section
 * @param {Visit} visit
 */
async function renderPage(section, visit) {
  const tokenTenant = session.identity?.tenant;
  if (tokenTenant && tokenTenant !== session.tenant) return renderNotFoundPage(describeTenantMismatch(session.tenant, tokenTenant), tokenTenant);
  const render = findPage(section, visit.path);
  if (!render) return renderNotFoundPage(t("There is no such page, or your token may not open it."), session.tenant);
  try {
    // In a mistyped tenant, the first saved sequence would create that tenant.
    const [exists, content] = await Promise.all([session.tenant === verifiedTenant || tenantExists(session.tenant), render(visit)]);
    if (!exists) return renderNotFoundPage(t("There is no tenant {name}", { name: session.tenant }), getHomeTenant());
    if (!visit.signal.aborted) verifiedTenant = session.tenant;
    return content;
  } catch (error) {
    return visit.signal.aborted ? undefined : renderErrorPage(error, visit.signal);
  }
}

function startApplication() {
  const shell = createShell();
  let currentVisit = new AbortController();

  /** @param {HTMLElement} content */
  function showContent(content) {
    setChildren(shell.main, content);
    shell.main.ariaBusy = "false";
    shell.main.inert = false;
    document.title = `${content.querySelector("h1")?.textContent} · ${session.tenant} · Numero`;
  }

  /** The previous page stays, inert, until the new one has loaded or an outage is detected. */
  async function showCurrentRoute() {
    currentVisit.abort();
    currentVisit = new AbortController();
    const { signal } = currentVisit;
    const { tenant, path: [section, ...path], query } = getCurrentRoute();
    session.tenant = tenant || getHomeTenant();
    replaceQuery(Object.fromEntries(query));
    const fromTab = Boolean(document.activeElement?.closest(".tabs"));
    const isFirstPage = !shell.main.hasChildNodes();
    closeDialogs();
    shell.update();
    shell.main.ariaBusy = "true";
    shell.main.inert = true;
    monitor.subscribe(() => monitor.hasOutage && shell.main.inert && showContent(renderWaitingPage()), signal);

    const content = await renderPage(section, { path, query, signal });
    if (signal.aborted || !content) return;
    showContent(content);
    if (!fromTab) scrollTo(0, 0);
    /** @type {HTMLElement | null} */
    const focusTarget = content.querySelector(fromTab ? ".tabs [aria-current]" : "[autofocus]") ?? (isFirstPage ? null : content.querySelector("h1"));
    focusTarget?.focus({ preventScroll: true });
  }

  addEventListener("hashchange", async ({ oldURL }) => {
    if (hasDraft()) {
      const requestedUrl = location.href;
      history.replaceState(null, "", oldURL);
      if (!(await confirmDiscardDraft())) return;
      history.pushState(null, "", requestedUrl);
    }
    discardDraft();
    await showCurrentRoute();
  });

  /** Concurrent requests share one prompt. @type {Promise<void> | undefined} */
  let renewal;
  setSessionRenewalHandler(() => {
    renewal ??= promptForNewToken().then(() => {
      renewal = undefined;
      shell.update();
    });
    return renewal;
  });

  apiEvents.addEventListener("not-archived", () => showWarningToast(t("The change is saved, but no backup has it yet. A restore now would lose it.")));

  setChildren(document.body, shell.element, toasts);
  monitor.start();
  return showCurrentRoute();
}

document.documentElement.lang = language;
applyTheme();
await signIn(session.token).then(startApplication, (error) => {
  const isFirstVisit = !session.token && getProblem(error)?.code === "unauthenticated";
  setChildren(document.body, renderSignInPage(startApplication, isFirstVisit ? undefined : error));
});
