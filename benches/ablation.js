// Removes each of the default model's additions in turn, and compares with the whole model.
// A study's runs form no ensemble, so `accuracy.js` has the row for that addition.
import { loadDataset } from "../dist/index.js";
import { runStudy } from "./paper/study.js";
import { danubeWithPastWeather, pems08, RIVER } from "./support/datasets.js";
import { readArguments } from "./support/arguments.js";

const SEEDS = 3;

/** By addition: the settings that remove it, or that put the paper's part in its place. */
const WITHOUT = {
  "gated field": { model: { field: "full" } },
  "learned outer mixing": { model: { outer: "graph" } },
  "continuous decoder": { model: { decoder: "conv" } },
  scaling: { model: { scaling: "node" } },
  context: { model: { context: 0 } },
  calendar: { model: { calendar: [] } },
  "seasonal controls": { model: { seasonal: false } },
  head: { model: { head: 0 } },
  lags: { model: { lags: 0 } },
  "head mixing": { model: { headMixing: "none" } },
  neighbours: { model: { neighbours: 0 } },
  balance: { training: { balance: false } },
  blanking: { training: { blanking: 0 } },
  averaging: { training: { averaging: 0 } },
};

/** By name: the data, its settings, and the addition that the defaults do not use on it. */
const DATASETS = {
  danube: [danubeWithPastWeather, { ...RIVER, training: { updates: 2000 } }, "seasonal controls"],
  pems08: [pems08, { training: { updates: 1000 } }, "neighbours"],
};

const usage = "node benches/ablation.js <study folder> <data folder>";
const { positionals, chosen } = readArguments(usage, DATASETS, 2);
for (const name of chosen) {
  const [source, task, unused] = DATASETS[name];
  const removals = Object.entries(WITHOUT)
    .filter(([addition]) => addition !== unused)
    .map(([addition, settings]) => ({ name: `no ${addition}`, settings }));
  await runStudy(positionals[0], `ablation-${name}`, await loadDataset(source(positionals[1])), {
    ...task,
    variants: [{ name: "default" }, ...removals, "absent", "shuffled"],
    control: "default",
    seeds: SEEDS,
    threads: 1,
  });
}
