import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/index.js";
import { expectError, expectFinite } from "../support/expect.js";
import {
  allHindcasts,
  codes,
  EDGES,
  flow,
  iso,
  network,
  NODES,
  noise,
  predict,
  PRESETS,
  quickModel,
  range,
  START,
} from "../support/network.js";

const MINUTE = 60_000;

describe.each(PRESETS)("awkward readings, %s preset", (preset) => {
  test("30% of cells and a whole day blank stay finite", async () => {
    const value = (step, node) =>
      noise(step, node + 9) < 0.3 || (step >= 48 && step < 72) ? null : flow(step, node);
    const data = await network({ value });
    // One window a batch, over every window: some batches have no target at all.
    const model = await quickModel(
      preset,
      { training: { batchSize: 1, updates: null, epochs: 1 } },
      data,
    );
    await expectFinite(model, data);
  });

  test.each(["linear", "hermite", "natural"])(
    "a %s path takes a leading gap, a trailing gap, one reading or none",
    async (path) => {
      const model = await quickModel(preset, { model: { path } });
      const present = [
        (step) => step > 196,
        (step) => step < 197,
        (step) => step === 196,
        (step) => step < 190,
      ];
      const value = (step, node) => (present[node](step) ? flow(step, node) : null);
      const forecasts = await predict(model, network({ value }), { origin: iso(199) });
      expect(forecasts.filter(Number.isFinite)).toHaveLength(12);
    },
  );

  test("a stuck sensor and a dry gauge train", async () => {
    const data = await network({ value: (step, node) => [7, 0][node] ?? flow(step, node) });
    await expectFinite(await quickModel(preset, {}, data), data);
  });

  test("a one-node graph trains", async () => {
    const data = await network({ nodes: ["a"] }, { edges: [] });
    await expectFinite(await quickModel(preset, {}, data), data);
  });

  test.each([1e-6, 1e9])("values near %d give the same model in their own unit", async (unit) => {
    const data = await network({ value: (step, node) => unit * flow(step, node) });
    const scaled = await (await quickModel(preset, {}, data)).evaluate(data);
    const plain = await (await quickModel(preset)).evaluate(await network());
    expect(scaled.mae / unit).toBeCloseTo(plain.mae, 2);
  });

  test("sensors on their own clocks load together, and jitter adds no solver steps", async () => {
    const clocks = (jitter) =>
      NODES.flatMap((id, node) =>
        range(0, 200)
          .filter((step) => node !== 1 || step % 3 === 0)
          .map((step) => {
            const offset = node === 2 && step > 0 ? Math.round(jitter * noise(step)) * 1000 : 0;
            return {
              time: new Date(START + step * 5 * MINUTE - offset),
              node: id,
              value: flow(step, node),
            };
          }),
      );
    const run = async (jitter) => {
      const data = await loadDataset({ readings: clocks(jitter), edges: EDGES });
      const model = await quickModel(preset, {}, data);
      await expectFinite(model, data);
      return { model, data, solver: (await model.evaluate(data)).solver };
    };
    const [steady, jittered] = [await run(0), await run(40)];
    expect(jittered.model.info.step).toBe("5min");
    expect(jittered.solver).toEqual(steady.solver);

    const times = new Set(
      clocks(40)
        .filter(({ node }) => node === "c")
        .map(({ time }) => time.getTime()),
    );
    const targets = (await allHindcasts(jittered.model, jittered.data)).filter(
      ({ node }) => node === "c",
    );
    expect(targets.length).toBeGreaterThan(50);
    expect(targets.filter(({ time }) => !times.has(Date.parse(time)))).toEqual([]);
  });

  test("shifting every timestamp by 1.7e9 seconds changes nothing", async () => {
    const run = async (shift) => {
      const data = await network({ time: (step) => new Date(step * 5 * MINUTE + shift * 1000) });
      return predict(
        await quickModel(preset, { model: { calendar: [], seasonal: false } }, data),
        data,
      );
    };
    expect(await run(1.7e9)).toEqual(await run(0));
  });
});

test("a node with no training readings is named, and still forecast", async () => {
  const data = await network({
    value: (step, node) => (node === 1 && step < 170 ? null : flow(step, node)),
  });
  const model = await quickModel("default", {}, data);
  expect(model.report.warnings).toMatchObject([
    { code: "NODE_UNTRAINED", details: { nodes: ["b"] } },
  ]);
  expect(model.info.untrainedNodes).toEqual(["b"]);
  await expectFinite(model, data);
});

test("too little data says how much one window needs", async () => {
  const error = await expectError(
    quickModel("default", {}, network({ to: 10 })),
    "TOO_LITTLE_DATA",
  );
  expect(error.details).toEqual({ needed: 9, found: 6 });
});

test("after a long outage, a node starts from its own level and is never ok", async () => {
  const value = (step, node) => (node === 3 && step > 240 ? null : flow(step, 0) + 300 * node);
  const data = await network({ value, to: 400 });
  const model = await quickModel("default", { model: { scaling: "global" } }, data);
  const last = (await model.forecast(data, { origin: iso(399), maxAge: "30d" })).rows.at(-1);
  expect(last.status).toBe("stale");
  expect(Math.abs(last.forecast - 920)).toBeLessThan(100);
});

test("a validation split with no reading is pointed out", async () => {
  const value = (step, node) => (step >= 120 && step < 160 ? null : flow(step, node));
  expect(codes((await quickModel("default", {}, network({ value }))).report)).toEqual([
    "NO_VALIDATION",
  ]);
});

test("a slow sensor starts from its last reading, and is fresh while it is punctual", async () => {
  const every = [1, 1, 5, 20];
  const data = await network({ value: (step, node) => (step % every[node] ? null : step % 100) });
  const { rows } = await (await quickModel("default", {}, data)).forecast(data, { at: ["1h"] });
  expect(rows.map(({ status }) => status)).toEqual(["ok", "ok", "ok", "stale"]);
  expect(Math.abs(rows[3].forecast - 80)).toBeLessThan(10);
});
