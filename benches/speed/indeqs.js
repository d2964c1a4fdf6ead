// Times indeqs on one row: `indeqs.js <row> <data folder> <job folder>`. Prints JSON.
import { train } from "../../dist/index.js";
import { ON_CPU } from "../support/machine.js";
import { forwardOperations } from "./arithmetic.js";
import { writeJob } from "./job.js";
import { ROWS } from "./rows.js";
import { arrange } from "./work.js";

/** The rule of `benches/peers/timing.py` for when to stop repeating. */
function isEnough(runs) {
  return runs.reduce((sum, seconds) => sum + seconds, 0) >= (runs.length >= 2 ? 1.5 : 4);
}

/** Times the stretches between a run's reports, which come after every update that is slow. */
async function timeTraining(dataset, options) {
  const [runs, perUpdate, stop] = [[], [], new AbortController()];
  let last;
  const onProgress = (progress) => {
    if (last && progress.updates > last.updates) {
      runs.push(progress.seconds - last.seconds);
      perUpdate.push(runs.at(-1) / (progress.updates - last.updates));
    }
    last = progress;
    if (isEnough(runs)) stop.abort();
  };
  const model = await train(dataset, { ...options, onProgress, stop: stop.signal });
  return { model, seconds: Math.min(...perUpdate) };
}

async function bestSeconds(work) {
  const runs = [];
  while (!isEnough(runs)) {
    const started = performance.now();
    await work();
    runs.push((performance.now() - started) / 1000);
  }
  return Math.min(...runs);
}

const [name, data, folder] = process.argv.slice(2);
const { load, windows } = ROWS[name];
const dataset = await load(data);
const work = arrange(ROWS[name], dataset);

const { model, seconds: trainingSeconds } = await timeTraining(dataset, {
  ...work.options,
  ...ON_CPU,
});
const peakMegabytes = process.resourceUsage().maxRSS / 1024;

// `evaluate` is the API's way to forecast many windows. It also scores three baselines.
const period = { ...work.period, ...ON_CPU };
const { solver } = await model.evaluate(dataset, period);
const inferenceSeconds = await bestSeconds(() => model.evaluate(dataset, period));

const file = await writeJob(folder, { model, dataset, work }, ON_CPU);

const { configuration } = model.info;
const batch = configuration.training.batchSize;
const operations = forwardOperations(file, solver.evaluations);
console.log(
  JSON.stringify({
    training: {
      seconds: trainingSeconds,
      windows: batch,
      // A backward pass is two products for each forward one. The adjoint's steps are not reported.
      operations: model.report.gradient === "adjoint" ? null : 3 * batch * operations,
    },
    inference: { seconds: inferenceSeconds, windows, operations: windows * operations },
    peakMegabytes,
    evaluations: solver.evaluations,
  }),
);
