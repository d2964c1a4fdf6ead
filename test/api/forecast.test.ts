import { describe, expect, test } from "vitest";
import { expectClose, expectError } from "../support/expect.js";
import {
  allHindcasts,
  clockFeatures,
  codes,
  flow,
  iso,
  network,
  noise,
  predict,
  PRESETS,
  quickModel,
  statuses,
} from "../support/network.js";

const model = await quickModel();

describe("the origin", () => {
  test("is the latest step at which most nodes report", async () => {
    const forecast = await model.forecast(
      await network({ value: (step, node) => (step > 195 && node > 0 ? null : flow(step, node)) }),
    );
    expect(forecast).toMatchObject({
      origin: iso(195),
      times: [iso(196), iso(197), iso(198)],
      warnings: [{ code: "ORIGIN_LAGS", details: { nodes: ["a"] } }],
    });
    expect(forecast.rows[0]).toEqual({
      node: "a",
      origin: iso(195),
      time: iso(196),
      forecast: expect.any(Number),
      lastReading: iso(195),
      status: "ok",
    });
  });

  test("is pointed out when slow clocks hold it behind the fast ones", async () => {
    const value = (step, node) => (node > 0 && step % 6 > 0 ? null : flow(step, node));
    const lags = async (to, options = {}) =>
      (await model.forecast(await network({ to, value }), options)).warnings.filter(
        ({ code }) => code === "ORIGIN_LAGS",
      );
    expect(await lags(198)).toMatchObject([
      { message: expect.stringMatching(`${iso(192)}.*origin.*${iso(197)}`) },
    ]);
    expect([await lags(194), await lags(198, { origin: iso(192) })]).toEqual([[], []]);
  });

  test("is answered or refused, never replaced", async () => {
    const data = await network();
    const late = await model.forecast(data, { origin: iso(230) });
    expect([late.origin, ...statuses(late)]).toEqual([
      iso(230),
      "stale",
      "stale",
      "stale",
      "stale",
    ]);
    const error = await expectError(
      model.forecast(data, { origin: iso(100.5) }),
      "ORIGIN_OFF_GRID",
    );
    expect(error.details.nearest).toEqual([iso(100), iso(101)]);
    await expectError(model.forecast(data, { origin: "soon" }), "INVALID_TIME");
  });

  test("may be written as the data's times are", async () => {
    const seconds = (step) => Date.parse(iso(step)) / 1000;
    const data = await network({ time: seconds }, { timeFormat: "epoch-seconds" });
    for (const origin of [seconds(150), iso(150)])
      expect((await model.forecast(data, { origin })).origin).toBe(iso(150));
  });

  test("with too little history says how much is needed", async () => {
    const error = await expectError(
      model.forecast(await network({ from: 196 })),
      "TOO_LITTLE_HISTORY",
      iso(194),
    );
    expect(error.details).toEqual({ needed: 6, found: 4 });
    await expectError(model.forecast(await network(), { origin: iso(-50) }), "TOO_LITTLE_HISTORY");
  });
});

test("with seasonal controls, a forecast equals evaluate's, given the history that it asks for", async () => {
  const data = await network({ to: 1500 });
  const seasonal = await quickModel("default", { model: clockFeatures() }, data);
  const scored = (await allHindcasts(seasonal, data)).filter(({ origin }) => origin === iso(1400));
  const forecast = await seasonal.forecast(
    await network({ from: 1401 - seasonal.info.history, to: 1401 }),
  );
  expect(forecast.warnings).toEqual([]);
  expect(scored).toHaveLength(12);
  expectClose(
    forecast.rows.map((row) => row.forecast),
    scored.map((row) => row.forecast),
  );
});

