// Times one row: `measure.js <row> <folder>`. Prints the figures as JSON, in the table's order.
import { execFileSync } from "node:child_process";
import { createWriteStream, writeFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { loadDataset, simulate, train } from "../../dist/index.js";
import { COMMAND } from "../support/machine.js";
import { ROWS, USUAL } from "./rows.js";

const STEP = 300_000;
const START = Date.UTC(2024, 0, 1);

const [name, folder] = process.argv.slice(2);
const { nodes, steps, updates, gaps, jitter, threads, settings } = { ...USUAL, ...ROWS[name] };
process.chdir(folder);

/** The last result, and the median milliseconds of as many runs as fit into `budget`. */
async function timed(work, budget = 0) {
  const runs = [];
  for (let total = 0; ; total += runs.at(-1)) {
    const started = performance.now();
    const result = await work();
    runs.push(performance.now() - started);
    if (total + runs.at(-1) > budget) return [result, runs.sort((a, b) => a - b)[runs.length >> 1]];
  }
}

/** A fixed number between 0 and 1 for each cell. */
const chance = (cell) => ((cell * cell) % 1009) / 1009;
const date = (step) => new Date(START + Math.round(step * STEP)).toISOString();

/** A wide table or, where each reading has its own time, a long one. */
function* lines({ nodes: ids, values }, first) {
  yield jitter > 0 ? "time,node,value\n" : `time,${ids.join()}\n`;
  for (let step = first; step < steps; step++) {
    const cell = (node) => step * nodes + node;
    const text = (node) => (chance(cell(node)) < gaps ? "" : values[cell(node)].toFixed(3));
    const own = (id, node) => `${date(step + jitter * chance(cell(node)))},${id},${text(node)}\n`;
    yield jitter > 0
      ? ids.map(own).join("")
      : `${date(step)},${ids.map((_, node) => text(node))}\n`;
  }
}

const [{ readings, edges }, simulating] = await timed(() => simulate({ nodes, steps }));
await pipeline(lines(readings, 0), createWriteStream("all.csv"));
await pipeline(lines(readings, Math.max(steps - 288, 0)), createWriteStream("day.csv"));
writeFileSync("edges.csv", ["from,to,weight", ...edges].join("\n"));

const files = { readings: "all.csv", edges: "edges.csv", every: "5min" };
const [dataset, loading] = await timed(() => loadDataset(files));
// With no validation split, the run's checks are free and time its updates.
const configuration = {
  ...settings,
  split: [1, 0, 0],
  training: { ...settings?.training, updates, shards: 2 },
};
const [model, training] = await timed(() =>
  train(dataset, { ...configuration, threads, device: "cpu" }),
);
const [first, last] = [model.report.history[0], model.report.history.at(-1)];
const update = (1000 * (last.seconds - first.seconds)) / (last.updates - first.updates);

const period = { from: date(steps - 24 - Math.min(steps / 3, Math.ceil(20_000 / nodes))), threads };
const [{ windows }, evaluating] = await timed(() => model.evaluate(dataset, period), 200);
const day = await loadDataset({ readings: "day.csv" }, model.schema);
const [, forecasting] = await timed(() => model.forecast(day, { threads }), 300);
const peak = process.resourceUsage().maxRSS / 1024;

writeFileSync("settings.json", JSON.stringify(configuration));
const command = (line) => () =>
  execFileSync(process.execPath, [COMMAND, ...line.split(" "), "--threads", `${threads}`], {
    stdio: "pipe",
  });
const [, trainCommand] = await timed(
  command("train all.csv --edges edges.csv --every 5min --config settings.json --out model"),
);
const [, forecastCommand] = await timed(command("forecast model day.csv --out out.csv"), 500);

console.log(
  JSON.stringify([
    ...[simulating, loading, training - updates * update, update, evaluating / windows],
    ...[forecasting, peak, trainCommand, forecastCommand],
  ]),
);
