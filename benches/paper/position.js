// Whether it matters where the graph enters: the paper's variants, and the uninformed one with the
// same graph in one other place. It shares its study with `nodes.js`.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment } from "./setup.js";

const PLACES = ["initial", "control", "decoder"].map((place) => ({
  name: `${place} only`,
  settings: { model: { outer: "none", graphAt: [place] } },
}));

/** By control: the variants that are set against it. */
const AGAINST = {
  uninformed: ["inner", "outer-light", "both", "outer", ...PLACES],
  outer: PLACES,
};

const usage = "node benches/paper/position.js <study folder>";
const { positionals, chosen } = readArguments(usage, AGAINST, 1);
const dataset = await advection(64);
for (const control of chosen) {
  const variants = [control, ...AGAINST[control]];
  await runExperiment(positionals[0], "nodes-64", dataset, { variants, control });
}
