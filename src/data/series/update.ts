/** Adding to series and cutting them short, for data that keeps arriving. */
import { inBlocks } from "../../blocks.js";
import { indexIds } from "../nodes.js";
import type { Series } from "../types.js";
import { countUpTo, findReading, type Track, trackOf } from "./tracks.js";

function slice({ times, values, issued }: Track, from: number, to?: number): Track {
  return {
    times: times.subarray(from, to),
    values: values.subarray(from, to),
    issued: issued?.subarray(from, to),
  };
}

function haveSameBytes(left: Float64Array, right: Float64Array): boolean {
  const bytes = ({ buffer, byteOffset, byteLength }: Float64Array): Uint8Array =>
    new Uint8Array(buffer, byteOffset, byteLength);
  return left.length === right.length && Buffer.compare(bytes(left), bytes(right)) === 0;
}

/** A copy of a series with other tracks, each in pieces. A track with its neighbour's times shares them. */
async function rebuild(
  series: Series,
  nodes: string[],
  piecesOf: (node: number) => Track[],
): Promise<Series> {
  const tracks: Track[][] = [];
  const starts = new Uint32Array(nodes.length);
  const offsets = new Uint32Array(nodes.length + 1);
  const cost = 100 + series.values.length / nodes.length / 8;
  let clockEnd = 0;
  await inBlocks(nodes.length, cost, (from, to) => {
    for (let node = from; node < to; node++) {
      const pieces = piecesOf(node);
      const length = pieces.reduce((sum, { values }) => sum + values.length, 0);
      const neighbour = series.issued ? undefined : tracks.at(-1);
      const shared =
        neighbour?.length === pieces.length &&
        pieces.every(({ times }, index) => haveSameBytes(times, neighbour[index].times));
      starts[node] = shared ? starts[node - 1] : clockEnd;
      offsets[node + 1] = offsets[node] + length;
      if (!shared) clockEnd += length;
      tracks.push(pieces);
    }
  });
  const [times, values] = [new Float64Array(clockEnd), new Float64Array(offsets[nodes.length])];
  const issued = series.issued && new Float64Array(clockEnd);
  await inBlocks(nodes.length, cost, (from, to) => {
    for (let node = from; node < to; node++) {
      let done = 0;
      for (const piece of tracks[node]) {
        times.set(piece.times, starts[node] + done);
        values.set(piece.values, offsets[node] + done);
        if (piece.issued) issued?.set(piece.issued, starts[node] + done);
        done += piece.values.length;
      }
    }
  });
  return { ...series, nodes, times, starts, offsets, values, ...(issued && { issued }) };
}

/** The old track's start as it is, and then both in order. A new value replaces one of its time and issue. */
function mergeTracks(old: Track, update: Track): Track[] {
  const order = (index: number, other: number): number =>
    (old.issued ? old.issued[index] - update.issued![other] : 0) ||
    old.times[index] - update.times[other];
  let kept = old.values.length;
  while (kept > 0 && update.values.length > 0 && order(kept - 1, 0) >= 0) kept--;
  if (kept === old.values.length) return [old, update];
  const room = (): Float64Array =>
    new Float64Array(old.values.length - kept + update.values.length);
  const tail: Track = { times: room(), values: room(), issued: old.issued && room() };
  let [index, other, length] = [kept, 0, 0];
  for (; index < old.values.length || other < update.values.length; length++) {
    const side =
      other === update.values.length ? -1 : index === old.values.length ? 1 : order(index, other);
    const isNew = side > 0 || (side === 0 && !Number.isNaN(update.values[other]));
    const source = isNew ? update : old;
    const at = isNew ? other : index;
    tail.times[length] = source.times[at];
    tail.values[length] = source.values[at];
    if (tail.issued) tail.issued[length] = source.issued![at];
    if (side <= 0) index++;
    if (side >= 0) other++;
  }
  return [slice(old, 0, kept), slice(tail, 0, length)];
}

/** A track by its node's id; an empty one if the series has no such node. */
function finder(series: Series): (node: string) => Track {
  const indices = indexIds(series.nodes);
  const empty = slice(trackOf(series, 0), 0, 0);
  return (node) => (indices.has(node) ? trackOf(series, indices.get(node)!) : empty);
}

/** The tracks of `nodes`, with the values of `update` added. Both or neither have times of issue. */
export function updateSeries(series: Series, update: Series, nodes: string[]): Promise<Series> {
  const [old, added] = [finder(series), finder(update)];
  const kind = update.kind === "datetime" ? update.kind : series.kind;
  const ends: Series["ends"] = [series.ends[0], update.ends[1]];
  return rebuild({ ...series, kind, ends }, nodes, (node) =>
    mergeTracks(old(nodes[node]), added(nodes[node])),
  );
}

/**
 * The tracks of `nodes` after the time `cut(node)`, with the last `spare` values up to it. A reissued
 * covariate keeps its last issue up to that time, and all later ones.
 */
export function trimSeries(
  series: Series,
  nodes: string[],
  cut: (node: number) => number,
  spare: number,
): Promise<Series> {
  const find = finder(series);
  return rebuild(series, nodes, (node) => {
    const track = find(nodes[node]);
    const { times, values, issued } = track;
    const first = countUpTo(issued ?? times, cut(node));
    if (issued) return [slice(track, first > 0 ? issued.indexOf(issued[first - 1]) : 0)];
    const pieces = [slice(track, first)];
    let index = findReading(values, first - 1, -1);
    for (; index >= 0 && pieces.length <= spare; index = findReading(values, index - 1, -1))
      pieces.unshift(slice(track, index, index + 1));
    return pieces;
  });
}
