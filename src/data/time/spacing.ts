import { countReadings, findReading, trackOf } from "../series/tracks.js";
import type { Series } from "../types.js";
import { DAY, HOUR, MINUTE } from "./duration.js";

/** About how many readings are looked at to find a step and a phase. */
const SAMPLE = 2048;
const ROUND_DURATIONS = [
  ...[1, 2, 5, 10, 15, 20, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 4, 6, 8, 12].map((hours) => hours * HOUR),
];

/** Readings from all over a series. */
export interface Sample {
  /** Their times, in increasing order. */
  times: Float64Array;
  /** The distances from them to their tracks' next readings, in increasing order. */
  gaps: Float64Array;
  /** The most readings that any track has. */
  longest: number;
}

/** Samples a series. Missing values count for nothing, so a blank row equals an absent one. */
export function sampleSeries(series: Series): Sample {
  const counts = series.nodes.map((_, node) => countReadings(trackOf(series, node).values));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const times: number[] = [];
  const gaps: number[] = [];
  // A varying stride cannot fall in step with a pattern in the data.
  const stride = (): number =>
    1 + Math.floor((((times.length * 0.618034) % 1) * 2 * total) / SAMPLE);
  let wait = 1;
  for (let node = 0; node < counts.length; node++) {
    const track = trackOf(series, node);
    const { values, issued } = track;
    let [index, left] = [-1, counts[node]];
    for (; wait <= left; wait = stride()) {
      left -= wait;
      if (counts[node] === values.length) index += wait;
      else for (; wait > 0; wait--) index = findReading(values, index + 1, 1);
      times.push(track.times[index]);
      const next = findReading(values, index + 1, 1);
      if (next >= 0 && issued?.[next] === issued?.[index])
        gaps.push(track.times[next] - track.times[index]);
    }
    wait -= left;
  }
  const longest = counts.reduce((most, count) => Math.max(most, count), 0);
  return { times: Float64Array.from(times).sort(), gaps: Float64Array.from(gaps).sort(), longest };
}

/** The number with the fewest digits within `tolerance` of a value. */
function roundest(value: number, tolerance: number): number {
  for (let digits = 1; digits < 17; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(rounded - value) <= tolerance) return rounded;
  }
  return value;
}

/** Each distinct value with its count, commonest first and then in order of appearance. */
export function tally(values: Iterable<number>): [value: number, count: number][] {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((left, right) => right[1] - left[1]);
}

/** The mean of the largest group of gaps that lie within a factor of 1.5. */
function densestGap(gaps: Float64Array): number {
  let best = gaps.subarray(0, 1);
  for (let from = 0, to = 0; from < gaps.length; from++) {
    while (to < gaps.length && gaps[to] < 1.5 * gaps[from]) to++;
    if (to - from > best.length) best = gaps.subarray(from, to);
  }
  // Wide jitter spills out of that group, so its centre is found again from a wider one.
  const centre = best[best.length >> 1];
  const near = gaps.filter((gap) => gap > 0.5 * centre && gap < 1.5 * centre);
  return near.reduce((sum, gap) => sum + gap, 0) / near.length;
}

/** The usual distance between a track's readings, or undefined if no track has two. */
export function usualSpacing({ times, gaps }: Sample, calendar: boolean): number | undefined {
  if (gaps.length === 0) return undefined;
  const noise = calendar ? 0 : 2 * Number.EPSILON * Math.max(-times[0], times[times.length - 1]);
  const distinct: number[] = [];
  for (const gap of gaps) {
    const previous = distinct.at(-1) ?? -Infinity;
    distinct.push(gap - previous <= 2 * noise ? previous : gap);
  }
  const counts = tally(distinct);
  for (const [gap, count] of counts) {
    if (count < 0.05 * gaps.length) break;
    const multiples = gaps.filter(
      (other) => Math.abs(other / gap - Math.round(other / gap)) < 1e-4 && other > gap / 2,
    );
    const nearby = gaps.filter((other) => other > 0.6 * gap && other < 1.4 * gap).length;
    const steady = gaps.length > 20 && count > 0.5 * gaps.length && count > 0.8 * nearby;
    if (steady || multiples.length >= 0.8 * gaps.length)
      return roundest(gap, Math.min(noise, gap / 100));
  }
  const gap = densestGap(gaps);
  if (!calendar) return roundest(gap, 0.03 * gap);
  const unit = [DAY, HOUR, MINUTE, 1000].find((length) => gap > 0.93 * length) ?? 1;
  const round = ROUND_DURATIONS.find((length) => Math.abs(gap - length) < 0.07 * length);
  return round ?? Math.round(gap / unit) * unit;
}
