import { inBlocks } from "../../blocks.js";
import type { NativeSeries } from "../../native/types.js";
import type { Timeline } from "../time/timeline.js";

/** Turns real times into positions. */
export async function toPositions(
  tracks: NativeSeries,
  position: (time: number) => number,
  issuePosition = position,
): Promise<NativeSeries> {
  const convert = async (times: Float64Array, place: typeof position): Promise<Float64Array> => {
    const positions = new Float64Array(times.length);
    await inBlocks(times.length, 2, (from, to) => {
      for (let index = from; index < to; index++) {
        positions[index] = place(times[index]);
        // Times that differ by a rounding error must stay in order.
        if (
          index > 0 &&
          positions[index] <= positions[index - 1] &&
          times[index] >= times[index - 1]
        ) {
          const previous = positions[index - 1];
          positions[index] =
            times[index] === times[index - 1]
              ? previous
              : previous + Number.EPSILON * (Math.abs(previous) + 1);
        }
      }
    });
    return positions;
  };
  return {
    ...tracks,
    times: await convert(tracks.times, position),
    ...(tracks.issued && { issued: await convert(tracks.issued, issuePosition) }),
  };
}

/** Lays tracks on a timeline. Whole milliseconds on even steps cannot fall out of order. */
export async function placeOn(timeline: Timeline, tracks: NativeSeries): Promise<NativeSeries> {
  if (timeline.grid.step.unit !== "millisecond" || tracks.issued)
    return toPositions(tracks, (time) => timeline.position(time));
  const times = new Float64Array(tracks.times.length);
  await inBlocks(times.length, 1, (from, to) =>
    timeline.evenPositions(tracks.times.subarray(from, to), times.subarray(from, to)),
  );
  return { ...tracks, times };
}
