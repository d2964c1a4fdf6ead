import { checkLimit, LIMITS } from "../limits.js";
import type { Place } from "../place.js";

/** Untrimmed text, or a number from a source that has types. NaN is a blank cell. */
export type Cell = string | number;

/** Takes a row's cells and the line on which it starts. The list may be reused for the next row. */
export type Visitor = (cells: Cell[], line: number) => void;

/** A row with its cells trimmed. */
export interface HeadRow {
  /** The cells. */
  cells: string[];
  /** The line on which it starts. */
  line: number;
}

/** Rows of cells from any source. Blank rows and comments are left out. */
export interface Table {
  /** The file, or the option that held the rows. */
  place: Place;
  /** What separates the cells of a file. */
  delimiter?: string;
  /** The first rows, in which the header lies. */
  head: HeadRow[];
  /** The comment on the line above the first row, without its `#`. */
  comment?: HeadRow;
  /** A generous estimate of the number of rows. */
  expectedRows: number;
  /** Counts the rows, blank ones too, without reading their cells. It may stop once past `most`. */
  countRows(most: number): Promise<number>;
  /** Visits every row, those of the head too. It can be called once. */
  scan(visit: Visitor): Promise<void>;
}

/** How many rows a table's head holds. */
export const HEAD_ROWS = 200;

/** A cell without the spaces around it, or the quotes that such spaces hid from the parser. */
export function clean(cell: Cell): string {
  if (typeof cell === "number") return Number.isNaN(cell) ? "" : String(cell);
  const text = cell.trim();
  return text.length > 1 && text[0] === '"' && text.endsWith('"') ? text.slice(1, -1).trim() : text;
}

/** Whether trimmed text is digits, with any sign and marks. */
export function isPlainNumber(text: string): boolean {
  return /^-?[\d.,]+$/.test(text);
}

/** Refuses a table whose rows after `line`, of `each` items, are past a limit, before they are read. */
export async function checkRows(
  table: Table,
  line: number,
  limit: "values" | "edges",
  each = 1,
): Promise<void> {
  const most = LIMITS[limit] / each;
  // The estimate can be low, as under a long header.
  if (4 * table.expectedRows < most) return;
  const rows = (await table.countRows(most + line)) - line;
  checkLimit(limit, rows * each, `${table.place.file}: ${limit}`);
}

/** Whether a cell from a source that has types holds anything. */
export function isFilled(cell: Cell): boolean {
  return cell !== "" && !Number.isNaN(cell);
}
