/**
 * A Parquet file as a table with the cells that its CSV export would have. Parquet's own names are
 * in backticks, since capitals in quotes are the codes of errors.
 */
import { setImmediate } from "node:timers/promises";
import { parquetMetadata, parquetSchema } from "hyparquet";
import type { DecodedArray, FileMetaData, SchemaElement, SchemaTree } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { inBlocks } from "../../blocks.js";
import { IndeqsError, messageOf } from "../../errors.js";
import { checkLimit } from "../limits.js";
import { errorAt } from "../place.js";
import {
  type Cell,
  clean,
  HEAD_ROWS,
  type HeadRow,
  isFilled,
  type Table,
  type Visitor,
} from "../table/table.js";
import { DAY } from "../time/duration.js";
import type { Input } from "./input.js";
import { asInPandas } from "./pandas.js";
import { type Decoder, readPages } from "./parquet-pages.js";

/** A column of a Parquet file. */
export interface Column {
  name: string;
  /** Its cells from the first row on, some at a time. */
  pages(): AsyncGenerator<ArrayLike<Cell>, void> | Generator<ArrayLike<Cell>, void>;
  /** For a column of times, which its pages hold as numbers, their text. */
  spell?: (time: number) => string;
}

/** Times stay milliseconds, which are far cheaper than dates. */
const PARSERS = {
  ...DEFAULT_PARSERS,
  timestampFromMilliseconds: Number,
  timestampFromMicroseconds: (time: bigint) => Number(time / 1000n),
  timestampFromNanoseconds: (time: bigint) => Number(time / 1_000_000n),
  dateFromDays: (days: number) => days * DAY,
};
const PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };
/** A very wide table has a shorter head. */
const HEAD_CELLS = 500_000;
const MOST_SPELLINGS = 1 << 19;

/** How a column's times are written, if it holds times. Those that are not UTC get no offset. */
function spellerOf({
  type,
  converted_type: legacy,
  logical_type: logical,
}: SchemaElement): Column["spell"] {
  const speller = (from: number, to: number, unit = 1): Column["spell"] => {
    const known = new Map<number, string>();
    return (time) => {
      let text = known.get(time);
      if (text !== undefined) return text;
      text = new Date(time / unit).toJSON()?.slice(from, to) ?? clean(time);
      if (known.size < MOST_SPELLINGS) known.set(time, text);
      return text;
    };
  };
  if (legacy === `DATE`) return speller(0, -14);
  if (logical?.type === `TIME`) return speller(11, -1, PER_MILLISECOND[logical.unit]);
  if (logical?.type === `TIMESTAMP`) return speller(0, logical.isAdjustedToUTC ? Infinity : -1);
  if (legacy?.startsWith(`TIMESTAMP`)) return speller(0, Infinity);
  return type === `INT96` ? speller(0, -1) : undefined;
}

/** A page as numbers, which lie outside the heap, unless it has text or integers too long for them. */
function toCells(values: DecodedArray): ArrayLike<Cell> {
  if (values instanceof Float64Array) return values;
  const numbers = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value: unknown = values[index];
    if (value === undefined) throw new Error("a value is not in its dictionary");
    if (value === null) numbers[index] = NaN;
    else if (typeof value === "number") numbers[index] = value;
    else if (typeof value === "bigint" && Number.isSafeInteger(Number(value)))
      numbers[index] = Number(value);
    else return Array.from(values as ArrayLike<string | null>, (cell) => String(cell ?? ""));
  }
  return numbers;
}

function isFlat({ children, element }: SchemaTree): boolean {
  return children.length === 0 && element.repetition_type !== `REPEATED`;
}

