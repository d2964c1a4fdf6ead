// MAE against the number of nodes, on simulated advection.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment, VARIANTS } from "./setup.js";

const SIZES = { 4: 4, 8: 8, 16: 16, 32: 32, 64: 64, 128: 128 };

const { positionals, chosen } = readArguments(
  "node benches/paper/nodes.js <study folder>",
  SIZES,
  1,
);
for (const size of chosen) {
  await runExperiment(positionals[0], `nodes-${size}`, await advection(SIZES[size]), {
    variants: VARIANTS,
  });
}
