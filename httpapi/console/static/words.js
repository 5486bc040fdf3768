// The API's names, in the visitor's language.

import { t } from "./i18n.js";

/** @import { Code, Gap, Member, Range, RecordKind, Reset, Role, Seal, Status } from "numero-api" */

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** @type {Record<Reset, string>} */
export const resets = {
  never: t("Never"),
  hourly: t("Every hour"),
  daily: t("Every day"),
  weekly: t("Every week"),
  monthly: t("Every month"),
  quarterly: t("Every quarter"),
  yearly: t("Every year"),
  fiscal_yearly: t("Every fiscal year"),
};

/** @type {Record<RecordKind, [string, Tone]>} */
export const recordKinds = {
  issued: [t("issued"), "good"],
  held: [t("held"), "info"],
  confirmed: [t("confirmed"), "good"],
  expired: [t("expired"), "warn"],
  voided: [t("voided"), "bad"],
  claimed: [t("claimed"), "info"],
  imported: [t("imported"), "info"],
  skipped: [t("skipped"), "warn"],
  closed: [t("period closed"), "plain"],
  reopened: [t("period reopened"), "warn"],
  scope: [t("scope changed"), "plain"],
  erased: [t("erased"), "plain"],
};

/** @type {Record<Status, [string, Tone]>} */
export const statuses = { ...recordKinds, unissued: [t("not issued"), "plain"], unknown: [t("unknown"), "warn"] };

/** @type {Record<Gap["cause"], [string, Tone]>} */
export const gapCauses = {
  held: recordKinds.held,
  expired: recordKinds.expired,
  voided: recordKinds.voided,
  advance: [t("counter advanced"), "plain"],
  import: [t("missing from an import"), "plain"],
  start: [t("start raised"), "plain"],
  reset: [t("reset changed"), "plain"],
  restore: [t("skipped after a restore"), "warn"],
};

/** @type {Record<Range["status"], [string, Tone]>} */
export const rangeStatuses = {
  active: [t("active"), "good"],
  pending: [t("pending"), "info"],
  expired: [t("expired"), "warn"],
  exhausted: [t("exhausted"), "plain"],
};

/** @type {Record<Member["role"], [string, Tone]>} */
export const memberRoles = {
  leader: [t("leader"), "info"],
  follower: [t("follower"), "plain"],
  learner: [t("learner"), "warn"],
};

const unsealRemedy = t("An operator resumes it with numero cluster unseal.");

/** @type {Record<Seal["reason"], { cause: string, remedy: string }>} */
export const sealReasons = {
  restore: { cause: t("It was restored from a backup."), remedy: unsealRemedy },
  recover: { cause: t("It was recovered after losing its majority."), remedy: unsealRemedy },
  final: { cause: t("Its final backup was taken for a move."), remedy: t("Use the cluster that is restored from that backup.") },
  rollback: { cause: t("Its data was rolled back, so it would repeat numbers."), remedy: t("An operator follows the runbook's procedure for a rollback.") },
  superseded: { cause: t("Another cluster has replaced it."), remedy: t("Send requests to that cluster.") },
};

/** @type {Record<Role, string>} */
export const roleDescriptions = {
  read: t("Look and preview"),
  reserve: t("Also reserve, claim and void numbers"),
  manage: t("Also edit sequences and counters"),
  admin: t("Everything, tokens included"),
  hold: t("Only preview and hold, for a form in a browser"),
};

/** @type {Record<Code, string>} */
export const problemTitles = {
  invalid_request: t("This input is not valid"),
  unauthenticated: t("The token is wrong, expired or revoked"),
  forbidden: t("Your token may not do this"),
  not_found: t("Not found"),
  method_not_allowed: t("This input is not valid"),
  disabled: t("The sequence or scope is disabled"),
  exhausted: t("No numbers are left"),
  conflict: t("This conflicts with what is on record"),
  period_closed: t("The period is closed"),
  out_of_order: t("The date is out of order"),
  cursor_expired: t("This input is not valid"),
  cursor_diverged: t("This input is not valid"),
  precondition_failed: t("Someone else changed this first"),
  too_large: t("This is too large"),
  invalid_definition: t("This definition is not valid"),
  unsafe_definition: t("This could issue the same number twice"),
  key_reused: t("This key or reference was used for another request"),
  timed_out: t("The server is busy"),
  overloaded: t("The server is busy"),
  rate_limited: t("The token is over its rate limit"),
  internal: t("The server failed"),
  no_leader: t("The cluster has no leader"),
  sealed: t("The cluster is sealed and issues no numbers"),
  outcome_unknown: t("It is not known whether this took effect"),
};
