import { describe, expect, test, vi } from "vitest";
import { compare, compareAmong } from "../../src/compare/compare.js";
import { checkExtremes } from "../../src/data/check/check.js";
import { loadDataset, simulate, train } from "../../src/index.js";
import { Ranks } from "../../src/machine/ranks.js";
import { expectError } from "../support/expect.js";
import { workspace } from "../support/files.js";
import {
  allHindcasts,
  codes,
  flow,
  HOUR,
  iso,
  mean,
  network,
  small,
  START,
} from "../support/network.js";

vi.mock("../../src/data/check/check.js", { spy: true });

const { path, read, write } = workspace();
const data = await network();
const options = (more = {}) => small("default", { seeds: 2, ...more });
const errors = ({ runs }) => runs.map(({ scores }) => scores.mae);

/** Two ranks whose exchanges meet in this process. */
function twoRanks() {
  let waiting;
  const meet = (rank, own) =>
    new Promise((resolve) => {
      const other = waiting;
      waiting = other ? undefined : { own, resolve };
      if (!other) return;
      const all = rank === 0 ? [own, other.own] : [other.own, own];
      resolve(all);
      other.resolve(all);
    });
  return [0, 1].map(
    (rank) => new Ranks({ rank, count: 2, gather: (own) => meet(rank, own), leave() {} }),
  );
}

test("a run is what train and evaluate give on that graph with that seed", async () => {
  const edges = [["d", "a"]];
  const variants = ["absent", { name: "mine", edges, settings: { model: { hops: 2 } } }];
  const study = await compare(data, options({ variants, training: { seed: 5 } }));
  const other = await network({}, { edges });
  const alone = [];
  for (const seed of [5, 6]) {
    const model = await train(other, small("default", { model: { hops: 2 }, training: { seed } }));
    alone.push((await model.evaluate(other)).mae);
    expect(study.variants[1].parameters).toBe(model.info.parameters);
  }
  expect(study.variants[1]).toMatchObject({
    name: "mine",
    mae: expect.closeTo(mean(alone), 9),
    sd: expect.closeTo(Math.abs(alone[0] - alone[1]) / Math.SQRT2, 9),
    difference: { mean: expect.closeTo(mean(alone) - study.variants[0].mae, 9) },
  });
  expect(JSON.parse(JSON.stringify(study))).toEqual(study);
});

test("on simulated flow the true graph helps", async () => {
  const simulated = await loadDataset(await simulate({ nodes: 24, steps: 800, seed: 1 }));
  const { verdict } = await compare(simulated, {
    horizon: 3,
    variants: ["true", "absent", "shuffled"],
    model: { head: 32 },
    training: { updates: 150, batchSize: 8 },
  });
  expect(verdict).toMatch(/^Your graph helps: over 5 seeds of 150 updates/);
});

test("other lookbacks and horizons are scored on the same targets", async () => {
  const study = await compare(
    data,
    options({ seeds: 1, sweep: { lookback: [4, 8], horizon: [2, 5] } }),
  );
  expect(new Set(study.runs.map(({ scores }) => scores.persistenceMae.toFixed(9))).size).toBe(1);
  const model = await train(data, small("default", { lookback: 4, horizon: 5 }));
  const hours = (row) => (Date.parse(row.time) - Date.parse(row.origin)) / HOUR;
  const shared = (await allHindcasts(model, data)).filter(
    (row) => row.origin >= iso(167) && hours(row) <= 2,
  );
  const expected = mean(shared.map(({ forecast, actual }) => Math.abs(forecast - actual)));
  expect(study.variants[1].mae).toBeCloseTo(expected, 9);
});

test("times in another format give the same study", async () => {
  const time = (step) => (START + step * HOUR) / 1000;
  const stamped = await network({ time }, { timeFormat: "epoch-seconds" });
  const settings = options({ variants: ["true"] });
  expect(errors(await compare(stamped, settings))).toEqual(errors(await compare(data, settings)));
});

