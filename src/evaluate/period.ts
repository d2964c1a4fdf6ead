import { z } from "zod";
import { type AlignedData, checkCoverage, type Dataset } from "../data/index.js";
import { IndeqsError, type Warning } from "../errors.js";
import type { Engine } from "../machine/device.js";
import type { Runner } from "../model/runner.js";
import { parseWith, type RunOptions, runShape, signalSchema, timeSchema } from "../options.js";
import { originsIn } from "../train/splits.js";

/** What to score. A scored window, lookback and horizon included, lies wholly inside the period. */
export interface EvaluateOptions extends RunOptions {
  /** The period's first time. The default is the first step after the data that the model learned from. */
  from?: string | number | Date;
  /** The period's last time. The default is the end of the data. */
  to?: string | number | Date;
  /** Abandons the job, which then rejects with `CANCELLED`. */
  signal?: AbortSignal;
}

/** The windows to score. */
export interface Period {
  data: AlignedData;
  /** The period's first and last knot. */
  knots: [first: number, last: number];
  /** The windows' origins. */
  origins: [from: number, to: number];
  engine: Engine;
  warnings: Warning[];
}

/** The schemas of {@link EvaluateOptions}. */
export const evaluateShape = {
  ...runShape,
  from: timeSchema.optional(),
  to: timeSchema.optional(),
  signal: signalSchema,
};
const optionsSchema = z.strictObject(evaluateShape);

/** Finds the windows that the options ask for, and refuses a period that holds none. */
export async function choosePeriod(
  runner: Runner,
  dataset: Dataset,
  options: EvaluateOptions,
): Promise<Period> {
  const { from, to, ...run } = parseWith(optionsSchema, options);
  const { configuration, splits } = runner.notes;
  const { lookback, horizon } = configuration;
  const data = await runner.align(dataset);
  const { timeline } = data;
  const learned = Math.round(timeline.position(splits.learnedUntil));
  const learnedUntil = timeline.format(learned);
  const first = Math.max(from === undefined ? learned + 1 : Math.ceil(timeline.parse(from)), 0);
  const last = Math.min(
    to === undefined ? Infinity : Math.floor(timeline.parse(to)),
    timeline.steps - 1,
  );

  const [needed, found] = [lookback + horizon, Math.max(last - first + 1, 0)];
  if (found < needed) {
    const where =
      from === undefined && learned >= 0
        ? `after ${learnedUntil}, the end of what the model learned from. ${to === undefined ? "Give newer data" : "Set a later `to`"}, or choose a period with \`from\``
        : "in the period";
    throw new IndeqsError(
      "NOTHING_TO_SCORE",
      `One window needs ${needed} steps, but the data has ${found} ${where}.`,
      { needed, found, learnedUntil },
    );
  }
  const origins = originsIn([first, last + 1], configuration);
  const gaps = await checkCoverage(data, [origins], configuration);
  const warnings = [...data.warnings, ...gaps];
  if (first <= learned) {
    warnings.push({
      code: "SCORES_IN_SAMPLE",
      message: `The model learned from data up to ${learnedUntil}, so scores before then may flatter it.`,
      details: { learnedUntil },
    });
  }
  return {
    data,
    knots: [first, last],
    origins,
    engine: await runner.engine(run, origins[1] - origins[0]),
    warnings,
  };
}
