import { inBlocks } from "../../blocks.js";
import { countUpTo, trackOf } from "../series/tracks.js";
import type { NativeSeries } from "../../native/types.js";

/**
 * Summarises each node's values within some stretches of positions, both ends included, without
 * holding up the event loop. NaN is a missing reading.
 */
export async function summarizeNodes<Summary>(
  series: NativeSeries,
  stretches: [first: number, last: number][],
  summarize: (pieces: Float64Array[], node: number) => Summary,
): Promise<Summary[]> {
  const summaries: Summary[] = [];
  const steps = stretches.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  await inBlocks(series.starts.length, steps, (from, to) => {
    for (let node = from; node < to; node++) {
      const { times, values } = trackOf(series, node);
      const pieces = stretches.map(([first, last]) => {
        const upToFirst = countUpTo(times, first);
        return values.subarray(
          times[upToFirst - 1] === first ? upToFirst - 1 : upToFirst,
          countUpTo(times, last),
        );
      });
      summaries.push(summarize(pieces, node));
    }
  });
  return summaries;
}
