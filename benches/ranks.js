// Times the command line's training step on one rank and on two, and estimates it on more.
// It needs `npm run build:mpi` and Open MPI.
import { execFileSync } from "node:child_process";
import { readArguments } from "./support/arguments.js";
import { COMMAND, scratchFolder } from "./support/machine.js";
import { duration, table } from "./support/markdown.js";

/** The flags of each model, and the updates that make about ten seconds on one rank. */
const ROWS = { default: ["", 60], paper: ["--preset paper", 10] };
const [NODES, BATCH, REPEATS] = [170, 64, 3];
/** The network that the estimate assumes: 100 Gbit/s, and 5 µs a message. */
const [BYTES_PER_SECOND, LATENCY] = [12.5e9, 5e-6];

const { chosen } = readArguments("node benches/ranks.js", ROWS, 0);
const folder = scratchFolder();
const asRoot = process.getuid() === 0 ? ["--allow-run-as-root"] : [];

function indeqs(line, ranks = 1) {
  const own = [process.execPath, COMMAND, ...line.split(" ").filter(Boolean)];
  const options = { cwd: folder, encoding: "utf8", stdio: "pipe" };
  return execFileSync(
    "mpirun",
    [...asRoot, "--oversubscribe", "--bind-to", "none", "-n", `${ranks}`, ...own],
    options,
  );
}

/** The seconds of the quickest whole command. */
function time(flags, { ranks, updates, batch }) {
  const line =
    "train readings.csv --edges edges.csv --out model --threads 1 --split 0.96,0.02,0.02 " +
    `--set training.batchSize=${batch} --set training.updates=${updates} ${flags}`;
  const once = () => {
    const started = performance.now();
    indeqs(line, ranks);
    return (performance.now() - started) / 1000;
  };
  return Math.min(...Array.from({ length: REPEATS }, once));
}

/** The seconds of an update, without the set-up, and of the whole command. */
function measure(flags, run) {
  const whole = time(flags, run);
  return { whole, step: (whole - time(flags, { ...run, updates: 1 })) / (run.updates - 1) };
}

/** A ring all-reduce of the gradient, after two exchanges of a few numbers. */
function exchange(ranks, bytes) {
  const ring = 2 * (ranks - 1) * (LATENCY + bytes / ranks / BYTES_PER_SECOND);
  return ring + 2 * Math.log2(ranks) * LATENCY;
}

indeqs(`simulate --nodes ${NODES} --steps 1500 --out .`);
for (const name of chosen) {
  const [flags, updates] = ROWS[name];
  const [one, two] = [1, 2].map((ranks) => measure(flags, { ranks, updates, batch: BATCH }));
  const bytes = 4 * JSON.parse(indeqs("info model --json")).parameters;
  const single = measure(flags, { ranks: 1, updates: 20 * updates, batch: 1 }).step;
  const perWindow = (one.step - single) / (BATCH - 1);
  console.log(
    `\n${name}: an update takes ${duration(one.step)} on one rank and ${duration(two.step)} on two ` +
      `(${(one.step / two.step).toFixed(2)}×; the whole command ${(one.whole / two.whole).toFixed(2)}×), ` +
      `and ${duration(single)} for one window. The gradient has ${(bytes / 1e6).toFixed(2)} MB.\n`,
  );
  const estimates = [2, 4, 8, 16, 32, 64].map((ranks) => {
    const step = single + perWindow * (BATCH / ranks - 1) + exchange(ranks, bytes);
    return [ranks, (one.step / step).toFixed(1)];
  });
  console.log(table(["Ranks", `Estimated speed-up, batch ${BATCH}`], estimates));
}
