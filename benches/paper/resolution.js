// MAE against the number of measuring nodes along each edge of one flow.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment, VARIANTS } from "./setup.js";

/** By resolution: the study's name. Uncut edges give the data of `nodes.js`, and share its runs. */
const STUDIES = { 1: "nodes-16", 2: "resolution-2", 4: "resolution-4" };

const usage = "node benches/paper/resolution.js <study folder>";
const { positionals, chosen } = readArguments(usage, STUDIES, 1);
for (const resolution of chosen) {
  const dataset = await advection(16, Number(resolution));
  await runExperiment(positionals[0], STUDIES[resolution], dataset, { variants: VARIANTS });
}
