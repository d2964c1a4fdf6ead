/** What one track's readings look like. */
import { countReadings, findReading, type Track } from "../series/tracks.js";

/** About how many of a track's readings show its usual values and spacing. */
const SAMPLE = 512;
/** A value is extreme this many usual ranges outside the usual range. */
const EXTREME = 20;
/** Fewer different values than this, as in a dry spell, show no range. */
const LEVELS = 8;

/** How often something occurs in a track, and its most telling case. */
export interface Occurrence {
  count: number;
  time: number;
  value: number;
}

/** A summary of a track that has readings. Times are in the track's own units. */
export interface Survey {
  count: number;
  first: number;
  last: number;
  least: number;
  /** Of an even sample of the readings. */
  median: number;
  greatest: number;
  /** The usual distance between readings: at least a step. */
  spacing: number;
  /** The readings that were due between the first and the last, but are not there. */
  missed: number;
  /** The readings on each side of the longest gap. */
  gap?: [from: number, to: number];
  /** The longest run of one value other than zero, from its start. */
  run: Occurrence;
  /** How many readings equal the one before. */
  repeats: number;
  extreme: Occurrence;
  negative: Occurrence;
  /** Falls to zero from at least half the median. */
  dropouts: Occurrence;
  /** A number that tracks share if they have the same readings. */
  digest: number;
}

/** Some of a track's values and of the distances from them to the next, each in order. */
function sample({ times, values }: Track, count: number): [Float64Array, Float64Array] {
  const [picked, distances]: number[][] = [[], []];
  const stride = count / SAMPLE;
  for (let index = 0, seen = 0; index < values.length; index++) {
    // A varying stride cannot fall in step with a pattern in the data.
    const due = (picked.length + ((picked.length * 0.618034) % 1)) * stride;
    if (Number.isNaN(values[index]) || ++seen < due) continue;
    picked.push(values[index]);
    const next = findReading(values, index + 1, 1);
    if (next >= 0) distances.push(times[next] - times[index]);
  }
  return [Float64Array.from(picked).sort(), Float64Array.from(distances).sort()];
}

/**
 * The usual range of sorted values: their 1st to 99th percentile, or less if a gap that is itself
 * extreme parts most of them from the rest. A flood has no such gap, since it rises and recedes.
 */
function usualRange(sorted: Float64Array): [low: number, high: number] {
  const tail = Math.ceil(0.01 * (sorted.length - 1));
  const end = sorted.length - 1 - tail;
  let [low, high, levels] = [sorted.length >> 1, sorted.length >> 1, 1];
  while (low > tail || high < end) {
    const below = low > tail ? sorted[low] - sorted[low - 1] : Infinity;
    const above = high < end ? sorted[high + 1] - sorted[high] : Infinity;
    const gap = Math.min(below, above);
    const isMost = levels >= LEVELS && 2 * (high - low + 1 + tail) > sorted.length;
    if (isMost && gap > EXTREME * (sorted[high] - sorted[low])) break;
    if (gap > 0) levels++;
    if (below < above) low--;
    else high++;
  }
  return [sorted[low], sorted[high]];
}

function note(occurrence: Occurrence, time: number, value: number): void {
  if (occurrence.count++ === 0 || Math.abs(value) > Math.abs(occurrence.value))
    Object.assign(occurrence, { time, value });
}

/** Surveys a track whose variable has this `step`. Null if it has no reading. */
export function surveyTrack(track: Track, step: number): Survey | null {
  const { times, values } = track;
  const count = countReadings(values);
  if (count === 0) return null;
  const [usual, distances] = sample(track, count);
  const [low, high] = usualRange(usual);
  const margin = count >= 20 && high > low ? EXTREME * (high - low) : Infinity;
  const median = (usual[(usual.length - 1) >> 1] + usual[usual.length >> 1]) / 2;
  const spacing = Math.max(distances.length < 3 ? 0 : distances[(distances.length - 1) >> 1], step);
  const [run, extreme, negative, dropouts] = [0, 0, 0, 0].map(() => ({
    count: 0,
    time: 0,
    value: 0,
  }));
  const first = times[findReading(values, 0, 1)];
  let [least, greatest, missed, repeats, digest] = [Infinity, -Infinity, 0, 0, 0];
  let [last, previous, runStart, runLength] = [first, NaN, first, 0];
  let gap: Survey["gap"];
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (Number.isNaN(value)) continue;
    const time = times[index];
    if (time - last > 1.75 * spacing) {
      missed += Math.round((time - last) / spacing) - 1;
      if (!gap || time - last > gap[1] - gap[0]) gap = [last, time];
    }
    if (value === previous) repeats++;
    else [runStart, runLength] = [time, 0];
    if (++runLength > run.count && value !== 0)
      Object.assign(run, { count: runLength, time: runStart, value });
    if (value > high + margin || value < low - margin) note(extreme, time, value);
    if (value < 0) note(negative, time, value);
    if (value === 0 && median > 0 && previous >= median / 2) note(dropouts, time, value);
    least = Math.min(least, value);
    greatest = Math.max(greatest, value);
    digest += (value + Math.PI) * Math.cos(time);
    last = time;
    previous = value;
  }
  return {
    count,
    first,
    last,
    least,
    median,
    greatest,
    spacing,
    missed,
    gap,
    run,
    repeats,
    extreme,
    negative,
    dropouts,
    digest,
  };
}
