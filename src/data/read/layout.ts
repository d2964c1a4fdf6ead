import type { Columns, FallbackOptions, ReadingOptions } from "../options.js";
import { errorAt, listNames, quote } from "../place.js";
import {
  columnNotFound,
  findColumn,
  findHeader,
  isUnitsRow,
  namedColumn,
  NODE_NAMES,
} from "../table/header.js";
import { NumberReader, TEXT } from "../table/numbers.js";
import type { HeadRow, Table } from "../table/table.js";
import { looksLikeDate } from "../time/spelling.js";
import { findFlags } from "./flags.js";
import { findTimeParts, findYear, looksLikeTime, type TimeParts } from "./time-parts.js";

/** Reading options for one variable. */
export interface SeriesOptions extends FallbackOptions {
  /** The ids that are known to be nodes. */
  known?: string[];
  /** Which options were meant for other files too, so that a column that they name may be absent. */
  inherited?: { columns: boolean; filter: boolean };
}

/** What each column of a table of readings holds. An index is -1 where there is no such column. */
export interface Layout {
  /** The header row. */
  header: HeadRow;
  /** The last line of the header and of any rows of units below it. */
  headerEnd: number;
  /** The time, or the date or year that `parts` complete. */
  time: number;
  /** Whether only its place among the columns suggests that `time` holds times. */
  timeGuessed: boolean;
  /** Whether the header of `time` speaks of dates. */
  datesExpected: boolean;
  /** The other columns that belong to the time. */
  parts: TimeParts;
  /** Columns that were taken for flags, but could be nodes if they hold numbers. */
  doubtful: number[];
  /** The node's id, in a long table. */
  node: number;
  /** The time of issue. */
  issued: number;
  /** One column in a long table; in a wide table, all that may hold numbers. */
  values: number[];
  /** The text that a column must have for its row to be read. */
  filter: [column: number, text: string][];
}

const DATE_NAMES = ["datetime", "timestamp", "validtime", "date", "datum"];
const TIME_NAMES = [...DATE_NAMES, "time", "zeit", "ds"];
const COUNTER_NAMES = ["step", "timestep", "t", "index", "second", "minute", "hour", "day", "year"];
const VALUE_NAMES = ["value", "reading", "wert"];
const ISSUED_NAMES = ["issued", "issuedat", "issuetime", "issuedate"];

type Content = "number" | "text" | "blank";

/** Whether each column's first cells are numbers, text or blank, and which numbers they are. */
function classify(
  table: Table,
  body: HeadRow[],
  options: ReadingOptions,
): Pick<Survey, "content" | "numbersIn"> {
  const numbers = new NumberReader(table, options);
  return {
    content(column) {
      let content: Content = "blank";
      for (const { cells, line } of body) {
        const value = numbers.read(cells[column] ?? "", line);
        if (Number.isFinite(value)) return "number";
        if (value === TEXT) content = "text";
      }
      return content;
    },
    numbersIn: (column) =>
      body
        .map(({ cells, line }) => numbers.read(cells[column] ?? "", line))
        .filter(Number.isFinite),
  };
}

/** A table's header and first rows, from which the roles of its columns are worked out. */
interface Survey {
  table: Table;
  header: HeadRow;
  /** The first row of data. */
  first: string[];
  content: (column: number) => Content;
  numbersIn: (column: number) => number[];
}

/** The columns that the options or the usual headers name. */
function namedColumns(
  { table, header }: Survey,
  options: SeriesOptions,
): Record<keyof Columns, number> & Pick<Layout, "filter"> {
  const { columns = {}, inherited } = options;
  const names = header.cells;
  const locate = (name: string | undefined, optional = false): number => {
    const index = namedColumn(names, name);
    if (index < 0 && name !== undefined && !optional)
      throw columnNotFound(table, header, quote(name));
    return index;
  };
  const chosen = Object.values(columns).map((name?: string) => locate(name, inherited?.columns));
  const unchosen = names.map((name, index) => (chosen.includes(index) ? "" : name));
  const choose = (role: keyof Columns, usual: string[]): number => {
    const index = namedColumn(names, columns[role]);
    return index >= 0 ? index : findColumn(unchosen, usual);
  };
  return {
    time: choose("time", TIME_NAMES),
    node: choose("node", names.length > 2 ? NODE_NAMES : []),
    value: choose("value", VALUE_NAMES),
    issued: choose("issued", ISSUED_NAMES),
    filter: Object.entries(options.filter ?? {})
      .map(([name, value]): [number, string] => [
        locate(name, inherited?.filter),
        String(value).trim(),
      ])
      .filter(([column]) => column >= 0),
  };
}

/** The time column where no header names it: the first with dates, or else the first with numbers. */
function unnamedTime({ table, header, first, content }: Survey, taken: number[]): number {
  const names = header.cells;
  let time = first.findIndex((cell, column) => !taken.includes(column) && looksLikeDate(cell));
  // The keys of a row in memory have no dependable order, and a first column may be a mere index.
  if (time < 0 && (table.place.rows || names[0] === "")) time = findColumn(names, COUNTER_NAMES);
  if (time < 0)
    time = names.findIndex((_, column) => !taken.includes(column) && content(column) !== "text");
  if (time < 0) throw columnNotFound(table, header, "of times: set `columns.time`");
  return time;
}

