/** What `train` and `demo` both show of a run. */
import type { Dataset, Model, TrainingPlan, TrainOptions } from "../index.js";
import { train } from "../train/train.js";
import { describeDevice, describeSetup, describeSize } from "../text/describe.js";
import { formatCount, formatFacts, formatNumber, formatSeconds } from "../text/format.js";
import { withProgress } from "./progress.js";
import { note, warn } from "./terminal.js";

const ENDINGS = {
  finished: "Finished",
  early: "Stopped early",
  cancelled: "Interrupted",
  diverged: "Diverged",
};

/** Prints what a run chose. */
export function notePlan({
  nodes,
  edges,
  step,
  configuration,
  splits,
  warnings,
  device,
  resumed,
}: TrainingPlan): void {
  const data = describeSize(nodes, edges, step);
  const facts = { data, ...describeSetup(configuration, splits), device: describeDevice(device) };
  formatFacts(facts).forEach(note);
  if (resumed) note("Continuing from the checkpoint");
  warn(warnings);
}

/** Trains with a progress display, and says how the run ended. */
export async function trainVisibly(dataset: Dataset, options: TrainOptions): Promise<Model> {
  const model = await withProgress((onProgress) => train(dataset, { ...options, onProgress }));
  const { stopped, updates, epochs, seconds, validationMae, gradient } = model.report!;
  warn(model.report!.warnings.filter(({ code }) => code === "CHECKPOINT_FAILED"));
  const { parameters, members } = model.info;
  note(
    `${ENDINGS[stopped]} after ${formatCount(updates, "update")} (${Number(epochs.toPrecision(3))} epochs) in ${formatSeconds(seconds)}: ` +
      `${parameters} parameters in ${formatCount(members, "network")}, ${gradient} gradients, validation MAE ${formatNumber(validationMae)}`,
  );
  return model;
}
