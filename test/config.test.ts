import { describe, expect, test } from "vitest";
import { checkSettings, mergeSettings, resolveConfiguration } from "../src/config/resolve.js";
import { parseSetting, readSettings } from "../src/config/text.js";
import { expectError } from "./support/expect.js";
import { workspace } from "./support/files.js";

const { write } = workspace();
const road = {
  nodes: 170,
  stepSeconds: 300,
  days: 37,
  skew: 0,
  nonNegative: true,
  scaleRatio: 2.5,
  lookback: 12,
  windows: 10_000,
  pastCovariates: 0,
  futureCovariates: 0,
  maxSeconds: null,
  cores: 2,
};
const river = { ...road, nodes: 31, stepSeconds: 86_400, days: 6500, skew: 3, scaleRatio: 50 };
const undated = { ...road, stepSeconds: null, days: 0 };
const failure = (code, message = /./) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

describe("defaults", () => {
  test("use the cycles that the step and the span can show", () => {
    const chosen = (profile) => resolveConfiguration({}, profile).model;
    expect(chosen(road)).toMatchObject({
      calendar: expect.arrayContaining(["day"]),
      seasonal: true,
    });
    expect(chosen(road).calendar).not.toContain("year");
    expect(chosen(river).calendar).not.toContain("day");
    expect(chosen(undated)).toMatchObject({ calendar: [], seasonal: false });
  });

  test("do without dense graphs and large batches on a huge network", () => {
    const [usual, huge] = [170, 100_000].map((nodes) =>
      resolveConfiguration({}, { ...road, nodes }),
    );
    expect(huge.model.headMixing).not.toBe("learned");
    expect(huge.training.batchSize).toBeLessThan(usual.training.batchSize);
  });

  test("cut a batch for as many cores as it can keep busy", () => {
    const shards = (profile, training = {}) =>
      resolveConfiguration({ training }, profile).training.shards;
    expect([1, 2, 8].map((cores) => shards({ ...road, cores }))).toEqual([2, 2, 8]);
    expect(shards({ ...river, cores: 64 })).toBe(4);
    expect(shards({ ...road, cores: 64 }, { shards: 3 })).toBe(3);
  });

  test("choose a length only when no limit is given", () => {
    expect(resolveConfiguration({}, road).training.updates).toBeGreaterThan(0);
    for (const training of [{ epochs: 2 }, { maxTime: "2min" }]) {
      expect(resolveConfiguration({ training }, road).training.updates).toBeNull();
    }
  });

  test("give way to the preset, which gives way to the user", () => {
    expect(resolveConfiguration({ preset: "paper", model: { hidden: 64 } }, road)).toMatchObject({
      model: {
        field: "full",
        inner: "adaptive",
        outer: "graph",
        decoder: "conv",
        seasonal: false,
        calendar: [],
        head: 0,
        hidden: 64,
      },
      solver: { method: "rk4" },
    });
  });

  test("select the cde decoder for future covariates, in either preset", () => {
    expect(
      resolveConfiguration({ preset: "paper" }, { ...road, futureCovariates: 1 }).model.decoder,
    ).toBe("cde");
  });
});

describe("refusals", () => {
  test.each([
    [{ model: { hiden: 8 } }, "model.hidden"],
    [{ epochs: 3 }, "training.epochs"],
    [{ lookbak: 3 }, "lookback"],
    [{ training: { batchsize: 3 } }, "training.batchSize"],
  ])("an unknown key names the nearest: %j", (settings, nearest) => {
    expect(() => checkSettings(settings)).toThrow(failure("CONFIG_UNKNOWN_KEY", `"${nearest}"`));
  });

  test.each([
    [{ model: { hidden: 1e9 } }, "model.hidden.*expected at most 512"],
    [{ model: { field: "dense" } }, "model.field.*expected one of full, gated"],
    [{ lookback: 2.5 }, "lookback.*expected a whole number"],
    [{ quantiles: [0.5, 0.5] }, "quantiles"],
    [{ quantiles: [5, 95] }, "quantiles"],
    [{ split: [0.5, 0.2, 0.2] }, "split"],
    [{ training: { learningRate: NaN } }, "training.learningRate"],
  ])("a bad value names its key: %j", (settings, key) => {
    expect(() => checkSettings(settings)).toThrow(failure("CONFIG_INVALID", `^${key}`));
  });

  test.each([
    [{ solver: { method: "rk4", gradient: "adjoint" } }, road, "CONFIG_CONFLICT"],
    [{ lookback: 12, model: { lags: 13 } }, road, "CONFIG_CONFLICT"],
    [{ model: { decoder: "ode" } }, { ...road, futureCovariates: 1 }, "CONFIG_CONFLICT"],
    [{ model: { calendar: ["day"] } }, undated, "CONFIG_CONFLICT"],
    [{ model: { seasonal: true } }, river, "CONFIG_CONFLICT"],
    [{ preset: "paper" }, { ...road, nodes: 10_000 }, "LIMIT_EXCEEDED"],
    [{ preset: "paper", model: { hidden: 512 } }, road, "LIMIT_EXCEEDED"],
  ])("a combination that cannot work: %j", (settings, profile, code) => {
    expect(() => resolveConfiguration(settings, profile)).toThrow(failure(code));
  });
});

describe("settings as text", () => {
  test("dotted keys take numbers, words and lists", () => {
    const given = {
      "model.hidden": "64",
      "training.learningRate": "1e-3",
      "model.calendar": "day",
      quantiles: "0.95,0.05",
      split: "2020-01-01T06:00,2021-01-01",
    };
    const layers = Object.entries(given).map(([key, text]) => parseSetting(key, text));
    expect(checkSettings(mergeSettings(...layers))).toMatchObject({
      model: { hidden: 64, calendar: ["day"] },
      training: { learningRate: 0.001 },
      quantiles: [0.05, 0.95],
      split: ["2020-01-01T06:00", "2021-01-01"],
    });
    expect(() => parseSetting("__proto__.hidden", "1")).toThrow(failure("CONFIG_UNKNOWN_KEY"));
  });

  test("a file is YAML or JSON", async () => {
    const settings = { model: { hidden: 64 } };
    expect(await readSettings(write("a.yaml", "model:\n  hidden: 64\n"))).toEqual(settings);
    expect(await readSettings(write("a.json", JSON.stringify(settings)))).toEqual(settings);
    await expectError(readSettings(write("b.yaml", "a: 1\na: 2\n")), "CONFIG_INVALID", /line 2/);
    await expectError(readSettings(write("c.yaml", "- 1\n")), "CONFIG_INVALID");
  });
});
