import { IndeqsError } from "../../errors.js";
import { quote } from "../place.js";
import type { Grid, Step } from "../types.js";

/** Milliseconds in a minute. */
export const MINUTE = 60_000;
/** Milliseconds in an hour. */
export const HOUR = 60 * MINUTE;
/** Milliseconds in a day without a clock change. */
export const DAY = 24 * HOUR;
/** Milliseconds in the mean month. */
export const MONTH = 30.436875 * DAY;

const UNITS: [RegExp, Step["unit"], number][] = [
  [/^(ms|milliseconds?)$/, "millisecond", 1],
  [/^(s|secs?|seconds?)$/, "millisecond", 1000],
  [/^(m|mins?|minutes?)$/, "millisecond", MINUTE],
  [/^(h|hrs?|hours?)$/, "millisecond", HOUR],
  [/^(d|days?)$/, "day", 1],
  [/^(w|weeks?)$/, "day", 7],
  [/^(mo|months?)$/, "month", 1],
  [/^(y|years?)$/, "month", 12],
];
const LENGTHS = { number: 1, millisecond: 1, day: DAY, month: MONTH };
const PART = /(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*/gi;

/** A step's usual length in the units of a series' times: milliseconds, or plain numbers. */
export function stepLength(step: Step): number {
  return step.size * LENGTHS[step.unit];
}

/** A step's usual length in seconds (a month is 30.44 days); a plain number is returned as it is. */
export function stepSeconds(step: Step): number {
  return step.unit === "number" ? step.size : stepLength(step) / 1000;
}

/** The error for a duration that cannot be used. */
export function invalidDuration(duration: string | number, advice: string): IndeqsError {
  const message = `Cannot use the duration ${quote(String(duration))}: ${advice}.`;
  return new IndeqsError("INVALID_DURATION", message, { duration });
}

/** Reads `30s`, `7min`, `2h`, `1d`, `1w`, `1mo`, `1h30min` or a plain number. Throws `INVALID_DURATION`. */
export function parseDuration(duration: string | number): Step {
  const text = String(duration).trim();
  const plain = Number(text);
  if (plain > 0 && plain < Infinity) return { unit: "number", size: plain };
  const parts = Array.from(text.slice(0, 100).matchAll(PART), ([, amount, name]): Step => {
    if (name === "M") throw invalidDuration(duration, "write min for minutes or mo for months");
    const known = UNITS.find(([pattern]) => pattern.test(name.toLowerCase()));
    return { unit: known?.[1] ?? "millisecond", size: Number(amount) * (known?.[2] ?? NaN) };
  });
  const length = Math.round(parts.reduce((sum, part) => sum + stepLength(part), 0));
  if (!(length > 0) || text.length > 100 || text.replace(PART, "") !== "") {
    throw invalidDuration(duration, "write a positive length such as 30s, 7min, 2h, 1d or 1mo");
  }
  if (length > 12_000 * MONTH) throw invalidDuration(duration, "it is over a thousand years");
  const { unit } = parts[0];
  const size = parts.reduce((sum, part) => sum + part.size, 0);
  const whole = Number.isInteger(size) && parts.every((part) => part.unit === unit);
  return whole ? { unit, size } : { unit: "millisecond", size: length };
}

/** A step as a user would type it: `5min`, `1d`. */
export function formatStep({ unit, size }: Step): string {
  if (unit !== "millisecond") return `${size}${{ number: "", day: "d", month: "mo" }[unit]}`;
  if (size % HOUR === 0) return `${size / HOUR}h`;
  if (size % MINUTE === 0) return `${size / MINUTE}min`;
  return size % 1000 === 0 ? `${size / 1000}s` : `${size}ms`;
}

/** Seconds per step; null when times are plain numbers. */
export function secondsPerStep(grid: Grid): number | null {
  return grid.kind === "number" ? null : stepSeconds(grid.step);
}
