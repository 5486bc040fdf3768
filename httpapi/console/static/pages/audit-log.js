// The record of administrative actions.

import { callApi } from "../api.js";
import { t } from "../i18n.js";
import { renderCaller } from "../sequence/ledger.js";
import { isOperator } from "../session.js";
import { createEmptyState, createPage } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createFilterSelect, readValues } from "../ui/form.js";
import { createPagedTable } from "../ui/table.js";
import { renderMono, renderStacked, renderStackedTime, renderTruncated } from "../ui/values.js";

/** @import { AuditRecord } from "numero-api" */
/** @import { Column } from "../ui/table.js" */

/** @type {Record<string, string>} */
const actionLabels = {
  "token.create": t("Token created"),
  "token.revoke": t("Token revoked"),
  "tenant.create": t("Tenant created"),
  "tenant.delete": t("Tenant deleted"),
  "sequence.create": t("Sequence created"),
  "sequence.update": t("Sequence saved"),
  "sequence.restart": t("Counters restarted"),
  "sequence.delete": t("Sequence deleted"),
  "range.add": t("Range added"),
  "scope.delete": t("Scope deleted"),
  "period.close": t("Periods closed"),
  "period.reopen": t("Periods reopened"),
  "ledger.erase": t("Records erased"),
  "backup.download": t("Backup downloaded"),
  "cluster.init": t("Cluster started"),
  "cluster.seal": t("Cluster sealed"),
  "cluster.unseal": t("Cluster unsealed"),
  "cluster.restore": t("Cluster restored"),
  "cluster.recover": t("Cluster recovered"),
  "cluster.lift_floor": t("Floor lifted"),
  "leadership.transfer": t("Leadership transferred"),
  "member.add": t("Member added"),
  "member.remove": t("Member removed"),
};

/** @type {import("../router.js").Page} */
export async function renderAuditLogPage(visit) {
  const filters = h("form.toolbar",
    createFilterSelect("action", t("Action"), { "": t("All actions"), ...actionLabels }, visit.query),
    isOperator() && createFilterSelect("extent", t("Tenant"), { "": t("Whole cluster"), tenant: t("This tenant") }, visit.query),
  );
  const list = await createPagedTable({
    visit,
    filters,
    load(paging, signal) {
      const { action, extent } = readValues(filters);
      return callApi("get", "/v1/audit-log", { query: { ...paging, action, order: "desc" }, allTenants: !extent, signal });
    },
    columns: /** @type {Column<AuditRecord>[]} */ ([
      { label: t("Action"), cell: ({ action }) => actionLabels[action] ?? action },
      { label: t("Target"), cell: ({ target, detail }) => renderStacked(renderTruncated(target) ?? "", detail && renderMono(detail)) },
      { label: t("Tenant"), hidden: !isOperator(), cell: ({ tenant }) => renderTruncated(tenant) },
      { label: t("Time"), cell: ({ time }) => renderStackedTime(time) },
      { label: t("Caller"), cell: renderCaller },
    ]),
    empty: createEmptyState(t("No records yet")),
  });
  return createPage({ title: t("Audit log"), below: t("Administrative actions, newest first.") }, filters, list.element);
}
