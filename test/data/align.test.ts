import { describe, expect, test } from "vitest";
import {
  alignDataset,
  checkFutureCovariates,
  defaultOrigin,
  lastReadings,
  loadDataset,
} from "../../src/data/index.js";
import { file, forModel, prepare, range, regular, tracks } from "./support.js";

const START = "2024-01-01T00:00Z";
const daily = regular(START, 1440, range(6));
const hourlyRain = regular(START, 60, range(72), "rain");
const three = file("time,A,B,C\n0,1,2,3\n1,4,5,6\n2,7,8,9\n");

describe("new data for a model", () => {
  test("an absent sensor gets an empty track, and it and an unknown one are named", async () => {
    const data = await forModel(await prepare({ readings: three }), {
      readings: file("time,D,C,A\n7,1,2,3\n"),
    });
    expect(tracks(data.input.readings)).toEqual([[[0, 3]], [], [[0, 2]]]);
    expect(data.warnings).toMatchObject([
      { code: "NODE_ABSENT", details: { nodes: ["B"] } },
      { code: "NODE_UNKNOWN", details: { nodes: ["D"] } },
    ]);
    expect(data.timeline.format(0)).toBe("7");
  });

  test("the model's zone and missing values apply whether or not loading knew them", async () => {
    const readings = file("time,A\n2024-07-01 10:00,1\n2024-07-01 11:00,-1\n2024-07-01 12:00,3\n");
    const model = await prepare({ readings, timezone: "Europe/Berlin", missing: -1 });
    for (const dataset of [
      await loadDataset({ readings }),
      await loadDataset({ readings }, model.schema),
    ]) {
      expect((await alignDataset(dataset, model.schema, { horizon: 2 })).input).toEqual(
        model.input,
      );
    }
  });

  test("further missing values add to the model's", async () => {
    const readings = file("time,A\n0,1\n1,0\n2,-1\n3,3\n");
    const { schema } = await prepare({ readings, missing: 0 });
    for (const known of [schema, undefined]) {
      const dataset = await loadDataset({ readings, missing: -1 }, known);
      const { input } = await alignDataset(dataset, schema, { horizon: 2 });
      expect(input.readings.values.filter(Number.isFinite)).toEqual(Float64Array.of(1, 3));
    }
  });

  test("a remembered column or filter may be absent", async () => {
    const { schema } = await prepare({
      readings: file("time,kind,A,B\n0,x,1,2\n1,x,1,2\n"),
      filter: { kind: "x" },
      columns: { time: "time" },
    });
    expect((await loadDataset({ readings: file("step,A\n2,1\n") }, schema)).nodes).toEqual(["A"]);
  });

  test("the grid can reach past the readings", async () => {
    const { dataset, schema } = await prepare({ readings: daily });
    const { input } = await alignDataset(dataset, schema, { horizon: 3, until: "2024-01-10" });
    expect([input.steps, input.clock.length]).toEqual([10, 13]);
  });

  test("readings at another step or of another kind", async () => {
    const model = await prepare({ readings: daily });
    const hourly = regular(START, 60, range(48));
    await expect(forModel(model, { readings: hourly })).rejects.toMatchObject({
      code: "STEP_MISMATCH",
    });
    const combined = await forModel(model, { readings: hourly, aggregate: { readings: "mean" } });
    expect(tracks(combined.input.readings)).toEqual([
      [
        [0, 11.5],
        [1, 35.5],
      ],
    ]);
    expect(
      (await forModel(model, { readings: regular(START, 2880, range(6)) })).warnings,
    ).toMatchObject([{ code: "STEP_DIFFERS" }]);
    await expect(forModel(model, { readings: three })).rejects.toMatchObject({
      code: "TIME_KIND_MISMATCH",
    });
    await expect(
      forModel(model, { readings: regular(START, 1440, [1], "Z") }),
    ).rejects.toMatchObject({ code: "NO_MATCHING_NODES" });
  });
});

