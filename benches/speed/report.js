// The results as Markdown.
import { duration, NONE, table } from "../support/markdown.js";

const COLUMNS = {
  "PyTorch, torchcde": ["torchcde"],
  "JAX, diffrax": ["diffrax"],
  "Hand-tuned JAX": ["scan"],
  "Hand-tuned PyTorch": ["tuned", "port"],
};

function peerCells(peers, format) {
  const cell = (names) => names.map((name) => peers[name]).find(Boolean);
  return Object.values(COLUMNS)
    .map(cell)
    .map((peer) => (peer ? format(peer) : NONE));
}

function timeRow({ title, indeqs, peers }, task, gigaflops) {
  const { seconds, windows, operations } = indeqs[task];
  const fastest = Math.min(...Object.values(peers).map((peer) => peer[task].seconds));
  return [
    `${title}: ${task === "training" ? "training step" : "inference"} (${windows} windows)`,
    duration(seconds),
    ...peerCells(peers, (peer) => duration(peer[task].seconds)),
    `${(fastest / seconds).toFixed(1)}×`,
    operations === null ? NONE : `${Math.round(operations / seconds / gigaflops / 1e7)}%`,
  ];
}

function memoryRow({ title, indeqs, peers }) {
  const megabytes = ({ peakMegabytes }) => `${Math.round(peakMegabytes)} MB`;
  return [title, megabytes(indeqs), ...peerCells(peers, megabytes)];
}

function settingRow({ title, peers }) {
  const split = ({ shard, workers }) => `${workers} × ${shard}`;
  const describe = ({ training, inference, difference }) =>
    `${split(training)}; ${split(inference)}; ${difference.toExponential(0)}`;
  return [title, ...peerCells(peers, describe)];
}

export function markdown({ machine, rows }) {
  const { cpu, simd, threads, node, versions, gigaflops } = machine;
  const [library, rate] = Object.entries(gigaflops).sort((a, b) => b[1] - a[1])[0];
  const software = Object.entries({ Node: node, ...versions }).map((entry) => entry.join(" "));
  const peers = Object.keys(COLUMNS);
  return [
    `${cpu} (${simd}), ${threads} threads. ${software.join(", ")}.`,
    `The fastest f32 matrix product, ${library}'s, runs at ${Math.round(rate)} GFLOP/s.`,
    table(
      ["Work", "indeqs", ...peers, "Against the fastest", "Share of that rate"],
      rows.flatMap((row) => ["training", "inference"].map((task) => timeRow(row, task, rate))),
    ),
    table(["Peak memory in training", "indeqs", ...peers], rows.map(memoryRow)),
    "Each peer's fastest split into workers × windows, for training and for inference, and the " +
      "root mean square by which its scaled forecasts differ from those of indeqs:",
    table(["Work", ...peers], rows.map(settingRow)),
  ].join("\n\n");
}
