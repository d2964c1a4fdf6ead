import { inBlocks } from "../../blocks.js";
import { checkLimit } from "../limits.js";
import { nodeId } from "../nodes.js";
import type { ArraySource, ReadingOptions } from "../options.js";
import { errorAt } from "../place.js";
import { TimeColumn, type Times } from "../time/column.js";
import type { Block } from "./block.js";

/** The times of an array that has none: 0, 1, 2, … */
export function rowNumbers(rows: number): Times & { untimed: true } {
  const times = new Float64Array(rows);
  for (let row = 0; row < rows; row++) times[row] = row;
  return { times, kind: "number", local: true, untimed: true };
}

/** Reads values in memory, called `name` in messages. */
export async function readArray(
  source: ArraySource,
  name: string,
  options: ReadingOptions,
): Promise<Block> {
  const place = { file: name, rows: true };
  const nodes = source.nodes?.map(nodeId) ?? ["value"];
  const rows = source.times?.length ?? Math.floor(source.values.length / nodes.length);
  checkLimit("values", source.values.length, `${name}: values`);
  if (rows * nodes.length !== source.values.length) {
    const cause = `${source.values.length} values do not fill ${rows} times of ${nodes.length} nodes.`;
    throw errorAt(place, "INVALID_ARRAY", cause);
  }
  if (nodes.includes("")) throw errorAt(place, "INVALID_NODE", "a node's id is blank.");
  const values = toNumbers(source.values);
  const shape = { place, nodes, values, rowStride: nodes.length, columnStride: 1 };
  const { times } = source;
  if (!times) return { ...shape, ...rowNumbers(rows) };
  const column = new TimeColumn(place, options, rows);
  await inBlocks(rows, 10, (from, to) => {
    for (let row = from; row < to; row++) column.add(times[row], row + 1);
  });
  return { ...shape, ...(await column.finish()) };
}

/** Big integers become numbers, null becomes NaN, and anything else an infinity, which is refused. */
export function toNumbers(values: ArrayLike<unknown>): ArrayLike<number> {
  if (ArrayBuffer.isView(values) && typeof values[0] === "number")
    return values as ArrayLike<number>;
  const numbers = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] ?? NaN;
    numbers[index] =
      typeof value === "string" || typeof value === "object" ? Infinity : Number(value);
  }
  return numbers;
}
