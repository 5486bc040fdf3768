// The English text is its own key. A test refuses a text that a language lacks.

/** @typedef {keyof typeof import("./lang/zh.js").default} Message */

export const languages = { en: "English", zh: "中文", ru: "Русский" };

const preferredLanguages = [localStorage.getItem("language") ?? "", ...navigator.languages];

export const language = preferredLanguages.map((tag) => tag.split("-")[0]).find((code) => Object.hasOwn(languages, code)) ?? "en";

/** The language with the visitor's region, which decides how dates are written. */
export const locale = navigator.languages.find((tag) => tag.startsWith(`${language}-`) && !tag.includes("@")) ?? language;

/** @type {Partial<Record<Message, string>>} */
const dictionary = language === "en" ? {} : (await import(`./lang/${language}.js`)).default;

/**
 * Translates a text and fills in its {placeholders}.
 * @param {Message} message
 * @param {Record<string, string | number>} [values]
 */
export function t(message, values = {}) {
  return (dictionary[message] ?? message).replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
}

/** @param {string} code */
export function setLanguage(code) {
  localStorage.setItem("language", code);
  location.reload();
}
