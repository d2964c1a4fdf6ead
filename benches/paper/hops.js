// MAE against the highest power of the adjacency matrix, on simulated advection.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment } from "./setup.js";

const HOPS = { inner: [1, 2, 3, 4], outer: [1, 2, 3, 4] };

const { positionals, chosen } = readArguments("node benches/paper/hops.js <study folder>", HOPS, 1);
const dataset = await advection(16);
for (const variant of chosen) {
  const options = { variants: [variant], sweep: { "model.hops": HOPS[variant] } };
  await runExperiment(positionals[0], "hops", dataset, options);
}
