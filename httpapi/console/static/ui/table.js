// Tables, and lists that come from the server a page at a time.

import { t } from "../i18n.js";
import { replaceQuery } from "../router.js";
import { createButton, createEmptyState } from "./blocks.js";
import { debounce, setChildren, h, keepLatestRun } from "./dom.js";
import { readValues } from "./form.js";
import { createErrorNotice } from "./notices.js";
import { renderNone } from "./values.js";

/** @import { Visit } from "../router.js" */
/** @import { Child } from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row) => Child} cell
 * @property {"number" | "controls" | "date"} [kind]
 * @property {boolean} [hidden]
 */

const pageSize = 50;

/** Page tokens are base64url and dots. */
const pageTokenSeparator = "*";

/** A filtered page may come back empty with more to search. This many are tried before the user must press Next. */
const maxEmptyPages = 50;

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function createTable(columns, rows) {
  const visibleColumns = columns.filter((column) => !column.hidden);
  const renderCell = (/** @type {Column<Row>} */ column, /** @type {Row} */ row) => {
    const element = h("td", { className: column.kind ?? "" }, column.cell(row) || (column.kind !== "controls" && renderNone()));
    // On a phone each row becomes a card, whose cells show this label.
    element.dataset.label = column.label;
    return element;
  };
  return h("div.scroller", h("table",
    h("thead", h("tr", visibleColumns.map(({ label, kind }) => h("th", { scope: "col", className: kind ?? "" }, h("span", label))))),
    h("tbody", rows.map((row) => h("tr", visibleColumns.map((column) => renderCell(column, row))))),
  ));
}

/**
 * @template Row
 * @typedef {object} PagedTableOptions
 * @property {Column<Row>[]} columns
 * @property {(paging: { page_size: number, page_token?: string }, signal: AbortSignal) => Promise<{ items: Row[], next_page_token?: string }>} load
 * @property {HTMLElement} empty What to show when there are no rows and no filter.
 * @property {Visit} visit Its URL stores the filters and the page.
 * @property {HTMLFormElement} [filters] A change in it returns to the first page.
 */

/**
 * Resolves once the page that the URL names is shown.
 * @template Row
 * @param {PagedTableOptions<Row>} options
 */
export async function createPagedTable({ columns, load, empty, visit: { query, signal }, filters }) {
  /** The token of each page after the first, up to the current one. The API has no token for a previous page. */
  let pageTokens = query.get("page")?.split(pageTokenSeparator) ?? [];
  /** @type {string | undefined} */
  let nextPageToken;

  const rows = h("div");
  const pageNumber = h("span.muted", { role: "status" });
  const previous = createButton(t("Previous"), () => showPage(pageTokens.slice(0, -1)), { icon: "left" });
  const next = createButton(t("Next"), () => showPage([...pageTokens, nextPageToken ?? ""]), { icon: "right" });
  const pager = h("footer.pager", pageNumber, previous, next);
  const element = h("div.listing", rows, pager);

  function renderNoRows() {
    if (nextPageToken) return createEmptyState(t("Nothing found so far"), t("Go to the next page to search further."));
    if (pageTokens.length) return createEmptyState(t("There is no more"));
    const isFiltered = filters && Object.values(readValues(filters)).some(Boolean);
    return isFiltered ? createEmptyState(t("Nothing matches"), t("Change or clear the filters.")) : empty;
  }

  const refresh = keepLatestRun(signal, async (runSignal) => {
    element.ariaBusy = "true";
    try {
      let page = await load({ page_size: pageSize, page_token: pageTokens.at(-1) }, runSignal);
      for (let emptyPageCount = 0; !page.items.length && page.next_page_token && emptyPageCount < maxEmptyPages; emptyPageCount++) {
        page = await load({ page_size: pageSize, page_token: page.next_page_token }, runSignal);
      }
      nextPageToken = page.next_page_token;
      setChildren(rows, page.items.length ? createTable(columns, page.items) : renderNoRows());
    } catch (error) {
      runSignal.throwIfAborted();
      nextPageToken = undefined;
      setChildren(rows, h("div.failure", createErrorNotice(error), createButton(t("Try again"), refresh)));
    }
    element.ariaBusy = null;
    previous.disabled = pageTokens.length === 0;
    next.disabled = !nextPageToken;
    pager.hidden = previous.disabled && next.disabled;
    pageNumber.textContent = t("Page {page}", { page: pageTokens.length + 1 });
  });

  /** @param {string[]} tokens */
  function selectPage(tokens) {
    pageTokens = tokens;
    replaceQuery({ ...(filters && readValues(filters)), page: tokens.join(pageTokenSeparator) });
  }

  /** @param {string[]} tokens */
  async function showPage(tokens) {
    selectPage(tokens);
    await refresh();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  if (filters) {
    const refreshAfterTyping = debounce(refresh);
    filters.oninput = () => {
      element.ariaBusy = "true";
      selectPage([]);
      refreshAfterTyping();
    };
    filters.onsubmit = (event) => event.preventDefault();
  }
  await refresh();
  return { element, refresh };
}
