import { rm } from "node:fs/promises";
import { checkSettings } from "../../config/resolve.js";
import type { Dataset } from "../../data/index.js";
import { IndeqsError } from "../../errors.js";
import type { Model } from "../../model/model.js";
import type { Ranks } from "../../machine/ranks.js";
import { DivergenceError } from "../../train/train.js";
import { loadFromFlags } from "../dataset.js";
import { summarizeScores } from "../../text/describe.js";
import type { DataFlags, GraphFlags } from "../flags.js";
import { guardInterrupt, INTERRUPTED } from "../interrupt.js";
import { checkModelOutput, checkOutputs } from "../outputs.js";
import { type ReportFlags, saveReport } from "../report.js";
import { gatherSettings, type SettingFlags } from "../settings.js";
import { note, print, warn } from "../terminal.js";
import { notePlan, trainVisibly } from "../training.js";

interface Flags extends DataFlags, GraphFlags, SettingFlags, ReportFlags {
  out: string;
  resume?: true;
  checkpointEvery?: string;
}

/** Saves the model, and removes the checkpoint of a run that is over. */
async function keep(model: Model, out: string, checkpoint: string): Promise<void> {
  await model.save(out);
  note(`Saved ${out}`);
  if (model.report!.stopped !== "cancelled") return rm(checkpoint, { force: true });
  note("To continue, repeat the command with --resume");
  // The signal may have reached only another rank.
  process.exitCode ??= INTERRUPTED;
}

/** Prints the scores of the test split, and writes their report. */
async function score(
  model: Model,
  dataset: Dataset,
  readings: string[],
  flags: Flags,
): Promise<void> {
  const { device, threads } = flags;
  try {
    const evaluation = await model.evaluate(dataset, { device, threads });
    const told = new Set(model.report!.warnings.map(({ code }) => code));
    warn(evaluation.warnings.filter(({ code }) => !told.has(code)));
    print(summarizeScores(evaluation));
    await saveReport(flags, readings, ({ modelReport }, labels) =>
      modelReport(model, dataset, { ...labels, evaluation, device, threads }),
    );
  } catch (error) {
    // A test split with no readings takes nothing from the model that was just saved.
    if (!(error instanceof IndeqsError && error.code === "NOTHING_TO_SCORE")) throw error;
    warn([error]);
    if (flags.report !== undefined) note(`With nothing to score, ${flags.report} was not written`);
  }
}

/** `indeqs train`. */
export async function run(readings: string[], flags: Flags, ranks: Ranks): Promise<void> {
  const { device, threads, out, resume, checkpointEvery } = flags;
  const checkpoint = `${out}.checkpoint`;
  const settings = await gatherSettings(flags);
  checkSettings(settings);
  if (ranks.isFirst) {
    await checkOutputs([out, flags.report], readings, flags);
    await checkModelOutput(out);
  }
  const dataset = await loadFromFlags(readings, flags);

  const { result: model, interrupted } = await guardInterrupt(async (stop) => {
    const options = { device, threads, stop, checkpoint, checkpointEvery, resume, ranks };
    const trained = await trainVisibly(dataset, {
      ...settings,
      ...options,
      modelFile: out,
      onStart(plan) {
        notePlan(plan);
        if (plan.splits.test.windows === 0 && flags.report !== undefined)
          note(`With no test split to show, ${flags.report} will not be written`);
      },
    }).catch(async (error: unknown) => {
      if (error instanceof DivergenceError && ranks.isFirst) {
        await error.model.save(out);
        note(`Saved the last good model as ${out}`);
      }
      throw error;
    });
    if (ranks.isFirst) await keep(trained, out, checkpoint);
    // Until then no rank may end at a signal, since the launcher would end the first one too.
    await ranks.gather(null);
    return trained;
  });
  if (interrupted || !ranks.isFirst || model.report!.stopped === "cancelled") return;
  if (model.info.splits.test.windows > 0) await score(model, dataset, readings, flags);
}
