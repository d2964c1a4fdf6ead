import { errorAt, listNames, quote } from "../place.js";
import { looksLikeDate } from "../time/spelling.js";
import { clean, type HeadRow, type Table, type Visitor } from "./table.js";

/** The usual headers of a column of node ids, most telling first. */
export const NODE_NAMES = ["node", "sensor", "station", "gauge", "site", "detector", "location"]
  .flatMap((name) => [name, `${name}id`, `${name}no`, `${name}number`, `${name}code`])
  .concat("uniqueid", "id");

/** A header without its case, punctuation or bracketed unit: `Date (UTC)` is `date`. */
function plainName(header: string): string {
  return header
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[([].*|[^\p{L}\p{N}]/gu, "");
}

/** The index of the header that has the earliest of the usual `names`, or -1. */
export function findColumn(headers: string[], names: string[]): number {
  const plain = headers.map((header) => (/^\d/.test(header) ? header : plainName(header)));
  return names.map((name) => plain.indexOf(name)).find((index) => index >= 0) ?? -1;
}

/** The index of a header that the user named, in any case if there is no exact match, or -1. */
export function namedColumn(headers: string[], name: string): number {
  const exact = headers.indexOf(name);
  const lower = name.trim().toLowerCase();
  return exact >= 0 ? exact : headers.findIndex((header) => header.toLowerCase() === lower);
}

/** The error for a column that is not in the header. `wanted` says which, in words. */
export function columnNotFound(table: Table, header: HeadRow, wanted: string): Error {
  const cause = `there is no column ${wanted}. The columns are ${listNames(header.cells)}.`;
  return errorAt({ ...table.place, line: header.line }, "COLUMN_NOT_FOUND", cause);
}

function width({ cells }: HeadRow): number {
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
  const wide = head.filter((row) => width(row) >= widths[widths.length >> 1]);
  const isHeader = ({ cells }: HeadRow): boolean =>
    cells.filter(Boolean).length > 1 && recognise(cells) && !cells.some(looksLikeDate);
  return wide.find(isHeader) ?? head.find(isHeader) ?? wide[0];
}

/**
 * Visits the rows below the header, except rules such as `---` and repeats of the header. Each must
 * have at least `needed` cells, and none beyond the header's.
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
    const first = cells[0];
    if (
      first.includes(header.cells[0]) &&
      cells.every((cell, index) => clean(cell) === header.cells[index])
    )
      return;
    if (
      first.length > 2 &&
      first[0] === first[2] &&
      first[0] > "+" &&
      (first[0] < "0" || first[0] > "9")
    ) {
      if (cells.every((cell) => /^[-=_\s]*$/.test(cell))) return;
    }
    if (cells.length < needed || (cells.length > count && cells.slice(count).some(clean))) {
      const start = quote(cells.join(table.delimiter));
      const cause = `the row ${start} has ${cells.length} cells, but the header on line ${header.line} has ${count}.`;
      throw errorAt({ ...table.place, line }, "ROW_LENGTH", cause);
    }
    visit(cells, line);
  });
}
