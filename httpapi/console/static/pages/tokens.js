// Lists, creates and revokes tokens.

import { callApi, deleteResource, WriteTracker } from "../api.js";
import { signOut } from "../authentication.js";
import { t } from "../i18n.js";
import { session } from "../session.js";
import { createButton, createCopyButton, createEmptyState, createPage } from "../ui/blocks.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createFilterSelect, createInput, createLinesInput, createSearchInput, createSelect, readLines, readValues } from "../ui/form.js";
import { createWarningNotices, showToast } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, formatTime, renderBadge, renderMono, renderPairs, renderRelativeTime, renderStacked, renderTruncated } from "../ui/values.js";
import { roleDescriptions } from "../words.js";
import { createTenantInput } from "./tenants.js";

/** @import { Role, Token } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("../router.js").Page} */
export async function renderTokensPage(visit) {
  /**
   * @param {Promise<unknown>} dialog
   * @returns {Promise<void>}
   */
  const refreshAfter = (dialog) => dialog.then(list.refresh);

  const filters = h("form.toolbar", { role: "search" },
    createSearchInput(t("Search tokens"), visit.query),
    createFilterSelect("sort", t("Sort"), { "": t("Name, ascending"), created: t("Newest first"), expires: t("Expiring first") }, visit.query),
  );
  const list = await createPagedTable({
    visit,
    filters,
    load(paging, signal) {
      const values = readValues(filters);
      const sort = /** @type {"name" | "created" | "expires"} */ (values.sort ?? "name");
      return callApi("get", "/v1/tokens", { query: { ...paging, q: values.q, sort, order: sort === "created" ? "desc" : "asc" }, allTenants: true, signal });
    },
    columns: /** @type {Column<Token>[]} */ ([
      { label: t("Name"), cell: ({ name, id }) => renderStacked(h("strong", renderTruncated(name)), renderMono(id)) },
      { label: t("Role"), cell: ({ role }) => renderBadge([role, role === "admin" ? "warn" : "plain"]) },
      { label: t("Limited to"), cell: renderBounds },
      { label: t("Created"), cell: ({ created_at, created_by }) => renderStacked(renderRelativeTime(created_at), renderTruncated(created_by)) },
      { label: t("Expires"), cell: renderExpiry },
      { label: t("Actions"), kind: "controls", cell: (token) => createButton(t("Revoke"), () => refreshAfter(revokeToken(token)), { look: "quiet" }) },
    ]),
    empty: createEmptyState(t("No tokens yet"), t("Give each application its own token. The ledger shows its name.")),
  });
  const actions = createButton(t("New token"), () => refreshAfter(createToken()), { icon: "plus", look: "primary" });
  return createPage({ title: t("Tokens"), actions }, filters, list.element);
}

/** @param {Token} token */
function renderBounds({ tenant, sequence, scopes, rate }) {
  return renderPairs([[t("Tenant"), tenant], [t("Sequences"), sequence], [t("Scopes"), scopes?.join(", ")], [t("Numbers a second"), rate ? formatCount(rate) : undefined]]);
}

/** @param {Token} token */
function renderExpiry({ expires_at }) {
  if (!expires_at) return h("span.muted", t("Never"));
  return Date.parse(expires_at) < Date.now() ? renderBadge([t("expired"), "bad"]) : renderRelativeTime(expires_at);
}

/**
 * Returns the labels of the lifetimes that end before `ownExpiry`, by ttl. Without a ttl a token inherits that expiry.
 * @param {string | undefined} ownExpiry
 */
function getLifetimes(ownExpiry) {
  const remainingDays = ownExpiry ? (Date.parse(ownExpiry) - Date.now()) / 86_400_000 : Infinity;
  const lifetimes = Object.entries({ "1d": t("In a day"), "30d": t("In 30 days"), "90d": t("In 90 days"), "365d": t("In a year") });
  return { "": ownExpiry ? formatTime(ownExpiry) : t("Never"), ...Object.fromEntries(lifetimes.filter(([ttl]) => parseInt(ttl) < remainingDays)) };
}

async function createToken() {
  const { tenant: ownTenant, sequence: ownPattern, scopes: ownScopes, expires_at: ownExpiry, rate: ownRate } = session.identity ?? {};
  const roles = Object.fromEntries(Object.entries(roleDescriptions).map(([role, description]) => [role, `${role} · ${description}`]));
  const tenantInput = createTenantInput({ value: session.tenant, readOnly: Boolean(ownTenant) });
  const rateInput = createInput("rate", { type: "number", min: "1", max: String(ownRate ?? ""), placeholder: String(ownRate ?? t("No limit")) });
  const scopesInput = createLinesInput("scopes", ownScopes, ownScopes?.join(", ") ?? t("All"));
  const tracker = new WriteTracker();
  const token = await showDialog({
    title: t("New token"),
    body: [
      createField(t("Name"), createInput("name", { required: true }), t("The ledger shows it as the caller.")),
      createField(t("Role"), createSelect("role", roles, "reserve")),
      h("div.fields",
        createField(t("Tenant"), tenantInput.control, ownTenant ? undefined : t("Leave empty for every tenant.")),
        createField(t("Sequences"), createInput("sequence", { value: ownPattern ?? "", placeholder: ownPattern ?? t("All") }), t("A pattern, such as invoice-*")),
        createField(t("Expires"), createSelect("ttl", getLifetimes(ownExpiry)), ownExpiry && t("No later than your own token.")),
        createField(t("Numbers a second"), rateInput, ownRate ? t("At most {rate}, as your own token.", { rate: ownRate }) : undefined),
      ),
      createField(t("Scopes"), scopesInput, t("One per line. The token can then use only these scopes of scoped sequences.")),
      tenantInput.datalist,
    ],
    verb: t("Create"),
    async action(form) {
      await tenantInput.verify();
      const { name = "", role, tenant, sequence, ttl, rate } = readValues(form);
      const body = { name, role: /** @type {Role} */ (role), tenant, sequence, scopes: readLines(scopesInput), ttl, rate: rate ? Number(rate) : undefined };
      // The Numero-Tenant header would bind the token to the current tenant.
      return callApi("post", "/v1/tokens", { body, allTenants: true, tracker });
    },
  });
  if (!token) return;
  const secret = h("pre.secret", token.token);
  await showDialog({
    title: t("Copy the token now"),
    body: [h("p", t("It will not be shown again.")), h("div.copyable", secret, createCopyButton(secret)), ...createWarningNotices(token.warnings)],
    verb: t("Done"),
    cancel: false,
    persistent: true,
  });
}

/** @param {Token} token */
async function revokeToken({ id, name }) {
  const isOwnToken = id === session.identity?.id;
  const tracker = new WriteTracker();
  const revoked = await showDialog({
    title: t("Revoke {name}?", { name }),
    body: h("p", isOwnToken ? t("You are signed in with this token, and will be signed out.") : t("It stops working on every node at once.")),
    verb: t("Revoke"),
    danger: true,
    action: () => deleteResource("/v1/tokens/{id}", { path: { id }, allTenants: true, tracker }),
  });
  if (revoked && isOwnToken) await signOut();
  else if (revoked) showToast(t("Token revoked"));
}
