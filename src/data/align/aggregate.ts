import type { Aggregation } from "../options.js";
import { stepLength } from "../time/duration.js";
import { Timeline } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import { eachTrack, NumberList, spanOf, type Track } from "../tracks.js";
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
 * reading does. A sum with a reading missing is missing, since it would be too small. A last
 * step that the series has not finished is left out.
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
  const end = (knot: number): number =>
    dated ? zone.startOfDay(timeline.time(knot), 1) : timeline.time(knot);
  // A day that a clock change shortens is still one day.
  const slack = fine.unit === "day" || fine.unit === "month" ? 0.2 : 1e-6;
  const expected = (knot: number): number =>
    Math.floor((end(knot) - end(knot - 1)) / stepLength(fine) + slack);
  const reached = (spanOf(series)?.[1] ?? 0) + (dated ? 1.5 : 0.5) * stepLength(fine);
  const combine = COMBINE[how];
  const [times, values, issued] = [new NumberList(), new NumberList(), new NumberList()];
  const offsets = new Uint32Array(series.nodes.length + 1);

  const aggregateTrack = (track: Track, node: number): void => {
    let [knot, issue, total, count] = [NaN, 0, 0, 0];
    const flush = (): void => {
      if (count === 0 || end(knot) > reached || (how === "sum" && count < expected(knot))) return;
      times.push(timeline.time(knot));
      values.push(how === "mean" ? total / count : total);
      if (track.issued) issued.push(issue);
    };
    for (let index = 0; index < track.values.length; index++) {
      const value = track.values[index];
      if (Number.isNaN(value)) continue;
      const time = track.times[index];
      const ownKnot = Math.ceil(timeline.position(dated ? zone.startOfDay(time) : time));
      const ownIssue = track.issued?.[index] ?? 0;
      if (ownKnot !== knot || ownIssue !== issue) {
        flush();
        knot = ownKnot;
        issue = ownIssue;
        count = 0;
      }
      total = count++ === 0 ? value : combine(total, value);
    }
    flush();
    offsets[node + 1] = values.length;
  };
  await eachTrack(series, aggregateTrack, 4);
  return {
    ...series,
    kind: grid.kind,
    times: times.view(),
    starts: offsets.slice(0, -1),
    offsets,
    values: values.view(),
    ...(series.issued && { issued: issued.view() }),
  };
}
