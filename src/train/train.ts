import { z } from "zod";
import type { Settings } from "../config/schema.js";
import type { Dataset } from "../data/index.js";
import { Model } from "../model/model.js";
import type { Notes } from "../model/notes.js";
import { callNative, checkSignal, withCancel } from "../native/call.js";
import { native } from "../native/load.js";
import type {
  Native,
  NativeCancel,
  NativeModel,
  NativeProgress,
  NativeTrainingReport,
} from "../native/types.js";
import { parseOptions, type RunOptions, runShape, signalSchema } from "../options.js";
import { planTraining, type TrainingJob, type TrainingPlan } from "./plan.js";

/** The settings of `docs/configuration.md`, and the ways to watch and stop a run. */
export interface TrainOptions extends Settings, RunOptions {
  /** Abandons the run: `train` rejects with `CANCELLED`. */
  signal?: AbortSignal;
  /** Ends the run early: `train` gives the best model so far, if it has made an update. */
  stop?: AbortSignal;
  /** Called once, before the first update, with what was chosen. */
  onStart?: (plan: TrainingPlan) => void;
  /** Called at most ten times a second, and after each validation check. */
  onProgress?: (progress: NativeProgress) => void;
}

const callback = z.custom((value) => typeof value === "function", "expected a function").optional();
const controlSchema = z.object({
  ...runShape,
  signal: signalSchema,
  stop: signalSchema,
  onStart: callback,
  onProgress: callback,
});

/** Trains a model, off the event loop. */
export async function train(dataset: Dataset, options: TrainOptions = {}): Promise<Model> {
  const { threads } = parseOptions(controlSchema, options);
  const settings = Object.entries(options).filter(
    ([key]) => !Object.hasOwn(controlSchema.shape, key),
  );
  const job = await planTraining(dataset, Object.fromEntries(settings), threads);
  options.onStart?.(structuredClone(job.plan));

  const { model, report } = await run(job, threads, options);
  const { configuration, splits, warnings } = job.plan;
  const { updates, epochs, stopped, validationMae, gradient, solver } = report;
  const notes: Notes = {
    configuration,
    dataset: job.data.schema,
    splits: { ...splits, learnedUntil: job.learnedUntil },
    // Nothing from the clock goes in the file, so that equal runs give files of equal content.
    training: { updates, epochs, stopped, validationMae, gradient, solver },
  };
  return new Model(model, notes, { ...report, warnings });
}

async function run(
  job: TrainingJob,
  threads: number,
  { signal, stop, onProgress }: TrainOptions,
): Promise<{ model: NativeModel; report: NativeTrainingReport }> {
  // An exception must not escape into the native caller, where it would end the process.
  const failed = new AbortController();
  let running = true;
  const listener = (progress: string): void => {
    try {
      if (running) onProgress?.(JSON.parse(progress) as NativeProgress);
    } catch (error) {
      failed.abort(error);
    }
  };
  const start = async (cancel: NativeCancel): ReturnType<Native["train"]> => {
    const data = new (native().Data)(job.data.input);
    try {
      return await native().train(
        data,
        JSON.stringify(job.spec),
        JSON.stringify(job.training),
        threads,
        cancel,
        listener,
      );
    } finally {
      running = false;
      data.close();
    }
  };
  const { model, report } = await callNative(
    () => withCancel([signal, stop, failed.signal], start),
    job.data.schema.nodes,
  ).catch((error: unknown) => {
    failed.signal.throwIfAborted();
    throw error;
  });
  if (signal?.aborted || failed.signal.aborted) model.close();
  failed.signal.throwIfAborted();
  checkSignal(signal);
  return { model, report: JSON.parse(report) as NativeTrainingReport };
}
