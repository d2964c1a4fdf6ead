import { checkSettings, type RawSettings, resolveConfiguration } from "../config/resolve.js";
import type { Configuration } from "../config/schema.js";
import { checkExtremes } from "../data/check/check.js";
import {
  type AlignedData,
  alignDataset,
  checkCoverage,
  type Dataset,
  describeDataset,
  formatStep,
} from "../data/index.js";
import type { Warning } from "../errors.js";
import type { DeviceChoice } from "../machine/device.js";
import { defaultThreads } from "../machine/launcher.js";
import { warnAboutNodes } from "../model/warnings.js";
import type { Span, Spec, TrainingSpec } from "../native/types.js";
import { budgetSeconds, profileData } from "./profile.js";
import { countWindows, originsIn, type Splits, splitTimeline } from "./splits.js";

/** One split of the data. */
export interface SplitSummary {
  /** The first and last time of each of its stretches. Only `refit` gives more than one. */
  periods: [first: string, last: string][];
  /** The windows that lie wholly inside it. */
  windows: number;
}

/** What a run is about to do. */
export interface TrainingPlan {
  /** The settings, with every default filled in. */
  configuration: Configuration;
  /** The number of nodes. */
  nodes: number;
  /** The number of edges. */
  edges: number;
  /** The model's step, such as `5min`. */
  step: string;
  /** Where it runs. */
  device: DeviceChoice;
  /** Whether it continues from a checkpoint. */
  resumed: boolean;
  /** Where the data was split. */
  splits: Record<"train" | "validation" | "test", SplitSummary>;
  /** What was noticed about the data and the splits. */
  warnings: Warning[];
}

/** A plan, with what Rust needs to carry it out. */
export interface TrainingJob {
  plan: Omit<TrainingPlan, "device" | "resumed">;
  data: AlignedData;
  spec: Spec;
  training: TrainingSpec;
  /** The time of the last knot that training or validation reads. */
  learnedUntil: number;
}

interface PlanOptions {
  threads?: number;
  /** Leaves out the search for extreme readings, for data that has had it. */
  skipExtremes?: boolean;
}

/** Makes every decision that comes before the first update. */
export async function planTraining(
  dataset: Dataset,
  settings: RawSettings,
  { threads = defaultThreads(), skipExtremes = false }: PlanOptions = {},
): Promise<TrainingJob> {
  const provisional = checkSettings(settings);
  const data = await alignDataset(dataset, describeDataset(dataset), {
    horizon: provisional.horizon,
  });
  const { timeline, schema, input } = data;
  const splits = splitTimeline(timeline, provisional);
  const { profile, untrained } = await profileData(data, splits.train, provisional, threads);
  const configuration = resolveConfiguration(settings, profile);
  const { lookback, horizon, quantiles, model, solver } = configuration;

  const origins = (span: Span): Span => originsIn(span, configuration);
  const summarize = (spans: Span[]): SplitSummary => ({
    periods: spans.map(([from, to]) => [timeline.format(from), timeline.format(to - 1)]),
    windows: countWindows(spans, configuration),
  });
  const plan: TrainingJob["plan"] = {
    configuration,
    nodes: schema.nodes.length,
    edges: dataset.edges.length,
    step: formatStep(schema.grid.step),
    splits: {
      train: summarize(splits.train),
      validation: summarize(splits.validation),
      test: summarize(splits.test),
    },
    warnings: [
      ...data.warnings,
      ...(skipExtremes ? [] : await checkExtremes(data)),
      ...(await checkCoverage(data, splits.train.map(origins), configuration)),
      ...warnAboutNodes(
        "NODE_UNTRAINED",
        untrained,
        "These nodes have no reading in the training split, so their forecasts are guesses",
      ),
    ],
  };
  const hasTarget = ([first, end]: Span): boolean =>
    first < end && data.reports.subarray(first + 1, end + horizon).some(Boolean);
  if (!splits.validation.map(origins).some(hasTarget)) {
    plan.warnings.push({
      code: "NO_VALIDATION",
      message:
        "The validation split holds no window with a reading to forecast, so the last weights are kept and quantiles are not calibrated.",
      details: {},
    });
  }
  return {
    plan,
    data,
    spec: {
      nodes: plan.nodes,
      edges: dataset.edges,
      attributes: dataset.attributes.map(({ values }) => values),
      pastCovariates: input.past.length,
      futureCovariates: input.future.length,
      lookback,
      horizon,
      quantiles,
      model,
      solver,
    },
    training: trainingSpec(configuration, splits),
    learnedUntil: timeline.time((splits.test.at(0)?.[0] ?? timeline.steps) - 1),
  };
}

function trainingSpec(configuration: Configuration, { train, validation }: Splits): TrainingSpec {
  const { maxTime, shards, ...shared } = configuration.training;
  return { ...shared, shards: shards!, train, validation, maxSeconds: budgetSeconds(maxTime) };
}
