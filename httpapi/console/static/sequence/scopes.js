// A scoped sequence's scopes.

import { callApi, deleteResource, getProblem, WriteTracker } from "../api.js";
import { t } from "../i18n.js";
import { buildHash } from "../router.js";
import { attribution, hasRole } from "../session.js";
import { createButton, createEmptyState } from "../ui/blocks.js";
import { createTypedConfirmation, showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { createField, createFilterSelect, createInput, createSearchInput, readValues } from "../ui/form.js";
import { ConsoleError, showToast } from "../ui/notices.js";
import { createPagedTable } from "../ui/table.js";
import { renderBadge, renderEnabledBadge, renderTruncated } from "../ui/values.js";
import { recordKinds } from "../words.js";
import { findScope } from "./scope-field.js";

/** @import { Scope } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {import("./page.js").Tab} */
export async function renderScopesTab({ key, new_scopes }, visit) {
  /**
   * @param {Promise<unknown>} change
   * @returns {Promise<void>}
   */
  const refreshAfter = (change) => change.then(list.refresh);

  /** @param {Scope} row */
  const renderActions = ({ scope, enabled }) => [
    enabled
      ? createButton(t("Disable"), () => refreshAfter(disableScope(key, scope)), { look: "quiet" })
      : createButton(t("Enable"), () => refreshAfter(setScopeEnabled(key, scope, true)), { look: "quiet" }),
    hasRole("admin") && createButton(t("Delete"), () => refreshAfter(deleteScope(key, scope)), { look: "quiet" }),
  ];

  const filters = h("form.toolbar", { role: "search" },
    createSearchInput(t("Search scopes"), visit.query),
    createFilterSelect("order", t("Sort"), { "": t("Name, ascending"), desc: t("Name, descending") }, visit.query),
  );
  const list = await createPagedTable({
    visit,
    filters,
    load(paging, signal) {
      const { q, order } = readValues(filters);
      return callApi("get", "/v1/sequences/{key}/scopes", { path: { key }, query: { ...paging, q, sort: "name", order: order ? "desc" : "asc" }, signal });
    },
    columns: /** @type {Column<Scope>[]} */ ([
      { label: t("Scope"), cell: ({ scope, erased }) => (erased ? renderBadge(recordKinds.erased) : h("a", { href: buildHash(["sequences", key, "counters"], { scope }) }, renderTruncated(scope))) },
      { label: t("Status"), cell: ({ enabled }) => renderEnabledBadge(enabled) },
      { label: t("Closed through"), kind: "date", cell: ({ closed_through }) => closed_through },
      { label: t("Actions"), kind: "controls", hidden: !hasRole("manage"), cell: (row) => !row.erased && renderActions(row) },
    ]),
    empty: createEmptyState(t("No scopes yet")),
  });
  return [
    h("div.bar", filters, hasRole("manage") && createButton(t("Register a scope"), () => refreshAfter(registerScope(key)), { icon: "plus" })),
    list.element,
    h("p.hint", new_scopes === "refuse" ? t("Only registered scopes may reserve.") : t("A scope is made by its first reserve.")),
  ];
}

/**
 * @param {string} key
 * @param {string} scope
 * @param {boolean} enabled
 */
async function setScopeEnabled(key, scope, enabled) {
  await callApi("post", "/v1/sequences/{key}/scopes", { path: { key }, body: { scope, enabled, ...attribution } });
  showToast(enabled ? t("{name} is enabled", { name: scope }) : t("{name} is disabled", { name: scope }));
}

/**
 * @param {string} key
 * @param {string} scope
 */
function disableScope(key, scope) {
  return showDialog({
    title: t("Disable {name}?", { name: scope }),
    body: h("p", t("Its reserves are refused until it is enabled again.")),
    verb: t("Disable"),
    danger: true,
    action: () => setScopeEnabled(key, scope, false),
  });
}

/**
 * @param {string} key
 * @param {string} scope
 */
async function deleteScope(key, scope) {
  const tracker = new WriteTracker();
  const deleted = await showDialog({
    title: t("Delete {name}?", { name: scope }),
    body: [h("p", t("Its counters and ledger records are purged, and the scope can never be used again.")), createTypedConfirmation(scope)],
    verb: t("Delete"),
    danger: true,
    action: () => deleteResource("/v1/sequences/{key}/scopes/{scope}", { path: { key, scope }, query: attribution, tracker }),
  });
  if (deleted) showToast(t("Scope deleted"));
}

/** @param {string} key */
async function registerScope(key) {
  const distinct = createInput("distinct", { type: "checkbox" });
  const distinctField = createField(t("It is a different scope, although the names look alike"), distinct);
  distinctField.hidden = true;
  /** The scope that this dialog found to be new. If it exists at the next submit, the response was lost. */
  let submittedScope = "";

  const registered = await showDialog({
    title: t("Register a scope"),
    body: [createField(t("Scope"), createInput("scope", { required: true })), distinctField],
    verb: t("Register"),
    async action(form) {
      const { scope = "" } = readValues(form);
      // Registering an existing scope would enable it.
      const existing = await findScope(key, scope);
      if (existing && scope !== submittedScope) {
        throw new ConsoleError(existing.enabled ? t("This scope is registered already") : t("This scope exists and is disabled. Enable it in the list."), { field: "scope" });
      }
      submittedScope = scope;
      return callApi("post", "/v1/sequences/{key}/scopes", { path: { key }, body: { scope, distinct: distinct.checked, ...attribution } }).catch((error) => {
        distinctField.hidden &&= getProblem(error)?.code !== "conflict";
        throw error;
      });
    },
  });
  if (registered) showToast(t("{name} is registered", { name: registered.scope }));
}
