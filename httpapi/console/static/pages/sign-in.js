import { createTokenInput, signIn } from "../authentication.js";
import { t } from "../i18n.js";
import { createBrand, createPreferences } from "../shell.js";
import { runWhileBusy } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { createField, showError } from "../ui/form.js";

/**
 * @param {() => Promise<void>} onSignedIn
 * @param {unknown} [error] Why the stored token was rejected.
 */
export function renderSignInPage(onSignedIn, error) {
  const token = createTokenInput();
  const errors = h("div.errors");
  const submit = h("button.button.primary", t("Sign in"));
  const form = h("form.card",
    h("h1", t("Sign in")),
    createField(t("Token"), token, t("It stays in this tab, and is forgotten when you close it.")),
    errors,
    submit,
    h("p.hint", t("No token yet? An administrator makes one with:")),
    h("pre", "numero token create NAME --role admin \\\n  --secret-file FILE"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    void runWhileBusy(submit, () => signIn(token.value.trim()).then(onSignedIn, (error) => showError(form, error, errors)));
  };
  if (error) showError(form, error, errors);
  queueMicrotask(() => token.focus());
  return h("main.sign-in", createBrand(), form, createPreferences());
}
