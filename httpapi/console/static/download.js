// Saves responses as files.

import { getProblem } from "./api.js";
import { t } from "./i18n.js";
import { ConsoleError } from "./ui/notices.js";

/**
 * Saves a response only once all of it has arrived. The browser rejects a body that lacks its final chunk or is shorter than its Content-Length.
 * @param {Promise<Blob>} response
 * @param {string} fileName
 */
export async function saveFile(response, fileName) {
  const content = await response.catch((error) => {
    throw getProblem(error) ? error : new ConsoleError(t("The download is incomplete, so nothing was saved. Try again."));
  });
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Saves a CSV export with a byte order mark, without which Excel does not read it as UTF-8.
 * @param {Promise<Blob>} response
 * @param {string} fileName
 */
export function saveCsv(response, fileName) {
  return saveFile(response.then((content) => new Blob(["\uFEFF", content], { type: "text/csv" })), fileName);
}
