// The paper's variants and the decoders, on the Danube and PeMS08.
import { loadDataset } from "../../dist/index.js";
import { danube, pems08, RIVER } from "../support/datasets.js";
import { readArguments } from "../support/arguments.js";
import { runExperiment, VARIANTS } from "./setup.js";

const DATASETS = {
  danube: [danube, { ...RIVER, training: { updates: 3000 } }],
  pems08: [pems08, { seeds: 1 }],
};

/** Variants and decoders. `cde` runs for one variant: driven by time alone, it equals `ode`. */
const COMPARISONS = [
  [VARIANTS, ["conv"]],
  [VARIANTS, ["ode"]],
  [["uninformed"], ["conv", "ode"]],
  [["inner"], ["conv", "ode"]],
  [["outer"], ["conv", "ode", "cde"]],
];

const usage = "node benches/paper/real.js <study folder> <data folder>";
const { positionals, chosen } = readArguments(usage, DATASETS, 2);
for (const name of chosen) {
  const [source, settings] = DATASETS[name];
  const dataset = await loadDataset(source(positionals[1]));
  for (const [variants, decoders] of COMPARISONS) {
    const sweep = { "model.decoder": decoders };
    const options = { ...settings, variants, sweep };
    await runExperiment(positionals[0], name, dataset, options);
  }
}
