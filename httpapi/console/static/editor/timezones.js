// A time zone input that also accepts a city, in any of the console's languages.

import { locale, t } from "../i18n.js";
import { createDatalist } from "../ui/form.js";

/** Chromium lists these zones under names that the IANA database has since replaced. @type {Record<string, string>} */
const currentNames = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Buenos_Aires": "America/Argentina/Buenos_Aires",
  "America/Godthab": "America/Nuuk",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
};

/** Large cities that no zone is named after, and the Chinese and Russian names of some that one is. @type {Record<string, string[]>} */
const citiesByZone = {
  "Africa/Johannesburg": ["Cape Town"],
  "America/Chicago": ["Dallas", "Houston"],
  "America/Los_Angeles": ["San Francisco", "Seattle"],
  "America/New_York": ["Washington", "Boston", "Miami"],
  "America/Sao_Paulo": ["Brasilia", "Rio de Janeiro"],
  "Asia/Dubai": ["Abu Dhabi"],
  "Asia/Ho_Chi_Minh": ["Hanoi"],
  "Asia/Hong_Kong": ["香港"],
  "Asia/Karachi": ["Islamabad", "Lahore"],
  "Asia/Kolkata": ["Delhi", "New Delhi", "Mumbai", "Bengaluru", "Bangalore", "Chennai"],
  "Asia/Novosibirsk": ["Новосибирск"],
  "Asia/Shanghai": ["Beijing", "Peking", "Guangzhou", "Shenzhen", "北京", "上海", "广州", "深圳", "Пекин"],
  "Asia/Taipei": ["台北"],
  "Asia/Tokyo": ["Osaka"],
  "Asia/Vladivostok": ["Владивосток"],
  "Asia/Yekaterinburg": ["Екатеринбург"],
  "Europe/Berlin": ["Frankfurt", "Munich"],
  "Europe/Istanbul": ["Ankara"],
  "Europe/Moscow": ["Saint Petersburg", "Москва", "Санкт-Петербург", "莫斯科"],
};

/** @type {string[] | undefined} */
let cachedZones;

/** The list is built on first use, because every page imports this module. */
function listZones() {
  cachedZones ??= ["UTC", ...Intl.supportedValuesOf("timeZone").map((zone) => currentNames[zone] ?? zone)];
  return cachedZones;
}

export function getBrowserTimezone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return currentNames[zone] ?? zone;
}

/**
 * Returns the zone that `text` names by its city or in another letter case, or else `text`, for the server to validate.
 * @param {string} text
 */
export function resolveTimezone(text) {
  const fold = (/** @type {string} */ name) => name.toLowerCase().replaceAll("_", " ");
  const foldedText = fold(text);
  return listZones().find((zone) => [zone, zone.split("/").at(-1) ?? "", ...(citiesByZone[zone] ?? [])].some((name) => fold(name) === foldedText)) ?? text;
}

/**
 * Adds suggestions to a time zone input, and replaces a city with its zone when the input loses the focus.
 * @param {HTMLInputElement} control
 */
export function createTimezoneDatalist(control) {
  const datalist = createDatalist(control, []);
  control.title = t("A time zone or a city");
  // Formatting 400 zone names would delay the page load.
  control.addEventListener("focus", () => datalist.append(...listZones().map((zone) => new Option(describeZone(zone), zone))), { once: true });
  control.addEventListener("change", () => {
    control.value = resolveTimezone(control.value.trim());
  });
  return datalist;
}

/** @param {string} timeZone */
function describeZone(timeZone) {
  const parts = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: "longGeneric" }).formatToParts();
  return [parts.find(({ type }) => type === "timeZoneName")?.value, ...(citiesByZone[timeZone] ?? [])].join(", ");
}
