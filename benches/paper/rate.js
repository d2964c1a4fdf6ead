// Whether the variants' ranking depends on the learning rate. `nodes.js` has the rate between these.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment, VARIANTS } from "./setup.js";

const RATES = { 0.003: 0.003, 0.03: 0.03 };

const { positionals, chosen } = readArguments(
  "node benches/paper/rate.js <study folder>",
  RATES,
  1,
);
const dataset = await advection(64);
for (const rate of chosen) {
  await runExperiment(positionals[0], `rate-${rate}`, dataset, {
    variants: VARIANTS,
    training: { learningRate: RATES[rate] },
  });
}
