// Runs a resumable study, and prints it as a Markdown table with each variant's CPU time.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeScope, tabulateStudy } from "../../dist/compare/table.js";
import { compare } from "../../dist/index.js";
import { table } from "../support/markdown.js";

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Options of `compare` that keep each run's CPU time in a file, and the means of those times. */
function cpuClock(file) {
  const times = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  let start;
  const onStart = () => (start = cpuSeconds());
  const onRun = ({ variant, repeat }) => {
    (times[variant] ??= [])[repeat] = cpuSeconds() - start;
    writeFileSync(file, JSON.stringify(times));
    onStart();
  };
  const meanOf = (name) => times[name].reduce((sum, time) => sum + time) / times[name].length;
  return { callbacks: { onStart, onRun }, meanOf };
}

/** Runs whatever the study `name` in `folder` still lacks, and prints its table. */
export async function runStudy(folder, name, dataset, options) {
  mkdirSync(folder, { recursive: true });
  const { callbacks, meanOf } = cpuClock(join(folder, `${name}.cpu.json`));
  const study = await compare(dataset, {
    ...options,
    ...callbacks,
    study: join(folder, `${name}.json`),
  });
  console.log(`\n${name}, ${dataset.nodes.length} nodes. ${describeScope(study)}\n`);
  const [header, ...rows] = tabulateStudy(study);
  const timed = rows.map((row) => [...row, meanOf(row[0]).toFixed(1)]);
  console.log(table([...header, "CPU seconds"], timed));
}
