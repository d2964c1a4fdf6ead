import { expect, test } from "vitest";
import { loadDataset } from "../../src/index.js";
import { planTraining } from "../../src/train/plan.js";
import { expectError } from "../support/expect.js";
import { codes, iso, network, quickModel, small } from "../support/network.js";

test("the default split of 17,856 steps gives the 3,548 test windows of the PeMS08 papers", async () => {
  const data = await loadDataset({
    readings: { nodes: ["a"], values: new Float64Array(17_856).map((_, step) => step % 7) },
  });
  const { plan } = await planTraining(data, { lookback: 12, horizon: 12 });
  expect(plan.splits.test).toEqual({ windows: 3548, periods: [["14285", "17855"]] });
  expect(plan.splits.validation.periods).toEqual([["10714", "14284"]]);
});

test("two times start the validation and the test split", async () => {
  const { plan } = await planTraining(
    await network(),
    small("default", { split: [iso(100), iso(150)] }),
  );
  expect(Object.values(plan.splits).map(({ periods }) => periods)).toEqual([
    [[iso(0), iso(99)]],
    [[iso(100), iso(149)]],
    [[iso(150), iso(199)]],
  ]);
  for (const split of [
    [iso(150), iso(100)],
    [iso(100), iso(300)],
    [0.8, 0.2],
  ]) {
    await expectError(
      planTraining(await network(), { split }),
      "CONFIG_INVALID",
      /within the data/,
    );
  }
});

test("evaluate scores only what follows the data that the model learned from, in any file", async () => {
  const model = await quickModel();
  const period = async (shape, options = {}) => model.evaluate(await network(shape), options);
  expect(await period({})).toMatchObject({
    from: iso(160),
    to: iso(199),
    windows: 32,
    warnings: [],
  });
  expect(await period({ from: 140, to: 400 })).toMatchObject({ from: iso(160), to: iso(399) });
  expect(await period({ from: 300, to: 400 })).toMatchObject({ from: iso(300), windows: 92 });
  await expectError(period({ to: 165 }), "NOTHING_TO_SCORE", /needs 9 steps, but the data has 5/);

  const inSample = await period({}, { from: iso(10), to: iso(50) });
  expect(inSample).toMatchObject({ from: iso(10), to: iso(50), windows: 33 });
  expect(codes(inSample)).toEqual(["SCORES_IN_SAMPLE"]);
});

test("with no validation split, the run says so", async () => {
  const model = await quickModel("default", { split: [0.8, 0, 0.2] });
  expect(codes(model.report)).toEqual(["NO_VALIDATION"]);
  expect(model.report.validationMae).toBeNull();
});

test("refit learns from the newest data, and holds out a tenth in blocks", async () => {
  const data = await network({ to: 2000 });
  const { training } = await planTraining(data, small("default", { refit: true }));
  expect(training.validation).toEqual([
    [1000, 1050],
    [1250, 1300],
    [1500, 1550],
    [1750, 1800],
  ]);
  expect(training.train).toEqual([
    [0, 1000],
    [1050, 1250],
    [1300, 1500],
    [1550, 1750],
    [1800, 2000],
  ]);

  const model = await quickModel("default", { refit: true, quantiles: [0.1, 0.9] }, data);
  expect(model.report).toMatchObject({ validationWindows: 168, trainingWindows: 1760 });
  await expectError(model.evaluate(data), "NOTHING_TO_SCORE");
  expect((await model.evaluate(await network({ to: 2100 }))).from).toBe(iso(2000));
});
