import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { afterAll } from "vitest";
import { alignDataset, describeDataset, loadDataset } from "../../src/data/index.js";
import type { AlignedData, DatasetOptions } from "../../src/data/index.js";
import { trackOf } from "../../src/data/series/tracks.js";
import type { NativeSeries } from "../../src/native/types.js";

const folder = mkdtempSync(join(tmpdir(), "indeqs-data-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Settings that make property tests quick and repeatable. */
export const SEEDED = { seed: 20240131, numRuns: 40 };

/** Writes a scratch file and returns its path. */
export function file(content: string | Uint8Array, name = "data.csv") {
  const path = join(mkdtempSync(join(folder, "file-")), name);
  writeFileSync(path, content);
  return path;
}

/** Writes columns as a scratch Parquet file. */
export function parquet(columns: Record<string, unknown[]>, name = "data.parquet", layout = {}) {
  const columnData = Object.entries(columns).map(([name, data]) => ({ name, data }));
  return file(new Uint8Array(parquetWriteBuffer({ columnData, ...layout })), name);
}

/** Loads data and lays it on its own grid, as training does. */
export async function prepare(options: DatasetOptions) {
  const dataset = await loadDataset(options);
  const schema = JSON.parse(JSON.stringify(describeDataset(dataset)));
  return { dataset, ...(await alignDataset(dataset, schema, { horizon: 2 })) };
}

/** Loads data and lays it on a model's grid, as forecasting does. */
export async function forModel({ schema }: AlignedData, options: DatasetOptions) {
  return alignDataset(await loadDataset(options), schema, { horizon: 2 });
}

/** Each track's readings as [position, value], without the missing ones. */
export function tracks(series: NativeSeries) {
  return Array.from(series.starts, (_, index) => {
    const { times, values } = trackOf(series, index);
    return Array.from(values, (value, at) => [times[at], value]).filter(
      ([, value]) => !Number.isNaN(value),
    );
  });
}

/** Every reading as "node time value". */
export async function read(options: DatasetOptions) {
  const { input, schema, timeline } = await prepare(options);
  return tracks(input.readings).flatMap((track, node) =>
    track.map(([position, value]) => `${schema.nodes[node]} ${timeline.format(position)} ${value}`),
  );
}

/** A wide table of one column, `A` by default, with a row every `minutes`. */
export function regular(start: string, minutes: number, values: number[], column = "A") {
  return values.map((value, row) => ({
    time: new Date(Date.parse(start) + row * minutes * 60_000),
    [column]: value,
  }));
}

/** 0, 1, …, `count - 1`. */
export function range(count: number) {
  return Array.from({ length: count }, (_, index) => index);
}
