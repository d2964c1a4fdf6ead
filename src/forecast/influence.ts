/** How far values that are out of range move the forecasts of other nodes. */
import type { AlignedData } from "../data/index.js";
import { listNames } from "../data/place.js";
import { eachTrack } from "../data/series/tracks.js";
import type { NativeDescription, NativeSeries, Ranges } from "../native/types.js";
import { isFarOutside } from "./ranges.js";
import type { Assessment } from "./status.js";

const RANGE_CODES = ["READING_OUT_OF_RANGE", "COVARIATE_OUT_OF_RANGE"];

/**
 * A copy without the values after the position `after` that are far out of range. A track that had
 * some also loses what precedes `after`, of which a live forecaster has only a part.
 */
async function blank(series: NativeSeries, ranges: Ranges, after: number): Promise<NativeSeries> {
  const copy = { ...series, values: series.values.slice() };
  await eachTrack(copy, ({ times, values }, track) => {
    const range = ranges[track];
    const isWild = (index: number): boolean =>
      range !== null && times[index] > after && isFarOutside(values[index], range);
    if (!values.some((_, index) => isWild(index))) return;
    for (let index = 0; index < values.length; index++)
      if (times[index] <= after || isWild(index)) values[index] = NaN;
  });
  return copy;
}

/** Whether a shift is over a tenth of the forecast, whose size counts as 10% to 100% of the range. */
function isMaterial(value: number, without: number, [least, greatest]: [number, number]): boolean {
  const width = greatest - least || Math.abs(greatest);
  return Math.abs(value - without) > Math.min(Math.max(Math.abs(without), width / 10), width) / 10;
}

/**
 * If some input is out of range, forecasts again without it, and gives that status to each `ok` node
 * whose `values` it moved materially.
 */
export async function traceInfluence(
  assessment: Assessment,
  data: AlignedData,
  { ranges, pastRanges, futureRanges, history }: NativeDescription,
  origin: number,
  values: Float64Array,
  predict: (data: AlignedData) => Promise<{ values: Float64Array }>,
): Promise<Assessment> {
  if (!assessment.warnings.some(({ code }) => RANGE_CODES.includes(code))) return assessment;
  const { input, schema } = data;
  const after = origin - history;
  const blankAll = (all: NativeSeries[], own: Ranges[]): Promise<NativeSeries[]> =>
    Promise.all(all.map((series, index) => blank(series, own[index], after)));
  const { values: without } = await predict({
    ...data,
    input: {
      ...input,
      readings: await blank(input.readings, ranges, after),
      past: await blankAll(input.past, pastRanges),
      future: await blankAll(input.future, futureRanges),
    },
  });
  const each = values.length / ranges.length;
  const statuses = assessment.statuses.map((status, node) => {
    const [range, start] = [ranges[node], node * each];
    const isMoved = (value: number, index: number): boolean =>
      isMaterial(value, without[start + index], range ?? [0, without[start + index]]);
    return status === "ok" && values.subarray(start, start + each).some(isMoved)
      ? "out-of-range"
      : status;
  });
  const moved = schema.nodes.filter((_, node) => statuses[node] !== assessment.statuses[node]);
  const more =
    moved.length > 0 ? ` Such values also move the forecasts of ${listNames(moved)}.` : "";
  const warnings = assessment.warnings.map(({ code, message, details }) =>
    RANGE_CODES.includes(code)
      ? { code, message: message + more, details: { ...details, moved } }
      : { code, message, details },
  );
  return { ...assessment, statuses, warnings };
}
