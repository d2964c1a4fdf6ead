// MAE and CPU time against the solver and its step size, for the outer variant on a cubic path.
import { readArguments } from "../support/arguments.js";
import { advection, runExperiment } from "./setup.js";

/** By method: its steps per data step. The first is the control. */
const SUBSTEPS = { rk4: [1, 2], heun: [1, 2, 4], euler: [1, 2, 4], dopri5: [1] };

const usage = "node benches/paper/solvers.js <study folder>";
const { positionals, chosen } = readArguments(usage, SUBSTEPS, 1);
const variants = chosen.flatMap((method) =>
  SUBSTEPS[method].map((substeps) => ({
    name: `${method} substeps=${substeps}`,
    settings: { model: { path: "natural" }, solver: { method, substeps } },
  })),
);
await runExperiment(positionals[0], "solvers", await advection(8), { variants });
