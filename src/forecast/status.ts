import { knownAt } from "../data/align/coverage.js";
import { type AlignedData, type LastReading, lastReadings } from "../data/index.js";
import { quote } from "../data/place.js";
import { countUpTo, findReading, findReadingUpTo, trackOf } from "../data/series/tracks.js";
import type { Warning } from "../errors.js";
import { summarizeNodes } from "../model/readings.js";
import { warnAboutNodes } from "../model/warnings.js";
import type { NativeDescription, NativeSeries } from "../native/types.js";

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

/** Whether a node's next value is over a step late, at the closest spacing of its last values. */
function isOverdue(series: NativeSeries, node: number, origin: number): boolean {
  const track = trackOf(series, node % series.starts.length);
  const latest: number[] = [];
  let index = findReadingUpTo(track, origin);
  while (index >= 0 && latest.length < SPACING_READINGS) {
    latest.push(track.times[index]);
    index = findReading(track.values, index - 1, -1);
  }
  const spacings = latest.slice(1).map((earlier, index) => latest[index] - earlier);
  const spacing = spacings.length < 2 ? 1 : Math.max(Math.min(...spacings), 1);
  return latest.length === 0 || origin - latest[0] > spacing + 1;
}

/** Whether a value is half a range outside the range, or under a tenth of a clearly positive one. */
export function isFarOutside(value: number, [least, greatest]: [number, number]): boolean {
  const width = greatest - least || Math.abs(greatest);
  const floor = least > width / 1000 ? Math.max(least / 10, least - width / 2) : least - width / 2;
  return value < floor || value > greatest + width / 2;
}

/** Finds the nodes with a reading far outside their training range, between two positions. */
export async function checkRanges(
  data: AlignedData,
  { ranges }: NativeDescription,
  stretch: [first: number, last: number],
): Promise<{ outside: boolean[]; warnings: Warning[] }> {
  const outside = await summarizeNodes(data.input.readings, [stretch], ([values], node) => {
    const range = ranges[node];
    return range !== null && values.some((value) => isFarOutside(value, range));
  });
  const warnings = warnAboutNodes(
    "READING_OUT_OF_RANGE",
    data.schema.nodes.filter((_, node) => outside[node]),
    "These nodes have readings far outside their training range (a record, or a changed unit?), which are used as they are",
  );
  return { outside, warnings };
}

/** The same for the covariates that one window reads. */
function checkCovariateRanges(
  { input, schema }: AlignedData,
  { pastRanges, futureRanges, spec }: NativeDescription,
  origin: number,
): { outside: Set<string>; warnings: Warning[] } {
  const byName = new Map<string, string[]>();
  for (const [role, ranges, after, until] of [
    ["past", pastRanges, origin - spec.lookback, origin],
    ["future", futureRanges, origin, origin + spec.horizon],
  ] as const) {
    schema[role].forEach(({ name, networkWide }, covariate) => {
      const outside = ranges[covariate].map((range, index) => {
        const { times, values } = knownAt(trackOf(input[role][covariate], index), origin);
        const read = values.subarray(countUpTo(times, after), countUpTo(times, until));
        return range !== null && read.some((value) => isFarOutside(value, range));
      });
      const nodes = schema.nodes.filter((_, node) => outside[networkWide ? 0 : node]);
      byName.set(name, [...new Set([...(byName.get(name) ?? []), ...nodes])]);
    });
  }
  const warnings = [...byName].flatMap(([name, nodes]) =>
    warnAboutNodes(
      "COVARIATE_OUT_OF_RANGE",
      nodes,
      `The covariate ${quote(name)} lies far outside its training range (a record, or a changed unit?), and is used as it is, for these nodes`,
    ),
  );
  return { outside: new Set([...byName.values()].flat()), warnings };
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
