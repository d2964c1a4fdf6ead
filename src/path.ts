import { z } from "zod";
import { configurationSchema } from "./config/schema.js";
import { invalidOption, parseWith } from "./options.js";
import { native } from "./native/load.js";
import type { NativePath } from "./native/binding.js";

/** The readings that a {@link ControlPath} passes through. */
export interface ControlPathOptions {
  /** At least two increasing times. */
  times: number[] | Float64Array;
  /** A row per time, with a value per channel. Null or NaN is a missing reading. */
  values: (number | null)[][];
  /** How to join the readings. The default is `linear`. */
  kind?: "linear" | "hermite" | "natural";
}

const optionsSchema = z
  .strictObject({
    times: z.preprocess(
      (times) => (times instanceof Float64Array ? Array.from(times) : times),
      z
        .array(z.number())
        .min(2)
        .refine(
          (times) => times.slice(1).every((time, index) => time > times[index]),
          "they must increase",
        ),
    ),
    values: z.array(z.array(z.union([z.number(), z.nan(), z.null()])).min(1)),
    kind: configurationSchema.shape.model.unwrap().shape.path,
  })
  .refine(
    ({ times, values }) =>
      values.length === times.length && values.every((row) => row.length === values[0].length),
    { path: ["values"], error: "expected one row per time, all of one length" },
  );

function checkTime(time: number): number {
  if (!Number.isFinite(time)) throw invalidOption("time", "expected a finite number");
  return time;
}

/** The continuous path that a model lays through readings, with their gaps and uneven times. */
export class ControlPath {
  readonly #path: NativePath;

  /** Builds the path. An end without a reading takes the nearest one; an empty channel is 0. */
  constructor(options: ControlPathOptions) {
    const { kind, times, values } = parseWith(optionsSchema, options);
    const flat = Float64Array.from(values.flat(), (value) => value ?? NaN);
    this.#path = new (native().Path)(kind, Float64Array.from(times), flat);
  }

  /** Each channel's value at a time. */
  value(time: number): number[] {
    return this.#path.value(checkTime(time));
  }

  /** Each channel's rate of change at a time. */
  derivative(time: number): number[] {
    return this.#path.derivative(checkTime(time));
  }
}
