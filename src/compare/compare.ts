import { digest } from "../data/digest.js";
import type { Dataset } from "../data/index.js";
import { Ranks } from "../machine/ranks.js";
import { DataIdentity } from "../train/identity.js";
import { StudyFile } from "./file.js";
import type { CompareOptions } from "./options.js";
import { Pace } from "./pace.js";
import { checkStudy, planStudy, runKey, sharedSettings } from "./plan.js";
import { runOne } from "./run.js";
import type { Study } from "./summary.js";

/**
 * Trains variants with the same splits, seeds and number of updates, and compares their errors on
 * the test split. By default it asks whether the dataset's graph helps.
 */
export function compare(dataset: Dataset, options: CompareOptions = {}): Promise<Study> {
  return compareAmong(Ranks.alone, dataset, options);
}

/** The same, with the runs dealt out to the ranks a round at a time. The first rank keeps the file. */
export async function compareAmong(
  ranks: Ranks,
  dataset: Dataset,
  options: CompareOptions,
): Promise<Study> {
  checkStudy(options);
  const { study, threads, device, signal, onStart, onProgress, onRun } = options;
  const identity = new DataIdentity(dataset);
  await ranks.requireSame(async () => ({
    ...(await identity.sharedFacts()),
    "their settings": digest({ ...options, threads: undefined }),
  }));
  const file =
    study !== undefined && ranks.isFirst
      ? await StudyFile.open(study, identity, sharedSettings(options))
      : null;
  const plan = await ranks.fromFirst(() => planStudy(dataset, options, file?.updates));
  const [results] = await ranks.gather(file?.resume(plan) ?? []);
  const finished = new Set(results.map(runKey));
  const pending = plan.runs.filter((run) => !finished.has(runKey(run)));
  const resumed = plan.runs.length - pending.length;
  onStart?.(structuredClone(plan), resumed);

  // Loaded here, so that only a study pays for the statistics library.
  const { summarizeStudy } = await import("./summary.js");
  const pace = new Pace(
    pending.filter((_, index) => index % ranks.count === ranks.rank),
    resumed,
  );
  for (let first = 0; first < pending.length; first += ranks.count) {
    const run = pending.at(first + ranks.rank);
    const own =
      run &&
      runOne(dataset, plan, run, {
        threads,
        device,
        signal,
        onProgress: ({ fraction }) => onProgress?.(pace.at(fraction)),
      });
    // A failure waits until the round's other runs are saved, and then ends every rank.
    const round = (await ranks.gather(await own?.catch(() => null))).filter((result) => !!result);
    results.push(...round);
    await ranks.fromFirst(async () => {
      for (const result of round) {
        await file?.add(result);
        onRun?.(structuredClone(result));
      }
    });
    await own;
    await ranks.gather(null);
    if (run) pace.finish();
  }
  return summarizeStudy(plan, results);
}
