import { inBlocks } from "../../blocks.js";
import type { NativeSeries } from "../../native/types.js";
import { checkLimit } from "../limits.js";
import { indexIds, sortIds } from "../nodes.js";
import type { ReadingOptions } from "../options.js";
import { describePlace, errorAt, type Place, quote } from "../place.js";
import { type Block, placeOfRow } from "../read/block.js";
import { formatTime } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import type { Series } from "../types.js";

/** Blanks the values that mark a missing reading in one track, in place. */
type Blanker = (values: Float64Array, node: string) => void;

/** Readings grouped by node, with the row of each, counted through all blocks. */
interface Entries extends NativeSeries {
  rows: Uint32Array;
}

function notFinite(block: Block, row: number, node: string): Error {
  const cause = `the value of node ${quote(node)} is not a finite number.`;
  return errorAt(placeOfRow(block, row), "INVALID_NUMBER", cause, { node });
}

/** Turns one wide block with increasing times into tracks on one clock. */
async function transpose(block: Block, nodes: string[], blank: Blanker): Promise<NativeSeries> {
  const { times, values: source, rowStride, columnStride } = block;
  const rows = times.length;
  const columns = indexIds(block.nodes);
  const firsts = nodes.map((node) => (columns.get(node) ?? 0) * columnStride);
  const values = new Float64Array(rows * nodes.length);
  await inBlocks(rows, Math.min(nodes.length, 1 << 15), (from, to) => {
    for (let node = 0; node < nodes.length; node++) {
      for (
        let row = from, index = firsts[node] + from * rowStride;
        row < to;
        row++, index += rowStride
      ) {
        const value = source[index];
        if (value === Infinity || value === -Infinity) throw notFinite(block, row, nodes[node]);
        values[node * rows + row] = value;
      }
    }
  });
  await inBlocks(nodes.length, rows, (from, to) => {
    for (let node = from; node < to; node++)
      blank(values.subarray(node * rows, (node + 1) * rows), nodes[node]);
  });
  const offsets = Uint32Array.from({ length: nodes.length + 1 }, (_, node) => node * rows);
  return { times, starts: new Uint32Array(nodes.length), offsets, values };
}

/** Groups the readings of any blocks by node: one pass to count them and one to move them. */
async function group(blocks: Block[], nodes: string[]): Promise<Entries> {
  const indices = indexIds(nodes);
  const offsets = new Uint32Array(nodes.length + 1);
  const pass = async (entries?: Entries): Promise<void> => {
    let firstRow = 0;
    for (const block of blocks) {
      const { rowNodes, rowStride, columnStride } = block;
      const tracks = Uint32Array.from(block.nodes, (node) => indices.get(node) ?? 0);
      const width = rowNodes ? 1 : tracks.length;
      await inBlocks(block.times.length, width, (from, to) => {
        for (let row = from; row < to; row++) {
          for (let column = 0; column < width; column++) {
            const value = block.values[row * rowStride + column * columnStride];
            if (Number.isNaN(value)) continue;
            const track = tracks[rowNodes ? rowNodes[row] : column];
            if (!entries) {
              if (!Number.isFinite(value)) throw notFinite(block, row, nodes[track]);
              offsets[track + 1]++;
              continue;
            }
            const index = entries.starts[track]++;
            entries.times[index] = block.times[row];
            entries.values[index] = value;
            entries.rows[index] = firstRow + row;
            if (entries.issued && block.issued) entries.issued[index] = block.issued[row];
          }
        }
      });
      firstRow += block.times.length;
    }
  };
  await pass();
  for (let track = 0; track < nodes.length; track++) offsets[track + 1] += offsets[track];
  const count = offsets[nodes.length];
  const entries: Entries = {
    times: new Float64Array(count),
    starts: offsets.slice(0, -1),
    offsets,
    values: new Float64Array(count),
    rows: new Uint32Array(count),
    ...(blocks[0].issued && { issued: new Float64Array(count) }),
  };
  await pass(entries);
  return entries;
}

/** Sorts entries by issue and time, keeping the order of equals. */
function sortEntries({ times, issued, values, rows }: Entries, from: number, to: number): void {
  const compare = (left: number, right: number): number =>
    (issued ? issued[left] - issued[right] : 0) || times[left] - times[right];
  let index = from + 1;
  while (index < to && compare(index - 1, index) <= 0) index++;
  if (index >= to) return;
  const order = Array.from({ length: to - from }, (_, offset) => from + offset).sort(compare);
  for (const list of issued ? [times, values, rows, issued] : [times, values, rows]) {
    const before = list.slice(from, to);
    for (let offset = 0; offset < order.length; offset++)
      list[from + offset] = before[order[offset] - from];
  }
}

function locate(blocks: Block[], row: number): Place {
  let index = 0;
  while (row >= blocks[index].times.length) row -= blocks[index++].times.length;
  return placeOfRow(blocks[index], row);
}