describe("covariates", () => {
  test("one column that is no node serves the whole network, and a future one is also past", async () => {
    const data = await prepare({
      readings: three,
      covariates: { soil: three },
      futureCovariates: { rain: file("time,mm\n0,1\n1,2\n") },
    });
    expect(data.schema.past).toMatchObject([
      { name: "rain", networkWide: true },
      { name: "soil", networkWide: false },
    ]);
    expect([...data.input.past, ...data.input.future].map(({ starts }) => starts.length)).toEqual([
      1, 3, 1,
    ]);
    expect(data.perfectForecast).toBe(true);
    await expect(forModel(data, { readings: three })).rejects.toMatchObject({
      code: "COVARIATE_REQUIRED",
    });
    await expect(
      forModel(data, { readings: three, futureCovariates: { rain: three } }),
    ).rejects.toMatchObject({ code: "COVARIATE_FORM" });
  });

  test("another step is refused unless aggregate says how", async () => {
    const finer = { readings: daily, covariates: { rain: hourlyRain } };
    await expect(prepare(finer)).rejects.toThrow(/step is 1h.*1d.*aggregate/);
    const model = await prepare({
      readings: daily,
      covariates: { rain: regular(START, 1440, range(6), "rain") },
    });
    await expect(forModel(model, finer)).rejects.toMatchObject({ code: "STEP_MISMATCH" });
    expect(
      tracks((await forModel(model, { ...finer, aggregate: { rain: "max" } })).input.past[0]),
    ).toEqual([
      [
        [0, 23],
        [1, 47],
        [2, 71],
      ],
    ]);
    const coarser = {
      readings: daily,
      covariates: { rain: regular(START, 2880, range(6), "rain") },
      aggregate: { rain: "sum" as const },
    };
    await expect(forModel(model, coarser)).rejects.toMatchObject({ code: "STEP_MISMATCH" });
  });

  test.each([
    ["sum", 10],
    ["mean", 2.5],
    ["min", 1],
    ["max", 4],
    ["last", 4],
  ] as const)("%s uses only readings up to the knot", async (how, expected) => {
    const rain = regular("2024-01-01T00:15Z", 15, [1, 2, 3, 4, 1000, 1000], "rain");
    const { input } = await prepare({
      readings: regular(START, 60, range(3)),
      covariates: { rain },
      aggregate: { rain: how },
    });
    expect(tracks(input.past[0])).toEqual([[[1, expected]]]);
  });

  test("a day that has barely begun is left out, for each sensor by its own clock", async () => {
    const readings = range(72).map((hour) => ({
      time: new Date(Date.UTC(2024, 0, 1, hour)),
      A: 1,
      B: hour < 50 ? 2 : null,
      C: hour % 12 === 3 ? 3 : null,
    }));
    const { input } = await prepare({ readings, every: "1d", aggregate: { readings: "mean" } });
    expect(tracks(input.readings).map(({ length }) => length)).toEqual([3, 2, 3]);
  });

  test("days are combined into calendar months, for readings and covariates alike", async () => {
    const days = range(100).map((day) => ({ time: new Date(Date.UTC(2024, 0, 1 + day)), A: 1 }));
    const { input, timeline } = await prepare({
      readings: days,
      covariates: { rain: days },
      every: "1mo",
      aggregate: { readings: "sum", rain: "sum" },
    });
    expect(timeline.format(0)).toBe("2024-01-01");
    for (const series of [input.readings, input.past[0]])
      expect(tracks(series)[0]).toEqual([...[31, 29, 31].entries()]);
  });

  test("a date takes the hours of its own day, however many", async () => {
    const { input } = await prepare({
      readings: file("date,A\n2022-03-26,1\n2022-03-27,1\n2022-03-28,1\n"),
      covariates: { rain: regular("2022-03-26T00:00+01:00", 60, Array(71).fill(1), "rain") },
      aggregate: { rain: "sum" },
      timezone: "Europe/Berlin",
    });
    expect(tracks(input.past[0])).toEqual([
      [
        [0, 24],
        [1, 23],
        [2, 24],
      ],
    ]);
  });

  test("an hourly model learns a day's value when the day ends", async () => {
    const { input } = await prepare({
      readings: regular(START, 60, range(100)),
      covariates: { rain: daily },
    });
    expect(tracks(input.past[0])[0].slice(0, 25)).toEqual(
      range(25).map((hour) => [24 + hour, Number(hour === 24)]),
    );
  });

  test.each([
    ["2024-01", "2024-02", "2024-03", "2024-04", "2024-05"],
    ["2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30", "2024-05-31"],
  ])(
    "a month such as %s holds over itself if future, and from its end if past",
    async (...months) => {
      const { input, timeline } = await prepare({
        readings: file(
          `date,A\n${range(9)
            .map((day) => `2024-02-0${day + 1},1\n`)
            .join("")}2024-04-15,1`,
        ),
        futureCovariates: { index: months.map((time, value) => ({ time, value })) },
      });
      const on = (series, ...days) =>
        days.map((day) => new Map(tracks(series)[0]).get(timeline.parse(`2024-${day}`)));
      expect(on(input.future[0], "02-01", "02-29", "03-01", "03-31")).toEqual([1, 1, 2, 2]);
      expect(on(input.past[0], "02-01", "02-28", "02-29", "03-30", "03-31")).toEqual([
        0, 0, 1, 1, 2,
      ]);
    },
  );
});

