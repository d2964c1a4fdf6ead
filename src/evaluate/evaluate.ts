import { DAY, dividesDay } from "../config/defaults.js";
import { type Dataset, type Grid, secondsPerStep } from "../data/index.js";
import { IndeqsError, type Warning } from "../errors.js";
import { checkRanges } from "../forecast/ranges.js";
import type { DeviceChoice } from "../machine/device.js";
import type { Runner } from "../model/runner.js";
import { withCancel } from "../native/call.js";
import type { NativeEvaluation, NativeScores, SolverStatistics } from "../native/types.js";
import { choosePeriod, type EvaluateOptions } from "./period.js";
import { nameScores, type Scores } from "./scores.js";

/** Simple forecasters, scored on the same targets as the model. */
export interface Baselines {
  /** Each node's latest reading. */
  persistence: Scores;
  /** The reading a whole number of periods earlier; null if the step has no natural period. */
  seasonalNaive: Scores | null;
  /** A ridge vector autoregression, fitted in training. */
  ridge: Scores;
}

/** A model's scores over a period. */
export interface Evaluation extends Scores {
  /** `perfect-forecast hindcast` if a future covariate has no issue times, which flatters the scores. */
  label: "hindcast" | "perfect-forecast hindcast";
  /** The period's first time. */
  from: string;
  /** The period's last time. */
  to: string;
  /** The number of windows. */
  windows: number;
  /** What the model has to beat. */
  baselines: Baselines;
  /** The period of the seasonal-naive baseline, in steps. */
  seasonalPeriod: number | null;
  /** The median of the nodes' skills, in which a small gauge counts as much as a large one. */
  medianSkill: number | null;
  /** The nodes whose MAE is above persistence's. */
  worseThanPersistence: string[];
  /** The solver's work per window. */
  solver: SolverStatistics;
  /** Where it ran. */
  device: DeviceChoice;
  /** What was noticed about the input. */
  warnings: Warning[];
}

/** A day for finer steps, else a year, or a week for daily data with no year behind it. */
function seasonalPeriod(grid: Grid, stepsBefore: number): number | null {
  const seconds = secondsPerStep(grid);
  if (seconds === null) return null;
  if (dividesDay(seconds)) return DAY / seconds;
  if (seconds === DAY && stepsBefore < 365) return 7;
  const year = Math.round((365.25 * DAY) / seconds);
  return seconds >= DAY && year > 1 ? year : null;
}

/** The middle value; null if there is none. */
export function median(values: number[]): number | null {
  const sorted = values.toSorted((first, second) => first - second);
  const middle = (sorted.length - 1) / 2;
  return middle < 0 ? null : (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** See `Model.evaluate`. */
export async function evaluate(
  runner: Runner,
  dataset: Dataset,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const { data, knots, origins, engine, warnings } = await choosePeriod(runner, dataset, options);
  const { timeline, schema } = data;
  const period = seasonalPeriod(schema.grid, origins[0]);
  const sweep = { from: origins[0], to: origins[1], threads: engine.threads };
  const result = JSON.parse(
    await withCancel([options.signal], (cancel) =>
      runner.callOn(data, (model, copy) =>
        model.evaluate(copy, sweep, period ?? 0, engine.device, cancel),
      ),
    ),
  ) as NativeEvaluation;

  const [from, to] = knots.map((knot) => timeline.format(knot));
  if (result.model.all.count === 0) {
    throw new IndeqsError(
      "NOTHING_TO_SCORE",
      `There is no reading to score from ${from} to ${to}.`,
      { from, to },
    );
  }
  const name = (scores: NativeScores): Scores =>
    nameScores(scores, result.persistence, schema.nodes);
  const scores = name(result.model);
  const persistence = name(result.persistence);
  const ranges = await checkRanges(data, runner.description, knots);
  return {
    label: data.perfectForecast ? "perfect-forecast hindcast" : "hindcast",
    from,
    to,
    windows: result.windows,
    ...scores,
    baselines: {
      persistence,
      seasonalNaive: result.seasonalNaive && name(result.seasonalNaive),
      ridge: name(result.ridge),
    },
    seasonalPeriod: period,
    medianSkill: median(scores.byNode.flatMap(({ skill }) => skill ?? [])),
    worseThanPersistence: schema.nodes.filter(
      (_, node) => (scores.byNode[node].mae ?? 0) > (persistence.byNode[node].mae ?? 0),
    ),
    solver: result.solver,
    device: engine.choice,
    warnings: [...warnings, ...ranges.warnings],
  };
}
