import { expect, test } from "vitest";
import { loadDataset } from "../../src/data/index.js";
import { file, prepare, read, tracks } from "./support.js";

const table = (cell: string) => file(`time,A,B\n0,1,5\n1,${cell},6\n2,${cell},0\n3,4,7\n`);

test.each(["-999", "Ice", "7.5"])("declaring %s equals blanking it", async (cell) => {
  expect(await read({ readings: table(cell), missing: [cell] })).toEqual(
    await read({ readings: table("") }),
  );
});

test.each(["-999", "-9999.0"])("an undeclared %s is never data", async (cell) => {
  const blank = await prepare({ readings: table("") });
  const { input, dataset } = await prepare({
    readings: table(cell),
    futureCovariates: { rain: table(cell) },
  });
  for (const series of [input.readings, ...input.past, ...input.future]) {
    expect(tracks(series)).toEqual(tracks(blank.input.readings));
  }
  expect(dataset.warnings.map(({ code }) => code)).toEqual([
    "UNDECLARED_MISSING",
    "UNDECLARED_MISSING",
  ]);
});

test("a tidal flow may pass through -999", async () => {
  expect(await read({ readings: file("time,A\n0,-950\n1,-999\n2,-1040\n") })).toContain("A 1 -999");
});

test("zero as a marker leaves covariates alone", async () => {
  const { input } = await prepare({
    readings: table("2"),
    covariates: { rain: table("2") },
    missing: 0,
  });
  expect([tracks(input.readings)[1].length, tracks(input.past[0])[1].length]).toEqual([3, 4]);
});

test("a marker may have a decimal comma", async () => {
  const readings = file("time;A\n0;1,5\n1;99,9\n2;3,5\n");
  expect(await read({ readings, missing: "99,9" })).toEqual(["A 0 1.5", "A 2 3.5"]);
});

test.each([9.96921e36, -3.4028235e38, Math.fround(1e20), -32_768])(
  "the fill value %d is missing",
  async (fill) => {
    const readings = table(String(fill));
    expect(await read({ readings })).toEqual(await read({ readings: table("") }));
    expect((await loadDataset({ readings })).warnings).toMatchObject([
      { code: "UNDECLARED_MISSING" },
    ]);
  },
);
