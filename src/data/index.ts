import type { DatasetOptions } from "./options.js";
import type { AlignedData, AlignOptions, DataSchema, Dataset, LastReading, Step } from "./types.js";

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
export type * from "./types.js";
export { Timeline } from "./time/timeline.js";

/** Reads files, rows or arrays. With a model's `schema`, options not given are the remembered ones. */
export declare function loadDataset(options: DatasetOptions, schema?: DataSchema): Promise<Dataset>;
/** Finds the grid of a dataset and describes it for a model that is about to be trained. */
export declare function describeDataset(dataset: Dataset): DataSchema;
/** Lays a dataset on a model's grid and node order. */
export declare function alignDataset(
  dataset: Dataset,
  schema: DataSchema,
  options: AlignOptions,
): Promise<AlignedData>;
/** The latest knot at which most nodes report. */
export declare function defaultOrigin(data: AlignedData): number;
/** Each node's last reading at or before the origin, or null. */
export declare function lastReadings(data: AlignedData, origin: number): (LastReading | null)[];
/** Throws `FUTURE_COVARIATE_MISSING` unless every future covariate covers the leads (in steps). */
export declare function checkFutureCovariates(
  data: AlignedData,
  origin: number,
  leads: number[],
): void;
/** Reads `30s`, `7min`, `2h`, `1d`, `1w`, `1mo`, `1h30min` or a plain number. Throws `INVALID_DURATION`. */
export declare function parseDuration(duration: string | number): Step;
/** A step's usual length in seconds (a month is 30.44 days); a plain number is returned as it is. */
export declare function stepSeconds(step: Step): number;
/** A step as a user would type it: `5min`, `1d`. */
export declare function formatStep(step: Step): string;