test("a time limit gives every variant the same number of updates", async () => {
  const training = { updates: null, maxTime: 0.2 };
  const { runs } = await compare(
    data,
    options({ seeds: 1, training, sweep: { "solver.method": ["euler", "rk4"] } }),
  );
  expect(runs[1].scores.updates).toBe(runs[0].scores.updates);
});

test("a run that diverges is a finding, and the study goes on", async () => {
  const sweep = { "training.learningRate": [0.001, 1e6, 0.002] };
  const study = await compare(data, options({ sweep, training: { updates: 40 } }));
  expect(study.variants.map(({ mae }) => mae === null)).toEqual([false, true, false]);
  expect(codes(study)).toContain("RUN_FAILED");
});

test("a study looks for extreme readings once, and reports them", async () => {
  const value = (step, node) => (step === 50 && node === 1 ? 99_999 : flow(step, node));
  checkExtremes.mockClear();
  expect(codes(await compare(await network({ value }), options()))).toEqual(["EXTREME_VALUES"]);
  expect(checkExtremes).toHaveBeenCalledOnce();
});

test("progress runs up to 1, with an estimate of the time left", async () => {
  const events = [];
  await compare(data, options({ onProgress: (progress) => events.push(progress) }));
  const fractions = events.map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((first, second) => first - second));
  expect(events.find(({ finished }) => finished === 1).secondsLeft).toBeGreaterThan(0);
  expect(events.at(-1)).toEqual({ finished: 7, fraction: 1, secondsLeft: 0 });
});

describe("a study file", () => {
  test("resumes without repeating a run, and gives what an unbroken study does", async () => {
    const study = path("resumed.json");
    const controller = new AbortController();
    let runs = 0;
    const onRun = () => ++runs === 3 && controller.abort();
    const { signal } = controller;
    await expectError(compare(data, { ...options({ study, onRun }), signal }), "CANCELLED");
    const resumed = await compare(await network(), options({ study, onRun }));
    expect(runs).toBe(8);
    expect(errors(resumed)).toEqual(errors(await compare(data, options())));

    await compare(data, options({ study, onRun, seeds: 3, variants: ["absent", "isolated"] }));
    expect(runs).toBe(8 + 1 + 3);
  });

  test.each([
    [0, "absent"],
    [1, "true"],
  ])("keeps the round's other run when rank %i fails", async (failing, kept) => {
    const study = path(`rank-${failing}.json`);
    const outcomes = twoRanks().map((ranks) => {
      const onProgress = () => {
        if (ranks.rank === failing) throw new Error("It broke.");
      };
      const outcome = compareAmong(ranks, data, options({ study, onProgress }));
      return expectError(
        outcome.catch((error) => ranks.leave(error)),
        "INTERNAL",
        /It broke/,
      );
    });
    await Promise.all(outcomes);
    expect(JSON.parse(read(`rank-${failing}.json`)).runs).toMatchObject([
      { variant: kept, repeat: 0 },
    ]);
  });

  test("refuses other data or settings, and stays as it was", async () => {
    const study = path("kept.json");
    const mine = (more = {}) => options({ study, seeds: 1, variants: [{ name: "mine" }], ...more });
    await compare(data, mine());
    const before = read("kept.json");
    const value = (step, node) => flow(step, node) + Number(step === 199 && node === 3);
    for (const [dataset, settings, message] of [
      [await network({ value }), mine(), /other data/],
      [await network({}, { timezone: "Asia/Tokyo" }), mine(), /other data/],
      [await network({}, { edges: [["a", "b"]] }), mine(), /other edges/],
      [data, mine({ training: { updates: 9 } }), /another training\.updates/],
      [data, mine({ variants: [{ name: "mine", graph: "absent" }] }), /the variant "mine"/],
      [data, mine({ sweep: { lookback: [8] } }), /other test windows/],
    ])
      await expectError(compare(dataset, settings), "STUDY_MISMATCH", message);
    expect(read("kept.json")).toBe(before);
  });

  test.each(["time,a\n", "{}", '{"updates": 8, "cond'])("never replaces %j", async (text) => {
    const study = write("other.json", text);
    await expectError(compare(data, options({ study })), "STUDY_FILE_INVALID");
    expect(read("other.json")).toBe(text);
  });
});
