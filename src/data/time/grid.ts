import type { Grid, Series, Step } from "../types.js";
import { DAY, MONTH, stepLength } from "./duration.js";
import { type Sample, sampleSeries, tally, usualSpacing } from "./spacing.js";
import { Timeline } from "./timeline.js";
import { type Zone, zoneNamed } from "./zone.js";

function remainder(value: number, period: number): number {
  return value - Math.floor(value / period) * period;
}

/** The share of the values that equal the commonest. */
function agreement(values: Float64Array): number {
  return tally(values)[0][1] / values.length;
}

function dayOfMonth(wall: number): number {
  return new Date(wall).getUTCDate();
}

/** Whether wall times keep to one day of the month, or to its last. */
function isMonthly(walls: Float64Array): boolean {
  const days = [walls.map(dayOfMonth), walls.map((wall) => dayOfMonth(wall + DAY))];
  return days.some((day) => agreement(day) >= 0.8);
}

/** The step of sampled readings, or undefined if no track has two. */
export function stepOf(sample: Sample, series: Series, zone: Zone): Step | undefined {
  const size = usualSpacing(sample, series.kind !== "number");
  if (size === undefined) return undefined;
  if (series.kind === "number") return { unit: "number", size };
  const days = Math.round(size / DAY);
  if (days === 0 || Math.abs(size - days * DAY) > DAY / 24) return { unit: "millisecond", size };
  const walls = sample.times.map((time) => zone.wall(time));
  if (days >= 28 && isMonthly(walls)) return { unit: "month", size: Math.round(size / MONTH) };
  // A logger that ignores clock changes keeps to 24 hours, not to the calendar's days.
  const [byClock, byWall] = [sample.times, walls].map((times) =>
    agreement(times.map((time) => remainder(time, DAY))),
  );
  return byClock > byWall ? { unit: "millisecond", size: days * DAY } : { unit: "day", size: days };
}

/**
 * Where within a period the values gather. A phase of 0 is preferred when about as many values lie
 * there as anywhere. The centre of jittered values is rounded.
 */
function phaseOf(values: Float64Array, period: number, noise: number): number {
  const phases = values.map((value) => {
    const phase = remainder(value, period);
    return Math.min(phase, period - phase) <= noise ? 0 : phase;
  });
  const counts = tally(phases);
  const [commonest, most] = counts[0];
  const atZero = counts.find(([phase]) => phase === 0)?.[1] ?? 0;
  let sine = 0;
  let cosine = 0;
  for (const phase of phases) {
    sine += Math.sin((2 * Math.PI * phase) / period) / phases.length;
    cosine += Math.cos((2 * Math.PI * phase) / period) / phases.length;
  }
  const concentration = Math.min(Math.hypot(sine, cosine), 1);
  if (most > 0.3 * phases.length || concentration < 0.3)
    return 2 * atZero >= most || most < 3 ? 0 : commonest;
  const centre = (Math.atan2(sine, cosine) / (2 * Math.PI)) * period;
  const spread = (Math.sqrt(-2 * Math.log(concentration)) / (2 * Math.PI)) * period;
  if (Math.abs(centre) <= (4 * spread) / Math.sqrt(phases.length)) return 0;
  return centre;
}

/** A knot for plain-number times. It moves with the data, so that shifting all times changes nothing. */
function numberAnchor(times: Float64Array, size: number): number {
  const noise = 1e-6 * size + 4 * Number.EPSILON * Math.max(-times[0], times[times.length - 1]);
  const distances = times.map((time) => time - times[0]);
  const phase = phaseOf(distances, size, noise);
  const onKnot = times.filter(
    (_, index) => remainder(distances[index] - phase + noise, size) <= 2 * noise,
  );
  if (onKnot.length > 0.3 * times.length) return onKnot[0];
  const unit = 10 ** Math.floor(Math.log10(size / 10));
  return Number((Math.round((times[0] + phase) / unit) * unit).toPrecision(15));
}

function calendarAnchor(times: Float64Array, step: Step, zone: Zone): number {
  const period = step.unit === "month" ? DAY : stepLength(step);
  const offset = zone.offset(times[0]);
  const walls = times.map((time) =>
    step.unit === "millisecond" ? time + offset : zone.wall(time),
  );
  let phase = phaseOf(walls, period, 0);
  if (walls.filter((wall) => remainder(wall, period) === phase).length < 2) {
    const unit = [60_000, 10_000, 1000, 1].find((length) => length <= period / 30) ?? 1;
    phase = Math.round(phase / unit) * unit;
  }
  let wall = walls[0];
  if (step.unit === "month") {
    const [[day]] = tally(walls.map(dayOfMonth));
    wall = walls.find((other) => dayOfMonth(other) === day) ?? wall;
  }
  wall -= remainder(wall - phase, period);
  return step.unit === "millisecond" ? wall - offset : zone.instant(wall);
}

/** The grid that a series' readings keep to, at the step `every` if given; undefined if it has none. */
export function gridOf(series: Series, timezone?: string, every?: Step): Grid | undefined {
  const zone = zoneNamed(timezone);
  const sample = sampleSeries(series);
  const { times } = sample;
  const step = every ?? stepOf(sample, series, zone);
  if (step === undefined || times.length === 0) return undefined;
  if (step.unit === "number") {
    return { kind: "number", zone: zone.name, step, anchor: numberAnchor(times, step.size) };
  }
  const anchor = calendarAnchor(times, step, zone);
  const wholeDays = step.unit !== "millisecond" && zone.startOfDay(anchor) === anchor;
  const kind = series.kind === "date" && wholeDays ? "date" : "datetime";
  const grid: Grid = { kind, zone: zone.name, step, anchor };
  if (step.unit !== "month") return grid;
  const onKnots = (candidate: Grid): number => {
    const timeline = new Timeline(candidate);
    return times.filter((time) => Number.isInteger(timeline.position(time))).length;
  };
  const atMonthEnd = { ...grid, monthEnd: true };
  return onKnots(atMonthEnd) >= Math.max(onKnots(grid), 1) ? atMonthEnd : grid;
}
