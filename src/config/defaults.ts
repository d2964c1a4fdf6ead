/** The defaults that follow from the data, as pure functions of its profile. */
import type { Configuration, Settings } from "./schema.js";

/** Seconds in a day. */
export const DAY = 86_400;

/** What the defaults may know. Everything about readings comes from the training split alone. */
export interface DataProfile {
  nodes: number;
  /** Seconds per step; null when times are plain numbers. */
  stepSeconds: number | null;
  /** The length of the training split in days; 0 when times are plain numbers. */
  days: number;
  /** The median over the nodes of their readings' skewness. */
  skew: number;
  nonNegative: boolean;
  /** The 90th percentile of the nodes' standard deviations over the 10th. */
  scaleRatio: number;
  lookback: number;
  /** Training windows. */
  windows: number;
  pastCovariates: number;
  futureCovariates: number;
  /** The time budget, if the user gave one. */
  maxSeconds: number | null;
  /** How many cores the shards are cut for. */
  cores: number;
}

/** Whether a day is a whole number of steps, and at least two. */
export function dividesDay(stepSeconds: number | null): boolean {
  return stepSeconds !== null && stepSeconds < DAY && Number.isInteger(DAY / stepSeconds);
}

/** Settings that suit the data. A preset and the user's own settings override them. */
export function dataDefaults(profile: DataProfile): Settings {
  const { nodes, stepSeconds, days } = profile;
  const finerThanDay = stepSeconds !== null && stepSeconds <= DAY / 2;
  const calendar: Configuration["model"]["calendar"] = [];
  if (finerThanDay && days >= 3) calendar.push("day");
  if (finerThanDay && days >= 14) calendar.push("week");
  if (days >= 2 * 365) calendar.push("year");

  const skewed = profile.nonNegative && profile.skew > 1;
  const roomy = nodes * profile.windows >= 1e6 && (profile.maxSeconds ?? 0) >= 300;
  return {
    model: {
      context: roomy ? 96 : 32,
      head: roomy ? 192 : 128,
      calendar,
      seasonal: dividesDay(stepSeconds) && days >= 14,
      headMixing: nodes <= 500 ? "learned" : "both",
      neighbours: nodes <= (skewed ? 1000 : 100) ? 8 : 0,
      lags: Math.min(profile.lookback, 12),
      scaling: skewed ? "asinh" : profile.scaleRatio < 5 ? "global" : "node",
    },
    training: {
      batchSize: clamp(2 * Math.floor(768 / nodes), nodes > 10_000 ? 1 : 4, 16),
      ...(roomy && { dropout: 0.15, weightDecay: 0.08 }),
    },
  };
}

/** Field evaluations per data step. Adaptive methods are taken to need two steps. */
const EVALUATIONS = { euler: 1, midpoint: 2, heun: 2, rk4: 4, bosh3: 6, dopri5: 12, tsit5: 12 };

/** The multiply-adds of all forward passes in a run that was given no limit. */
const WORK = 2e12;

/** About how many multiply-adds one window's forecast takes. */
export function windowWork(
  profile: Pick<DataProfile, "nodes" | "pastCovariates" | "futureCovariates">,
  { lookback, horizon, model, solver }: Configuration,
): number {
  const { hidden, width, head } = model;
  const channels = 2 + profile.pastCovariates + profile.futureCovariates + (model.seasonal ? 3 : 0);
  const first = width * (hidden * (1 + channels) + width * (model.layers - 1));
  const second = width * hidden * (model.field === "full" ? hidden + 2 : model.hops + 5);
  const learnedGraph = model.inner === "adaptive" ? profile.nodes * width : 0;
  const state = Math.max(width, head / 4) * Math.max(hidden, head / 4);
  const decoder = model.decoder === "conv" ? 0 : state * channels;
  const perStep = lookback * (first + second + learnedGraph) + horizon * decoder;
  const perNode =
    perStep * EVALUATIONS[solver.method] * solver.substeps +
    head * head * (2 * model.headBlocks + 3);
  return perNode * profile.nodes;
}

/** The length of a run that was given no limit. It follows from sizes, never from the clock. */
export function defaultUpdates(profile: DataProfile, configuration: Configuration): number {
  const windows = Math.min(WORK / windowWork(profile, configuration), 40 * profile.windows);
  return clamp(Math.round(windows / configuration.training.batchSize), 50, 10_000);
}

/** A shard with fewer rows spends more time on its operations' overhead than on their work. */
const LEAST_ROWS = 120;

/** A shard for each core that the batch can keep busy. */
export function defaultShards({ nodes, cores }: DataProfile, batchSize: number): number {
  return Math.max(Math.min(Math.floor((nodes * batchSize) / LEAST_ROWS), cores), 2);
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
