import { z } from "zod";
import type { Configuration, Settings } from "../config/schema.js";
import type { DatasetOptions } from "../data/index.js";
import { callbackSchema, type RunOptions, runShape, signalSchema } from "../options.js";
import type { StudyPlan } from "./plan.js";
import type { RunResult } from "./run.js";

/** A variant of your own. */
export interface Variant {
  /** Its name in the results. */
  name: string;
  /** What it is, in words, for the report. */
  description?: string;
  /** What it changes of the study's settings. */
  settings?: Settings;
  /** Other edges than the dataset's, in any form that {@link loadDataset} takes. */
  edges?: DatasetOptions["edges"];
  /** What is done to the edges. The default, `true`, leaves them as they are. */
  graph?: "true" | "absent" | "reversed" | "shuffled";
}

/** A variant, ready to train. */
export interface PlannedVariant {
  /** Its name, followed by its swept values. */
  name: string;
  /** Its name without them. */
  family: string;
  /** What it is, in words, or nothing. */
  description: string;
  /** The value of each swept key. */
  swept: Record<string, unknown>;
  /** The variant that it is compared with; null for a control. */
  control: string | null;
  /** Its settings, with every default filled in, and the first seed. */
  configuration: Configuration;
  /** Its edges before `graph` is applied, by index into the dataset's nodes. */
  edges: [from: number, to: number, weight: number][];
  /** What is done to the edges. */
  graph: NonNullable<Variant["graph"]>;
  /** The period that gives it the same origins as every other variant. */
  period: { from: string; to: string };
}

/** How far a study has come. */
export interface StudyProgress {
  /** The runs that are over, resumed ones included. */
  finished: number;
  /** The share of all runs' work that is done, from 0 to 1. */
  fraction: number;
  /** An estimate from the pace so far; null before there is one. */
  secondsLeft: number | null;
}

/** The settings of `docs/configuration.md`, which all variants share, and what to compare. */
export interface CompareOptions extends Settings, RunOptions {
  /**
   * Built-in names, or variants of your own. The default is the true, absent, reversed and shuffled
   * graph; with the `paper` preset, the paper's five variants; with a sweep, the true graph alone.
   */
  variants?: (string | Variant)[];
  /** The variant that the others are compared with: by default `absent`, `uninformed` or the first. */
  control?: string;
  /** Values by dotted key, as in `{ "model.hops": [1, 2, 3] }`. Each variant runs at each combination. */
  sweep?: Record<string, unknown[]>;
  /** Runs per variant, with seeds that count up from `training.seed`. The default is 5. */
  seeds?: number;
  /** A JSON file that keeps each finished run. The runs that it already holds are not repeated. */
  study?: string;
  /** Abandons the study: `compare` rejects with `CANCELLED`. */
  signal?: AbortSignal;
  /** Called once, before the first run, with the plan and the number of runs that `study` holds. */
  onStart?: (plan: StudyPlan, resumed: number) => void;
  /** Called at most ten times a second, and after each validation check. */
  onProgress?: (progress: StudyProgress) => void;
  /** Called after each run, once it has been saved. */
  onRun?: (result: RunResult) => void;
}

const variant = z.strictObject({
  name: z.string().min(1),
  description: z.string().optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
  edges: z.union([z.string(), z.array(z.unknown())]).optional(),
  graph: z.enum(["true", "absent", "reversed", "shuffled"]).optional(),
});

/** The options that are not settings. */
export const studySchema = z.object({
  ...runShape,
  variants: z
    .array(
      z.union(
        [z.string(), variant],
        "expected a name, or { name, description, settings, edges, graph }",
      ),
    )
    .min(1)
    .optional(),
  control: z.string().optional(),
  sweep: z.record(z.string(), z.array(z.unknown()).min(1)).default({}),
  seeds: z.int().min(1).max(1000).default(5),
  study: z.string().optional(),
  signal: signalSchema,
  onStart: callbackSchema,
  onProgress: callbackSchema,
  onRun: callbackSchema,
});
