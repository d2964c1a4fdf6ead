import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/index.js";
import { expectError, expectFinite } from "../support/expect.js";
import { workspace } from "../support/files.js";
import {
  EDGES,
  flow,
  network,
  NODES,
  predict,
  PRESETS,
  quickModel,
  rows,
} from "../support/network.js";

const { write } = workspace();

describe.each(PRESETS)("the graph, %s preset", (preset) => {
  test("nodes are joined by id, whatever the order of columns and edges", async () => {
    const nodes = ["01013500", "1013500", "10", "9"];
    const edges = EDGES.map((ends) => ends.map((id) => nodes[NODES.indexOf(id)]));
    const run = async (order, edgeRows) => {
      const table = [
        ["time", ...order],
        ...rows({ nodes }).map((row) => [row.time, ...order.map((id) => row[id])]),
      ];
      const data = await loadDataset({
        readings: write("readings.csv", table),
        edges: write("edges.csv", [["from", "to"], ...edgeRows]),
      });
      return (await (await quickModel(preset, {}, data)).forecast(data)).rows;
    };
    const forecast = await run(nodes, edges);
    expect(await run(nodes.toReversed(), edges.toReversed())).toEqual(forecast);
    expect(new Set(forecast.map(({ node }) => node))).toEqual(new Set(nodes));
  });

  test("a repeated edge counts once", async () => {
    const repeated = await quickModel(preset, {}, network({}, { edges: [...EDGES, EDGES[0]] }));
    expect(repeated.info.edges).toBe(3);
    expect(await predict(repeated, network())).toEqual(
      await predict(await quickModel(preset), network()),
    );
  });

  test.each([
    ["no edges", []],
    [
      "a cycle and an isolated node",
      [
        ["a", "b"],
        ["b", "c"],
        ["c", "a"],
      ],
    ],
    [
      "self-loops and two components",
      [
        ["a", "a"],
        ["a", "b"],
        ["c", "d"],
        ["d", "d"],
      ],
    ],
    ["an edge of weight zero", [["a", "b", 0]]],
  ])("%s is finite", async (_, edges) => {
    const data = await network({}, { edges });
    await expectFinite(await quickModel(preset, {}, data), data);
  });

  test("with downstream mixing only, the outlet does not reach the headwaters", async () => {
    const mixing = { inner: "graph", outer: "graph", headMixing: "graph", decoderMixing: true };
    const model = await quickModel(preset, { model: mixing });
    const changed = (at) =>
      network({ value: (step, node) => flow(step, node) + (node === at ? step % 5 : 0) });
    for (const node of ["a", "b"]) {
      expect(await predict(model, changed(3), { node })).toEqual(
        await predict(model, network(), { node }),
      );
    }
    expect(await predict(model, changed(0), { node: "c" })).not.toEqual(
      await predict(model, network(), { node: "c" }),
    );
  });

  test("an absent sensor is still forecast, and an unknown one is named", async () => {
    const model = await quickModel(preset);
    const forecast = await model.forecast(
      await loadDataset({ readings: rows({ nodes: ["a", "b", "c", "new"] }) }),
    );
    const absent = {
      node: "d",
      status: "absent",
      lastReading: null,
      forecast: expect.toSatisfy(Number.isFinite),
    };
    expect(forecast.rows.slice(9)).toMatchObject([absent, absent, absent]);
    expect(forecast.warnings).toMatchObject([
      { code: "NODE_ABSENT", details: { nodes: ["d"] } },
      { code: "NODE_UNKNOWN", details: { nodes: ["new"] } },
    ]);
  });
});

test("an edge to an unknown id fails with its file, its line and the nearest id", async () => {
  const edges = write("typo.csv", "from,to\npassau,ulm\nulm,pasau\n");
  const error = await expectError(network({ nodes: ["passau", "ulm"] }, { edges }), "UNKNOWN_NODE");
  expect(error.details).toMatchObject({ file: edges, line: 3, nearest: "passau" });
});
