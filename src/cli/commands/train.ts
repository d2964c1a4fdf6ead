import { checkSettings, mergeSettings, type RawSettings } from "../../config/resolve.js";
import { parseSetting, readSettings } from "../../config/text.js";
import { IndeqsError } from "../../errors.js";
import { checkOutput, type GraphFlags, loadFromFlags } from "../dataset.js";
import { summarizeScores } from "../describe.js";
import type { DataFlags, Pairs } from "../flags.js";
import { guardInterrupt } from "../interrupt.js";
import { note, print, warn } from "../terminal.js";
import { notePlan, trainVisibly } from "../training.js";

/** The flags that are short for `--set`, with their keys. */
const SHORTHANDS = {
  preset: "preset",
  lookback: "lookback",
  horizon: "horizon",
  split: "split",
  quantiles: "quantiles",
  refit: "refit",
  epochs: "training.epochs",
  maxTime: "training.maxTime",
  seed: "training.seed",
};

type Shorthand = keyof typeof SHORTHANDS;

interface Flags extends DataFlags, GraphFlags, Partial<Record<Shorthand, string | true>> {
  out: string;
  config?: string;
  set?: Pairs;
}

/** The file's settings, under the flags', under those of `--set`. */
async function gatherSettings(flags: Flags): Promise<RawSettings> {
  const shorthands = (Object.keys(SHORTHANDS) as Shorthand[])
    .filter((flag) => flags[flag] !== undefined)
    .map((flag) => [SHORTHANDS[flag], String(flags[flag])]);
  return mergeSettings(
    flags.config === undefined ? {} : await readSettings(flags.config),
    ...[...shorthands, ...(flags.set ?? [])].map(([key, text]) => parseSetting(key, text)),
  );
}

/** `indeqs train`. */
export async function run(readings: string[], flags: Flags): Promise<void> {
  const { device, threads, out } = flags;
  const settings = await gatherSettings(flags);
  checkSettings(settings);
  await checkOutput(out, readings, flags);
  const dataset = await loadFromFlags(readings, flags);

  const { result: model, interrupted } = await guardInterrupt(async (stop) => {
    const trained = await trainVisibly(dataset, {
      ...settings,
      device,
      threads,
      stop,
      onStart: notePlan,
    });
    await trained.save(out);
    note(`Saved ${out}`);
    return trained;
  });
  if (interrupted || model.info.splits.test.windows === 0) return;
  try {
    const evaluation = await model.evaluate(dataset, { device, threads });
    warn(
      evaluation.warnings.filter(
        ({ code }) => !model.report!.warnings.some((told) => told.code === code),
      ),
    );
    print(summarizeScores(evaluation));
  } catch (error) {
    // A test split with no readings takes nothing from the model that was just saved.
    if (!(error instanceof IndeqsError && error.code === "NOTHING_TO_SCORE")) throw error;
    warn([error]);
  }
}
