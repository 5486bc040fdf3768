// Derives a format from a sample number, and corrects a format that was typed with full-width punctuation.

const year = String.raw`(?:19|20)\d\d`;
const shortYear = String.raw`[1-4]\d`;
const month = "(?:0[1-9]|1[0-2])";
const day = String.raw`(?:0[1-9]|[12]\d|3[01])`;
const separator = "[-/._年月]";

/**
 * @param {string} startYear
 * @param {string} endYear
 */
const isFiscalYear = (startYear, endYear) => (Number(startYear) + 1) % 100 === Number(endYear) % 100;

/**
 * The ways in which numbers print dates, most specific first. In a template, $1 and $2 are the pattern's groups.
 * @type {{ pattern: string, template: string, accepts?: (match: RegExpMatchArray) => boolean }[]}
 */
const datePatterns = [
  { pattern: `${year}(${separator})${month}(${separator})${day}`, template: "{yyyy}$1{MM}$2{dd}" },
  { pattern: `${day}(${separator})${month}(${separator})${year}`, template: "{dd}$1{MM}$2{yyyy}" },
  { pattern: `(${year})([-/–])(${year})`, template: "{fy}$2{fyend}", accepts: (match) => isFiscalYear(match[1], match[3]) },
  { pattern: String.raw`(${year})([-/–])(\d\d)`, template: "{fy}$2{fyend:2}", accepts: (match) => isFiscalYear(match[1], match[3]) },
  { pattern: String.raw`(${shortYear})([-/–])(\d\d)`, template: "{fy:2}$2{fyend:2}", accepts: (match) => isFiscalYear(match[1], match[3]) },
  { pattern: `${year}${month}${day}`, template: "{yyyyMMdd}" },
  { pattern: `${year}${month}`, template: "{yyyyMM}" },
  { pattern: `${year}(${separator})${month}`, template: "{yyyy}$1{MM}" },
  { pattern: `${month}(${separator})${year}`, template: "{MM}$1{yyyy}" },
  { pattern: year, template: "{yyyy}" },
  { pattern: `${shortYear}${month}${day}`, template: "{yyMMdd}" },
  { pattern: `${shortYear}${month}`, template: "{yyMM}" },
  { pattern: `${shortYear}(${separator})${month}`, template: "{yy}$1{MM}" },
  { pattern: shortYear, template: "{yy}" },
];

/**
 * Splits a sample at its date: a whole run of digits or, failing that, the start of a run that continues with the counter.
 * @param {string} sample
 * @returns {[before: string, dateTokens: string, after: string]}
 */
function splitAtDate(sample) {
  for (const lookahead of [String.raw`(?!\d)`, String.raw`(?=\d{3})`]) {
    for (const { pattern, template, accepts } of datePatterns) {
      for (const match of sample.matchAll(new RegExp(String.raw`(?<!\d)${pattern}${lookahead}`, "g"))) {
        const before = sample.slice(0, match.index);
        const after = sample.slice(match.index + match[0].length);
        // Two leading digits alone are more likely part of the counter than a year.
        const isAmbiguous = /^\d/.test(after) && !template.includes("yyyy");
        if (/\d/.test(before + after) && !isAmbiguous && (accepts?.(match) ?? true)) return [before, match[0].replace(new RegExp(pattern), template), after];
      }
    }
  }
  return [sample, "", ""];
}

/**
 * Returns a format that prints numbers like `sample`, or undefined if it has no digits.
 * The longest run of digits outside the date is the counter; of equal runs, the last.
 * @param {string} sample
 */
export function inferFormat(sample) {
  const text = sample.trim().replace(/[０-９]/g, (digit) => digit.normalize("NFKC")).replace(/[{}]/g, "$&$&");
  const [before, dateTokens, after] = splitAtDate(text);
  const parts = [...before.split(/(\d+)/), dateTokens, ...after.split(/(\d+)/)];
  const widths = parts.map((part) => (/^\d+$/.test(part) ? part.length : 0));
  const width = Math.max(...widths);
  if (!width) return undefined;
  return parts.with(widths.lastIndexOf(width), width > 1 ? `{seq:${width}}` : "{seq}").join("");
}

/**
 * Replaces full-width braces, and the full-width characters between braces, with ASCII.
 * @param {string} format
 */
export function replaceFullWidthSyntax(format) {
  return format.replace(/[{｛][^{}｛｝]*[}｝]/g, (token) => {
    // The default of a variable, after the bar, is printed text.
    const [, syntax, defaultValue] = /^([^|｜]*[|｜]?)(.*?)[}｝]?$/.exec(token.slice(0, -1)) ?? [];
    return `${syntax.replace(/[！-～]/g, (character) => character.normalize("NFKC"))}${defaultValue}}`;
  });
}
