import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/data/index.js";
import { file, prepare, SEEDED } from "./support.js";

const IDS = ["2", "10", "01013500", "B", "a9", "a10"];
const readings = { values: [...IDS.keys(), ...IDS.keys()], nodes: IDS };

describe("edges", () => {
  test("the order of columns and of edges changes nothing", async () => {
    const edges = IDS.slice(1).map((id, index) => `${IDS[index]},${id},${index + 1}`);
    const load = (ids: string[], rows: string[]) => {
      const values = ids.map((id) => IDS.indexOf(id)).join();
      return prepare({
        readings: file(`time,${ids.join()}\n0,${values}\n1,${values}\n`),
        edges: file(["from,to,weight", ...rows, rows[0]].join("\n")),
      });
    };
    const expected = await load(IDS, edges);
    expect(expected.schema.nodes).toEqual(IDS);
    expect(expected.dataset.edges).toEqual(edges.map((_, index) => [index, index + 1, index + 1]));
    const shuffled = (items: string[]) => fc.shuffledSubarray(items, { minLength: items.length });
    const property = fc.asyncProperty(shuffled(IDS), shuffled(edges), async (ids, rows) => {
      const { input, schema, dataset } = await load(ids, rows);
      expect([input, schema, dataset.edges]).toEqual([
        expected.input,
        expected.schema,
        expected.dataset.edges,
      ]);
    });
    await fc.assert(property, SEEDED);
  });

  test.each(
    Object.entries({
      "other names": file("Target;Source\n10;2\n"),
      "a cost": file("Rivers\nupstream,downstream,cost\n2,10,310.5\n"),
      "no header": file("2,10\n"),
      tuples: [[2, "10"]],
      rows: [{ from: 2, to: 10 }],
    }),
  )("%s", async (_, edges) => {
    expect((await loadDataset({ readings, edges: edges as never })).edges).toEqual([[0, 1, 1]]);
  });

  test.each(["", "NA"])("an outlet's row with %j is no edge", async (blank) => {
    const edges = file(`from,to,weight\n2,10,3\n10,${blank},${blank}\n`);
    const data = await loadDataset({ readings, edges, keepUngauged: true });
    expect([data.nodes, data.edges]).toEqual([IDS, [[0, 1, 3]]]);
  });

  test("a node may be called NA", async () => {
    const named = { values: [1, 2], nodes: ["AO", "NA"] };
    expect((await loadDataset({ readings: named, edges: [["AO", "NA"]] })).edges).toEqual([
      [0, 1, 1],
    ]);
  });

  test.each([
    ["weights", 0.5, []],
    ["reach_id", 1, []],
    ["share", 1, ["COLUMN_NOT_WEIGHT"]],
    ["cost", 1, ["COLUMN_NOT_WEIGHT"]],
  ])("a column %s gives the weight %d", async (name, weight, codes) => {
    const { edges, warnings } = await loadDataset({
      readings,
      edges: file(`from,to,${name}\n2,10,0.5\n`),
    });
    expect([edges, warnings.map(({ code }) => code)]).toEqual([[[0, 1, weight]], codes]);
  });

  test("an empty list is fine", async () => {
    for (const edges of [file(""), file("from,to\n"), [], undefined]) {
      expect((await loadDataset({ readings, edges })).edges).toEqual([]);
    }
  });

  test("a file without even a header is pointed out", async () => {
    const warningsOf = async (edges: string) => (await loadDataset({ readings, edges })).warnings;
    expect(await warningsOf(file(""))).toMatchObject([{ code: "EMPTY_FILE" }]);
    expect(await warningsOf(file("from,to\n"))).toEqual([]);
  });

  test("an unknown id fails with file, line and the nearest id, unless it is kept", async () => {
    const edges = file("from,to\n2,10\n1013500,B\n");
    await expect(loadDataset({ readings, edges })).rejects.toMatchObject({
      code: "UNKNOWN_NODE",
      details: { file: edges, line: 3, node: "1013500", nearest: "01013500" },
    });
    const { warnings } = await prepare({ readings, edges, keepUngauged: true });
    expect(warnings).toMatchObject([{ code: "NODE_ABSENT", details: { nodes: ["1013500"] } }]);
  });

  test.each([
    ["INVALID_WEIGHT", "from,to,weight\n2,10,-1\n"],
    ["CONFLICTING_DUPLICATE", "from,to,weight\n2,10,1\n2,10,2\n"],
    ["COLUMN_NOT_FOUND", "left,right\n2,10\n"],
    ["INVALID_NODE", "from,to\n,2\n"],
  ])("%s", async (code, text) => {
    await expect(loadDataset({ readings, edges: file(text) })).rejects.toMatchObject({ code });
  });
});

