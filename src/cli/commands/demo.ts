import { loadDataset, type RunOptions, simulate } from "../../index.js";
import { summarizeScores, tabulateLeads } from "../../text/describe.js";
import { checkOutputs } from "../outputs.js";
import { saveReport } from "../report.js";
import { note, print } from "../terminal.js";
import { trainVisibly } from "../training.js";

/** `indeqs demo`. */
export async function run({
  seed,
  device,
  threads,
  report = "indeqs-demo.html",
}: RunOptions & { seed?: number; report?: string }): Promise<void> {
  await checkOutputs([report]);
  const simulation = await simulate({ nodes: 16, steps: 3000, seed });
  const { readings, edges } = simulation;
  note(
    `Training on ${readings.times.length} steps of pulses that travel over ${readings.nodes.length} nodes and ${edges.length} edges`,
  );
  const dataset = await loadDataset(simulation);
  const model = await trainVisibly(dataset, {
    horizon: 6,
    quantiles: [0.05, 0.95],
    training: { updates: 600, seed },
    device,
    threads,
  });
  const evaluation = await model.evaluate(dataset, { device, threads });
  print(`${summarizeScores(evaluation)}\n\n${tabulateLeads(evaluation)}`);
  await saveReport({ report, title: "Simulated pulses" }, [], ({ modelReport }, labels) =>
    modelReport(model, dataset, { ...labels, evaluation, device, threads }),
  );
  note("To train on your own data, see: indeqs train --help");
}
