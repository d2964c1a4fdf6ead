// Times indeqs and its peers on the same work, and prints the ratios.
import { cpus } from "node:os";
import { checkAgreement } from "./speed/agreement.js";
import { runIndeqs, runPython } from "./speed/processes.js";
import { markdown } from "./speed/report.js";
import { ROWS } from "./speed/rows.js";
import { readArguments } from "./support/arguments.js";
import { scratchFolder, simd, THREADS } from "./support/machine.js";

const USAGE = "node benches/speed.js <data folder> [--python <interpreter>] [--json]";
const OPTIONS = {
  python: { type: "string", default: "python3" },
  json: { type: "boolean", default: false },
};

function measureRow(name, { positionals: [data], python }) {
  const folder = scratchFolder();
  const indeqs = runIndeqs(name, data, folder);
  const peers = Object.fromEntries(
    Object.entries(ROWS[name].peers).map(([peer, splits]) => [
      peer,
      runPython(python, "run.py", peer, folder, ...splits.split(" ")),
    ]),
  );
  checkAgreement(name, peers, ROWS[name].limits);
  return { name, title: ROWS[name].title, indeqs, peers };
}

try {
  const options = readArguments(USAGE, ROWS, 1, OPTIONS);
  const machine = {
    cpu: cpus()[0].model,
    simd,
    threads: THREADS,
    node: process.versions.node,
    ...runPython(options.python, "machine.py"),
  };
  const results = { machine, rows: options.chosen.map((name) => measureRow(name, options)) };
  console.log(options.json ? JSON.stringify(results, null, 2) : markdown(results));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
