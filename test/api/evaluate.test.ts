import { describe, expect, test } from "vitest";
import { expectError } from "../support/expect.js";
import {
  allHindcasts,
  flow,
  HOUR,
  iso,
  mean,
  network,
  NODES,
  noise,
  PRESETS,
  quickModel,
  START,
} from "../support/network.js";

const stepOf = (time) => (Date.parse(time) - START) / HOUR;

/** The textbook scores of some forecasts. KGE is that of Gupta et al. (2009). */
function score(targets, forecastOf = (target) => target.forecast) {
  const [actual, forecast] = [targets.map((target) => target.actual), targets.map(forecastOf)];
  const errors = forecast.map((value, index) => value - actual[index]);
  const covariance = (first, second) =>
    mean(first.map((value, index) => value * second[index])) - mean(first) * mean(second);
  const [actualSpread, forecastSpread] = [actual, forecast].map((values) =>
    Math.sqrt(covariance(values, values)),
  );
  const squared = mean(errors.map((error) => error ** 2));
  const scores = {
    count: targets.length,
    mae: mean(errors.map(Math.abs)),
    rmse: Math.sqrt(squared),
    bias: mean(errors),
    mape:
      100 *
      mean(
        errors.flatMap((error, index) => (actual[index] ? [Math.abs(error / actual[index])] : [])),
      ),
    nse: 1 - squared / actualSpread ** 2,
    kge:
      1 -
      Math.hypot(
        covariance(actual, forecast) / actualSpread / forecastSpread - 1,
        forecastSpread / actualSpread - 1,
        mean(forecast) / mean(actual) - 1,
      ),
  };
  return Object.fromEntries(
    Object.entries(scores).map(([name, value]) => [name, expect.closeTo(value, 5)]),
  );
}

describe.each(PRESETS)("scores, %s preset", (preset) => {
  test("equal an independent calculation on the exported forecasts, however the work is divided", async () => {
    const value = (step, node) =>
      noise(step, node + 9) < 0.1 ? null : step % 17 ? flow(step, node) : 0;
    const data = await network({ value });
    const model = await quickModel(preset, { quantiles: [0.1, 0.9] }, data);
    const scores = await model.evaluate(data, { threads: 1 });
    expect(await model.evaluate(data, { threads: 3 })).toEqual(scores);

    const targets = await allHindcasts(model, data);
    expect(targets.map(({ actual }) => actual)).toEqual(
      targets.map(({ time, node }) => value(stepOf(time), NODES.indexOf(node))),
    );
    expect(scores).toMatchObject({
      ...score(targets),
      byNode: NODES.map((node) => ({
        node,
        ...score(targets.filter((target) => target.node === node)),
      })),
      byLead: [1, 2, 3].map((lead) => ({
        lead,
        ...score(targets.filter(({ origin, time }) => stepOf(time) - stepOf(origin) === lead)),
      })),
    });
    const pinball = (level) => (target) => {
      const error = target.actual - target[`q${level}`];
      return Math.max(level * error, (level - 1) * error);
    };
    expect(scores.pinball).toBeCloseTo(
      mean([...targets.map(pinball(0.1)), ...targets.map(pinball(0.9))]),
      5,
    );
    expect(scores.coverage).toBeCloseTo(
      mean(
        targets.map((target) =>
          Number(target["q0.1"] <= target.actual && target.actual <= target["q0.9"]),
        ),
      ),
      9,
    );

    const later = await allHindcasts(model, data, { from: iso(177) });
    expect(later).toEqual(targets.slice(-later.length));
  });

  test("a forecast that is not finite fails the evaluation", async () => {
    const model = await quickModel(preset);
    const data = await network({
      value: (step, node) => (step === 180 ? 1e300 : flow(step, node)),
    });
    await expect(model.evaluate(data)).rejects.toMatchObject({
      code: expect.stringMatching(/^(FORECAST|SOLVER)_NOT_FINITE$/),
    });
  });

  test("an undefined score is null, with a reason", async () => {
    const data = await network({
      value: (step, node) =>
        [0, step < 160 ? 1 : null][node] ?? (node > 1 ? flow(step, node) : null),
    });
    const { byNode } = await (await quickModel(preset, {}, data)).evaluate(data);
    expect(byNode[0]).toMatchObject({
      mape: null,
      nse: null,
      skill: null,
      reasons: { mape: "every target is zero", nse: "the targets do not vary" },
    });
    expect(byNode[1]).toMatchObject({
      count: 0,
      mae: null,
      reasons: { mae: "there is no target" },
    });
  });

  test("a short run beats persistence", async () => {
    const data = await network();
    const model = await quickModel(
      preset,
      { training: { updates: 150, learningRate: 0.02 } },
      data,
    );
    const { mae, baselines, medianSkill, worseThanPersistence } = await model.evaluate(data);
    expect(mae).toBeLessThan(0.6 * baselines.persistence.mae);
    expect(medianSkill).toBeGreaterThan(0.4);
    expect(worseThanPersistence).toEqual([]);
  });
});

test("the baselines are scored on the model's targets", async () => {
  const [data, model] = [await network(), await quickModel()];
  const { baselines, seasonalPeriod, label, count } = await model.evaluate(data);
  const targets = await allHindcasts(model, data);
  expect([seasonalPeriod, label]).toEqual([24, "hindcast"]);
  expect(baselines.persistence).toMatchObject(
    score(targets, ({ origin, node }) => flow(stepOf(origin), NODES.indexOf(node))),
  );
  expect(baselines.seasonalNaive).toMatchObject(
    score(targets, ({ time, node }) => flow(stepOf(time) - 24, NODES.indexOf(node))),
  );
  expect(baselines.ridge.count).toBe(count);
  expect(baselines.ridge.mae).toBeLessThan(baselines.persistence.mae / 2);
});

test("plain-number times have no seasonal baseline", async () => {
  const data = await network({ time: (step) => step });
  const scores = await (await quickModel("default", {}, data)).evaluate(data);
  expect(scores).toMatchObject({
    from: "160",
    seasonalPeriod: null,
    baselines: { seasonalNaive: null },
  });
});

test("calibrated intervals cover about their share", async () => {
  const data = await network({ to: 2000 });
  const model = await quickModel(
    "default",
    { quantiles: [0.1, 0.9], training: { updates: 60 } },
    data,
  );
  const { byLead } = await model.evaluate(data);
  for (const { coverage } of byLead) expect(Math.abs(coverage - 0.8)).toBeLessThan(0.06);
});

test("an evaluation can be cancelled", async () => {
  await expectError(
    (await quickModel()).evaluate(await network(), { signal: AbortSignal.abort() }),
    "CANCELLED",
  );
});

test("a long hindcast comes in chunks that miss no target, and stops when told to", async () => {
  const [model, data] = [await quickModel(), await network({ to: 1000 })];
  const targets = await allHindcasts(model, data);
  const distinct = new Set(targets.map(({ node, origin, time }) => `${node} ${origin} ${time}`));
  expect([targets.length, distinct.size]).toEqual([832 * 12, 832 * 12]);

  const stop = new AbortController();
  const chunks = model.hindcast(data, { signal: stop.signal })[Symbol.asyncIterator]();
  await chunks.next();
  stop.abort();
  await expect(chunks.next()).rejects.toMatchObject({ code: "CANCELLED" });
});
