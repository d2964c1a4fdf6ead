// Counts the arithmetic of a model's dense matrix products, from the shapes in its file.
import { readFileSync } from "node:fs";

function readHeader(file) {
  const bytes = readFileSync(file);
  return JSON.parse(bytes.subarray(8, 8 + Number(bytes.readBigUInt64LE())));
}

/**
 * Floating-point operations in one window's forecast. `evaluations` is the solver's count for it.
 * Activations, sparse products and solver sums are left out, so a share of peak is a lower bound.
 */
export function forwardOperations(file, evaluations) {
  const { __metadata__: metadata, ...tensors } = readHeader(file);
  const { nodes, lookback, horizon, model } = JSON.parse(metadata.spec);
  const decoding = model.decoder === "conv" ? 0 : horizon / (lookback - 1 + horizon);
  const encoder = evaluations * (1 - decoding);

  const usesPerNode = (name) => {
    if (name.startsWith("context.")) return 1 / nodes;
    if (/^(f|g|outer)\.(?!context)/.test(name)) return encoder;
    if (/^decoder\.(in|out)\./.test(name)) return evaluations * decoding;
    return name.startsWith("decoder.read.") ? horizon : 1;
  };
  let products = 0;
  for (const [name, { shape }] of Object.entries(tensors)) {
    if (name.endsWith(".weight")) products += usesPerNode(name) * shape[0] * shape[1];
  }
  if (model.inner === "adaptive") products += encoder * model.width * (nodes + 2 * model.width);
  if (model.headMixing === "learned") products += nodes * tensors["head.send.weight"].shape[1];
  return 2 * nodes * products;
}
