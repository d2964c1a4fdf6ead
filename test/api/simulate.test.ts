import { expect, test } from "vitest";
import { loadDataset, simulate, train } from "../../src/index.js";
import { expectError } from "../support/expect.js";
import { allHindcasts, mean, small } from "../support/network.js";

test("a seed fixes the simulation, which loads as it is", async () => {
  const simulation = await simulate({ nodes: 6, steps: 100, seed: 3 });
  expect(await simulate({ nodes: 6, steps: 100, seed: 3 })).toEqual(simulation);
  expect(await simulate({ nodes: 6, steps: 100, seed: 4 })).not.toEqual(simulation);
  const { nodes, edges } = await loadDataset(simulation);
  expect([nodes.length, edges.length]).toEqual([6, simulation.edges.length]);
});

test("the user's graph keeps its ids, and resolution adds nodes along its edges", async () => {
  const { readings, edges } = await simulate({
    edges: [["cut0", "sea"]],
    steps: 50,
    resolution: 2,
    samplesPerStep: 2,
  });
  expect(readings.nodes).toEqual(["cut0", "sea", "_cut0"]);
  expect(edges).toEqual([
    ["cut0", "_cut0", 1],
    ["_cut0", "sea", 1],
  ]);
  expect([...readings.times.slice(0, 3), readings.values.length]).toEqual([0, 0.5, 1, 300]);
});

test("a model trained on whole steps is about as accurate at half steps", async () => {
  const sampled = async (samplesPerStep) =>
    loadDataset(await simulate({ nodes: 8, steps: 1500, seed: 1, samplesPerStep }));
  const settings = {
    horizon: 4,
    model: { decoder: "cde", hidden: 16, width: 16 },
    training: { updates: 300, batchSize: 8, learningRate: 0.01 },
  };
  const model = await train(await sampled(1), small("default", settings));
  const targets = await allHindcasts(model, await sampled(2));
  const error = (lead) =>
    mean(
      targets
        .filter(({ origin, time }) => time - origin === lead)
        .map(({ forecast, actual }) => Math.abs(forecast - actual)),
    );
  // Errors grow with the lead, so each half step is held to the whole steps on both sides.
  for (const lead of [1.5, 2.5, 3.5])
    expect(error(lead)).toBeLessThan(1.1 * mean([error(lead - 0.5), error(lead + 0.5)]));
});

test("impossible requests are refused", async () => {
  await expectError(simulate({ nodes: 0 }), "INVALID_OPTION", /nodes/);
  await expectError(simulate({ nodes: 3, edges: [["a", "b"]] }), "INVALID_OPTION");
  await expectError(simulate({ nodes: 1e6, steps: 1e6 }), "LIMIT_EXCEEDED");
});
