// Protects a form's unsaved changes from navigation, sign-out and reload.

import { t } from "./i18n.js";
import { showDialog } from "./ui/dialog.js";
import { h } from "./ui/dom.js";

let isModified = () => false;

/** @param {() => boolean} predicate Reports whether the current page has unsaved changes. */
export function trackDraft(predicate) {
  isModified = predicate;
}

export function hasDraft() {
  return isModified();
}

export function discardDraft() {
  isModified = () => false;
}

/** Discards the draft if there is none or the user agrees, and resolves to whether it did. */
export async function confirmDiscardDraft() {
  const confirmed = !hasDraft() || (await showDialog({ title: t("Leave without saving?"), body: h("p", t("Your changes will be lost.")), verb: t("Leave"), danger: true }));
  if (confirmed) discardDraft();
  return confirmed;
}

addEventListener("beforeunload", (event) => hasDraft() && event.preventDefault());
