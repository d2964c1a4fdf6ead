import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { edgesOf } from "../../src/compare/graphs.js";
import { planStudy } from "../../src/compare/plan.js";
import { pairedDifference } from "../../src/compare/statistics.js";
import { summarizeStudy } from "../../src/compare/summary.js";
import { expectClose, expectError } from "../support/expect.js";
import { iso, network, range, small } from "../support/network.js";

const data = await network();
const plan = (options = {}) => planStudy(data, small("default", options));
const controls = ({ variants }) => variants.map(({ name, control }) => [name, control]);

describe("variants", () => {
  test("by default only the graph differs, and the control keeps its learned graph", async () => {
    const study = await plan();
    expect(controls(study)).toEqual([
      ["true", "absent"],
      ["absent", null],
      ["reversed", "absent"],
      ["shuffled", "absent"],
    ]);
    const [{ configuration }] = study.variants;
    for (const variant of study.variants) expect(variant.configuration).toEqual(configuration);
    expect(configuration.model.headMixing).toBe("learned");
    expect(configuration.training).toMatchObject({ updates: 8, patience: 0, members: 1 });
    expect(study.runs).toHaveLength(20);
    expect(JSON.parse(JSON.stringify(study))).toEqual(study);
  });

  test("the paper's variants have no head that would read the graph", async () => {
    const mixing = ({ variants }) =>
      variants.map(({ name, configuration: { model } }) =>
        [name, model.inner, model.outer, model.head].join(),
      );
    expect(mixing(await planStudy(data, { preset: "paper" }))).toEqual([
      "uninformed,adaptive,none,0",
      "inner,graph,none,0",
      "outer-light,none,graph,0",
      "both,graph,graph,0",
      "outer,adaptive,graph,0",
    ]);
    const named = await planStudy(data, { variants: ["outer", "uninformed"] });
    expect(mixing(named)[1]).toBe("uninformed,adaptive,none,0");
    expect(named.variants[0].control).toBe("uninformed");
  });

  test("a sweep is compared with its first value, or with the control at each", async () => {
    const sweep = { "model.hops": [1, 2] };
    expect(controls(await plan({ sweep }))).toEqual([
      ["model.hops=1", null],
      ["model.hops=2", "model.hops=1"],
    ]);
    expect(controls(await plan({ sweep, variants: ["true", "absent"] }))).toEqual([
      ["true model.hops=1", "absent model.hops=1"],
      ["absent model.hops=1", null],
      ["true model.hops=2", "absent model.hops=2"],
      ["absent model.hops=2", null],
    ]);
  });

  test("epochs become the control's updates, unless the length itself is swept", async () => {
    const updates = async (options) =>
      (await planStudy(data, options)).variants.map((one) => one.configuration.training.updates);
    // 120 training steps hold 97 windows of 24.
    const sweep = { "training.batchSize": [4, 16] };
    expect(await updates({ sweep, training: { epochs: 2 } })).toEqual([49, 49]);
    expect(await updates({ sweep: { "training.updates": [5, 9] } })).toEqual([5, 9]);
    expect(new Set(await updates({ sweep: { "model.hidden": [8, 512] } })).size).toBe(1);
  });

  test("the origins are those that every lookback, horizon and split has", async () => {
    const sweep = {
      lookback: [4, 8],
      horizon: [2, 5],
      split: [
        [0.6, 0.2, 0.2],
        [0.7, 0.2, 0.1],
      ],
    };
    expect((await plan({ sweep })).scored).toEqual({ from: iso(187), to: iso(194), leads: 2 });
  });

  test.each([
    [{ variants: ["ture"] }, "INVALID_OPTION", /"ture" is not one of true, absent/],
    [{ variants: ["true", "true"] }, "INVALID_OPTION", /`variants`: "true" is given twice/],
    [{ control: "other" }, "INVALID_OPTION", /`control`/],
    [{ seeds: 0 }, "INVALID_OPTION", /`seeds`/],
    [{ onRun: 1 }, "INVALID_OPTION", /`onRun`/],
    [{ preset: "papr" }, "CONFIG_INVALID", /preset/],
    [{ sweep: { hops: [1] } }, "CONFIG_UNKNOWN_KEY", /model\.hops/],
    [{ sweep: { "model.hops": [1, 99] } }, "CONFIG_INVALID", /model\.hops/],
    [{ sweep: { lookback: range(2, 99), horizon: range(1, 99) } }, "INVALID_OPTION", /limit/],
    [{ training: { patience: 2 } }, "CONFIG_CONFLICT", /numbers of updates/],
    [{ refit: true }, "CONFIG_CONFLICT", /no test split/],
    [{ split: [0.8, 0.2, 0] }, "NOTHING_TO_SCORE", /test split/],
    [{ variants: [{ name: "mine", edges: [["a", "z"]] }] }, "UNKNOWN_NODE", /"z"/],
  ])("mistake %# is refused before any run", async (options, code, message) => {
    await expectError(plan(options), code, message);
  });

  test("an empty graph is not compared with itself", async () => {
    for (const options of [{}, { variants: ["true", "shuffled"], sweep: { horizon: [2, 3] } }])
      await expectError(planStudy({ ...data, edges: [] }, options), "INVALID_OPTION", /no edge/);
  });
});

