/** Whether covariates have the values that windows read. What they lack, Rust fills in. */
import { inBlocks } from "../../blocks.js";
import { IndeqsError, type Warning } from "../../errors.js";
import type { NativeSeries, Span } from "../../native/types.js";
import { quote } from "../place.js";
import { countUpTo, findReading, findReadingUpTo, type Track, trackOf } from "../series/tracks.js";
import type { AlignedData, CovariateSchema } from "../types.js";
import { isCoarser } from "./steps.js";

/** The part of a track that is known at the origin: its latest issue by then, or all of it. */
export function knownAt({ times, values, issued }: Track, origin: number): Track {
  if (!issued) return { times, values };
  const to = countUpTo(issued, origin);
  let first = to;
  while (first > 0 && issued[first - 1] === issued[to - 1]) first--;
  return {
    times: times.subarray(first, to),
    values: values.subarray(first, to),
    issued: issued.subarray(first, to),
  };
}

/** The position of a track's last value at or before the origin, or minus infinity. */
function lastPosition(track: Track, origin: number): number {
  return track.times[findReadingUpTo(track, origin)] ?? -Infinity;
}

/** Whether a track has a value at a position, or one on each side about a step apart. */
function covers({ times, values }: Track, position: number, origin: number): boolean {
  const count = countUpTo(times, position);
  const before = findReading(values, count - 1, -1);
  if (before >= 0 && times[before] === position) return true;
  const after = findReading(values, count, 1);
  if (after < 0) return false;
  // A forecast's first value stands for the step that ends at it.
  if (before < 0 || times[before] <= origin) return times[after] - position < 1;
  return times[after] - times[before] < 1.5;
}

/** The first position up to `reach` steps after the origin that a future covariate lacks. */
function gapAhead(whole: Track, origin: number, reach: number): number | undefined {
  const track = knownAt(whole, origin);
  for (let lead = 1; lead < reach + 1; lead++) {
    const position = origin + Math.min(lead, reach);
    if (!covers(track, position, origin)) return position;
  }
  return undefined;
}

/** A value that a window lacks. */
interface Gap {
  role: "past" | "future";
  covariate: CovariateSchema;
  series: NativeSeries;
  track: number;
  origin: number;
  position: number;
}

function describeGap(
  { schema, timeline }: AlignedData,
  { role, covariate, series, track, origin, position }: Gap,
): Pick<Warning, "message" | "details"> {
  const node = covariate.networkWide ? null : schema.nodes[track];
  const time = timeline.format(position);
  const where = node === null ? "" : ` for node ${quote(node)}`;
  const { issued } = knownAt(trackOf(series, track), origin);
  const which = issued?.length ? `that of ${timeline.format(issued[0])}` : "but there is none";
  const issue = issued
    ? ` in its latest issue at or before ${timeline.format(origin)}, ${which}`
    : "";
  const held = role === "past" && isCoarser(covariate.grid, schema.grid);
  const period = held ? " That would be the value of the last period that has ended by then." : "";
  return {
    message: `The ${role} covariate ${quote(covariate.name)} has no value${where} at ${time}${issue}.${period}`,
    details: { node, time, column: covariate.name },
  };
}

function missing(data: AlignedData, gap: Gap, more = ""): IndeqsError {
  const { message, details } = describeGap(data, gap);
  const code = gap.role === "past" ? "PAST_COVARIATE_MISSING" : "FUTURE_COVARIATE_MISSING";
  return new IndeqsError(code, message + more, details);
}

/**
 * Throws `FUTURE_COVARIATE_MISSING`, with node, time and column, unless every future covariate
 * covers each step from the origin to the last of the leads (in steps).
 */
