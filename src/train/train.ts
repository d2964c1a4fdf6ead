import { z } from "zod";
import { windowWork } from "../config/defaults.js";
import { settingOf } from "../config/resolve.js";
import { KEYS, type Settings } from "../config/schema.js";
import type { Dataset } from "../data/index.js";
import { IndeqsError } from "../errors.js";
import { checkRoom } from "../files.js";
import { chooseDevice, type Engine, type Workload } from "../machine/device.js";
import { checkMemory } from "../machine/memory.js";
import { Ranks } from "../machine/ranks.js";
import { Model } from "../model/model.js";
import type { Notes } from "../model/notes.js";
import type { NativeCancel, NativeTrained } from "../native/binding.js";
import { callNative, checkSignal, nativeError, withCancel } from "../native/call.js";
import { native } from "../native/load.js";
import type { NativeProgress, NativeTrainingReport } from "../native/types.js";
import {
  callbackSchema,
  parseWith,
  type RunOptions,
  runShape,
  settingsAmong,
  signalSchema,
} from "../options.js";
import { type CheckpointOptions, Checkpoints, checkpointShape } from "./checkpoints.js";
import { DataIdentity } from "./identity.js";
import { planTraining, type TrainingJob, type TrainingPlan } from "./plan.js";

/** The settings of `docs/configuration.md`, and the ways to watch, stop and resume a run. */
export interface TrainOptions extends Settings, RunOptions, CheckpointOptions {
  /** Abandons the run: `train` rejects with `CANCELLED`. */
  signal?: AbortSignal;
  /** Ends the run early: `train` gives the best model so far, if it has made an update. */
  stop?: AbortSignal;
  /** Called once, before the first update, with what was chosen. */
  onStart?: (plan: TrainingPlan) => void;
  /** Called at most ten times a second, and after each validation check. */
  onProgress?: (progress: NativeProgress) => void;
  /** @internal The processes that share the run. */
  ranks?: Ranks;
  /** @internal Where the caller will save the model. A full disk there refuses the run. */
  modelFile?: string;
  /** @internal Set by a study, which looks for extreme readings once for all its runs. */
  skipExtremes?: boolean;
}

/** The failure of a run that diverged after it had passed a validation check. */
export class DivergenceError extends IndeqsError {
  /** @internal */
  constructor(
    { code, message, details }: IndeqsError,
    /** The model of the best check. */
    readonly model: Model,
  ) {
    super(code, message, details);
  }
}

const controlSchema = z.object({
  ...runShape,
  ...checkpointShape,
  signal: signalSchema,
  stop: signalSchema,
  ranks: z.custom<Ranks>((value) => value instanceof Ranks).default(() => Ranks.alone),
  modelFile: z.string().optional(),
  skipExtremes: z.boolean().optional(),
  onStart: callbackSchema,
  onProgress: callbackSchema,
});

/** Trains a model, off the event loop. */
export async function train(dataset: Dataset, options: TrainOptions = {}): Promise<Model> {
  const control = parseWith(controlSchema, options);
  const { ranks, modelFile } = control;
  const checkpoints = await Checkpoints.open(control, ranks.isFirst);
  const settings = checkpoints.settingsUnder(settingsAmong(options, controlSchema));
  const job = await planTraining(dataset, settings, control);
  const chosen = await chooseDevice(control, workload(job));
  const engine = { ...chosen, device: ranks.share(chosen.device) };
  const { megabytes, parameters } = await needsOf(job, engine);
  checkMemory(megabytes, "Training", "Lower training.batchSize, --threads or the model's sizes");
  const identity = new DataIdentity(dataset);
  await ranks.requireSame(() => sharedFacts(identity, job, engine, checkpoints));
  const weightBytes = parameters * Float32Array.BYTES_PER_ELEMENT;
  if (modelFile !== undefined && ranks.isFirst) await checkRoom(modelFile, weightBytes);
  await checkpoints.prepare(identity, job.plan.configuration, weightBytes);
  const { resumed } = checkpoints;
  const warnings = [...job.plan.warnings, ...checkpoints.takeWarnings()];
  options.onStart?.(structuredClone({ ...job.plan, warnings, device: engine.choice, resumed }));

  // A rank that has failed so far is heard of here, before the others start to wait for its gradients.
  await ranks.gather(null);
  const trained = await run(job, engine, checkpoints, options);
  const report = JSON.parse(trained.report) as NativeTrainingReport;
  const { configuration, splits } = job.plan;
  const { updates, epochs, stopped, validationMae, gradient, solver } = report;
  const notes: Notes = {
    configuration,
    dataset: job.data.schema,
    splits: { ...splits, learnedUntil: job.learnedUntil },
    // Nothing from the clock goes in the file, so that equal runs give files of equal content.
    training: { updates, epochs, stopped, validationMae, gradient, solver },
  };
  warnings.push(...checkpoints.takeWarnings());
  const model = new Model(trained.model, notes, { ...report, warnings });
  if (trained.failure) throw new DivergenceError(nativeError(trained.failure), model);
  return model;
}

/** What all ranks must have in common. Each may cut its own share into other shards. */
async function sharedFacts(
  identity: DataIdentity,
  { plan: { configuration } }: TrainingJob,
  { choice }: Engine,
  checkpoints: Checkpoints,
): Promise<Record<string, unknown>> {
  const keys = [...KEYS.keys()].filter((key) => key !== "training.shards");
  return {
    ...(await identity.sharedFacts()),
    ...Object.fromEntries(keys.map((key) => [key, settingOf(configuration, key)])),
    "their device": choice.backend,
    "their checkpoint": checkpoints.sharedFact(),
  };
}

function workload({ plan, spec, training }: TrainingJob): Workload {
  const { batchSize, updates, epochs, maxSeconds } = training;
  const windows = Math.min(
    (updates ?? Infinity) * batchSize,
    (epochs ?? Infinity) * plan.splits.train.windows,
  );
  // A backward pass takes twice the work of a forward one.
  const work = 3 * windows * windowWork(spec, plan.configuration);
  return { nodes: spec.nodes, windows: batchSize, work, maxSeconds };
}

async function needsOf(
  { spec, training }: TrainingJob,
  { device, threads }: Engine,
): Promise<{ parameters: number; megabytes: number }> {
  const needs = await callNative(() =>
    native().trainingNeeds(JSON.stringify(spec), JSON.stringify(training), device, threads),
  );
  return JSON.parse(needs) as { parameters: number; megabytes: number };
}

async function run(
  job: TrainingJob,
  { device, threads }: Engine,
  checkpoints: Checkpoints,
  { signal, stop, onProgress }: TrainOptions,
): Promise<NativeTrained> {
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
  const start = async (cancel: NativeCancel): Promise<NativeTrained> => {
    const data = new (native().Data)(job.data.input);
    let trained: NativeTrained | undefined;
    try {
      return (trained = await native().train(data, device, cancel, {
        spec: JSON.stringify(job.spec),
        training: JSON.stringify(job.training),
        threads,
        onProgress: listener,
        ...checkpoints.forRun(),
      }));
    } finally {
      running = false;
      data.close();
      await checkpoints.close(trained?.checkpoint);
    }
  };
  const trained = await callNative(
    () => withCancel([signal, stop, failed.signal], start),
    job.data.schema.nodes,
  ).catch((error: unknown) => {
    failed.signal.throwIfAborted();
    throw error;
  });
  if (signal?.aborted || failed.signal.aborted) trained.model.close();
  failed.signal.throwIfAborted();
  checkSignal(signal);
  return trained;
}
