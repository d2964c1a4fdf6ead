/**
 * From files to what Rust takes. `formats` turns bytes into the rows of a `table`, which `read` makes
 * into blocks of values and `network` into edges and attributes. `series` joins the blocks by node,
 * and `align` lays them on a model's grid.
 */
export { alignDataset } from "./align/align.js";
export { checkCoverage, checkFutureCovariates, checkPastCovariates } from "./align/coverage.js";
export { describeDataset } from "./align/describe.js";
export { defaultOrigin, lastReadings } from "./align/origin.js";
export { loadDataset } from "./load.js";
export type {
  Aggregation,
  ArraySource,
  Columns,
  DatasetOptions,
  FileSource,
  ReadingOptions,
  Row,
  Selection,
  SeriesSource,
  TimeFormat,
} from "./options.js";
export { formatStep, parseDuration, secondsPerStep, stepSeconds } from "./time/duration.js";
export { Timeline } from "./time/timeline.js";
export type * from "./types.js";
