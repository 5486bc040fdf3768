// Lists, creates, opens and deletes tenants.

import { callApi, deleteResource, ignoreNotFound, WriteTracker } from "../api.js";
import { t } from "../i18n.js";
import { buildHash, navigate } from "../router.js";
import { defaultTenant, hasRole, session } from "../session.js";
import { createButton, createEmptyState, createLinkButton, createPage } from "../ui/blocks.js";
import { createTypedConfirmation, showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createInput, createSearchDatalist } from "../ui/form.js";
import { ConsoleError, showToast } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { formatCount, renderBadge, renderTime } from "../ui/values.js";

/** @import { Tenant } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @param {string} tenant */
const buildTenantHash = (tenant) => buildHash(["sequences"], {}, tenant);

/** @type {import("../router.js").Page} */
export async function renderTenantsPage(visit) {
  const list = await createPagedTable({
    visit,
    load: (query, signal) => callApi("get", "/v1/tenants", { query, signal }),
    columns: /** @type {Column<Tenant>[]} */ ([
      { label: t("Name"), cell: ({ name }) => h("span.inline", h("strong", name), name === session.tenant && renderBadge([t("current"), "info"])) },
      { label: t("Sequences"), kind: "number", cell: ({ sequences }) => formatCount(sequences) },
      { label: t("Created"), cell: ({ created_at }) => renderTime(created_at) },
      {
        label: t("Actions"),
        kind: "controls",
        cell: ({ name }) => [
          createLinkButton(t("Open"), buildTenantHash(name), { look: "quiet" }),
          name !== defaultTenant && createButton(t("Delete"), () => deleteTenant(name), { look: "quiet" }),
        ],
      },
    ]),
    empty: createEmptyState(t("No tenants yet")),
  });
  return createPage({
    title: t("Tenants"),
    below: t("Each tenant has its own sequences, counters and ledger."),
    actions: createButton(t("New tenant"), createTenant, { icon: "plus", look: "primary" }),
  }, list.element);
}

/**
 * Whether a tenant exists. The default tenant always does.
 * @param {string} name
 */
export async function tenantExists(name) {
  return name === defaultTenant || name === session.identity?.tenant || Boolean(await ignoreNotFound(callApi("get", "/v1/tenants/{name}", { path: { name } })));
}

/**
 * Returns an input for the name of an existing tenant.
 * @param {Partial<HTMLInputElement>} properties
 */
export function createTenantInput(properties) {
  const control = createInput("tenant", properties);
  const searchTenants = async (/** @type {string} */ q) => (await callApi("get", "/v1/tenants", { query: { q, page_size: 20 } })).items.map(({ name }) => name);
  return {
    control,
    datalist: hasRole("admin") && createSearchDatalist(control, searchTenants),

    /** Resolves to the name, which may be empty. It throws if no tenant has it. */
    async verify() {
      const name = control.value.trim();
      if (name && !(await tenantExists(name))) throw new ConsoleError(t("There is no tenant {name}", { name }), { field: "tenant" });
      return name;
    },
  };
}

export async function switchTenant() {
  const { control, datalist, verify } = createTenantInput({ required: true, placeholder: session.tenant });
  const name = await showDialog({ title: t("Switch tenant"), body: [createField(t("Name"), control), datalist], verb: t("Open"), action: verify });
  if (name) navigate(buildTenantHash(name));
}

async function createTenant() {
  const control = createInput("name", { required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._:\\-]*", title: t("Latin letters, digits and . _ : -") });
  const tracker = new WriteTracker();
  const tenant = await showDialog({
    title: t("New tenant"),
    body: createField(t("Name"), control, t("Latin letters, digits and . _ : -")),
    verb: t("Create"),
    action: () => callApi("post", "/v1/tenants", { body: { name: control.value }, tracker }),
  });
  if (!tenant) return;
  showToast(t("Tenant created"));
  navigate(buildTenantHash(tenant.name));
}

/** @param {string} name */
async function deleteTenant(name) {
  const tracker = new WriteTracker();
  const deleted = await showDialog({
    title: t("Delete {name}?", { name }),
    body: [h("p", t("Its sequences, counters, ledger and tokens are purged, and its name can never be used again.")), createTypedConfirmation(name)],
    verb: t("Delete"),
    danger: true,
    action: () => deleteResource("/v1/tenants/{name}", { path: { name }, tracker }),
  });
  if (!deleted) return;
  showToast(t("Tenant deleted"));
  navigate(name === session.tenant ? buildHash(["tenants"], {}, defaultTenant) : undefined);
}