/** Sorts each track, drops repeats, and lets a track with its neighbour's times share them. */
async function merge(
  blocks: Block[],
  nodes: string[],
  blank: Blanker,
  options: ReadingOptions,
): Promise<NativeSeries> {
  const entries = await group(blocks, nodes);
  const { times, issued, values, rows } = entries;
  const starts = new Uint32Array(nodes.length);
  const offsets = new Uint32Array(nodes.length + 1);
  let clockEnd = 0;
  const conflict = (node: string, first: number, second: number): Error => {
    const time = formatTime(times[first], blocks[0].kind, zoneNamed(options.timezone));
    const other = locate(blocks, rows[first]);
    const perStation =
      other.file !== locate(blocks, rows[second]).file && !blocks[0].rowNodes
        ? " If each file is one station's, name its column of readings with `columns.value`."
        : "";
    const cause = `node ${quote(node)} has ${values[second]} at ${time}, but ${values[first]} in ${describePlace(other)}.${perStation} Set \`duplicates\` to last if later rows are revisions, or \`filter\` or \`columns.node\` if the rows are of different things.`;
    const details = { node, time, otherFile: other.file, otherLine: other.line ?? null };
    return errorAt(locate(blocks, rows[second]), "CONFLICTING_DUPLICATE", cause, details);
  };
  const finishTrack = (track: number): void => {
    const from = entries.offsets[track];
    const to = entries.offsets[track + 1];
    sortEntries(entries, from, to);
    blank(values.subarray(from, to), nodes[track]);
    let end = from;
    for (let index = from; index < to; index++) {
      if (Number.isNaN(values[index])) continue;
      if (end > from && times[index] === times[end - 1] && issued?.[index] === issued?.[end - 1]) {
        end--;
        if (values[index] !== values[end] && options.duplicates !== "last")
          throw conflict(nodes[track], end, index);
      }
      times[end] = times[index];
      values[end] = values[index];
      rows[end] = rows[index];
      if (issued) issued[end] = issued[index];
      end++;
    }
    const length = end - from;
    values.copyWithin(offsets[track], from, end);
    offsets[track + 1] = offsets[track] + length;
    const neighbour = track > 0 ? starts[track - 1] : 0;
    let shared = !issued && neighbour + length <= clockEnd;
    for (let index = 0; shared && index < length; index++)
      shared = times[neighbour + index] === times[from + index];
    starts[track] = shared ? neighbour : clockEnd;
    if (shared) return;
    times.copyWithin(clockEnd, from, end);
    issued?.copyWithin(clockEnd, from, end);
    clockEnd += length;
  };
  await inBlocks(nodes.length, (4 * values.length) / nodes.length, (from, to) => {
    for (let track = from; track < to; track++) finishTrack(track);
  });
  return {
    times: clockEnd < times.length / 2 ? times.slice(0, clockEnd) : times.subarray(0, clockEnd),
    starts,
    offsets,
    values: values.subarray(0, offsets[nodes.length]),
    ...(issued && { issued: issued.subarray(0, clockEnd) }),
  };
}

/** Where the earliest and the latest row came from. */
function findEnds(blocks: Block[]): [string, string] {
  const earliest = { time: Infinity, block: blocks[0], row: 0 };
  const latest = { ...earliest, time: -Infinity };
  for (const block of blocks) {
    let [first, last] = [0, 0];
    for (let row = 1; row < block.times.length; row++) {
      if (block.times[row] < block.times[first]) first = row;
      if (block.times[row] > block.times[last]) last = row;
    }
    if (block.times[first] < earliest.time)
      Object.assign(earliest, { time: block.times[first], block, row: first });
    if (block.times[last] > latest.time)
      Object.assign(latest, { time: block.times[last], block, row: last });
  }
  return [
    describePlace(placeOfRow(earliest.block, earliest.row)),
    describePlace(placeOfRow(latest.block, latest.row)),
  ];
}

/** Joins the blocks of one variable by node id, into sorted tracks in canonical order. */
export async function assemble(
  blocks: Block[],
  blank: Blanker,
  options: ReadingOptions,
): Promise<Series> {
  const [first] = blocks;
  for (const { kind, issued, place } of blocks) {
    if ((kind === "number") !== (first.kind === "number")) {
      const cause = `this file and ${first.place.file} must both have dates, or both plain numbers.`;
      throw errorAt(place, "TIME_KIND_MISMATCH", cause);
    }
    if (!issued !== !first.issued) {
      throw errorAt(
        place,
        "COLUMN_NOT_FOUND",
        `only one of this file and ${first.place.file} has times of issue.`,
      );
    }
  }
  const nodes = sortIds(blocks.flatMap((block) => block.nodes));
  const cells = blocks.reduce(
    (sum, block) => sum + block.times.length * (block.rowNodes ? 1 : block.nodes.length),
    0,
  );
  checkLimit("nodes", nodes.length, `${first.place.file}: nodes`);
  checkLimit("values", cells, `${first.place.file}: values`);
  const isPlainWide =
    blocks.length === 1 &&
    !first.rowNodes &&
    !first.issued &&
    nodes.length === first.nodes.length &&
    first.times.every((time, row) => row === 0 || time > first.times[row - 1]);
  return {
    ...(await (isPlainWide
      ? transpose(first, nodes, blank)
      : merge(blocks, nodes, blank, options))),
    nodes,
    kind: blocks.some(({ kind }) => kind === "datetime") ? "datetime" : first.kind,
    local: blocks.every(({ local }) => local),
    long: blocks.some(({ rowNodes }) => rowNodes),
    ends: findEnds(blocks),
  };
}
