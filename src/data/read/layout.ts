import type { Columns, ReadingOptions } from "../options.js";
import { errorAt, listNames, quote } from "../place.js";
import { looksLikeDate } from "../time/spelling.js";
import { columnNotFound, findColumn, findHeader, namedColumn, NODE_NAMES } from "./header.js";
import { NumberReader, TEXT } from "./numbers.js";
import type { HeadRow, Table } from "./table.js";

/** Reading options for one variable. */
export interface SeriesOptions extends ReadingOptions {
  /** Options that a model remembered. A column that they name may be absent. */
  remembered?: { columns: boolean; filter: boolean };
}

/** What each column of a table of readings holds. An index is -1 where there is no such column. */
export interface Layout {
  /** The header row. */
  header: HeadRow;
  /** The last line of the header and of any rows of units below it. */
  headerEnd: number;
  /** The time, or the date if `clock` holds the time of day. */
  time: number;
  /** The time of day. */
  clock: number;
  /** The node's id, in a long table. */
  node: number;
  /** The time of issue. */
  issued: number;
  /** One column in a long table; in a wide table, all that may hold numbers. */
  values: number[];
  /** The text that a column must have for its row to be read. */
  filter: [column: number, text: string][];
}

const TIME_NAMES = ["datetime", "timestamp", "validtime", "date", "datum", "time", "zeit", "ds"];
const CLOCK_NAMES = ["time", "zeit", "uhrzeit", "hour"];
const VALUE_NAMES = ["value", "reading", "wert"];
const ISSUED_NAMES = ["issued", "issuedat", "issuetime", "issuedate"];
const FLAG = /(^|[_ .-])(flags?|qc|quality|qualifiers?|status|sym|symbol)$|_cd$/i;

/** Whether each column's first cells are numbers, text or blank. */
function classify(
  table: Table,
  body: HeadRow[],
  options: ReadingOptions,
): (column: number) => string {
  const numbers = new NumberReader(table, options);
  return (column) => {
    let content = "blank";
    for (const { cells, line } of body) {
      const value = numbers.read(cells[column] ?? "", line);
      if (Number.isFinite(value)) return "number";
      if (value === TEXT) content = "text";
    }
    return content;
  };
}

/** Finds the header of a table of readings and what its columns hold. Undefined if it has no rows. */
export function findLayout(table: Table, options: SeriesOptions): Layout | undefined {
  const { columns = {}, remembered } = options;
  const header = findHeader(
    table,
    (cells) => findColumn(cells, TIME_NAMES) >= 0 || namedColumn(cells, columns.time ?? "\n") >= 0,
  );
  if (!header) return undefined;
  const names = header.cells;
  const place = { ...table.place, line: header.line };
  if (names.some(looksLikeDate) || names.every((name) => !Number.isNaN(Number(name)))) {
    const cause =
      "this row holds data, but a header must name the time column and the nodes first.";
    throw errorAt(place, "HEADER_MISSING", cause);
  }
  const required = (name: string, optional = false): number => {
    const index = namedColumn(names, name);
    if (index < 0 && !optional) throw columnNotFound(table, header, quote(name));
    return index;
  };
  const filter = Object.entries(options.filter ?? {})
    .map(([name, value]): [number, string] => [
      required(name, remembered?.filter),
      String(value).trim(),
    ])
    .filter(([column]) => column >= 0);
  const chosen = Object.values(columns).map((name: string | undefined) =>
    namedColumn(names, name ?? "\n"),
  );
  const unchosen = names.map((name, index) => (chosen.includes(index) ? "" : name));
  const choose = (role: keyof Columns, usual: string[]): number => {
    const index = columns[role] === undefined ? -1 : required(columns[role], remembered?.columns);
    return index >= 0 ? index : findColumn(unchosen, usual);
  };

  const below = table.head.filter(({ line }) => line > header.line);
  const isUnits = ({ cells }: HeadRow): boolean =>
    !cells.some((cell) => looksLikeDate(cell) || (/\d/.test(cell) && !/\p{L}/u.test(cell)));
  const unitRows = table.place.rows
    ? 0
    : Math.max(
        below.slice(0, 4).findIndex((row) => !isUnits(row)),
        0,
      );
  const body = below.slice(unitRows);
  const first = body[0]?.cells ?? [];
  const content = classify(table, body, options);

  const issued = choose("issued", ISSUED_NAMES);
  const value = choose("value", VALUE_NAMES);
  let node = choose("node", NODE_NAMES);
  let time = choose("time", TIME_NAMES);
  const isFree = (column: number): boolean =>
    column !== issued && column !== node && column !== value;
  if (time < 0) time = first.findIndex((cell, column) => isFree(column) && looksLikeDate(cell));
  if (time < 0) time = findColumn(table.place.rows ? names : [], ["step", "t"]);
  if (time < 0)
    time = names.findIndex(
      (name, column) => isFree(column) && name !== "" && content(column) !== "text",
    );
  if (time < 0) throw columnNotFound(table, header, "of times: set columns.time");
  let clock = findColumn(names, CLOCK_NAMES);
  if (clock === time || !/^\d\d?:\d\d/.test(first[clock] ?? "")) clock = -1;

  const taken = [time, clock, issued, node, ...filter.map(([column]) => column)];
  const rest = [...names.keys()].filter(
    (column) => !taken.includes(column) && names[column] !== "" && !FLAG.test(names[column]),
  );
  // Ids come before the values that they name; flags come after them.
  if (node < 0 && rest.length === 2 && content(rest[0]) === "text" && content(rest[1]) !== "text") {
    node = rest.shift() ?? -1;
  }
  let values = value >= 0 ? [value] : rest;
  if (node >= 0 && values.length > 1) {
    const numeric = values.filter((column) => content(column) === "number");
    values = numeric.length > 0 ? numeric : values.filter((column) => content(column) === "blank");
    if (values.length > 1) {
      const candidates = values.map((column) => names[column]);
      const cause = `any of the columns ${listNames(candidates)} could hold the values. Choose one with columns.value.`;
      throw errorAt(place, "AMBIGUOUS_COLUMNS", cause, { columns: candidates });
    }
  }
  if (values.length === 0) throw columnNotFound(table, header, "of values");
  const headerEnd = below[unitRows - 1]?.line ?? header.line;
  return { header, headerEnd, time, clock, node, issued, values, filter };
}
