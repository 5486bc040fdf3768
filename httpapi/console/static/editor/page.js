// Creates or edits a sequence: new, new?copy=KEY and sequences/KEY/edit.

import { callApi, WriteTracker } from "../api.js";
import { getChangedFields } from "../definition.js";
import { discardDraft, trackDraft } from "../draft.js";
import { isPermuted } from "../format.js";
import { t } from "../i18n.js";
import { loadCategories } from "../pages/sequences.js";
import { buildHash, getLatestHash, navigate } from "../router.js";
import { createBackLink, createCard, createLinkButton, createPage, runWhileBusy } from "../ui/blocks.js";
import { debounce, h, keepLatestRun, setChildren } from "../ui/dom.js";
import { clearError, createField, showError } from "../ui/form.js";
import { ConsoleError, createErrorNotice, createNotice, showToast } from "../ui/notices.js";
import { createFields } from "./fields.js";
import { suggestCorrection } from "./format-tools.js";
import { checkKeyAvailable, createKeyInput, suggestKeyFromName } from "./key.js";
import { mergeDefinitions } from "./merge.js";
import { findOverlaps, renderOverlapNotice } from "./overlap.js";
import { loadPreview, renderErrorLink, renderPreview } from "./preview.js";
import { createRecipeButtons, recipes } from "./recipes.js";
import { saveDefinition, showConflictDialog } from "./save.js";
import { getBrowserTimezone } from "./timezones.js";

/** @import { Definition, Sequence } from "numero-api" */

/** @type {import("../router.js").Page} */
export async function renderEditorPage({ path: [editedKey], query, signal }) {
  const sourceKey = editedKey ?? query.get("copy");
  const [categories, source] = await Promise.all([
    loadCategories(signal),
    sourceKey ? callApi("get", "/v1/sequences/{key}", { path: { key: sourceKey }, signal }) : undefined,
  ]);
  /** The revision that a save replaces. */
  let saved = editedKey ? source : undefined;

  const key = createKeyInput(editedKey);
  const fields = createFields(saved, createField(t("Key"), key, t("Its name in programs, such as sales-orders.")), categories);
  fields.write(source ?? { ...recipes[0].definition, timezone: getBrowserTimezone() });
  let baseline = fields.read();
  trackDraft(() => getChangedFields(baseline, fields.read()).length > 0);

  const backHash = saved ? buildHash(["sequences", saved.key]) : getLatestHash(["sequences"]);
  const errors = h("div.errors");
  const previewView = h("div.stack", { ariaLive: "polite" });
  const submit = h("button.button.primary", saved ? t("Save") : t("Create"));
  const form = h("form.editor",
    !source && createCard(t("Start from a recipe"), createRecipeButtons(applyRecipe, fields.controls.format)),
    fields.formatCard,
    h("aside.preview", createCard(t("Next numbers"), errors, previewView), h("div.actions", createLinkButton(t("Cancel"), backHash), submit)),
    fields.otherCards,
  );
  const tracker = new WriteTracker();

  /** A save's error stays until the next edit, even if a preview that was in flight then succeeds. */
  let saveFailed = false;

  const updatePreview = keepLatestRun(signal, async (runSignal) => {
    const definition = fields.read();
    const validKey = key.validity.valid ? key.value : undefined;
    try {
      const correction = definition.format.includes("{") ? undefined : suggestCorrection(definition.format);
      if (correction) throw new ConsoleError(t("The format has no counter yet"), { field: "format" });
      const keyNotice = !saved && validKey && !tracker.outcomeUnknown ? await checkKeyAvailable(validKey, runSignal) : undefined;
      const preview = await loadPreview({ definition, sequence: validKey, vars: fields.readSamples(), restart: fields.restart.checked }, runSignal);
      if (!saveFailed) clearError(form);
      const verdict = h("div.stack", h("p.verdict.plain", t("Comparing with other sequences…")));
      setChildren(previewView, renderPreview(preview, definition), !saved && isPermuted(definition.format) && h("p.hint", t("The real numbers will have other random parts.")), keyNotice, verdict);
      // The comparison reads every sequence of the tenant, so the numbers do not wait for it.
      renderVerdict(definition, preview.numbers[0], runSignal).then((content) => setChildren(verdict, content), (error) => runSignal.aborted || setChildren(verdict, createErrorNotice(error)));
    } catch (error) {
      runSignal.throwIfAborted();
      const invalidControl = showError(form, error, errors);
      setChildren(previewView, invalidControl && renderErrorLink(invalidControl, error));
    }
    previewView.ariaBusy = null;
  });
  const updatePreviewAfterTyping = debounce(updatePreview);

  /**
   * @param {Definition} definition
   * @param {string} nextNumber
   * @param {AbortSignal} runSignal
   */
  async function renderVerdict(definition, nextNumber, runSignal) {
    if (definition.allow_repeats) return createNotice("warn", t("Numbers may repeat"));
    const overlaps = await findOverlaps(nextNumber, key.value, runSignal);
    return overlaps.length ? renderOverlapNotice(nextNumber, overlaps, fields.controls.namespace) : h("p.verdict.good", t("Checked: this sequence never repeats a number."));
  }

  function handleInput() {
    saveFailed = false;
    fields.update();
    previewView.ariaBusy = "true";
    updatePreviewAfterTyping();
  }

  /** @param {Definition} recipeFields */
  function applyRecipe(recipeFields) {
    fields.patch(recipeFields);
    handleInput();
  }

  async function save() {
    const result = await saveDefinition(key.value, fields.read(), { revision: saved?.revision, restart: fields.restart.checked, tracker });
    if (result.saved) {
      discardDraft();
      showToast(saved ? t("Sequence saved") : t("Sequence created"), result.sequence.warnings);
      navigate(buildHash(["sequences", key.value, ...(result.sequence.ranges && !saved?.ranges ? ["ranges"] : [])]));
    } else if (saved) {
      await mergeRemoteEdit(saved, result.sequence);
    } else {
      throw new ConsoleError(t("Another sequence has the key {key}", { key: key.value }), { field: "key" });
    }
  }

  /**
   * Loads someone else's edit into the form, and keeps the unsaved changes on top of it.
   * @param {Sequence} base
   * @param {Sequence} remote
   */
  async function mergeRemoteEdit(base, remote) {
    const local = fields.read();
    const previousBaseline = baseline;
    saved = remote;
    // Reading a definition back from the controls gives it the same defaults as `local` has.
    fields.write(remote);
    baseline = fields.read();
    const merge = mergeDefinitions(previousBaseline, local, baseline);
    fields.write(merge.merged);
    handleInput();
    await showConflictDialog(base, remote, merge);
  }

  if (!saved) suggestKeyFromName(fields.controls.name, key);
  form.oninput = handleInput;
  form.addEventListener("invalid", ({ target }) => target instanceof Element && target.closest("details")?.setAttribute("open", ""), true);
  form.onsubmit = (event) => {
    event.preventDefault();
    runWhileBusy(submit, save).catch((error) => {
      saveFailed = true;
      showError(form, error, errors)?.focus();
      errors.firstElementChild?.scrollIntoView({ block: "center" });
    });
  };
  await updatePreview();

  return createPage({
    title: saved ? t("Edit {name}", { name: saved.name || saved.key }) : t("New sequence"),
    above: createBackLink(saved ? saved.name || saved.key : t("Sequences"), backHash),
    below: saved?.used && t("No edit lowers a counter, and one that could repeat a number is refused."),
  }, form);
}