describe("forecasting", () => {
  test("one early sensor cannot move the origin", async () => {
    const data = await prepare({
      readings: file("time,A,B,C\n0,1,2,3\n1,4,5,6\n2,4,5,6\n2.9,7,,\n3,,8,\n4,,,9\n"),
      every: 1,
    });
    expect(defaultOrigin(data)).toBe(3);
    expect(lastReadings(data, 3)).toEqual([
      { position: 2.9, value: 7 },
      { position: 3, value: 8 },
      { position: 2, value: 6 },
    ]);
    expect(lastReadings(data, -1)).toEqual([null, null, null]);
  });

  test("retired sensors do not hold the origin back", async () => {
    const readings = range(300).map((time) => ({
      time,
      A: 1,
      B: time < 50 ? 1 : null,
      C: time < 50 ? 1 : null,
    }));
    expect(defaultOrigin(await prepare({ readings }))).toBe(299);
  });

  test("a gap in a future covariate is named by node, time and column", async () => {
    const rain = file("time,A,B,C\n0,0,0,0\n1,0,0,0\n2,0,0,0\n3,1,1,1\n4,1,,1\n5,1,1,1\n");
    const data = await prepare({ readings: three, futureCovariates: { rain } });
    expect(() => checkFutureCovariates(data, 2, [0.5, 1])).not.toThrow();
    expect(() => checkFutureCovariates(data, 2, [3])).toThrow(
      expect.objectContaining({
        code: "FUTURE_COVARIATE_MISSING",
        details: { node: "B", time: "4", column: "rain" },
      }),
    );
  });

  test("only the latest issue at or before the origin counts", async () => {
    const rain = file("issued,time,mm\n2,3,5\n0.5,3,3\n0.5,2,2\n0.5,4,4\n3,4,9\n");
    const data = await prepare({ readings: three, futureCovariates: { rain } });
    expect([data.schema.past, data.perfectForecast]).toEqual([[], false]);
    expect([[...data.input.future[0].issued!], [...data.input.future[0].values]]).toEqual([
      [0.5, 0.5, 0.5, 2, 3],
      [2, 3, 4, 5, 9],
    ]);
    expect(() => checkFutureCovariates(data, 1, [1, 2, 3])).not.toThrow();
    expect(() => checkFutureCovariates(data, 2, [1, 2])).toThrow(
      /at 4 in its latest issue at or before 2/,
    );
    expect(() => checkFutureCovariates(data, 0, [1])).toThrow(/at 1/);
  });
});
