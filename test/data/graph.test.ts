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
    ["INVALID_NODE", "from,to\n2,\n"],
  ])("%s", async (code, text) => {
    await expect(loadDataset({ readings, edges: file(text) })).rejects.toMatchObject({ code });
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

  test.each([
    ["NO_MATCHING_NODES", "node,area\nx,1\n"],
    ["CONFLICTING_DUPLICATE", "node,area\n2,1\n2,3\n"],
    ["INVALID_NUMBER", "node,area\n2,1\n10,large\n"],
    ["HEADER_MISSING", "2,1\n10,3\n"],
  ])("%s", async (code, text) => {
    await expect(loadDataset({ readings, attributes: file(text) })).rejects.toMatchObject({ code });
  });
});
