import type { Grid } from "../types.js";

/** A stretch of a grid, with knots at positions 0, 1, …, `steps - 1`. */
export declare class Timeline {
  /** Knot 0 is the grid's first knot at or after `from`; the last is the first at or after `to`. */
  constructor(grid: Grid, from: number, to: number);
  readonly grid: Grid;
  /** The number of knots. */
  readonly steps: number;
  /** The position of a time (milliseconds since 1970, or a plain number). Exact on the grid. */
  position(time: number): number;
  /** The time at a position, which may be fractional or lie outside the knots. */
  time(position: number): number;
  /** A position as ISO 8601, or as a plain number if the data's times are. */
  format(position: number): string;
  /** The position of a time that a user gave. Throws `INVALID_TIME`. */
  parse(time: string | number | Date): number;
  /** A duration (`90min`) in steps, counted from the position `from`. Throws `INVALID_DURATION`. */
  duration(duration: string | number, from?: number): number;
}
