import { z } from "zod";
import type { RawSettings } from "./config/resolve.js";
import { IndeqsError } from "./errors.js";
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

/** The error for an option whose value cannot be used. */
export function invalidOption(option: string, cause: string): IndeqsError {
  return new IndeqsError("INVALID_OPTION", `Option \`${option}\`: ${cause}.`, { option });
}

/** Parses options, and throws `INVALID_OPTION` for the first that does not fit the schema. */
export function parseWith<Schema extends z.ZodType>(
  schema: Schema,
  options: unknown,
): z.output<Schema> {
  const result = schema.safeParse(options, { jitless: true, error: plainIssue });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  if (path.length === 0) throw new IndeqsError("INVALID_OPTION", "The options must be an object.");
  throw invalidOption(path.join("."), issue.message);
}

/** What was expected of a value, where zod's own words are those of a programmer. */
export function plainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") {
    const kinds: Record<string, string> = {
      int: "a whole number",
      number: "a number",
      string: "text",
      array: "a list",
      boolean: "true or false",
    };
    return `expected ${kinds[issue.expected] ?? `type ${issue.expected}`}`;
  }
  if (issue.code === "invalid_value") return `expected one of ${issue.values.join(", ")}`;
  if (issue.origin !== "number" && issue.origin !== "int") return undefined;
  if (issue.code === "too_big")
    return `expected ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`;
  if (issue.code === "too_small")
    return `expected ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
  return undefined;
}
