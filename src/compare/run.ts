import { z } from "zod";
import type { Dataset } from "../data/index.js";
import { IndeqsError } from "../errors.js";
import type { Scores } from "../evaluate/scores.js";
import type { Model } from "../model/model.js";
import { DivergenceError, train, type TrainOptions } from "../train/train.js";
import { edgesOf } from "./graphs.js";
import type { Run, StudyPlan } from "./plan.js";

/** Failures that are a finding about a variant, and would recur if the study were resumed. */
const FINDINGS = [
  "TRAINING_DIVERGED",
  "SOLVER_STEP_BUDGET",
  "SOLVER_NOT_FINITE",
  "FORECAST_NOT_FINITE",
];

/** What a run measured. */
export interface RunScores {
  /** The MAE on the study's test targets. */
  mae: number;
  /** The same at each lead; null where there is no target. */
  maeByLead: (number | null)[];
  /** Persistence's MAE on the same targets. */
  persistenceMae: number;
  /** The MAE on the variant's own validation windows. */
  validationMae: number | null;
  /** The number of weights. */
  parameters: number;
  /** The updates that it made. */
  updates: number;
  /** The time of its training. */
  seconds: number;
}

/** How a run ended. It survives `JSON.stringify`. */
export interface RunResult extends Run {
  /** Null if the run failed. */
  scores: RunScores | null;
  /** Why it failed, if it diverged or its solver gave up. */
  failure: string | null;
}

/** The form of a result in a study file. */
export const runResultSchema: z.ZodType<RunResult> = z.object({
  variant: z.string(),
  repeat: z.int().min(0),
  scores: z
    .object({
      mae: z.number(),
      maeByLead: z.array(z.number().nullable()),
      persistenceMae: z.number(),
      validationMae: z.number().nullable(),
      parameters: z.int(),
      updates: z.int(),
      seconds: z.number(),
    })
    .nullable(),
  failure: z.string().nullable(),
});

function maeUpTo({ byLead }: Scores, leads: number): number {
  const scores = byLead.slice(0, leads);
  const errors = scores.reduce((sum, { mae, count }) => sum + (mae ?? 0) * count, 0);
  const targets = scores.reduce((sum, { count }) => sum + count, 0);
  if (targets > 0) return errors / targets;
  throw new IndeqsError("NOTHING_TO_SCORE", "There is no reading at the leads that all share.");
}

/** Trains and scores one run of a plan. */
export async function runOne(
  dataset: Dataset,
  plan: StudyPlan,
  run: Run,
  options: Pick<TrainOptions, "threads" | "device" | "signal" | "onProgress">,
): Promise<RunResult> {
  const { threads, device, signal } = options;
  const variant = plan.variants.find(({ name }) => name === run.variant)!;
  const { configuration } = variant;
  const { leads } = plan.scored;
  const seed = (configuration.training.seed + run.repeat) % 2 ** 32;
  const data = { ...dataset, edges: edgesOf(variant, dataset.nodes.length, seed) };
  let model: Model | undefined;
  try {
    const training = { ...configuration.training, seed };
    model = await train(data, { ...configuration, training, ...options, skipExtremes: true });
    const evaluation = await model.evaluate(data, { ...variant.period, threads, device, signal });
    const { validationMae, updates, seconds } = model.report!;
    const scores: RunScores = {
      mae: maeUpTo(evaluation, leads),
      maeByLead: evaluation.byLead.slice(0, leads).map(({ mae }) => mae),
      persistenceMae: maeUpTo(evaluation.baselines.persistence, leads),
      validationMae,
      parameters: model.info.parameters,
      updates,
      seconds,
    };
    return { ...run, scores, failure: null };
  } catch (error) {
    if (error instanceof DivergenceError) error.model.close();
    if (!(error instanceof IndeqsError && FINDINGS.includes(error.code))) throw error;
    return { ...run, scores: null, failure: error.message };
  } finally {
    model?.close();
  }
}
