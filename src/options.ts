import { z } from "zod";
import type { RawSettings } from "./config/resolve.js";
import { defaultThreads } from "./machine/launcher.js";

/** Where a job runs. */
export interface RunOptions {
  /** `auto`, the default, takes a GPU if there is one and the job is large enough to gain by it. */
  device?: "auto" | "cpu" | "cuda" | "wgpu";
  /** The default is one per core. Results do not depend on it, except in a run with `maxTime`. */
  threads?: number;
}

/** The schemas of {@link RunOptions}. */
export const runShape = {
  device: z.enum(["auto", "cpu", "cuda", "wgpu"]).default("auto"),
  threads: z.int().min(1).max(1024).default(defaultThreads()),
};

/** The schema of a time that a user gives. */
export const timeSchema = z.union([z.string(), z.number(), z.date()], "expected a time");

/** The schema of an optional `AbortSignal`. */
export const signalSchema = z.instanceof(AbortSignal).optional();

/** The schema of an optional function. */
export const callbackSchema = z
  .custom((value) => typeof value === "function", "expected a function")
  .optional();

/** The options that a schema does not name, which are therefore settings. */
export function settingsAmong(options: object, { shape }: z.ZodObject): RawSettings {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !Object.hasOwn(shape, key)));
}