describe("graphs", () => {
  test("reversing turns each edge, with its weight", () => {
    const edges = [
      [0, 2, 0.5],
      [1, 0, 2],
    ];
    expect(edgesOf({ edges, graph: "reversed" }, 3, 0)).toEqual([
      [0, 1, 2],
      [2, 0, 0.5],
    ]);
  });

  test("shuffling moves every node, and keeps the shape and the weights", () => {
    const pairs = fc.uniqueArray(fc.tuple(fc.nat(7), fc.nat(7)), { selector: String });
    const property = fc.property(pairs, fc.nat(), (ends, seed) => {
      // Each weight names its edge, which shows where the nodes went.
      const edges = ends.map(([from, to], index) => [from, to, index]);
      const shuffled = edgesOf({ edges, graph: "shuffled" }, 8, seed);
      const moves = shuffled.flatMap(([from, to, index]) => [
        [ends[index][0], from],
        [ends[index][1], to],
      ]);
      const places = new Map(moves);
      expect(shuffled).toHaveLength(edges.length);
      expect(moves.every(([old, place]) => places.get(old) === place && old !== place)).toBe(true);
      expect(new Set(places.values()).size).toBe(places.size);
    });
    fc.assert(property, { seed: 1 });
  });

  test("each seed has a shuffle of its own", () => {
    const variant = { edges: range(1, 30).map((node) => [node - 1, node, 1]), graph: "shuffled" };
    expect(edgesOf(variant, 30, 1)).toEqual(edgesOf(variant, 30, 1));
    expect(edgesOf(variant, 30, 1)).not.toEqual(edgesOf(variant, 30, 2));
  });
});

describe("intervals", () => {
  test("one comparison gives Student's paired interval", () => {
    // Student's sleep data; R's t.test(paired = TRUE) gives -2.4598858 to -0.7001142.
    const first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
    const second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
    expectClose(pairedDifference(first, second, 1).interval, [-2.4598858, -0.7001142], 6);
  });

  test("several comparisons share the 5%", () => {
    // With one degree of freedom, t is Cauchy's distribution, whose quantile is a tangent.
    const quantile = Math.tan(Math.PI * (0.5 - 0.05 / 6));
    expectClose(pairedDifference([1, 3], [0, 0], 3).interval, [2 - quantile, 2 + quantile], 6);
  });
});

describe("the verdict", () => {
  /** Sums up made-up MAEs, by variant and seed. Null is a failed run. */
  async function summarize(errors, options = {}) {
    const variants = Object.keys(errors);
    const study = await plan({ variants, seeds: errors[variants[0]].length, ...options });
    const results = study.runs.map((run) => {
      const mae = errors[run.variant][run.repeat];
      return { ...run, scores: mae && { mae, updates: 8 }, failure: mae ? null : "It diverged." };
    });
    return summarizeStudy(study, results.toReversed());
  }
  const absent = [10, 20, 30];
  const [better, worse, level] = [
    [9, 18.9, 29.1],
    [11, 21.1, 30.9],
    [11, 19, 29],
  ];

  test.each([
    [
      { true: better, absent },
      /^Your graph helps: over 3 seeds of 8 updates, the MAE is 19.00 with it and 20.00 with only a graph that the model learns/,
    ],
    [{ true: better, absent, shuffled: better }, /^Your graph helps, but so does a shuffled one/],
    [{ true: better, absent, shuffled: [9.9, 19.9, 29.9] }, /^Your graph helps: /],
    [{ true: worse, absent }, /^Your graph makes the forecasts worse/],
    [{ true: level, absent }, /^Your graph makes no measurable difference/],
    [{ true: [1], absent: [9] }, /^With one seed there is no confidence interval/],
    [{ true: better }, /only one variant/],
    [
      { absent, reversed: worse, isolated: level },
      /higher MAE for "reversed" and no measurable difference for "isolated"\.$/,
    ],
  ])("on %j", async (errors, verdict) => {
    expect((await summarize(errors)).verdict).toMatch(verdict);
  });

  test("it names no learned graph where the model has none", async () => {
    const { verdict } = await summarize({ true: better, absent }, { model: { head: 0 } });
    expect(verdict).toContain("20.00 with no graph");
  });

  test("what one comparison would show is not claimed among three", async () => {
    const errors = { true: [9, 18.7, 29.3], absent };
    expect((await summarize(errors)).verdict).toMatch(/helps/);
    const among = await summarize({ ...errors, reversed: level, shuffled: level });
    expect(among.verdict).toMatch(/no measurable difference/);
  });

  test("a variant is not scored on only the runs that survived", async () => {
    const { variants, verdict, warnings } = await summarize({ true: [1, 1, null], absent });
    expect(variants).toMatchObject([
      { mae: null, difference: null },
      { mae: 20, sd: 10 },
    ]);
    expect(verdict).toMatch(/failed/);
    expect(warnings).toMatchObject([{ code: "RUN_FAILED", details: { variant: "true" } }]);
  });
});
