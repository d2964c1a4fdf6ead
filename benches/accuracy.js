// Trains with the defaults under time limits, and prints the test scores. It takes about 50 minutes
// per seed.
import jstat from "jstat";
import { loadDataset, simulate, train } from "../dist/index.js";
import { danube, danubeWeather, danubeWithPastWeather, pems08, RIVER } from "./support/datasets.js";
import { readArguments } from "./support/arguments.js";
import { THREADS } from "./support/machine.js";
import { printHeader, printRow } from "./support/markdown.js";

const WEEK = 7 * 288;

/** PeMS08 less the readings that `isBlanked(track, step)` picks, as inputs and as targets. */
const pems08Without = (isBlanked) => async (folder) => {
  const { start, every } = pems08(folder);
  const { nodes, edges, readings } = await loadDataset(pems08(folder));
  const tracks = nodes.map((_, node) => readings.values.subarray(readings.offsets[node]));
  const values = new Float64Array(readings.values.length).map((_, cell) => {
    const [step, track] = [Math.floor(cell / nodes.length), tracks[cell % nodes.length]];
    return isBlanked(track, step) ? NaN : track[step];
  });
  const named = edges.map(([from, to]) => [nodes[from], nodes[to]]);
  return { readings: { nodes, values }, edges: named, start, every };
};

let state = 1;
const halfOfPems08 = pems08Without(() => (state = (state * 48271) % 2147483647) < 2 ** 30);
const withoutCopies = pems08Without((track, step) => track[step] === track[step - WEEK]);
const future = (folder) => ({ ...danube(folder), futureCovariates: danubeWeather(folder) });
const advection = () => simulate({ nodes: 64, steps: 10_000, seed: 1 });
const INTERVALS = { quantiles: [0.05, 0.95] };

/** By name: the data, the time limit, and any other settings. */
const ROWS = {
  "pems08-quick": [pems08, "30s"],
  pems08: [pems08, "10min"],
  "pems08-no-seasonal": [pems08, "20min", { model: { seasonal: false } }],
  "pems08-half-dropped": [halfOfPems08, "10min"],
  "pems08-no-copies": [withoutCopies, "30s"],
  "pems08-intervals": [pems08, "30s", INTERVALS],
  "danube-past-weather": [danubeWithPastWeather, "2min", RIVER],
  "danube-no-ensemble": [danubeWithPastWeather, "2min", { ...RIVER, training: { members: 1 } }],
  "danube-future-weather": [future, "2min", RIVER],
  "danube-intervals": [danubeWithPastWeather, "30s", { ...RIVER, ...INTERVALS }],
  "danube-paper": [danube, "2min", { ...RIVER, preset: "paper" }],
  advection: [advection, "1min"],
  "advection-uninformed": [advection, "1min", { preset: "paper", model: { outer: "none" } }],
};

/** One run's figures, in the order of the table's columns. */
async function measure(dataset, settings) {
  const model = await train(dataset, { ...settings, device: "cpu" });
  const { mae, rmse, byLead, coverage, baselines } = await model.evaluate(dataset, {
    threads: settings.threads,
  });
  const figures = [
    ...[model.report.seconds, model.info.members, model.info.history, mae, rmse, byLead[0].mae],
    ...[coverage && 100 * coverage, baselines.ridge.mae, baselines.persistence.mae],
  ];
  model.close();
  return figures;
}

/** The mean over the seeds and, where they differ, their sample standard deviation. */
function summarize(values) {
  if (values.includes(null)) return "";
  const mean = Number(jstat.mean(values).toPrecision(4));
  if (new Set(values).size === 1) return mean;
  return `${mean} ± ${Number(jstat.stdev(values, true).toPrecision(2))}`;
}

const usage = "node benches/accuracy.js <data folder> [--seeds <count>] [--threads <count>]";
const options = {
  seeds: { type: "string", default: "3" },
  threads: { type: "string", default: `${THREADS}` },
};
const { positionals, chosen, seeds, threads } = readArguments(usage, ROWS, 1, options);
printHeader(
  [
    ...["Row", "Limit", "Seconds", "Members", "Steps read", "MAE", "RMSE", "MAE at one step"],
    ...["Coverage, %", "Ridge MAE", "Persistence MAE"],
  ],
  threads,
);
for (const name of chosen) {
  const [source, maxTime, settings] = ROWS[name];
  const dataset = await loadDataset(await source(positionals[0]));
  const runs = [];
  for (let seed = 0; seed < Number(seeds); seed++) {
    runs.push(
      await measure(dataset, {
        ...settings,
        threads: Number(threads),
        training: { ...settings?.training, maxTime, seed },
      }),
    );
  }
  const columns = runs[0].map((_, column) => runs.map((run) => run[column]));
  printRow([name, maxTime, ...columns.map(summarize)]);
}
