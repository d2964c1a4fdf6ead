import { type Grid, stepSeconds } from "../data/index.js";

/** Seconds per step; null when times are plain numbers. */
export function secondsPerStep(grid: Grid): number | null {
  return grid.kind === "number" ? null : stepSeconds(grid.step);
}
