import type { NativeSeries } from "../../native/types.js";
import { checkLimit } from "../limits.js";
import { TrackList } from "../series/lists.js";
import { eachTrack } from "../series/tracks.js";
import { Timeline } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import type { Grid } from "../types.js";

/**
 * The position at which a covariate's period ends: that of the value at `time`, or one `later`. An
 * instant ends its period, and a date starts it, unless it is a month's last.
 */
export function periodEnds(
  grid: Grid,
  timeline: Timeline,
): (time: number, later?: number) => number {
  const [own, zone] = [new Timeline(grid), zoneNamed(grid.zone)];
  const step = (time: number, count: number): number =>
    count === 0 ? time : own.time(own.position(time) + count);
  // A knot that is a date stands for that whole day.
  const back = timeline.grid.kind === "date" ? -1 : 0;
  return (time, later = 0) => {
    if (grid.kind !== "date") return timeline.position(step(time, later));
    const next = grid.monthEnd ? zone.startOfDay(step(time, later), 1) : step(time, later + 1);
    return timeline.position(zone.startOfDay(next, back));
  };
}

/**
 * Repeats each value of a covariate that is coarser than the model at the knots up to `last`. A
 * future value holds over its own period. A past one is known only when that has ended, and holds
 * until the next is due. The result's times are positions; its issue times are still real ones.
 */
export async function hold(
  series: NativeSeries,
  role: "past" | "future",
  end: ReturnType<typeof periodEnds>,
  last: number,
): Promise<NativeSeries> {
  const tracks = new TrackList();
  const knots = (time: number): [first: number, last: number] =>
    role === "future"
      ? [Math.floor(end(time, -1)) + 1, Math.floor(end(time))]
      : [Math.ceil(end(time)), Math.ceil(end(time, 1)) - 1];
  await eachTrack(
    series,
    (track) => {
      let knot = 0;
      track.values.forEach((value, index) => {
        if (track.issued?.[index] !== track.issued?.[index - 1]) knot = 0;
        if (Number.isNaN(value)) return;
        const [from, to] = knots(track.times[index]);
        for (knot = Math.max(knot, from); knot <= Math.min(to, last); knot++)
          tracks.push(knot, value, track.issued?.[index]);
        checkLimit("values", tracks.length, "Values of a covariate at the model's step");
      });
      tracks.endTrack();
    },
    100,
  );
  return tracks.finish(series);
}
