import { describe, expect, test } from "vitest";
import { expectError, expectFinite } from "../support/expect.js";
import {
  codes,
  iso,
  network,
  NODES,
  noise,
  predict,
  PRESETS,
  quickModel,
  range,
  rows,
  statuses,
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

describe("a covariate that falls short", () => {
  const given = (shape) => catchment({ futureCovariates: { rain: rain(shape) } });
  const trained = quickModel("default", {}, given({}));

  test("of the lookback is refused, or makes its node stale", async () => {
    const model = await trained;
    await expectError(model.forecast(await given({ from: 200 })), "PAST_COVARIATE_MISSING", /rain/);
    const value = (step, node) =>
      node === 1 && step > 195 && step < 200 ? null : noise(step, node);
    const forecast = await model.forecast(await given({ value }));
    expect(statuses(forecast)).toEqual(["ok", "stale", "ok", "ok"]);
    expect(forecast.warnings).toMatchObject([
      { code: "COVARIATE_GAPS", details: { node: "b", time: iso(199), column: "rain" } },
      { code: "NODE_STALE" },
    ]);
  });

  test("of a whole period is refused, and of a part is pointed out", async () => {
    const model = await trained;
    await expectError(model.evaluate(await given({ to: 150 })), "FUTURE_COVARIATE_MISSING");
    await expectError(quickModel("default", {}, given({ from: 150 })), "FUTURE_COVARIATE_MISSING");
    expect(codes(await model.evaluate(await given({ to: 185 })))).toContain("COVARIATE_GAPS");
    expect(codes((await quickModel("default", {}, given({ from: 50 }))).report)).toContain(
      "COVARIATE_GAPS",
    );
    expect([...codes(model.report), ...codes(await model.evaluate(await given({})))]).toEqual([]);
  });

  test("is told apart from one that is far out of range, which cannot blow up", async () => {
    const model = await quickModel("default", { model: { scaling: "asinh" } }, given({}));
    const value = (step, node) => noise(step, node) * (node === 3 && step >= 200 ? 10_000 : 1);
    const forecast = await model.forecast(await given({ value }));
    expect(statuses(forecast)).toEqual(Array(4).fill("out-of-range"));
    expect(forecast.warnings[0].details).toEqual({ nodes: ["d"], moved: ["a", "b", "c"] });
    expect(codes(forecast)).toEqual(["COVARIATE_OUT_OF_RANGE"]);
    expect(Math.max(...forecast.rows.map((row) => row.forecast))).toBeLessThan(1e6);
  });
});
