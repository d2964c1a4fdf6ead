import { errorAt, listNames, quote } from "../place.js";
import { looksLikeDate } from "../time/spelling.js";
import {
  type Cell,
  clean,
  type HeadRow,
  isPlainNumber,
  type Table,
  type Visitor,
} from "./table.js";

/** The usual headers of a column of node ids, most telling first. */
export const NODE_NAMES = ["node", "sensor", "station", "gauge", "site", "detector", "location"]
  .flatMap((name) => [name, `${name}id`, `${name}no`, `${name}number`, `${name}code`])
  .concat("uniqueid", "id");

/** What to do about exports that were joined end to end. */
export const JOINED_ADVICE = "If another export starts here, give each as a file of its own.";

/** A header without its case, punctuation or bracketed unit: `Date (UTC)` is `date`. */
function plainName(header: string): string {
  return header
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[([].*|[^\p{L}\p{N}]/gu, "");
}

/**
 * The index of the header that has the earliest of the usual `names`, or -1. Headers that share a
 * name, as `Gauge (A)` and `Gauge (B)` do, are nodes and not that column.
 */
export function findColumn(headers: string[], names: string[]): number {
  const plain = headers.map((header) => (/\d$/.test(header) ? header : plainName(header)));
  const name = names.find(
    (name) => plain.includes(name) && plain.indexOf(name) === plain.lastIndexOf(name),
  );
  return name === undefined ? -1 : plain.indexOf(name);
}

/** The index of a header that the user named, in any case if there is no exact match, or -1. */
export function namedColumn(headers: string[], name: string | undefined): number {
  if (name === undefined) return -1;
  const exact = headers.indexOf(name);
  const lower = name.trim().toLowerCase();
  return exact >= 0 ? exact : headers.findIndex((header) => header.toLowerCase() === lower);
}

/** The error for a column that is not in the header. `wanted` says which, in words. */
export function columnNotFound(table: Table, header: HeadRow, wanted: string): Error {
  const cause = `there is no column ${wanted}. The columns are ${listNames(header.cells)}.`;
  return errorAt({ ...table.place, line: header.line }, "COLUMN_NOT_FOUND", cause);
}

/** Whether a row has no date and no number, as a row of units or formats under a header has none. */
export function isUnitsRow(cells: Cell[]): boolean {
  return !cells
    .map(clean)
    .some((cell) => looksLikeDate(cell) || (/\d/.test(cell) && !/\p{L}/u.test(cell)));
}

/** How many cells a row has, up to its last filled one. */
export function width({ cells }: HeadRow): number {
  return cells.findLastIndex(Boolean) + 1;
}

/**
 * The header, below any title or metadata: the first row as wide as the data that `recognise`
 * accepts, or else the first that is as wide. Undefined for a table with no rows.
 */
export function findHeader(
  table: Table,
  recognise: (cells: string[]) => boolean,
): HeadRow | undefined {
  const { head } = table;
  if (table.place.rows) return head[0];
  const widths = head
    .slice(-5)
    .map(width)
    .sort((left, right) => left - right);
  const firstData = head.findIndex(
    ({ cells }) =>
      looksLikeDate(cells[0]) && cells.some((cell) => isPlainNumber(cell) && !looksLikeDate(cell)),
  );
  const above = firstData < 0 ? head : head.slice(0, firstData + 1);
  const wide = above.filter((row) => width(row) >= widths[widths.length >> 1]);
  const isHeader = (row?: HeadRow): boolean =>
    row !== undefined &&
    row.cells.filter(Boolean).length > 1 &&
    recognise(row.cells) &&
    !row.cells.some(looksLikeDate);
  const header = wide.find(isHeader) ?? above.find(isHeader);
  if (!header) return wide[0] ?? above.at(-2) ?? above[0];
  // Of two header rows, the upper one only groups the columns.
  const next = head[head.indexOf(header) + 1];
  return isHeader(next) ? next : header;
}

/** Whether a line of text is a rule such as `---`, or repeats the header. */
function isDecoration(cells: string[], header: HeadRow): boolean {
  const first = cells[0];
  if (first[0] === "-" || first[0] === "=") return cells.every((cell) => /^[-=\s]*$/.test(cell));
  return (
    first.includes(header.cells[0]) &&
    cells.every((cell, index) => clean(cell) === header.cells[index])
  );
}

/**
 * Visits the rows below the header, except rules and repeats of the header. Each must have at least
 * `needed` cells, and none beyond the header's.
 */
export function scanBody(
  table: Table,
  header: HeadRow,
  needed: number,
  visit: Visitor,
): Promise<void> {
  const count = header.cells.length;
  return table.scan((cells, line) => {
    if (line <= header.line) return;
    if (!table.place.rows && isDecoration(cells as string[], header)) return;
    if (cells.length < needed || (cells.length > count && cells.slice(count).some(clean))) {
      const advice = isUnitsRow(cells.slice(0, 1)) ? ` ${JOINED_ADVICE}` : "";
      const start = quote(cells.join(table.delimiter));
      const cause = `the row ${start} has ${cells.length} cells, but the header on line ${header.line} has ${count}.${advice}`;
      throw errorAt({ ...table.place, line }, "ROW_LENGTH", cause);
    }
    visit(cells, line);
  });
}