describe("an adjacency matrix", () => {
  const named = { values: [1, 2, 3], nodes: ["a", "b", "c"] };
  const numbered = { values: [1, 2, 3, 4], nodes: [0, 1, 2, 3] };
  const edgesOf = async (readings, text, options = {}) =>
    (await loadDataset({ readings, edges: file(text), ...options })).edges;

  test.each(
    Object.entries({
      labelled: ",a,b,c\na,1,0.5,0\nb,0,1,2\nc,0,0,1\n",
      "sparse, with a title and in another order": "Links\nfrom/to;c;a;b\nb;2;;\nc;;;\na;;;0,5\n",
      "with no corner": '"a","b","c"\n"a",0,0.5,0\n"b",0,0,2\n"c",0,0,0\n',
      "with a header only": "a,b,c\n0,0.5,0\n0,0,2\n0,0,0\n",
    }),
  )("points from row to column: %s", async (_, text) => {
    expect(await edgesOf(named, text)).toEqual([
      [0, 1, 0.5],
      [1, 2, 2],
    ]);
  });

  test("equals its list, and needs no ids if the nodes are numbered from 0", async () => {
    const row = fc.array(fc.constantFrom(0, 0, 1, 0.25, 7), { minLength: 4, maxLength: 4 });
    const property = fc.asyncProperty(
      fc.array(row, { minLength: 4, maxLength: 4 }),
      async (matrix) => {
        const list = matrix.flatMap((weights, from) =>
          weights.flatMap((weight, to) => (weight && from !== to ? [[from, to, weight]] : [])),
        );
        const labelled = [",0,1,2,3", ...matrix.map((weights, from) => [from, weights])];
        for (const lines of [matrix, ["0,1,2,3", ...matrix], labelled])
          expect(await edgesOf(numbered, lines.join("\n"))).toEqual(list);
      },
    );
    await fc.assert(property, SEEDED);
  });

  test.each([
    ["INVALID_MATRIX", { ...numbered, nodes: [1, 2, 3, 4] }, "0,1,0,0\n".repeat(4)],
    ["INVALID_MATRIX", numbered, "0,1,0,0\n".repeat(3)],
    ["INVALID_MATRIX", numbered, "0,1,0,0\n".repeat(5)],
    ["INVALID_MATRIX", named, ",a,b,c\na,0,1,0\nb,0,0,1\n"],
    ["INVALID_MATRIX", named, ",a,b\na,0,1\nc,0,0\n"],
    ["COLUMN_NOT_FOUND", { values: [1, 2, 3], nodes: [0, 1, 2] }, "0,1,1\n1,2,1\n0,2,1\n"],
    ["INVALID_MATRIX", named, ",a,b\nx,0,1\nb,0,0\n"],
    ["COLUMN_NOT_FOUND", named, "a,b,1\nb,c,2\n"],
    ["INVALID_WEIGHT", named, ",a,b\na,0,x\nb,0,0\n"],
    ["UNKNOWN_NODE", named, ",a,z\na,0,1\nz,0,0\n"],
  ])("%s", async (code, readings, text) => {
    await expect(edgesOf(readings, text)).rejects.toMatchObject({ code });
  });

  test("distances become weights on request, in a list or a matrix", async () => {
    const options = { weightsFromDistances: true };
    // The mean distance is 20.
    const expected = [
      [0, 1, Math.exp(-0.25)],
      [1, 2, Math.exp(-2.25)],
    ];
    for (const text of [
      "from,to,Distance (km)\na,b,10\na,b,10\nb,c,30\n",
      ",a,b,c\na,0,10,inf\nb,,0,30\nc,0,0,0\n",
    ])
      expect(await edgesOf(named, text, options)).toEqual(expected);
    await expect(edgesOf(named, "from,to\na,b\n", options)).rejects.toMatchObject({
      code: "COLUMN_NOT_FOUND",
    });
  });
});

describe("attributes", () => {
  test("are joined by id, without text and sentinels", async () => {
    const attributes = file(
      "gauge,river,height,area\n-,,m,km²\n10,Inn,-9999,7.5\n2,Isar,300,1\nother,Lech,1,1\n",
    );
    const dataset = await loadDataset({
      readings: { values: [1, 2, 3], nodes: [2, 10, 11] },
      attributes,
    });
    expect(dataset.attributes).toEqual([
      { name: "area", values: [1, 7.5, null] },
      { name: "height", values: [300, null, null] },
    ]);
    expect(dataset.warnings.map(({ code }) => code)).toEqual([
      "UNDECLARED_MISSING",
      "TEXT_COLUMNS",
      "ATTRIBUTES_ABSENT",
    ]);
  });

  test("take their ids from the chosen column of nodes", async () => {
    const { attributes } = await loadDataset({
      readings: { values: [1, 2], nodes: [1, 2] },
      attributes: file(",pegel,area\n0,1,10\n1,2,20\n"),
      columns: { node: "pegel" },
    });
    expect(attributes).toEqual([{ name: "area", values: [10, 20] }]);
  });

  test.each([
    ["NO_MATCHING_NODES", "node,area\nx,1\n"],
    ["CONFLICTING_DUPLICATE", "node,area\n2,1\n2,3\n"],
    ["INVALID_NUMBER", "node,area\n2,1\n10,large\n"],
    ["HEADER_MISSING", "2,1\n10,3\n"],
  ])("%s", async (code, text) => {
    await expect(loadDataset({ readings, attributes: file(text) })).rejects.toMatchObject({ code });
  });
});
