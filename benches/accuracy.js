// Trains with the defaults under time limits, and prints the test scores. It takes about 50 minutes.
import { loadDataset, simulate, train } from "../dist/index.js";
import { danube, danubeWeather, pems08 } from "./support/datasets.js";
import { printHeader, printRow, readArguments, THREADS } from "./support/report.js";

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
const past = (folder) => ({ ...danube(folder), covariates: danubeWeather(folder) });
const future = (folder) => ({ ...danube(folder), futureCovariates: danubeWeather(folder) });
const advection = () => simulate({ nodes: 64, steps: 10_000, seed: 1 });
const RIVER = { lookback: 14, horizon: 5 };
const INTERVALS = { quantiles: [0.05, 0.95] };

/** By name: the data, the time limit, and any other settings. */
const ROWS = {
  "pems08-quick": [pems08, "30s"],
  pems08: [pems08, "10min"],
  "pems08-no-seasonal": [pems08, "20min", { model: { seasonal: false } }],
  "pems08-half-dropped": [halfOfPems08, "10min"],
  "pems08-no-copies": [withoutCopies, "30s"],
  "pems08-intervals": [pems08, "30s", INTERVALS],
  "danube-past-weather": [past, "2min", RIVER],
  "danube-future-weather": [future, "2min", RIVER],
  "danube-intervals": [past, "30s", { ...RIVER, ...INTERVALS }],
  "danube-paper": [danube, "2min", { ...RIVER, preset: "paper" }],
  advection: [advection, "1min"],
  "advection-uninformed": [advection, "1min", { preset: "paper", model: { outer: "none" } }],
};

const { positionals, chosen } = readArguments("node benches/accuracy.js <data folder>", ROWS, 1);
printHeader([
  ...["Row", "Limit", "Seconds", "Members", "Steps read", "MAE", "RMSE", "MAE at one step"],
  ...["Coverage", "Ridge MAE", "Persistence MAE"],
]);
for (const name of chosen) {
  const [source, maxTime, settings] = ROWS[name];
  const dataset = await loadDataset(await source(positionals[0]));
  const model = await train(dataset, { ...settings, training: { maxTime }, threads: THREADS });
  const { mae, rmse, byLead, coverage, baselines } = await model.evaluate(dataset);
  const format = (score) => score.toPrecision(4);
  printRow([
    ...[name, maxTime, model.report.seconds.toFixed(0), model.info.members, model.info.history],
    ...[mae, rmse, byLead[0].mae].map(format),
    coverage === null ? "" : `${(100 * coverage).toFixed(1)}%`,
    ...[baselines.ridge.mae, baselines.persistence.mae].map(format),
  ]);
  model.close();
}
