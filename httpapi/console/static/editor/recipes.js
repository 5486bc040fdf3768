// Ready-made definitions.

import { t } from "../i18n.js";
import { h } from "../ui/dom.js";
import { renderMono } from "../ui/values.js";

/** @import { Definition } from "numero-api" */

/** @type {{ title: string, sample: string, definition: Definition }[]} */
export const recipes = [
  { title: t("Daily orders"), sample: "ORD-20240315-000001", definition: { format: "ORD-{yyyyMMdd}-{seq:6}" } },
  { title: t("Monthly invoices"), sample: "INV202403-0001", definition: { format: "INV{yyyyMM}-{seq:4}" } },
  { title: t("Fiscal year from April"), sample: "24-25/0001", definition: { format: "{fy:2}-{fyend:2}/{seq:4}", fiscal_start_month: 4 } },
  { title: t("Running number"), sample: "0000000001", definition: { format: "{seq:10}" } },
  { title: t("For each customer"), sample: "ABC-2024-001", definition: { format: "{$customer}-{yyyy}-{seq:3}", per: ["customer"] } },
  { title: t("For each company"), sample: "№24-0001", definition: { format: "№{yy}-{seq:4}", reset: "never", scoped: true } },
  { title: t("Random code"), sample: "7KQ2M9XD", definition: { format: "{random:8:alnum}" } },
  { title: t("With a check digit"), sample: "4000000010", definition: { format: "4{seq:8}{check:luhn}" } },
];

/** Every field that some recipe sets, cleared. A recipe leaves the other fields as they are. */
const clearedRecipeFields = Object.fromEntries(recipes.flatMap(({ definition }) => Object.keys(definition)).map((name) => [name, undefined]));

/**
 * @param {(fields: Definition) => void} applyFields
 * @param {HTMLInputElement} formatControl Once it is edited, no recipe is selected.
 */
export function createRecipeButtons(applyFields, formatControl) {
  const buttons = recipes.map(({ title, sample, definition }, index) => {
    const element = h("button", { type: "button", ariaPressed: String(index === 0) }, h("span", title), renderMono(sample));
    element.onclick = () => {
      applyFields({ ...clearedRecipeFields, ...definition });
      selectButton(element);
    };
    return element;
  });

  /** @param {HTMLElement} [selected] */
  function selectButton(selected) {
    for (const button of buttons) button.ariaPressed = String(button === selected);
  }

  formatControl.addEventListener("input", () => selectButton());
  return h("div.recipes", buttons);
}
