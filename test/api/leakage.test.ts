import { describe, expect, test } from "vitest";
import { splitModelFile, workspace } from "../support/files.js";
import {
  clockFeatures,
  flow,
  iso,
  network,
  noise,
  predict,
  PRESETS,
  quickModel,
  rows,
} from "../support/network.js";

const { bytesOf } = workspace();
/** A model file's header, whose entries come in any order, and the bytes of its tensors. */
async function contentOf(model) {
  const { header, weights } = splitModelFile(await bytesOf(model));
  return { header, weights: weights.toString("base64") };
}
const STEPS = 24 * 25;

/** Three weeks and more of hourly readings with a past covariate, each changed by `change`. */
function history(change = (value) => value) {
  const rain = rows({
    to: STEPS,
    value: (step, node) => change(noise(step, node + 4), step, node),
  });
  return network(
    { to: STEPS, value: (step, node) => change(flow(step, node), step, node) },
    { covariates: { rain } },
  );
}

describe.each(PRESETS)("leakage, %s preset", (preset) => {
  test("multiplying the test period by 1,000 leaves weights and metadata bit-identical", async () => {
    const run = async (factor) => {
      const data = history((value, step) => (step >= 0.8 * STEPS ? factor * value : value));
      return contentOf(
        await quickModel(preset, { quantiles: [0.1, 0.9], model: clockFeatures(preset) }, data),
      );
    };
    expect(await run(1000)).toEqual(await run(1));
  });

  test.each(["linear", "hermite", "natural"])(
    "nothing after the origin reaches a forecast on a %s path",
    async (path) => {
      // A horizon past a day is where seasonal controls could read beyond the origin.
      const model = await quickModel(
        preset,
        { horizon: 26, model: { path, ...clockFeatures(preset) }, training: { updates: 3 } },
        history(),
      );
      for (const origin of [100, 550]) {
        const after = (change) =>
          history((value, step, node) => {
            if (node === 1 && Math.abs(step - origin) < 3) return null;
            return step > origin ? change(value) : value;
          });
        const options = { origin: iso(origin) };
        const expected = await predict(
          model,
          after((value) => value),
          options,
        );
        expect(
          await predict(
            model,
            after((value) => 50 * value + 1),
            options,
          ),
        ).toEqual(expected);
        expect(
          await predict(
            model,
            after(() => null),
            options,
          ),
        ).toEqual(expected);
      }
    },
  );

  test("a reading between the origin and the next step does not reach the forecast", async () => {
    const model = await quickModel(preset, { model: clockFeatures(preset) }, history());
    const late = (factor) =>
      network(
        {
          to: STEPS,
          time: (step) => iso(step + 0.25),
          value: (step, node) => flow(step, node) * (step >= 550 ? factor : 1),
        },
        { covariates: { rain: rows({ to: STEPS, value: noise }) } },
      );
    const from = (origin, factor) => predict(model, late(factor), { origin: iso(origin) });
    expect(await from(550, 50)).toEqual(await from(550, 1));
    expect(await from(551, 50)).not.toEqual(await from(551, 1));
  });

  test("the same seed gives the same model on any number of threads, and another seed does not", async () => {
    const run = async (seed, threads) =>
      contentOf(await quickModel(preset, { threads, training: { seed } }));
    const first = await run(1, 1);
    expect(await run(1, 3)).toEqual(first);
    expect((await run(2, 1)).weights).not.toEqual(first.weights);
  });
});
