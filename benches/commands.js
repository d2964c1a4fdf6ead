// Times whole commands on simulated networks of several sizes, with and without their reports.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readArguments } from "./support/arguments.js";
import { COMMAND, scratchFolder, THREADS } from "./support/machine.js";
import { duration, printHeader, printRow } from "./support/markdown.js";

/** By name: nodes, steps, and the updates of each training run. */
const SIZES = { small: [12, 500, 20], long: [30, 100_000, 20], wide: [5000, 400, 2] };

const ON_CPU = `--device cpu --threads ${THREADS}`;
const TRAINING = `readings.csv --edges edges.csv --config settings.yaml ${ON_CPU}`;
const LINES = {
  check: "check readings.csv --edges edges.csv",
  train: `train ${TRAINING} --out model`,
  "train --report": `train ${TRAINING} --out model --report page.html`,
  forecast: `forecast model readings.csv --out out.csv ${ON_CPU}`,
  "forecast --report": `forecast model readings.csv --out out.csv --report page.html ${ON_CPU}`,
  evaluate: `evaluate model readings.csv ${ON_CPU}`,
  "evaluate --report": `evaluate model readings.csv --report page.html ${ON_CPU}`,
  "evaluate --forecasts": `evaluate model readings.csv --forecasts out.csv ${ON_CPU}`,
  "compare, 4 runs": `compare ${TRAINING} --seeds 1 --study study.json`,
  "compare, all resumed": `compare ${TRAINING} --seeds 1 --study study.json --report page.html`,
};

const { chosen } = readArguments("node benches/commands.js", SIZES, 0);

function seconds(line, cwd) {
  const started = performance.now();
  execFileSync(process.execPath, [COMMAND, ...line.split(" ")], { cwd, stdio: "pipe" });
  return (performance.now() - started) / 1000;
}

const folders = chosen.map((name) => {
  const [folder, [nodes, steps, updates]] = [scratchFolder(), SIZES[name]];
  seconds(`simulate --nodes ${nodes} --steps ${steps} --out .`, folder);
  writeFileSync(join(folder, "settings.yaml"), `training: { updates: ${updates} }`);
  return folder;
});
printHeader([
  "Command",
  ...chosen.map((name) => `${SIZES[name][0]} nodes × ${SIZES[name][1]} steps`),
]);
for (const [name, line] of Object.entries(LINES)) {
  printRow([name, ...folders.map((folder) => duration(seconds(line, folder)))]);
}
