// Judges the results, and gives them as Markdown.
import { cpus } from "node:os";
import { duration, NONE, table } from "../support/markdown.js";
import { PEERS, TARGETS } from "./rows.js";

/**
 * Each error's title, and its bounds for fixed and for adaptive steps, which rounding can move.
 * AdamW magnifies the rounding of gradients that are near zero.
 */
const ERRORS = {
  training: ["Training", 5e-3, 5e-2],
  scores: ["Scores", 1e-3, 5e-3],
  toCpu: ["To the CPU", 1e-4, 2e-3],
  toGpu: ["From the CPU", 1e-4, 2e-3],
};

const CHECKS_NOTE =
  "Training: how far the forecasts of the device's model are from those of the CPU's, over how " +
  "far training moved them. Scores: the largest relative difference of a loss or an MAE. To and " +
  "from the CPU: the largest relative change of a forecast when a saved model changes device.";

const TIMES_NOTE =
  "indeqs computes in f32. Its time is a mean that includes preparing and uploading each batch. " +
  "A peer's is its best stretch, on one batch that stays on the device; tf32 lets its matrix " +
  "products use TF32. The start is set-up and compiling, less any kernels that were cached. The " +
  "difference is the root mean square from the CPU's scaled forecasts.";

function judge({ errors, adaptive }) {
  return Object.entries(ERRORS).map(([name, [, ...bounds]]) => {
    // JSON has null for what is not finite.
    const [error, bound] = [errors[name] ?? NaN, bounds[Number(adaptive)]];
    const within = error <= bound;
    const text = `${error.toExponential(1)} ${within ? "≤" : ">"} ${bound.toExponential(0)}`;
    return { within, text };
  });
}

export function passes(check) {
  return !check.problem && judge(check).every(({ within }) => within);
}

function checkRow([name, check]) {
  const cells = check.problem ? Object.keys(ERRORS).fill(NONE) : judge(check).map((e) => e.text);
  return [name, ...cells, passes(check) ? "passed" : `FAILED ${check.problem ?? ""}`.trim()];
}

function timeRows({ title, indeqs, peers }) {
  const row = (who, { seconds, compiling, difference, problem }) => [
    who,
    seconds ? duration(seconds) : NONE,
    seconds ? `${compiling.toFixed(1)} s` : NONE,
    problem ?? difference?.toExponential(0) ?? NONE,
  ];
  return [
    row(`**${title}**: indeqs`, indeqs),
    ...peers.map((peer) => row(`${PEERS[peer.name]}, ${peer.precision}`, peer)),
  ];
}

/** A step's target is met only if every peer was timed with TF32, its fastest. */
function stepTarget({ title, indeqs, peers }) {
  const timed = peers.filter(({ problem }) => !problem).sort((a, b) => a.seconds - b.seconds);
  const against = (peer) =>
    peer ? `${(peer.seconds / indeqs.seconds).toFixed(2)}× ${PEERS[peer.name]}` : "no peer";
  const strict = timed.find(({ precision }) => precision === "f32");
  const complete = timed.filter((peer) => peer.precision === "tf32").length;
  const missed = timed[0]?.seconds < TARGETS.speedUp * indeqs.seconds;
  return [
    `${title}: training step`,
    `${duration(indeqs.seconds)}: ${against(timed[0])} (in f32, ${against(strict)})`,
    `${TARGETS.speedUp}× the fastest peer`,
    missed ? "missed" : complete === Object.keys(PEERS).length ? "met" : "open: peers are missing",
  ];
}

function epochTarget({ title, indeqs: { seconds, updates, whole } }) {
  return [
    `${title}: epoch of ${updates} updates`,
    `${duration(updates * seconds)} (${duration(whole)} with set-up and validation)`,
    `under ${TARGETS.epochSeconds} s`,
    updates * seconds < TARGETS.epochSeconds ? "met" : "missed",
  ];
}

function targetRows(rows, options) {
  const applies = !options.small && options.peers === "cuda";
  return rows
    .filter(({ indeqs }) => !indeqs.problem)
    .map((row) => (row.indeqs.updates ? epochTarget(row) : stepTarget(row)))
    .map((cells) => (applies ? cells : cells.with(-1, NONE)));
}

export function markdown({ checks, rows }, options) {
  const results = [...Object.values(checks), ...rows.map(({ indeqs }) => indeqs)];
  const device = results.find((result) => result.device)?.device;
  const software = new Set(rows.flatMap(({ peers }) => peers.flatMap((p) => p.software ?? [])));
  const titles = Object.values(ERRORS).map(([title]) => title);
  const checked = [
    table(["Against the CPU", ...titles, "Result"], Object.entries(checks).map(checkRow)),
    CHECKS_NOTE,
  ];
  const timed = [
    table(["Training", "Step", "Start", "Difference"], rows.flatMap(timeRows)),
    TIMES_NOTE,
    table(["Work", "indeqs", "Target on an H100", "Result"], targetRows(rows, options)),
  ];
  return [
    [
      `${options.device}: ${device ? `${device.name} (${device.kind})` : "no device"}`,
      `${cpus().length} × ${cpus()[0].model}`,
      `Node ${process.versions.node}`,
      ...software,
      options.data ? "PeMS08" : "synthetic data",
    ].join("; "),
    ...(Object.keys(checks).length > 0 ? checked : []),
    ...(rows.length > 0 ? timed : []),
  ].join("\n\n");
}
