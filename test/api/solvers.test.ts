import { describe, expect, test } from "vitest";
import { expectClose, expectError, expectFinite } from "../support/expect.js";
import {
  allHindcasts,
  flow,
  iso,
  network,
  predict,
  PRESETS,
  quickModel,
} from "../support/network.js";

const data = await network({ to: 100 });
const ADAPTIVE = ["bosh3", "dopri5", "tsit5"];
const training = { updates: 3, batchSize: 2 };

describe.each(PRESETS)("solvers, %s preset", (preset) => {
  test.each(["euler", "midpoint", "heun", "rk4", ...ADAPTIVE])(
    "%s trains the same model with each gradient method",
    async (method) => {
      const run = async (gradient) => {
        const model = await quickModel(preset, { solver: { method, gradient }, training }, data);
        expect(model.report.gradient).toBe(gradient);
        return predict(model, data);
      };
      const direct = await run("direct");
      expectClose(await run("checkpoint"), direct, 2);
      if (ADAPTIVE.includes(method)) expectClose(await run("adjoint"), direct, 0);
      else await expectError(run("adjoint"), "CONFIG_CONFLICT", /adaptive/);
    },
  );

  const choices = ["linear", "hermite", "natural"].flatMap((path) =>
    ["conv", "ode", "cde"].map((decoder) => [path, decoder]),
  );
  test.each(choices)("a %s path works with the %s decoder", async (path, decoder) => {
    for (const solver of [{}, { method: "bosh3", gradient: "adjoint" }]) {
      await expectFinite(
        await quickModel(preset, { model: { path, decoder }, solver, training }, data),
        data,
      );
    }
  });

  test.each(["rk4", "dopri5"])(
    "with %s, a window's forecast is the same alone as beside a flood",
    async (method) => {
      const model = await quickModel(preset, { solver: { method }, training }, data);
      const flooded = await network({
        to: 100,
        value: (step, node) => flow(step, node) * (step > 88 ? 30 : 1),
      });
      const together = (await allHindcasts(model, flooded)).filter(
        ({ origin }) => origin === iso(88),
      );
      expectClose(
        together.map(({ forecast }) => forecast),
        await predict(model, flooded, { origin: iso(88) }),
      );
    },
  );
});

test("evaluate reports the solver's steps and evaluations", async () => {
  const work = async (solver) =>
    (await (await quickModel("paper", { solver, training }, data)).evaluate(data)).solver;
  expect(await work({ method: "rk4" })).toEqual({ steps: 5, rejected: 0, evaluations: 20 });
  expect(await work({ method: "heun", substeps: 3 })).toEqual({
    steps: 15,
    rejected: 0,
    evaluations: 30,
  });
  const [loose, tight] = [
    await work({ method: "bosh3" }),
    await work({ method: "bosh3", rtol: 1e-5, atol: 1e-6 }),
  ];
  expect(tight.steps).toBeGreaterThan(loose.steps);
});

test("an exhausted step budget is a coded error with its remedy", async () => {
  const solver = { method: "bosh3", rtol: 1e-9, atol: 1e-9, maxSteps: 2 };
  const error = await expectError(
    quickModel("paper", { solver }, data),
    "SOLVER_STEP_BUDGET",
    /solver\.maxSteps/,
  );
  expect(error.isInputError).toBe(false);
});

/** Each setting, with the value to start from and another. */
const SWITCHES = {
  field: ["gated", "full"],
  inner: ["none", "adaptive"],
  outer: ["learned", "none"],
  direction: ["downstream", "upstream"],
  normalize: [true, false],
  hops: [2, 3],
  context: [4, 0],
  head: [16, 0],
  headMixing: ["learned", "none"],
  decoder: ["cde", "ode"],
  decoderMixing: [false, true],
  lags: [3, 0],
  calendar: [["day"], []],
  seasonal: [true, false],
  scaling: ["node", "asinh"],
  hidden: [8, 13],
  width: [8, 7],
};

test.each(Object.keys(SWITCHES))("the default model changes with model.%s", async (key) => {
  const usual = Object.fromEntries(
    Object.entries(SWITCHES).map(([name, [value]]) => [name, value]),
  );
  const [plain, changed] = [
    await quickModel("default", { model: usual }),
    await quickModel("default", { model: { ...usual, [key]: SWITCHES[key][1] } }),
  ];
  await expectFinite(changed, await network());
  expect(await predict(changed, data)).not.toEqual(await predict(plain, data));
});

test("the automatic gradient method is checkpoint once direct would pass its memory", async () => {
  const chosen = async (memory) => {
    const solver = { gradient: "auto", method: "rk4", substeps: 128, memory };
    const settings = { solver, split: [1, 0, 0], training: { updates: 1, batchSize: 8 } };
    return (await quickModel("paper", settings, data)).report.gradient;
  };
  expect([await chosen(1000), await chosen(1)]).toEqual(["direct", "checkpoint"]);
});
