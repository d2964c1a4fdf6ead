import { inBlocks } from "../../blocks.js";
import type { NativeSeries } from "../../native/types.js";

/** Views of one track's readings. */
export interface Track {
  /** When each reading was taken. */
  times: Float64Array;
  /** The readings; NaN is missing. */
  values: Float64Array;
  /** When each reading was issued, for a reissued covariate. */
  issued?: Float64Array;
}

/** Track `index` of a series, without a copy. */
export function trackOf(series: NativeSeries, index: number): Track {
  const values = series.values.subarray(series.offsets[index], series.offsets[index + 1]);
  const start = series.starts[index];
  return {
    times: series.times.subarray(start, start + values.length),
    values,
    issued: series.issued?.subarray(start, start + values.length),
  };
}

/** Visits each track in turn, without holding up the event loop. A value costs about `cost`. */
export function eachTrack(
  series: NativeSeries,
  visit: (track: Track, index: number) => void,
  cost = 1,
): Promise<void> {
  const tracks = series.starts.length;
  return inBlocks(tracks, (cost * series.values.length) / tracks, (from, to) => {
    for (let index = from; index < to; index++) visit(trackOf(series, index), index);
  });
}

/** How many of the increasing `times` are at or before `time`. */
export function countUpTo(times: Float64Array, time: number): number {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many values are not missing. */
export function countReadings(values: Float64Array): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) if (!Number.isNaN(values[index])) count++;
  return count;
}

/** The index of the first value that is not missing, from `index` in a direction; -1 if none. */
export function findReading(values: Float64Array, index: number, direction: 1 | -1): number {
  for (; index >= 0 && index < values.length; index += direction) {
    if (!Number.isNaN(values[index])) return index;
  }
  return -1;
}

/** The index of a track's last reading at or before `time`; -1 if none. */
export function findReadingUpTo({ times, values }: Track, time: number): number {
  return findReading(values, countUpTo(times, time) - 1, -1);
}

/** The times of the first and the last reading, or undefined if there is none. */
export function spanOf(series: NativeSeries): [number, number] | undefined {
  let first = Infinity;
  let last = -Infinity;
  for (let index = 0; index < series.starts.length; index++) {
    const { times, values } = trackOf(series, index);
    const start = findReading(values, 0, 1);
    if (start < 0) continue;
    first = Math.min(first, times[start]);
    last = Math.max(last, times[findReading(values, values.length - 1, -1)]);
  }
  return first <= last ? [first, last] : undefined;
}

/** The tracks `picks` of a series, in that order, with an empty track for -1. Clocks are shared. */
export function pickTracks(series: NativeSeries, picks: number[]): NativeSeries {
  const { times, issued } = series;
  const starts = Uint32Array.from(picks, (pick) => (pick < 0 ? 0 : series.starts[pick]));
  const offsets = new Uint32Array(picks.length + 1);
  let inPlace = true;
  picks.forEach((pick, index) => {
    const length = pick < 0 ? 0 : series.offsets[pick + 1] - series.offsets[pick];
    offsets[index + 1] = offsets[index] + length;
    inPlace &&= length === 0 || offsets[index] === series.offsets[pick];
  });
  let values = series.values.subarray(0, offsets[picks.length]);
  if (!inPlace) {
    values = new Float64Array(offsets[picks.length]);
    picks.forEach((pick, index) => {
      if (pick >= 0) values.set(trackOf(series, pick).values, offsets[index]);
    });
  }
  return { times, starts, offsets, values, ...(issued && { issued }) };
}
