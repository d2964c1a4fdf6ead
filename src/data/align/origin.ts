import type { NativeSeries } from "../../native/types.js";
import { eachTrack, findReadingUpTo, trackOf } from "../series/tracks.js";
import type { AlignedData, LastReading } from "../types.js";

/** How many nodes report at each knot. A reading in (k - 1, k] reports at k. */
export async function countReports(readings: NativeSeries, steps: number): Promise<Uint32Array> {
  const reports = new Uint32Array(steps);
  await eachTrack(readings, ({ times, values }) => {
    for (let index = 0, previous = -1; index < values.length; index++) {
      const knot = Math.ceil(times[index]);
      if (knot <= previous || Number.isNaN(values[index])) continue;
      reports[knot]++;
      previous = knot;
    }
  });
  return reports;
}

/** How many of the latest knots with readings show how many nodes are in service. */
const RECENT_KNOTS = 100;

/** The first of those knots. No default origin lies before it, whatever readings are added. */
export function earliestOrigin({ reports }: AlignedData): number {
  let seen = 0;
  return Math.max(
    reports.findLastIndex((count) => count > 0 && ++seen === RECENT_KNOTS),
    0,
  );
}

/**
 * The latest knot at which most nodes report. Nodes that retired long ago do not count: "most" is
 * more than half as many as report together at best in the last hundred knots with readings.
 */
export function defaultOrigin(data: AlignedData): number {
  const { reports } = data;
  const inService = reports
    .subarray(earliestOrigin(data))
    .reduce((most, count) => Math.max(most, count), 0);
  return reports.findLastIndex((count) => 2 * count > inService);
}

/** Each node's last reading at or before the origin, or null. */
export function lastReadings(
  { input, schema }: AlignedData,
  origin: number,
): (LastReading | null)[] {
  return schema.nodes.map((_, node) => {
    const track = trackOf(input.readings, node);
    const index = findReadingUpTo(track, origin);
    return index < 0 ? null : { position: track.times[index], value: track.values[index] };
  });
}
