import { compareAmong } from "../../compare/compare.js";
import type { CompareOptions, StudyProgress } from "../../compare/options.js";
import { checkStudy, type StudyPlan } from "../../compare/plan.js";
import type { RunResult } from "../../compare/run.js";
import { describeScope, tabulateStudy } from "../../compare/table.js";
import { settingOf } from "../../config/resolve.js";
import { parseSetting } from "../../config/text.js";
import type { Ranks } from "../../machine/ranks.js";
import { loadFromFlags } from "../dataset.js";
import type { DataFlags, GraphFlags, Pairs } from "../flags.js";
import { formatCount, formatNumber, formatSeconds, formatTable } from "../../text/format.js";
import { checkOutputs } from "../outputs.js";
import { type ReportFlags, saveReport } from "../report.js";
import { gatherSettings, type SettingFlags } from "../settings.js";
import { note, print, printJson, warn } from "../terminal.js";

interface Flags extends DataFlags, GraphFlags, SettingFlags, ReportFlags {
  variants?: string[];
  control?: string;
  sweep?: Pairs;
  seeds?: number;
  study?: string;
  json?: true;
}

/** A comma that is not within a value's brackets. */
const SEPARATOR = /,(?![^[]*\])/;

/** A key that is given twice has both lists of values. */
function parseSweep(pairs: Pairs = []): Record<string, unknown[]> {
  const sweep = new Map<string, unknown[]>();
  for (const [key, list] of pairs) {
    const values = list.split(SEPARATOR).map((text) => parseSetting(key, text.trim()));
    sweep.set(key, [...(sweep.get(key) ?? []), ...values.map((value) => settingOf(value, key))]);
  }
  return Object.fromEntries(sweep);
}

/** Says what the study will do and how long it will take, and then gives a line per run. */
function narrate(study?: string): Pick<CompareOptions, "onStart" | "onProgress" | "onRun"> {
  let [total, finished] = [0, 0];
  let secondsLeft: number | null = null;
  return {
    onStart({ variants, seeds, runs, updates }: StudyPlan, resumed: number): void {
      [total, finished] = [runs.length, resumed];
      const uniform = variants.every(
        ({ configuration }) => configuration.training.updates === updates,
      );
      note(
        `Comparing ${formatCount(variants.length, "variant")} over ${formatCount(seeds, "seed")}: ` +
          `${formatCount(total, "run")}${uniform ? ` of ${formatCount(updates, "update")}` : ""}`,
      );
      if (study === undefined) note("To be able to resume the study, give --study <file>");
      else if (resumed > 0) note(`${study} already holds ${resumed} of them`);
    },
    onProgress(progress: StudyProgress): void {
      if (secondsLeft === null && progress.secondsLeft !== null)
        note(`This will take about ${formatSeconds(progress.secondsLeft)}`);
      ({ secondsLeft } = progress);
    },
    onRun({ variant, scores }: RunResult): void {
      const outcome = scores ? `MAE ${formatNumber(scores.mae)}` : "failed";
      const left = ++finished < total && secondsLeft ? `, ${formatSeconds(secondsLeft)} left` : "";
      note(`${finished}/${total} ${variant}: ${outcome}${left}`);
    },
  };
}

/** `indeqs compare`. */
export async function run(readings: string[], flags: Flags, ranks: Ranks): Promise<void> {
  const { control, seeds, study, device, threads } = flags;
  const options: CompareOptions = {
    ...(await gatherSettings(flags)),
    variants: flags.variants?.flatMap((list) => list.split(",")).map((name) => name.trim()),
    sweep: parseSweep(flags.sweep),
    control,
    seeds,
    study,
    device,
    threads,
  };
  checkStudy(options);
  if (ranks.isFirst) await checkOutputs([study, flags.report], readings, flags);
  const dataset = await loadFromFlags(readings, flags);
  if (options.training?.maxTime)
    note(
      "The time limit is for one trial of the control, which sets every run's number of updates",
    );
  const result = await compareAmong(ranks, dataset, { ...options, ...narrate(study) });
  if (!ranks.isFirst) return;
  warn(result.warnings);
  if (flags.json) printJson(result);
  else
    print([describeScope(result), formatTable(tabulateStudy(result)), result.verdict].join("\n\n"));
  await saveReport(flags, readings, ({ studyReport }, labels) => studyReport(result, labels));
}
