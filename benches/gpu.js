// Checks a GPU against the CPU, and times it beside the peers.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { markdown, passes } from "./gpu/report.js";
import { PEERS, PRECISIONS, timedRows } from "./gpu/rows.js";
import { variants } from "./gpu/variants.js";
import { checkAgreement } from "./speed/agreement.js";
import { runProcess } from "./speed/processes.js";
import { scratchFolder } from "./support/machine.js";

const NAMES = Object.keys(variants({}));

const USAGE = `Usage: node benches/gpu.js --device <cuda or wgpu> [options]

  --python <interpreter>  One with torch, jax, diffrax, scipy and safetensors. The default is python3.
  --peers <device>        Where the peers run: cuda, the default, cpu or none.
  --data <folder>         Holds pems08/. Without it, the data is synthetic and of that shape.
  --only <names>          Separated by commas: ${NAMES.join(", ")}.
  --skip <checks|times>   Leaves out one half.
  --minutes <number>      The limit for the whole run, 8 by default. A task gets a quarter at most.
  --small                 Tiny sizes, to try this command on a software driver.

The exit status is 1 if indeqs fails or differs from the CPU, but not if it is slow or a peer fails.`;

function parseCommandLine() {
  const { values } = parseArgs({
    options: {
      device: { type: "string" },
      python: { type: "string", default: "python3" },
      peers: { type: "string", default: "cuda" },
      data: { type: "string" },
      only: { type: "string", default: NAMES.join() },
      skip: { type: "string" },
      minutes: { type: "string", default: "8" },
      small: { type: "boolean", default: false },
    },
  });
  const names = values.only.split(",");
  const rules = [
    [["cuda", "wgpu"].includes(values.device), "--device must be cuda or wgpu."],
    [["cuda", "cpu", "none"].includes(values.peers), "--peers must be cuda, cpu or none."],
    [[undefined, "checks", "times"].includes(values.skip), "--skip must be checks or times."],
    [names.every((name) => NAMES.includes(name)), "--only has an unknown name."],
    [Number.isFinite(+values.minutes) && values.minutes > 0, "--minutes must be above 0."],
    [!(values.small && values.data), "--small cannot go with --data."],
    [values.skip !== "checks" || names.some((name) => name in timedRows({})), "Nothing is left."],
  ];
  for (const [kept, message] of rules) if (!kept) throw new Error(message);
  return { ...values, names };
}

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** What a command prints, or else its `problem`. */
function attempt(label, command, { minutes }, environment) {
  const seconds = Math.min(60 * minutes - process.uptime(), (60 * minutes) / 4);
  if (seconds <= 0) return { problem: "no time was left" };
  try {
    return runProcess(label, command, { seconds, environment });
  } catch ({ message, cause }) {
    console.error(message);
    return { problem: (cause || message).slice(0, 240).replaceAll("|", "/") };
  }
}

function runIndeqs(task, name, options, folder) {
  const parameters = [beside("gpu/task.js"), task, name, JSON.stringify(options), folder];
  return attempt(`${task} ${name}`, [process.execPath, ...parameters], options);
}

/** Times a peer. Its gradient must match that of the row's first peer with the right forecasts. */
function runPeer(row, name, precision, options) {
  const command = [options.python, beside("peers/run_gpu.py"), name, row.folder, precision];
  // JAX then fails where it would take the CPU in silence.
  const environment = { JAX_PLATFORMS: options.peers };
  const peer = attempt(`time ${row.name}, ${name}, ${precision}`, command, options, environment);
  if (!peer.problem) {
    const first = row.peers.find(({ problem }) => !problem) ?? peer;
    // That one's forecasts have passed under their own limit.
    const peers = { "the first peer": { ...first, difference: 0 }, [name]: peer };
    try {
      checkAgreement(row.name, peers, PRECISIONS[precision]);
    } catch ({ message }) {
      peer.problem = message;
    }
  }
  return { name, precision, ...peer };
}

/** What matters most comes first, in case the time runs out. */
function measure(options, folder) {
  const chosen = (half) => (options.skip === half ? [] : options.names);
  const checks = Object.fromEntries(
    chosen("checks").map((name) => [name, runIndeqs("check", name, options, folder)]),
  );
  const timed = timedRows(options);
  const rows = chosen("times")
    .filter((name) => name in timed)
    .map((name) => {
      const own = join(folder, name);
      mkdirSync(own);
      const indeqs = runIndeqs("time", name, options, own);
      return { name, title: timed[name].title, folder: own, indeqs, peers: [] };
    });
  const contested = rows.filter(({ name, indeqs }) => timed[name].peers && !indeqs.problem);
  for (const precision of options.peers === "none" ? [] : Object.keys(PRECISIONS)) {
    for (const peer of Object.keys(PEERS)) {
      for (const row of contested) row.peers.push(runPeer(row, peer, precision, options));
    }
  }
  return { checks, rows };
}

let options;
try {
  options = parseCommandLine();
} catch ({ message }) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}
const folder = scratchFolder();
const { checks, rows } = measure(options, folder);
console.log(markdown({ checks, rows }, options));
const failed = !Object.values(checks).every(passes) || rows.some(({ indeqs }) => indeqs.problem);
console.log(failed ? "\nindeqs FAILED." : "\nindeqs had no failure.");
process.exitCode = failed ? 1 : 0;