/** The file's columns, but for nested ones. */
function storedColumns(file: string, bytes: Buffer, metadata: FileMetaData): Column[] {
  const root = parquetSchema(metadata);
  const flat = root.children.filter(isFlat);
  const textual = flat.filter(({ element }) => element.type?.endsWith(`ARRAY`)).length;
  const admit = (count: number): void =>
    checkLimit("pageValues", count * Math.max(textual, 1), `${file}: values in a page`);
  const groups = metadata.row_groups.map(({ columns, num_rows }) => ({
    rows: Number(num_rows),
    chunks: new Map(columns.map(({ meta_data }) => [meta_data!.path_in_schema[0], meta_data!])),
  }));
  const unpacked = groups
    .flatMap(({ chunks }) => [...chunks.values()])
    .reduce((sum, chunk) => sum + Math.abs(Number(chunk.total_uncompressed_size)), 0);
  checkLimit("bytes", unpacked, `${file}: unpacked bytes`);
  return flat.map((leaf) => {
    const { element, path } = leaf;
    const decoder: Decoder = {
      pathInSchema: path,
      type: element.type!,
      element,
      schemaPath: [root, leaf],
      codec: `UNCOMPRESSED`,
      parsers: PARSERS,
    };
    async function* pages(): AsyncGenerator<ArrayLike<Cell>, void> {
      for (const { rows, chunks } of groups) {
        const pages = readPages(bytes, chunks.get(element.name)!, decoder, admit);
        for (let left = rows; left > 0;) {
          const cells = toCells((await pages.next()).value);
          if ((left -= cells.length) < 0) throw new Error("a column has too many values");
          yield cells;
        }
      }
    }
    return { name: element.name, pages, spell: spellerOf(element) };
  });
}

/** Reads rows from the columns' pages, which end at different rows. */
class Rows {
  private readonly sources: ReturnType<Column["pages"]>[];
  private readonly pages: ArrayLike<Cell>[];
  /** The row at which each column's page starts. */
  private readonly firsts: number[];
  private row = 0;

  constructor(private readonly columns: Column[]) {
    this.sources = columns.map((column) => column.pages());
    this.pages = columns.map(() => []);
    this.firsts = columns.map(() => 0);
  }

  /** Visits the rows that follow the last one visited, up to `end`. */
  async visit(end: number, visit: Visitor): Promise<void> {
    const { columns, pages, firsts } = this;
    const cells: Cell[] = columns.map(() => "");
    while (this.row < end) {
      const start = this.row;
      this.row = Math.min(await this.turnPages(), end);
      await inBlocks(this.row - start, 4 * columns.length, (from, to) => {
        for (let row = start + from; row < start + to; row++) {
          for (let column = 0; column < columns.length; column++) {
            const cell = pages[column][row - firsts[column]];
            const { spell } = columns[column];
            cells[column] = spell ? spell(Number(cell)) : cell;
          }
          if (cells.some(isFilled)) visit(cells, row + 1);
        }
      });
    }
  }

  /** Replaces the pages that are used up, and gives the row at which the next one will be. */
  private async turnPages(): Promise<number> {
    const { pages, firsts, row } = this;
    let end = Infinity;
    for (const [column, source] of this.sources.entries()) {
      while (firsts[column] + pages[column].length === row) {
        firsts[column] = row;
        await setImmediate();
        pages[column] = (await source.next()).value!;
      }
      end = Math.min(end, firsts[column] + pages[column].length);
    }
    return end;
  }
}

async function openTable(file: string, bytes: Buffer): Promise<Table> {
  const metadata = parquetMetadata(bytes);
  const count = metadata.row_groups.reduce((sum, { num_rows }) => sum + Number(num_rows), 0);
  if (count !== Number(metadata.num_rows)) throw new Error("its counts of rows do not agree");
  const columns = asInPandas(file, storedColumns(file, bytes, metadata), metadata);
  checkLimit("gridCells", count * Math.max(columns.length, 1), `${file}: rows times columns`);
  const rows = new Rows(columns);
  const first: Parameters<Visitor>[] = [];
  const headRows = Math.min(HEAD_ROWS, Math.ceil(HEAD_CELLS / columns.length), count);
  await rows.visit(headRows, (cells, line) => first.push([[...cells], line]));
  const header: HeadRow = { cells: columns.map(({ name }) => clean(name)), line: 0 };
  const head = first.map(([cells, line]) => ({ cells: cells.map(clean), line }));
  return {
    place: { file, rows: true },
    head: count > 0 && columns.length > 0 ? [header, ...head] : [],
    expectedRows: count,
    countRows: () => Promise.resolve(count),
    async scan(visit) {
      for (const [cells, line] of first) visit(cells, line);
      await rows.visit(count, visit).catch((error: unknown) => refuse(file, error));
    },
  };
}

function refuse(file: string, error: unknown): never {
  if (error instanceof IndeqsError) throw error;
  const cause = `this is not a Parquet file, or it is damaged (${messageOf(error).slice(0, 100)}).`;
  throw errorAt({ file }, "INVALID_PARQUET", cause);
}

/** Opens a Parquet file. Its rows count from 1. */
export async function parquetTable(input: Input): Promise<Table> {
  const { file } = input;
  return openTable(file, await input.whole()).catch((error: unknown) => refuse(file, error));
}
