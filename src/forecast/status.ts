import { type AlignedData, type LastReading, lastReadings } from "../data/index.js";
import type { Warning } from "../errors.js";
import { summarizeNodes } from "../model/readings.js";
import { warnAboutNodes } from "../model/warnings.js";
import type { NativeDescription } from "../native/types.js";

/**
 * How far a node's input can be trusted: `absent` if it has no reading up to the origin, `stale` if
 * its last is too old, and `out-of-range` if a recent one lies far outside its training range.
 */
export type NodeStatus = "ok" | "stale" | "absent" | "out-of-range";

/** Whether a value is half a range outside the range, or under a tenth of a clearly positive one. */
function isFarOutside(value: number, [least, greatest]: [number, number]): boolean {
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

/** Each node's last reading and status. A reading from before the position `freshFrom` is stale. */
export async function assessNodes(
  data: AlignedData,
  description: NativeDescription,
  origin: number,
  freshFrom: number,
): Promise<{ last: (LastReading | null)[]; statuses: NodeStatus[]; warnings: Warning[] }> {
  const last = lastReadings(data, origin);
  const { outside, warnings } = await checkRanges(data, description, [
    origin + 1 - description.spec.lookback,
    origin,
  ]);
  const statuses = last.map((reading, node): NodeStatus => {
    if (reading === null) return "absent";
    if (reading.position < freshFrom) return "stale";
    return outside[node] ? "out-of-range" : "ok";
  });
  const having = (status: NodeStatus): string[] =>
    data.schema.nodes.filter((_, node) => statuses[node] === status);
  const reported = new Set(
    data.warnings
      .filter(({ code }) => code === "NODE_ABSENT")
      .flatMap(({ details }) => details.nodes),
  );
  warnings.push(
    ...warnAboutNodes(
      "NODE_ABSENT",
      having("absent").filter((node) => !reported.has(node)),
      "These nodes have no reading up to the origin, and are forecast without one",
    ),
    ...warnAboutNodes(
      "NODE_STALE",
      having("stale"),
      `These nodes have no reading since ${data.timeline.format(freshFrom)}`,
    ),
  );
  return { last, statuses, warnings };
}
