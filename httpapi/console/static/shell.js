// What surrounds every page: navigation, the tenant, preferences and the cluster's notices.

import { signOut } from "./authentication.js";
import { createOutageBanner, createSealBanner } from "./cluster-notices.js";
import { confirmDiscardDraft } from "./draft.js";
import { language, languages, setLanguage, t } from "./i18n.js";
import { switchTenant } from "./pages/tenants.js";
import { buildHash, getCurrentRoute } from "./router.js";
import { getSections } from "./sections.js";
import { session } from "./session.js";
import { createButton } from "./ui/blocks.js";
import { h, setChildren } from "./ui/dom.js";
import { createSelect } from "./ui/form.js";
import { createIcon } from "./ui/icons.js";

export function applyTheme(theme = localStorage.getItem("theme") ?? "system") {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}

export function createBrand() {
  return h("a.brand", h("img", { src: import.meta.resolve("./icon.svg"), alt: "" }), "Numero");
}

export function createPreferences() {
  const languageSelect = createSelect("language", languages, language);
  languageSelect.ariaLabel = t("Language");
  languageSelect.onchange = async () => {
    if (await confirmDiscardDraft()) setLanguage(languageSelect.value);
    else languageSelect.value = language;
  };
  const themeSelect = createSelect("theme", { system: t("Auto"), light: t("Light"), dark: t("Dark") }, localStorage.getItem("theme"));
  themeSelect.ariaLabel = t("Theme");
  themeSelect.onchange = () => applyTheme(themeSelect.value);
  return h("div.preferences", languageSelect, themeSelect);
}

export function createShell() {
  const main = h("main", { tabIndex: -1 });
  const brand = createBrand();
  const nav = h("nav", { ariaLabel: t("Sections") });
  const tenantButton = h("button.tenant", { onclick: switchTenant });
  const identity = h("div.identity");
  const menuButton = h("button.button.quiet.menu", { ariaLabel: t("Menu"), ariaExpanded: "false" }, createIcon("menu"));
  menuButton.onclick = () => {
    menuButton.ariaExpanded = String(menuButton.ariaExpanded === "false");
  };

  const element = h("div.shell",
    h("button.button.primary.skip", { onclick: () => main.focus() }, t("Skip to content")),
    h("aside.sidebar", brand, tenantButton, menuButton, nav, h("div.account", createPreferences(), identity)),
    h("div.content", createSealBanner(), main, createOutageBanner()),
  );

  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    const search = /** @type {HTMLElement | null} */ (main.querySelector("input[type=search]"));
    if (event.key !== "/" || isTyping || !search) return;
    event.preventDefault();
    search.focus();
  });

  /** Renders what depends on the route or the session. */
  function update() {
    const [section] = getCurrentRoute().path;
    const currentSection = section === "new" ? "sequences" : section;
    const { name, role, tenant } = session.identity ?? {};
    const linkTenant = tenant || session.tenant;
    menuButton.ariaExpanded = "false";
    brand.href = buildHash(["sequences"], {}, linkTenant);
    tenantButton.disabled = Boolean(tenant);
    setChildren(tenantButton, h("small", t("Tenant")), h("bdi", linkTenant));
    setChildren(nav, getSections().map(({ name, label, icon }) =>
      h("a", { href: buildHash([name], {}, linkTenant), ariaCurrent: name === currentSection ? "page" : null }, createIcon(icon), label),
    ));
    setChildren(identity, h("div", { title: name }, h("bdi", name), h("small", role)), session.token && createButton(t("Sign out"), signOut, { icon: "exit", look: "quiet" }));
  }

  return { element, main, update };
}
