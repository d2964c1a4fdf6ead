import { createHash } from "node:crypto";
import { inBlocks } from "../blocks.js";
import type { Dataset } from "./types.js";

/** A digest of all that a run reads of a dataset, but for its edges. */
export async function digestData(dataset: Dataset): Promise<string> {
  const { nodes, attributes, readings, covariates, futureCovariates } = dataset;
  const { every, timezone, aggregate } = dataset.options;
  const names = [[...covariates.keys()], [...futureCovariates.keys()]];
  const hash = createHash("sha256");
  hash.update(JSON.stringify([nodes, attributes, names, every, timezone, aggregate]));
  for (const series of [readings, ...covariates.values(), ...futureCovariates.values()]) {
    const { times, starts, offsets, values, issued = new Float64Array() } = series;
    hash.update(JSON.stringify([series.nodes, series.kind]));
    for (const array of [times, starts, offsets, values, issued])
      await inBlocks(array.length, 1, (from, to) => hash.update(array.subarray(from, to)));
  }
  return hash.digest("hex");
}

/** A digest of plain data. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
