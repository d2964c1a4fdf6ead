/** What pandas notes in a Parquet file: its index, and which columns count periods. */
import type { FileMetaData } from "hyparquet";
import { z } from "zod";
import { errorAt, quote } from "../place.js";
import { DAY, HOUR, MINUTE } from "../time/duration.js";
import type { Column } from "./parquet.js";

const pandasSchema = z.object({
  index_columns: z.array(
    z.union([z.string(), z.object({ name: z.unknown(), start: z.number(), step: z.number() })]),
  ),
  columns: z
    .array(z.object({ field_name: z.unknown(), numpy_type: z.unknown() }).partial())
    .default([]),
});

/** Periods are counted from 1970. Each of these gives the start of one, by its frequency. */
const PERIODS: [RegExp, (count: number) => number][] = [
  [/^[AY]-DEC$/, (count) => Date.UTC(1970 + count, 0)],
  [/^Q-DEC$/, (count) => Date.UTC(1970, 3 * count)],
  [/^M$/, (count) => Date.UTC(1970, count)],
  [/^D$/, (count) => count * DAY],
  [/^h$/i, (count) => count * HOUR],
  [/^(min|T)$/, (count) => count * MINUTE],
  [/^s$/i, (count) => count * 1000],
];

/** A column of periods as their starts, and any other as it is. */
function withPeriods(file: string, column: Column, type: unknown): Column {
  const frequency = /^period\[\d*(.*)\]$/.exec(String(type))?.[1];
  if (frequency === undefined) return column;
  const start = PERIODS.find(([pattern]) => pattern.test(frequency))?.[1];
  if (!start) {
    const cause = `the column ${quote(column.name)} holds pandas periods of ${quote(frequency)}. Convert them with to_timestamp().`;
    throw errorAt({ file }, "INVALID_TIME", cause);
  }
  const spell = (count: number): string =>
    new Date(start(count)).toJSON()?.replace(/(T00:00:00)?\.000Z/, "") ?? "";
  return { ...column, spell };
}

/** Puts a pandas index first. An unnamed one has no header, and a range is stored only as its ends. */
export function asInPandas(file: string, stored: Column[], metadata: FileMetaData): Column[] {
  const note = metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value;
  if (!note) return stored;
  const parsed = pandasSchema.parse(JSON.parse(note), { jitless: true });
  const types = new Map(parsed.columns.map((column) => [column.field_name, column.numpy_type]));
  const columns = stored.map((column) => withPeriods(file, column, types.get(column.name)));
  const entries = parsed.index_columns;
  const index = entries.flatMap((entry): Column[] => {
    if (typeof entry === "string") {
      const name = entry.replace(/^__index_level_\d+__$/, "");
      return columns
        .filter((column) => column.name === entry)
        .map((column) => ({ ...column, name }));
    }
    const { name, start, step } = entry;
    function* pages(): Generator<Float64Array, void> {
      for (let row = 0; ;) yield new Float64Array(4096).map(() => start + step * row++);
    }
    return [{ name: typeof name === "string" ? name : "", pages }];
  });
  return [...index, ...columns.filter(({ name }) => !entries.includes(name))];
}