describe("leads", () => {
  test.each(["ode", "cde"])(
    "the %s decoder answers between steps, and warns beyond the horizon",
    async (decoder) => {
      const [data, continuous] = [
        await network(),
        await quickModel("default", { model: { decoder } }),
      ];
      const forecast = await continuous.forecast(data, { at: ["90min", "7min", "2h", "5h"] });
      expect(forecast.times).toEqual(["2022-01-11T07:07:00Z", iso(200.5), iso(201), iso(204)]);
      expect(forecast.warnings).toMatchObject([
        { code: "LEAD_EXTRAPOLATED", details: { lead: "5h" } },
      ]);
      expect(forecast.rows[2].forecast).toBeCloseTo((await predict(continuous, data))[1], 4);
      expect(new Set(forecast.rows.map((row) => row.forecast)).size).toBe(16);
    },
  );

  test("the conv decoder answers whole steps, and names the decoders for the rest", async () => {
    const [data, discrete] = [await network(), await quickModel("paper")];
    expect(await predict(discrete, data, { node: "a", at: ["2h"] })).toEqual([
      (await predict(discrete, data))[1],
    ]);
    for (const lead of ["90min", "4h"]) {
      await expectError(discrete.forecast(data, { at: [lead] }), "LEAD_UNAVAILABLE", /ode or cde/);
    }
  });

  test("a bad lead or option is refused", async () => {
    const data = await network();
    await expectError(model.forecast(data, { at: ["-1h"] }), "INVALID_DURATION");
    await expectError(model.forecast(data, { at: ["100y"] }), "INVALID_OPTION");
    await expectError(model.forecast(data, { orgin: iso(100) }), "INVALID_OPTION", /orgin/);
  });
});

describe("status", () => {
  const lagging = network({
    value: (step, node) => (node === 1 && step > 195 ? null : flow(step, node)),
  });

  test("a node whose last reading is old is stale", async () => {
    const forecast = await model.forecast(await lagging);
    expect(statuses(forecast)).toEqual(["ok", "stale", "ok", "ok"]);
    expect(forecast.rows[3].lastReading).toBe(iso(195));
    expect(codes(forecast)).toEqual(["NODE_STALE"]);
  });

  test("maxAge counts from the origin if one is given, and else from the present", async () => {
    const under = async (options) => statuses(await model.forecast(await lagging, options));
    expect(await under({ origin: iso(199), maxAge: "4h" })).toEqual(["ok", "ok", "ok", "ok"]);
    expect(await under({ origin: iso(199), maxAge: "3h" })).toEqual(["ok", "stale", "ok", "ok"]);
    expect(await under({ maxAge: "4h" })).toEqual(["stale", "stale", "stale", "stale"]);
  });

  test("a wild reading marks the nodes whose forecasts it moves, and no others", async () => {
    const ending = (last) =>
      network({ value: (step, node) => (step === 199 && node === 0 ? last : flow(step, node)) });
    const [wild, without] = [
      await model.forecast(await ending(1e5)),
      await predict(model, ending(null)),
    ];
    const moved = wild.rows.filter(
      (row, index) => row.node !== "a" && Math.abs(row.forecast - without[index]) > 2,
    );
    expect(moved.length).toBeGreaterThan(0);
    for (const { node, status } of moved) {
      expect(status).toBe("out-of-range");
      expect(wild.warnings[0].details.moved).toContain(node);
    }
    expect(wild.warnings[0].message).toMatch(/: "a". .*move the forecasts of "[bcd]"/);
    expect(statuses(await model.forecast(await ending(39)))).toEqual([
      "out-of-range",
      "ok",
      "ok",
      "ok",
    ]);
  });

  test("a changed unit is flagged, never clipped", async () => {
    const inUnit = (factor) =>
      network({ value: (step, node) => flow(step, node) * ([factor, 0.001][node] ?? 1) });
    const forecast = await model.forecast(await inUnit(1000));
    expect(statuses(forecast)).toEqual([
      "out-of-range",
      "out-of-range",
      "out-of-range",
      "out-of-range",
    ]);
    expect(codes(forecast)).toEqual(["READING_OUT_OF_RANGE"]);
    expect((await predict(model, inUnit(2000)))[0]).toBeGreaterThan(
      1.5 * forecast.rows[0].forecast,
    );
  });
});

test.each(PRESETS)(
  "with wild weights, quantiles never cross and stay non-negative, %s preset",
  async (preset) => {
    const data = await network({ value: (step, node) => Math.max(0, 10 * noise(step, node) - 5) });
    const settings = {
      quantiles: [0.05, 0.5, 0.6, 0.95],
      split: [0.8, 0, 0.2],
      training: { updates: 2, learningRate: 0.5, averaging: 0 },
    };
    const wild = await quickModel(preset, settings, data);
    for (let origin = 170; origin < 200; origin++) {
      for (const row of (await wild.forecast(data, { origin: iso(origin) })).rows) {
        const levels = [0, ...settings.quantiles.map((level) => row[`q${level}`])];
        expect(levels).toEqual(levels.toSorted((first, second) => first - second));
        expect(row.forecast).toBeGreaterThanOrEqual(0);
      }
    }
  },
);
