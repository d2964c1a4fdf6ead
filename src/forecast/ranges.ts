/** Finds input that lies far outside what a model saw in training. */
import { knownAt } from "../data/align/coverage.js";
import type { AlignedData } from "../data/index.js";
import { quote } from "../data/place.js";
import { countUpTo, trackOf } from "../data/series/tracks.js";
import type { Warning } from "../errors.js";
import { summarizeNodes } from "../data/align/summarize.js";
import { warnAboutNodes } from "../model/warnings.js";
import type { NativeDescription } from "../native/types.js";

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
export function checkCovariateRanges(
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
