import type { Aggregation } from "../options.js";
import { TrackList } from "../series/lists.js";
import { eachTrack, type Track } from "../series/tracks.js";
import { stepLength } from "../time/duration.js";
import { Timeline } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import type { Grid, Series, Step } from "../types.js";

const COMBINE: Record<Aggregation, (total: number, value: number) => number> = {
  sum: (total, value) => total + value,
  mean: (total, value) => total + value,
  min: Math.min,
  max: Math.max,
  last: (_, value) => value,
};

/**
 * Combines readings at the step `fine` into one value per knot. A knot takes the readings after the
 * knot before it, up to its own time. A knot that is a date stands for that whole day, as a daily
 * reading does, and a month's first day for that month. A sum with a reading missing is missing,
 * since it would be too small. So is a step whose readings stop well before its end.
 */
export async function aggregate(
  series: Series,
  fine: Step,
  grid: Grid,
  how: Aggregation,
): Promise<Series> {
  const timeline = new Timeline(grid);
  const zone = zoneNamed(grid.zone);
  const dated = grid.kind === "date";
  const months =
    dated && grid.step.unit === "month" && new Date(zone.wall(grid.anchor)).getUTCDate() === 1;
  const end = (knot: number): number => {
    if (months) return timeline.time(knot + 1);
    return dated ? zone.startOfDay(timeline.time(knot), 1) : timeline.time(knot);
  };
  const knotOf = (time: number): number =>
    months
      ? Math.floor(timeline.position(time))
      : Math.ceil(timeline.position(dated ? zone.startOfDay(time) : time));
  // A day that a clock change shortens is still one day.
  const slack = fine.unit === "day" || fine.unit === "month" ? 0.2 : 1e-6;
  const expected = (knot: number): number =>
    Math.floor((end(knot) - end(knot - 1)) / stepLength(fine) + slack);
  /** Whether a step's readings reach its last quarter, or the next was not due within it. */
  const isFinished = (knot: number, last: number, spacing: number): boolean => {
    const next = last + Math.max(spacing, stepLength(fine), stepLength(grid.step) / 4);
    return dated ? next + slack * stepLength(fine) >= end(knot) : next > end(knot);
  };
  const combine = COMBINE[how];
  const tracks = new TrackList();

  const aggregateTrack = (track: Track): void => {
    let [knot, total, count, last, spacing] = [NaN, 0, 0, Infinity, 0];
    let issue: number | undefined;
    const flush = (): void => {
      if (count === 0) return;
      if (how === "sum" ? count < expected(knot) : !isFinished(knot, last, spacing)) return;
      tracks.push(timeline.time(knot), how === "mean" ? total / count : total, issue);
    };
    for (let index = 0; index < track.values.length; index++) {
      const value = track.values[index];
      if (Number.isNaN(value)) continue;
      const time = track.times[index];
      const ownKnot = knotOf(time);
      const ownIssue = track.issued?.[index];
      if (ownKnot !== knot || ownIssue !== issue) {
        flush();
        knot = ownKnot;
        issue = ownIssue;
        count = 0;
      }
      total = count++ === 0 ? value : combine(total, value);
      [last, spacing] = [time, time - last];
    }
    flush();
    tracks.endTrack();
  };
  await eachTrack(series, aggregateTrack, 4);
  return { ...series, kind: grid.kind, ...tracks.finish(series) };
}
