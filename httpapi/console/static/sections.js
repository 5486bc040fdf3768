// The sections of the menu, and the page for each route.

import { renderEditorPage } from "./editor/page.js";
import { t } from "./i18n.js";
import { renderAuditLogPage } from "./pages/audit-log.js";
import { renderClusterPage } from "./pages/cluster.js";
import { renderLookupPage } from "./pages/lookup.js";
import { renderSequencesPage } from "./pages/sequences.js";
import { renderTenantsPage } from "./pages/tenants.js";
import { renderTokensPage } from "./pages/tokens.js";
import { renderSequencePage } from "./sequence/page.js";
import { canEditDefinitions, hasRole, isOperator, isTenantAdmin } from "./session.js";

/** @import { Page } from "./router.js" */
/** @import { IconName } from "./ui/icons.js" */

/** Returns the sections that the token may use. */
export function getSections() {
  /** @type {{ name: string, label: string, icon: IconName, page: Page, allowed: boolean }[]} */
  const sections = [
    { name: "sequences", label: t("Sequences"), icon: "sequences", page: renderSequencesPage, allowed: true },
    { name: "lookup", label: t("Find a number"), icon: "search", page: renderLookupPage, allowed: true },
    { name: "cluster", label: t("Cluster"), icon: "cluster", page: renderClusterPage, allowed: true },
    { name: "tokens", label: t("Tokens"), icon: "tokens", page: renderTokensPage, allowed: hasRole("admin") },
    { name: "audit-log", label: t("Audit log"), icon: "log", page: renderAuditLogPage, allowed: isTenantAdmin() },
    { name: "tenants", label: t("Tenants"), icon: "tenants", page: renderTenantsPage, allowed: isOperator() },
  ];
  return sections.filter(({ allowed }) => allowed);
}

/**
 * @param {string} section
 * @param {string[]} path
 * @returns {Page | undefined} Undefined for a page that does not exist or that the role may not use.
 */
export function findPage(section, [key, tab]) {
  if (section === "new" || (section === "sequences" && tab === "edit")) return canEditDefinitions() ? renderEditorPage : undefined;
  if (section === "sequences" && key) return renderSequencePage;
  return getSections().find(({ name }) => name === section)?.page;
}
