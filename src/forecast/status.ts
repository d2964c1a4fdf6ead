import { type AlignedData, type LastReading, lastReadings } from "../data/index.js";
import { findReading, findReadingUpTo, type Track, trackOf } from "../data/series/tracks.js";
import type { Warning } from "../errors.js";
import { warnAboutNodes } from "../model/warnings.js";
import type { NativeDescription, NativeSeries } from "../native/types.js";
import { checkCovariateRanges, checkRanges } from "./ranges.js";

/**
 * How far a node's input can be trusted: `absent` if it has no reading up to the origin, `stale` if
 * its last reading or past covariate is too old, and `out-of-range` if a value that is read lies
 * far outside its training range, or such a value at another node moves its forecast.
 */
export type NodeStatus = "ok" | "stale" | "absent" | "out-of-range";

/** The state of each node's input. */
export interface Assessment {
  last: (LastReading | null)[];
  statuses: NodeStatus[];
  warnings: Warning[];
}

/** How many of a node's last values show its spacing. */
export const SPACING_READINGS = 4;

/** The positions of the values that show a track's spacing up to `position`, newest first. */
export function latestPositions(track: Track, position: number): number[] {
  const latest: number[] = [];
  let index = findReadingUpTo(track, position);
  while (index >= 0 && latest.length < SPACING_READINGS) {
    latest.push(track.times[index]);
    index = findReading(track.values, index - 1, -1);
  }
  return latest;
}

/** Whether a node's next value is over a step late, at the closest spacing of its last values. */
function isOverdue(series: NativeSeries, node: number, origin: number): boolean {
  // A covariate for the whole network has one track.
  const latest = latestPositions(trackOf(series, node % series.starts.length), origin);
  const spacings = latest.slice(1).map((earlier, index) => latest[index] - earlier);
  const spacing = spacings.length < 2 ? 1 : Math.max(Math.min(...spacings), 1);
  return latest.length === 0 || origin - latest[0] > spacing + 1;
}

/** Each node's last reading and status. A reading from before `freshFrom`, if given, is stale. */
export async function assessNodes(
  data: AlignedData,
  description: NativeDescription,
  origin: number,
  freshFrom: number | null,
): Promise<Assessment> {
  const last = lastReadings(data, origin);
  const { outside, warnings } = await checkRanges(data, description, [
    origin + 1 - description.spec.lookback,
    origin,
  ]);
  const covariates = checkCovariateRanges(data, description, origin);
  const { nodes } = data.schema;
  const emptyUntil = origin - description.spec.lookback;
  const statuses = last.map((reading, node): NodeStatus => {
    if (reading === null) return "absent";
    const old =
      freshFrom === null
        ? isOverdue(data.input.readings, node, origin)
        : reading.position < freshFrom;
    if (old || reading.position <= emptyUntil) return "stale";
    if (data.input.past.some((series) => isOverdue(series, node, origin))) return "stale";
    return outside[node] || covariates.outside.has(nodes[node]) ? "out-of-range" : "ok";
  });
  const having = (status: NodeStatus): string[] =>
    nodes.filter((_, node) => statuses[node] === status);
  const reported = new Set(
    data.warnings
      .filter(({ code }) => code === "NODE_ABSENT")
      .flatMap(({ details }) => details.nodes),
  );
  warnings.push(
    ...covariates.warnings,
    ...warnAboutNodes(
      "NODE_ABSENT",
      having("absent").filter((node) => !reported.has(node)),
      "These nodes have no reading up to the origin, and are forecast without one",
    ),
    ...warnAboutNodes(
      "NODE_STALE",
      having("stale"),
      `These nodes' ${data.input.past.length > 0 ? "readings or past covariates" : "readings"} end too long ago`,
    ),
  );
  return { last, statuses, warnings };
}
