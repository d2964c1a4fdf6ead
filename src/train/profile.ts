import { type DataProfile, DAY } from "../config/defaults.js";
import type { Configuration } from "../config/schema.js";
import { type AlignedData, parseDuration, secondsPerStep, stepSeconds } from "../data/index.js";
import { IndeqsError } from "../errors.js";
import { defaultThreads } from "../machine/launcher.js";
import { summarizeNodes } from "../data/align/summarize.js";
import type { Span } from "../native/types.js";
import { countWindows } from "./splits.js";

interface Moments {
  count: number;
  least: number;
  deviation: number;
  skew: number;
}

function moments(pieces: Float64Array[]): Moments {
  let [count, sum, least, second, third] = [0, 0, Infinity, 0, 0];
  for (const piece of pieces) {
    for (let index = 0; index < piece.length; index++) {
      if (Number.isNaN(piece[index])) continue;
      count++;
      sum += piece[index];
      least = Math.min(least, piece[index]);
    }
  }
  for (const piece of pieces) {
    for (let index = 0; index < piece.length; index++) {
      const departure = piece[index] - sum / count || 0;
      second += departure * departure;
      third += departure * departure * departure;
    }
  }
  const deviation = Math.sqrt(second / count);
  return { count, least, deviation, skew: third / count / deviation ** 3 };
}

function percentile(values: number[], share: number): number | undefined {
  return values.toSorted((first, second) => first - second)[Math.floor(share * values.length)];
}

/** The time budget in seconds, if there is one. */
export function budgetSeconds(maxTime: string | number | null): number | null {
  return maxTime === null ? null : stepSeconds(parseDuration(maxTime));
}

/** Profiles the training split, and names the nodes that have no reading in it. */
export async function profileData(
  { input, schema }: AlignedData,
  train: Span[],
  configuration: Configuration,
  threads: number,
): Promise<{ profile: DataProfile; untrained: string[] }> {
  const nodes = await summarizeNodes(
    input.readings,
    train.map(([from, to]) => [from, to - 1]),
    moments,
  );
  const untrained = schema.nodes.filter((_, node) => nodes[node].count === 0);
  if (untrained.length === nodes.length) {
    throw new IndeqsError("NO_TRAINING_DATA", "The training split holds no readings.");
  }
  const varying = nodes.filter(({ skew }) => Number.isFinite(skew));
  const deviations = varying.map(({ deviation }) => deviation);
  const seconds = secondsPerStep(schema.grid);
  const profile: DataProfile = {
    nodes: nodes.length,
    stepSeconds: seconds,
    days: (train.reduce((sum, [from, to]) => sum + to - from, 0) * (seconds ?? 0)) / DAY,
    skew:
      percentile(
        varying.map(({ skew }) => skew),
        0.5,
      ) ?? 0,
    nonNegative: nodes.every(({ least }) => least >= 0),
    scaleRatio: (percentile(deviations, 0.9) ?? 1) / (percentile(deviations, 0.1) ?? 1),
    lookback: configuration.lookback,
    windows: countWindows(train, configuration),
    pastCovariates: input.past.length,
    futureCovariates: input.future.length,
    maxSeconds: budgetSeconds(configuration.training.maxTime),
    // Weights depend on the shards, so only a run that follows the clock lets them follow its threads.
    cores: configuration.training.maxTime === null ? defaultThreads() : threads,
  };
  return { profile, untrained };
}
