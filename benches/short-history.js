// Scores PeMS08 forecasts from the same test origins, given more and more of their history.
import { loadDataset, train } from "../dist/index.js";
import { pems08 } from "./support/datasets.js";
import { readArguments } from "./support/arguments.js";
import { ON_CPU } from "./support/machine.js";
import { printHeader, printRow } from "./support/markdown.js";

const HISTORIES = { hour: 12, day: 288, week: 2016, fortnight: 4032, all: Infinity };
const HORIZON = 12;

const usage = "node benches/short-history.js <data folder>";
const { positionals, chosen } = readArguments(usage, HISTORIES, 1);
const dataset = await loadDataset(pems08(positionals[0]));
const model = await train(dataset, { training: { maxTime: "30s" }, ...ON_CPU });
const { nodes, readings } = dataset;
const steps = readings.offsets[1];
const at = (step, node) => readings.values[readings.offsets[node] + step];

printHeader(["History", "MAE"]);
for (const name of chosen) {
  let [sum, count] = [0, 0];
  for (let end = Math.ceil(0.8 * steps) + 12; end + HORIZON <= steps; end += 53) {
    const first = Math.max(end - HISTORIES[name], 0);
    const values = new Float64Array((end - first) * nodes.length).map((_, cell) =>
      at(first + Math.floor(cell / nodes.length), cell % nodes.length),
    );
    const start = new Date(readings.times[first]).toISOString().slice(0, 16);
    const recent = await loadDataset({ readings: { nodes, values }, start, every: "5min" });
    for (const { node, origin, time, forecast } of (await model.forecast(recent)).rows) {
      const lead = (Date.parse(time) - Date.parse(origin)) / 300_000;
      const error = Math.abs(forecast - at(end - 1 + lead, nodes.indexOf(node)));
      if (!Number.isNaN(error)) [sum, count] = [sum + error, count + 1];
    }
  }
  printRow([name, (sum / count).toFixed(2)]);
}
