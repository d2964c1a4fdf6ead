import { IndeqsError } from "../../errors.js";
import type { NativeSeries } from "../../native/types.js";
import { quote } from "../place.js";
import { stepLength } from "../time/duration.js";
import { countUpTo, eachTrack, findReading, type Track, trackOf } from "../tracks.js";
import type { AlignedData, LastReading } from "../types.js";

/** How many nodes report at each knot. A reading in (k - 1, k] reports at k. */
export async function countReports(readings: NativeSeries, steps: number): Promise<Uint32Array> {
  const reports = new Uint32Array(steps);
  await eachTrack(readings, ({ times, values }) => {
    for (let index = 0, previous = -1; index < values.length; index++) {
      const knot = Math.ceil(times[index]);
      if (knot === previous || Number.isNaN(values[index])) continue;
      reports[knot]++;
      previous = knot;
    }
  });
  return reports;
}

/** How many of the latest knots with readings show how many nodes are in service. */
const RECENT_KNOTS = 100;

/**
 * The latest knot at which most nodes report. Nodes that retired long ago do not count: "most" is
 * more than half as many as report together at best in the last hundred knots with readings.
 */
export function defaultOrigin({ reports }: AlignedData): number {
  let inService = 0;
  for (let knot = reports.length - 1, seen = 0; knot >= 0 && seen < RECENT_KNOTS; knot--) {
    if (reports[knot] > 0) seen++;
    inService = Math.max(inService, reports[knot]);
  }
  return reports.findLastIndex((count) => 2 * count > inService);
}

/** Each node's last reading at or before the origin, or null. */
export function lastReadings(
  { input, schema }: AlignedData,
  origin: number,
): (LastReading | null)[] {
  return schema.nodes.map((_, node) => {
    const { times, values } = trackOf(input.readings, node);
    const index = findReading(values, countUpTo(times, origin) - 1, -1);
    return index < 0 ? null : { position: times[index], value: values[index] };
  });
}

/** The part of a track that is known at the origin: its latest issue by then, or all of it. */
function knownAt({ times, values, issued }: Track, origin: number): Track {
  if (!issued) return { times, values };
  const to = countUpTo(issued, origin);
  let first = to;
  while (first > 0 && issued[first - 1] === issued[to - 1]) first--;
  return { times: times.subarray(first, to), values: values.subarray(first, to) };
}

/** Whether a track has a value at a position, or one on each side about a step apart. */
function covers(
  { times, values }: Track,
  position: number,
  origin: number,
  spacing: number,
): boolean {
  const count = countUpTo(times, position);
  const before = findReading(values, count - 1, -1);
  if (before >= 0 && times[before] === position) return true;
  const after = findReading(values, count, 1);
  if (after < 0) return false;
  // A forecast's first value stands for the step that ends at it.
  if (before < 0 || times[before] <= origin) return times[after] - position < spacing;
  return times[after] - times[before] < 1.5 * spacing;
}

/**
 * Throws `FUTURE_COVARIATE_MISSING`, with node, time and column, unless every future covariate
 * covers each step from the origin to the last of the leads (in steps).
 */
export function checkFutureCovariates(data: AlignedData, origin: number, leads: number[]): void {
  const { input, schema, timeline } = data;
  const last = leads.reduce((longest, lead) => Math.max(longest, lead), 0);
  schema.future.forEach(({ name, grid, networkWide }, covariate) => {
    const spacing = stepLength(grid.step) / stepLength(schema.grid.step);
    for (let index = 0; index < input.future[covariate].starts.length; index++) {
      const whole = trackOf(input.future[covariate], index);
      const track = knownAt(whole, origin);
      for (let lead = 1; lead < last + 1; lead++) {
        const position = origin + Math.min(lead, last);
        if (covers(track, position, origin, spacing)) continue;
        const node = networkWide ? null : schema.nodes[index];
        const time = timeline.format(position);
        const where = node === null ? "" : ` for node ${quote(node)}`;
        const issue = whole.issued
          ? ` in its latest issue at or before ${timeline.format(origin)}`
          : "";
        const message = `The future covariate ${quote(name)} has no value${where} at ${time}${issue}.`;
        throw new IndeqsError("FUTURE_COVARIATE_MISSING", message, { node, time, column: name });
      }
    }
  });
}
