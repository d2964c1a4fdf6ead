import { gzipSync } from "node:zlib";
import { readFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/data/index.js";
import { expectError } from "../support/expect.js";
import { file, forModel, parquet, prepare, range, read, tracks } from "./support.js";

const csv = (...lines: string[]) => file(`${lines.join("\n")}\n`);
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const DAYS = ["A 2024-01-12 1", "A 2024-01-13 2"];
const TEXT = "date,A\n2024-01-12,1\n2024-01-13,2\n";

describe("a model of dates", () => {
  const timed = file(`${TEXT}2024-01-14,3\n2024-01-15T06:00Z,4\n`);

  test("refuses a time of day, until it is told how to make a day of it", async () => {
    const model = await prepare({ readings: file(TEXT) });
    await expectError(forModel(model, { readings: timed }), "STEP_MISMATCH", /15T06:00.*aggregate/);
    const { input } = await forModel(model, { readings: timed, aggregate: { readings: "last" } });
    expect(tracks(input.readings)[0].at(-1)).toEqual([3, 4]);
  });

  test("refuses one in a covariate", async () => {
    const readings = file(TEXT);
    const model = await prepare({ readings, covariates: { rain: readings } });
    await expectError(forModel(model, { readings, covariates: { rain: timed } }), "STEP_MISMATCH");
  });
});

describe("flags", () => {
  const table = (header: string, cells: (row: number) => unknown[], name = "data.csv") =>
    file(
      [header, ...range(20).map((row) => [`2024-01-${row + 10}`, ...cells(row)])].join("\n"),
      name,
    );

  test("a gauge with a flag's name is a node", async () => {
    const readings = table("date,Hull QC,Water Quality,QC", (row) => [row / 2, row, 3 * row]);
    expect((await loadDataset({ readings })).nodes).toEqual(["Hull QC", "QC", "Water Quality"]);
  });

  test.each(["A_qual", "Aflag", "QF_A", "A Quality Code"])("%s is left out", async (name) => {
    const data = await loadDataset({ readings: table(`date,A,${name}`, (row) => [row, row % 3]) });
    expect([data.nodes, codes(data)]).toEqual([["A"], []]);
  });

  test.each([
    ["QualityFlag", () => 1],
    ["Hull QC", (row) => (row < 19 ? "" : 7)],
  ])("%s could be a node, so it is not left out silently", async (name, value) => {
    const data = await loadDataset({
      readings: table(`date,A,${name}`, (row) => [row, value(row)]),
    });
    expect([data.nodes, codes(data)]).toEqual([["A"], ["FLAG_COLUMNS"]]);
  });

  test("a model's node is never a flag", async () => {
    const { schema } = await prepare({ readings: table("date,A,Hull QC", (row) => [row, row]) });
    const today = await loadDataset({ readings: csv("date,A,Hull QC", "2024-02-01,1,2") }, schema);
    expect(today.nodes).toEqual(["A", "Hull QC"]);
  });

  test("files per station have their own flags, and other columns get the right advice", async () => {
    const stations = (header) =>
      ["A.csv", "B.csv"].map((name, node) => table(header, (row) => [row + node, 1], name));
    expect((await loadDataset({ readings: stations("date,Q,Quality Code") })).nodes).toEqual([
      "A",
      "B",
    ]);
    await expectError(
      loadDataset({ readings: stations("date,Q,stage") }),
      "CONFLICTING_DUPLICATE",
      /columns\.value/,
    );
  });
});

describe("what the training files showed", () => {
  const learned = prepare({ readings: csv("date;A", "12.01.2024;1,5", "13.01.2024;2") });
  const today = async (...lines: string[]) => {
    const { readings } = await loadDataset({ readings: csv(...lines) }, (await learned).schema);
    return [new Date(readings.times[0]).toISOString().slice(0, 10), readings.values[0]];
  };

  test("settles an ambiguous file", async () => {
    expect(await today("date;A", "02.07.2024;1,234")).toEqual(["2024-07-02", 1.234]);
    expect(await today("date;A", "02.07.2024;1.234")).toEqual(["2024-07-02", 1234]);
  });

  test("yields to a file that shows its own form", async () => {
    expect(await today("date;A", "02.07.2024;1.234", "02.13.2024;1.5")).toEqual([
      "2024-02-07",
      1.234,
    ]);
  });

  test("says nothing of a file with other separators", async () => {
    await expectError(today("date;A", "02/07/2024;1"), "AMBIGUOUS_DATE");
    await expectError(today("date\tA", "2024-07-02\t1,234"), "AMBIGUOUS_NUMBER");
  });

  test("names the node of one station's file", async () => {
    const [first, second] = ["A.csv", "B.csv"].map((name) => file(TEXT.replace("A", "Q"), name));
    const { schema } = await prepare({ readings: [first, second] });
    expect((await loadDataset({ readings: second }, schema)).nodes).toEqual(["B"]);
  });
});

describe("times in several columns", () => {
  const HOURS = ["A 2024-01-12T23:00:00Z 1", "A 2024-01-13T00:00:00Z 2"];

  test.each([
    ["date,hour,A", "2024-01-12,23,1", "2024-01-12,24,2"],
    ["date,hour,minute,A", "20240112,23,0,1", "20240113,0,0,2"],
    ["year,month,day,hour,A", "2024,1,12,23,1", "2024,1,13,0,2"],
    ["day,month,year,time,A", "12,Jan,2024,23:00,1", "13,Jan,2024,00:00,2"],
    ["date,hour,minute,second,A", "2024-01-12,23,0,0,1", "2024-01-13,0,0,0,2"],
    [
      "datetime,date,time,A",
      "2024-01-12 23:00,2024-01-12,23:00,1",
      "2024-01-13 00:00,2024-01-13,00:00,2",
    ],
    ["start,end,A", "2024-01-12 23:00,2024-01-13 00:00,1", "2024-01-13 00:00,2024-01-13 01:00,2"],
    [
      "start,end,name,flow",
      "2024-01-12 23:00,2024-01-13 00:00,A,1",
      "2024-01-13 00:00,2024-01-13 01:00,A,2",
    ],
    ["date,A", "2024011223,1", "2024011300,2"],
    ["datetime,tz_cd,A", "2024-01-12 18:00,EST,1", "2024-01-12 16:00,PST,2"],
    ["datetime,tz,A", "2024-01-13 00:00,+01:00,1", "2024-01-12 20:30,-0330,2"],
    ["date,time,timezone,A", "12.01.2024,23:00,UTC,1", "13.01.2024,01:00,Europe/Berlin,2"],
  ])("%s", async (...lines) => {
    expect(await read({ readings: csv(...lines) })).toEqual(HOURS);
  });

  test("a column of seconds counts", async () => {
    const readings = csv("date,hour,minute,second,A", "2024-01-12,23,5,7,1");
    expect((await loadDataset({ readings })).readings.times[0]).toBe(
      Date.UTC(2024, 0, 12, 23, 5, 7),
    );
  });

  test("a time of day that cannot be read is no node's id", async () => {
    for (const row of ["2024-01-12,1 PM,1", "2024-01-12 00:00,13:00,1"])
      await expectError(
        loadDataset({ readings: csv("date,time,A", row) }),
        "INVALID_TIME",
        /line 2/,
      );
  });

  test("`timezone` settles an ambiguous abbreviation", async () => {
    const readings = csv("time,tz,A", "2024-01-12 12:00,CST,1");
    await expectError(loadDataset({ readings }), "INVALID_TIME", /line 2.*"CST".*`timezone`/);
    const hourIn = async (timezone) =>
      new Date((await loadDataset({ readings, timezone })).readings.times[0]).getUTCHours();
    expect([await hourIn("America/New_York"), await hourIn("Asia/Shanghai")]).toEqual([18, 4]);
  });

  test("a column TZ of numbers is a node", async () => {
    const readings = csv("date,HR,TZ", "2024-01-12,1,2");
    expect((await loadDataset({ readings })).nodes).toEqual(["HR", "TZ"]);
  });
});

test("exports that are joined end to end load, unless their headers differ", async () => {
  const joined = (header) =>
    csv("date,A", "10d,5n", "2024-01-12,1", "# next", header, "10d,5n", "2024-01-13,2");
  expect(await read({ readings: joined("date,A") })).toEqual(DAYS);
  await expectError(read({ readings: joined("date,B") }), "INVALID_CSV", /line 5.*second header/);
  await expectError(read({ readings: joined("date,B,C") }), "ROW_LENGTH", /another export/);
});

describe("other containers", () => {
  const zip = (...names: string[]) =>
    zipSync(Object.fromEntries(names.map((name) => [name, strToU8(TEXT)])), { level: 0 });
  const table = parquet({ date: ["2024-01-12", "2024-01-13"], A: [1, 2] });
  const periods = (frequency) => {
    const columns = [{ field_name: "date", numpy_type: `period[${frequency}]` }];
    const kvMetadata = [
      { key: "pandas", value: JSON.stringify({ index_columns: ["date"], columns }) },
    ];
    return parquet({ A: [1, 2], date: [19_734n, 19_735n] }, "data.parquet", { kvMetadata });
  };

  test.each(
    Object.entries({
      "a zip of one table": file(zip("data.csv", "__MACOSX/._data.csv"), "data.zip"),
      "gzipped Parquet": file(gzipSync(readFileSync(table)), "data.gz"),
      "a header as a comment": file(`# made by hand\n# ${TEXT}`),
      "pandas periods": periods("D"),
    }),
  )("%s is read", async (_, readings) => {
    expect(await read({ readings })).toEqual(DAYS);
  });

  test.each([
    [/several files/, file(zip("a.csv", "b.csv"))],
    [/workbook/, file(zip("xl/workbook.xml", "xl/styles.xml"))],
    [/bzip2/, file("BZh91AY&SY")],
    [/checksum/, file(Buffer.from(zip("a.csv")).fill("7", 53, 54))],
    [/to_timestamp/, periods("W-SUN")],
  ])("a refusal says %s", async (message, readings) => {
    await expect(loadDataset({ readings })).rejects.toThrow(message);
  });

  test("an array is no table of edges", async () => {
    const edges = file(Buffer.from("\x93NUMPY", "latin1"), "edges.npy");
    await expectError(loadDataset({ readings: table, edges }), "FILE_NOT_TEXT", /NumPy/);
  });
});
