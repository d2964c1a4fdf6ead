import { z } from "zod";
import { parseWith } from "../options.js";
import type { Inferred } from "./types.js";

/** How a covariate's readings within one step become one value. */
export type Aggregation = "sum" | "mean" | "min" | "max" | "last";

/** How to read times that could mean several things. */
export type TimeFormat =
  "day-first" | "month-first" | "epoch-seconds" | "epoch-milliseconds" | "spreadsheet" | "number";

/** A row in memory. Its keys are read as a CSV file's header would be. */
export type Row = Record<string, string | number | Date | null | undefined>;

/** The headers of the columns to read, where the usual names do not settle it. */
export interface Columns {
  /** The time of each reading. */
  time?: string;
  /** The node's id, in a long table. */
  node?: string;
  /** The reading. */
  value?: string;
  /** When a future covariate was issued. */
  issued?: string;
}

/** Which part of a table to read. */
export interface Selection {
  /** The columns to read. */
  columns?: Columns;
  /** Keeps only the rows that hold these values, by header: `{ PARAM: 1 }`. */
  filter?: Record<string, string | number>;
}

/** Files, with the part of them to read. */
export interface FileSource extends Selection {
  /** Paths of CSV, Parquet or NPZ files. `-` is standard input. */
  files: string | string[];
  /** The channel of an NPZ array of [time, node, channel]. The default is 0. */
  channel?: number;
}

/** Values in memory. */
export interface ArraySource {
  /** [time, node], row by row. NaN is a missing reading. */
  values: ArrayLike<number>;
  /** The id of each column. Without it there is one column: a covariate of the whole network. */
  nodes?: (string | number)[];
  /** The time of each row. Without it, `start` and `every` apply, or rows count from 0. */
  times?: ArrayLike<string | number | Date>;
}

/** Where readings or a covariate come from: one or several files, rows, or an array. */
export type SeriesSource = string | string[] | Row[] | FileSource | ArraySource;

/** How to understand the data. A model remembers these. */
export interface ReadingOptions extends Selection {
  /** Numbers or words that mark a missing reading. Zero applies to the readings only. */
  missing?: number | string | (number | string)[];
  /** The zone of times without an offset, and of the calendar. The default is UTC. */
  timezone?: string;
  /** The time of the first row of an array without timestamps. It needs `every`. */
  start?: string | number | Date;
  /** The step, such as `5min`. The default is the readings' usual spacing. */
  every?: string | number;
  /** By covariate name, or `readings`: how to combine values that are finer than the step. */
  aggregate?: Record<string, Aggregation>;
  /** How to read times that could mean several things. */
  timeFormat?: TimeFormat;
  /** The decimal mark, for files in which `1,234` could be either. */
  decimal?: "." | ",";
  /** What names the node of a file with one value column and no node column. */
  nodeFrom?: "header" | "file";
  /** What to do with two different values for one node and time. The default is `refuse`. */
  duplicates?: "refuse" | "last";
}

/** Reading options, with what settles a file that is ambiguous without them. */
export interface FallbackOptions extends ReadingOptions {
  /** What the files that a model was trained on showed. */
  fallback?: Inferred;
}

/** What {@link loadDataset} reads. */
export interface DatasetOptions extends ReadingOptions {
  /** The quantity to forecast. */
  readings: SeriesSource;
  /** A file with a list or a matrix, rows with `from`, `to` and optionally `weight`, or the same as tuples. */
  edges?: string | Row[] | [from: string | number, to: string | number, weight?: number][];
  /** Covariates that are known up to the origin, by name. */
  covariates?: Record<string, SeriesSource>;
  /** Covariates that are also known over the horizon, by name. */
  futureCovariates?: Record<string, SeriesSource>;
  /** Static node attributes: a file or rows, with a node id and then numbers. */
  attributes?: string | Row[];
  /** Keeps nodes that the edges name but that have no readings, instead of refusing them. */
  keepUngauged?: boolean;
  /** Takes the edges' numbers for distances, and gives each the weight exp(−(distance / mean)²). */
  weightsFromDistances?: boolean;
}

function isList(value: unknown): boolean {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function isRows(value: unknown): boolean {
  return Array.isArray(value) && value.every((row) => typeof row === "object" && row !== null);
}

const name = z.string().min(1);
const scalar = z.union([z.string(), z.number()]);
const paths = z.union([name, z.array(name).min(1)]);
const selection = {
  columns: z
    .strictObject({ time: name, node: name, value: name, issued: name })
    .partial()
    .optional(),
  filter: z.record(z.string(), scalar).optional(),
};
const table = z.union([name, z.custom(isRows)], "expected a path or a list of rows");
const source = z.union(
  [
    paths,
    z.custom(isRows),
    z.strictObject({ files: paths, channel: z.int().min(0).optional(), ...selection }),
    z.strictObject({
      values: z.custom(isList),
      nodes: z.array(scalar).min(1).optional(),
      times: z.custom(isList).optional(),
    }),
  ],
  "expected a path, a list of paths, a list of rows, { files } or { values, nodes, times }",
);
const schema = z
  .strictObject({
    ...selection,
    edges: table,
    covariates: z.record(name, source),
    futureCovariates: z.record(name, source),
    attributes: table,
    keepUngauged: z.boolean(),
    weightsFromDistances: z.boolean(),
    missing: z.union([scalar, z.array(scalar)], "expected numbers or words"),
    timezone: name,
    start: z.union([name, z.number(), z.date()], "expected a time"),
    every: z.union([name, z.number().positive()], "expected a duration such as 5min"),
    aggregate: z.record(name, z.enum(["sum", "mean", "min", "max", "last"])),
    timeFormat: z.enum([
      "day-first",
      "month-first",
      "epoch-seconds",
      "epoch-milliseconds",
      "spreadsheet",
      "number",
    ]),
    decimal: z.enum([".", ","]),
    nodeFrom: z.enum(["header", "file"]),
    duplicates: z.enum(["refuse", "last"]),
  })
  .partial()
  .extend({ readings: source });

/** Checks the form of a dataset's options. */
export function checkOptions(options: DatasetOptions): void {
  parseWith(schema, options);
}
