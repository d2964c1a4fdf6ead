import { inBlocks } from "../../blocks.js";
import type { Warning } from "../../errors.js";
import { checkLimit } from "../limits.js";
import { nodeId } from "../nodes.js";
import { errorAt, type Place, quote } from "../place.js";
import { NumberList } from "../series/lists.js";
import { JOINED_ADVICE, scanBody } from "../table/header.js";
import type { NumberReader } from "../table/numbers.js";
import { type Cell, checkRows, clean, isPlainNumber, type Table } from "../table/table.js";
import { textColumnsWarning, ValueColumns } from "../table/value-columns.js";
import { TimeColumn } from "../time/column.js";
import type { Block } from "./block.js";
import { flagWarning } from "./flags.js";
import { findLayout, type Layout, type SeriesOptions } from "./layout.js";
import { joinTime, withZone } from "./time-parts.js";

/** The recent decades in a spreadsheet's days, and in seconds and milliseconds since 1970. */
const LIKELY_DATES = [
  [3e4, 6e4],
  [5e8, 3e9],
  [5e11, 3e12],
];

/** Numbers the ids of a long table as they appear. */
class NodeColumn {
  readonly ids: string[] = [];
  readonly rows: NumberList;
  private readonly indices = new Map<Cell, number>();
  private readonly spellings: Cell[] = [];
  private latest = -1;

  constructor(
    private readonly place: Place,
    expectedRows: number,
  ) {
    this.rows = new NumberList(expectedRows);
  }

  add(cell: Cell, line: number): void {
    // Ids mostly come in a cycle, and a comparison is cheaper than a look-up in a large map.
    if (cell !== this.spellings[++this.latest])
      this.latest = this.indices.get(cell) ?? this.register(cell, line);
    this.rows.push(this.latest);
  }

  private register(cell: Cell, line: number): number {
    // A copy, since a slice of the file's text would keep that text in memory.
    const spelling = typeof cell === "number" ? cell : Buffer.from(cell).toString();
    const id = nodeId(clean(spelling));
    if (id === "")
      throw errorAt({ ...this.place, line }, "INVALID_NODE", "the node's id is blank.");
    checkLimit("nodes", this.ids.push(id), `${this.place.file}: nodes`);
    this.spellings.push(spelling);
    this.indices.set(spelling, this.ids.length - 1);
    return this.ids.length - 1;
  }
}

/** Removes all but the columns `kept` from rows of `width` values, in place. */
function keepColumns(values: Float64Array, width: number, kept: number[]): Promise<void> {
  return inBlocks(values.length / width, width, (from, to) => {
    for (let row = from; row < to; row++) {
      for (let index = 0; index < kept.length; index++) {
        values[row * width + index] = values[row * width + kept[index]];
      }
    }
  });
}

function matches(cell: Cell, wanted: string): boolean {
  const text = clean(cell);
  return (
    text === wanted || (text.includes(".") && wanted !== "" && Number(text) === Number(wanted))
  );
}

/** Warnings if the column of times was a guess, or its plain numbers may stand for dates. */
function timeWarnings(block: Block, layout: Layout, { timeFormat }: SeriesOptions): Warning[] {
  const { file } = block.place;
  const column = layout.header.cells[layout.time];
  const warnings: Warning[] = [];
  if (layout.timeGuessed) {
    const message = `${file}: took the column ${quote(column)} for the times. Name it time, or set \`columns.time\`.`;
    warnings.push({ code: "TIME_COLUMN_GUESSED", message, details: { file, column } });
  }
  const likeDates = LIKELY_DATES.some(([from, to]) => block.times[0] > from && block.times[0] < to);
  if (block.kind === "number" && (layout.datesExpected || likeDates) && !timeFormat) {
    const message = `${file}: the column ${quote(column)} holds plain numbers, so there is no calendar. If they stand for dates, set \`timeFormat\` to epoch-seconds, epoch-milliseconds or spreadsheet; if not, to number.`;
    warnings.push({ code: "TIMES_ARE_NUMBERS", message, details: { file, column } });
  }
  return warnings;
}