/** Which of the remaining columns hold values, and which holds ids if no header said so. */
function valueColumns(
  { table, header, first, content }: Survey,
  rest: number[],
  { node, value }: { node: number; value: number },
  valueChosen: boolean,
): Pick<Layout, "node" | "values"> {
  const ambiguous = (among: number[], role: keyof Columns): Error => {
    const columns = among.map((column) => header.cells[column]);
    const cause = `it is not clear which of ${listNames(columns)} is the ${role} column. Say so with \`columns.${role}\`.`;
    return errorAt({ ...table.place, line: header.line }, "AMBIGUOUS_COLUMNS", cause, { columns });
  };
  const holding = (kind: Content): number[] =>
    rest.filter((column) => column !== value && content(column) === kind);
  const numeric = holding("number");
  const candidates = value >= 0 ? [value] : numeric.length > 0 ? numeric : holding("blank");
  // Ids come before the values that they name; flags come after them.
  const ids = rest.find((column) => !looksLikeTime(first[column] ?? "")) ?? Infinity;
  const idsFirst = candidates.length === 1 && ids < candidates[0] && content(ids) === "text";
  if (node >= 0 || idsFirst) {
    if (candidates.length > 1) throw ambiguous(candidates, "value");
    return {
      node: node >= 0 ? node : ids,
      values: candidates.length > 0 ? candidates : rest.slice(0, 1),
    };
  }
  if (value >= 0 && !valueChosen && numeric.length > 0)
    throw ambiguous([...numeric, value], "node");
  return { node, values: value >= 0 ? [value] : rest };
}

function holdsData({ cells }: HeadRow): boolean {
  return (
    cells.some(looksLikeDate) || cells.every((cell) => cell !== "" && !Number.isNaN(Number(cell)))
  );
}

/** The header of a table of readings. It may be a comment, as NumPy writes it. */
function seriesHeader(table: Table, options: SeriesOptions): HeadRow | undefined {
  const namesTime = (cells: string[], usual = TIME_NAMES): boolean =>
    findColumn(cells, usual) >= 0 || namedColumn(cells, options.columns?.time) >= 0;
  const header = findHeader(table, namesTime);
  if (!header || !holdsData(header)) return header;
  const { comment } = table;
  const fits = comment?.cells.length === header.cells.length;
  if (fits && namesTime(comment.cells, [...TIME_NAMES, ...COUNTER_NAMES])) return comment;
  const cause = "this row holds data, but a header must name the time column and the nodes first.";
  throw errorAt({ ...table.place, line: header.line }, "HEADER_MISSING", cause);
}

/** Finds the header of a table of readings and what its columns hold. Undefined if it has no rows. */
export function findLayout(table: Table, options: SeriesOptions): Layout | undefined {
  const header = seriesHeader(table, options);
  if (!header) return undefined;
  const names = header.cells;
  const below = table.head.filter(({ line }) => line > header.line);
  const firstData = below.slice(0, 4).findIndex(({ cells }) => !isUnitsRow(cells));
  const unitRows = table.place.rows ? 0 : Math.max(firstData, 0);
  const first = below[unitRows]?.cells ?? [];
  const survey = { table, header, first, ...classify(table, below.slice(unitRows), options) };

  const named = namedColumns(survey, options);
  const { issued, filter } = named;
  let time = namedColumn(names, options.columns?.time);
  if (time < 0) time = findYear(names, first);
  if (time < 0) time = named.time;
  if (time < 0) time = unnamedTime(survey, [issued, named.node, named.value]);
  const parts = findTimeParts(names, first, time);
  const timeColumns = [time, ...(Object.values(parts) as number[])];
  const taken = [...timeColumns, issued, named.node, ...filter.map(([column]) => column)];
  const free = [...names.keys()].filter(
    (column) => !taken.includes(column) && names[column] !== "",
  );
  const hasIds = named.node >= 0 || named.value >= 0;
  const flags = findFlags(names, survey.numbersIn, hasIds, options.known);
  const flagged = new Set(flags.map(({ column }) => column));
  const unflagged = free.filter((column) => !flagged.has(column));
  const rest = unflagged.length > 0 ? unflagged : free;
  const { node, values } = valueColumns(survey, rest, named, options.columns?.value !== undefined);
  const doubtful = flags
    .filter(({ column, doubtful }) => doubtful && !taken.includes(column))
    .map(({ column }) => column);
  if (values.length === 0) throw columnNotFound(table, header, "of values");
  const headerEnd = below[unitRows - 1]?.line ?? header.line;
  const timeGuessed =
    named.time < 0 &&
    parts.month < 0 &&
    !looksLikeDate(first[time] ?? "") &&
    findColumn([names[time]], ["", ...COUNTER_NAMES]) < 0;
  const datesExpected = findColumn(names, DATE_NAMES) === time;
  return {
    header,
    headerEnd,
    time,
    timeGuessed,
    datesExpected,
    parts,
    doubtful: node < 0 && rest !== free ? doubtful : [],
    node,
    issued,
    values,
    filter,
  };
}
