import { describe, expect, test } from "vitest";
import { expectError, expectFinite } from "../support/expect.js";
import {
  iso,
  network,
  NODES,
  noise,
  predict,
  PRESETS,
  quickModel,
  range,
  rows,
} from "../support/network.js";

/** Rain is noise, and each reading is its node's rain in that same step: only a forecast of rain helps. */
const rain = (shape = {}) => rows({ to: 210, value: noise, ...shape });
const catchment = (options) =>
  network({ value: (step, node) => 5 + 10 * noise(step, node) }, options);

describe.each(PRESETS)("covariates, %s preset", (preset) => {
  test("past covariates, per node or for the network, and attributes reach the forecast", async () => {
    const data = ({ wet = 1, warm = 1, area = 1 }) =>
      catchment({
        covariates: {
          rain: rain({ value: (step, node) => wet * noise(step, node) }),
          temperature: rain({ nodes: ["value"], value: (step) => warm * Math.sin(step) }),
        },
        attributes: NODES.map((node, index) => ({ node, area: index ** area })),
      });
    const model = await quickModel(preset, {}, data({}));
    expect(model.info.covariates).toEqual(["rain", "temperature"]);
    const plain = await predict(model, data({}));
    expect(await predict(model, data({ wet: 2 }))).not.toEqual(plain);
    expect(await predict(model, data({ warm: 2 }))).not.toEqual(plain);
    expect(await predict(await quickModel(preset, {}, data({ area: 2 })), data({}))).not.toEqual(
      plain,
    );
    await expectError(model.forecast(await catchment({})), "COVARIATE_REQUIRED", /rain/);
  });

  test("a future covariate drives the forecast, whose scores are labelled", async () => {
    const settings = { horizon: 1, training: { updates: 200, batchSize: 8, learningRate: 0.02 } };
    const data = await catchment({ futureCovariates: { rain: rain() } });
    const model = await quickModel(preset, settings, data);
    const { label, mae } = await model.evaluate(data);
    expect(model.info).toMatchObject({
      futureCovariates: ["rain"],
      configuration: { model: { decoder: "cde" } },
    });
    expect(label).toBe("perfect-forecast hindcast");
    // Without the rain, no forecast of a uniform value from 5 to 15 has an MAE under 2.5.
    expect(mae).toBeLessThan(1.5);
  });
});

test("a missing future covariate is named by node, time and column", async () => {
  const model = await quickModel("default", {}, catchment({ futureCovariates: { rain: rain() } }));
  const short = rain({
    value: (step, node) => (node === 2 && step > 200 ? null : noise(step, node)),
  });
  const data = await catchment({ futureCovariates: { rain: short } });
  const error = await expectError(model.forecast(data), "FUTURE_COVARIATE_MISSING");
  expect(error.details).toEqual({ node: "c", time: iso(201), column: "rain" });
  expect((await model.forecast(data, { at: ["1h"] })).times).toEqual([iso(200)]);
});

test("each window uses the latest issue at or before its origin", async () => {
  const issues = (changed) => {
    const issue = (issued) =>
      range(issued + 1, issued + 10).map((step) => ({
        issued: iso(issued),
        time: iso(step),
        value: noise(step) + (issued === changed ? 3 : 0),
      }));
    return catchment({
      futureCovariates: { rain: range(0, 34).flatMap((index) => issue(6 * index)) },
    });
  };
  const model = await quickModel("default", {}, issues(null));
  expect((await model.evaluate(await issues(null))).label).toBe("hindcast");
  const after = (changed) => predict(model, issues(changed), { origin: iso(185) });
  expect(await after(186)).toEqual(await after(null));
  expect(await after(174)).toEqual(await after(null));
  expect(await after(180)).not.toEqual(await after(null));
});

test("a covariate at a finer step is refused unless it is aggregated", async () => {
  const model = await quickModel("default", {}, catchment({ covariates: { rain: rain() } }));
  const halves = {
    rain: rows({
      from: -1,
      to: 399,
      time: (half) => iso(half / 2),
      value: (half, node) => noise(Math.ceil(half / 2), node) / 2,
    }),
  };
  await expectError(
    model.forecast(await catchment({ covariates: halves })),
    "STEP_MISMATCH",
    /aggregate/,
  );
  const summed = await catchment({ covariates: halves, aggregate: { rain: "sum" } });
  expect(await predict(model, summed)).toEqual(
    await predict(model, catchment({ covariates: { rain: rain() } })),
  );
  await expectFinite(await quickModel("default", {}, summed), summed);
});