/** Reads a wide or a long table of readings. Undefined if no row is left to read. */
export async function readSeriesTable(
  table: Table,
  numbers: NumberReader,
  options: SeriesOptions,
): Promise<{ block: Block; warnings: Warning[] } | undefined> {
  const layout = findLayout(table, options);
  if (!layout) return undefined;
  const { place, expectedRows } = table;
  const { header, headerEnd, time, parts, node, issued, filter, doubtful } = layout;
  checkLimit("nodes", layout.values.length, `${place.file}: nodes`);
  if (filter.length === 0) await checkRows(table, headerEnd, "values", layout.values.length);
  const times = new TimeColumn(place, options, expectedRows);
  const issues = new TimeColumn(place, options, issued < 0 ? 0 : expectedRows);
  const nodes = new NodeColumn(place, node < 0 ? 0 : expectedRows);
  const columns = new ValueColumns(table, header.cells, layout.values, numbers);
  const lines = new NumberList(expectedRows);
  const read = [
    time,
    ...(Object.values(parts) as number[]),
    node,
    issued,
    ...layout.values.slice(-1),
    ...filter.map(([column]) => column),
  ];
  const units = table.head
    .filter(({ line }) => line > header.line && line <= headerEnd)
    .map(({ cells }) => cells[time])
    .filter(Boolean);
  const numbered = new Set<number>();
  await scanBody(table, header, Math.max(...read) + 1, (cells, line) => {
    if (line <= headerEnd) return;
    for (const [column, wanted] of filter) if (!matches(cells[column], wanted)) return;
    const date = clean(cells[time]);
    if (units.length > 0 && units.includes(date)) return;
    if (date === header.cells[time] && date !== "") {
      const cause = `this is a second header, with other columns than on line ${header.line}. ${JOINED_ADVICE}`;
      throw errorAt({ ...place, line }, "INVALID_CSV", cause);
    }
    times.add(joinTime(date, cells, parts), line);
    if (issued >= 0) issues.add(withZone(clean(cells[issued]), cells, parts), line);
    for (const column of doubtful)
      if (isPlainNumber(clean(cells[column] ?? ""))) numbered.add(column);
    if (node >= 0) nodes.add(cells[node], line);
    columns.add(cells, line);
    lines.push(line);
  });
  if (lines.length === 0) return undefined;

  const values = columns.values.view();
  const names = layout.values.map((column) => header.cells[column]);
  const kept = [...names.keys()].filter((index) => !columns.textError(index));
  const firstError = columns.textError(0);
  if (kept.length === 0 && firstError) throw firstError;
  const warnings: Warning[] = [];
  if (numbered.size > 0)
    warnings.push(
      flagWarning(
        place,
        [...numbered].map((column) => header.cells[column]),
      ),
    );
  if (kept.length < names.length) {
    await keepColumns(values, names.length, kept);
    warnings.push(
      textColumnsWarning(
        place,
        names.filter((_, index) => columns.textError(index)),
      ),
    );
  }
  const block: Block = {
    ...(await times.finish()),
    decimals: numbers.inferred(),
    place,
    nodes: node >= 0 ? nodes.ids : kept.map((index) => nodeId(names[index])),
    lines: lines.view(),
    values,
    rowStride: names.length,
    columnStride: 1,
  };
  warnings.push(...timeWarnings(block, layout, options));
  if (node >= 0) block.rowNodes = nodes.rows.view();
  if (issued >= 0) {
    const { times: issueTimes, kind } = await issues.finish();
    if ((kind === "number") !== (block.kind === "number")) {
      const cause = "times and times of issue must both be dates, or both be plain numbers.";
      throw errorAt(place, "TIME_KIND_MISMATCH", cause);
    }
    block.issued = issueTimes;
  }
  return { block, warnings };
}
