import { loadDataset, type RunOptions, simulate } from "../../index.js";
import { summarizeScores, tabulateLeads } from "../describe.js";
import { note, print } from "../terminal.js";
import { trainVisibly } from "../training.js";

/** `indeqs demo`. */
export async function run({
  seed,
  device,
  threads,
}: RunOptions & { seed?: number }): Promise<void> {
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
  note("To train on your own data, see: indeqs train --help");
}