export function checkFutureCovariates(data: AlignedData, origin: number, leads: number[]): void {
  const reach = leads.reduce((longest, lead) => Math.max(longest, lead), 0);
  data.input.future.forEach((series, index) => {
    for (let track = 0; track < series.starts.length; track++) {
      const position = gapAhead(trackOf(series, track), origin, reach);
      if (position === undefined) continue;
      const covariate = data.schema.future[index];
      throw missing(data, { role: "future", covariate, series, track, origin, position });
    }
  });
}

/** How many evenly spread windows stand for a period. */
const SAMPLES = 50;

function sample(spans: Span[]): number[] {
  const total = spans.reduce((sum, [from, to]) => sum + Math.max(to - from, 0), 0);
  return spans.flatMap(([from, to]) => {
    const length = Math.min(to - from, Math.ceil((SAMPLES * (to - from)) / total));
    return Array.from({ length }, (_, index) => from + Math.floor((index * (to - from)) / length));
  });
}

/** What the covariates of one role must give a window. */
interface Demand {
  role: Gap["role"];
  /** About how many operations it takes to judge one window. */
  cost: number;
  /** The first position that a track lacks for an origin. */
  gap: (track: Track, origin: number) => number | undefined;
  /** Whether a track is still of use despite that. */
  serves: (track: Track, origin: number) => boolean;
  /** In words, the stretch that it must serve, up to the word for the origin. */
  stretch: string;
}

/** Warns of covariates that leave these origins short. One that serves no node at any is refused. */
async function checkRole(data: AlignedData, origins: number[], demand: Demand): Promise<Warning[]> {
  const { role, cost, gap, serves, stretch } = demand;
  const warnings: Warning[] = [];
  for (const [index, series] of data.input[role].entries()) {
    const covariate = data.schema[role][index];
    let first: Gap | undefined;
    let [short, served] = [0, false];
    await inBlocks(series.starts.length, cost * origins.length, (from, to) => {
      for (let track = from; track < to; track++) {
        const own = trackOf(series, track);
        for (const origin of origins) {
          const position = gap(own, origin);
          served ||= position === undefined || serves(own, origin);
          if (position === undefined) continue;
          first ??= { role, covariate, series, track, origin, position };
          short++;
        }
      }
    });
    if (!first) continue;
    if (!served) {
      const which = origins.length > 1 ? "any origin of the period" : "the origin";
      const both =
        role === "past" && data.schema.future.some(({ name }) => name === covariate.name);
      const why = both ? " A future covariate with no times of issue is read as past too." : "";
      throw missing(data, first, ` No node has its values ${stretch} ${which}.${why}`);
    }
    const share = Math.ceil((100 * short) / (origins.length * series.starts.length));
    const { message, details } = describeGap(data, first);
    warnings.push({
      code: "COVARIATE_GAPS",
      message: `${message} About ${share}% of the forecasts lack a value, and take the nearest one or the mean.`,
      details,
    });
  }
  return warnings;
}

/** Warns of past covariates with no value in the step up to an origin, and refuses one with none in any lookback. */
export function checkPastCovariates(
  data: AlignedData,
  origins: number[],
  lookback: number,
): Promise<Warning[]> {
  return checkRole(data, origins, {
    role: "past",
    cost: 20,
    gap: (track, origin) => (origin - lastPosition(track, origin) >= 1 ? origin : undefined),
    serves: (track, origin) => origin - lastPosition(track, origin) < lookback,
    stretch: `in the ${lookback} steps up to`,
  });
}

/** Checks both roles for a period's origins. A future covariate that covers some horizon only warns. */
export async function checkCoverage(
  data: AlignedData,
  spans: Span[],
  { lookback, horizon }: { lookback: number; horizon: number },
): Promise<Warning[]> {
  const origins = sample(spans);
  const future = await checkRole(data, origins, {
    role: "future",
    cost: 20 * horizon,
    gap: (track, origin) => gapAhead(track, origin, horizon),
    serves: () => false,
    stretch: "over the horizon of",
  });
  return [...future, ...(await checkPastCovariates(data, origins, lookback))];
}
