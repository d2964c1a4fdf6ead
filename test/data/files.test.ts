import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/data/index.js";
import { IndeqsError } from "../../src/errors.js";
import { file, prepare, range, read, SEEDED, tracks } from "./support.js";

const CLEAN = ["A 2024-01-12 1234.5", "A 2024-01-13 2", "B 2024-01-12 -0.25"];

describe("a file as people save it", () => {
  test.each(
    Object.entries({
      clean: "date,A,B\n2024-01-12,1234.5,-0.25\n2024-01-13,2,\n",
      "a mark and mixed line ends": "\uFEFFDate,A,B\r\n2024-01-12,1234.5,-0.25\r2024-01-13,2,NA",
      "decimal commas": "sep=;\nDatum;A;B\n12.01.2024;1.234,5;-0,25\n13.01.2024;2;null\n",
      "quotes and spaces":
        '"date", "A" , B\n"2024/01/12","1,234.5", −0.25 \n\n,,\n1/13/2024,2,NaN\n',
      metadata:
        "Flows, daily\nDate:,2024-02-01,\n# a, b\n\ndate,A,B\n,m3/s,m3/s\n12 Jan 2024,1234.5,-.25\n13-Jan-2024,2,-\n",
      "two header rows":
        "date,Flow,\ndate,A,B\n2024-01-12,1234.5,-0.25\n---,---,---\n2024-01-13,2,\n",
      flags: "date\tA\tA_flag\tB\tnote\n20240112\t1234.5\t1\t-0.25\tok\n20240113\t2e0\t0\t\tice\n",
      "an index column":
        ",when,B,A\n0,2024-01-13 00:00:00,,2\n1,2024-01-12 00:00:00,-0.25,1234.5\n",
      long: "value,Station ID,date\n2,A,2024-01-13\n-0.25,B,2024-01-12\n1234.5, A,2024-01-12\n2,A,2024-01-13\n",
      "long with other names":
        "day,name,flow,unit\n2024-01-12,A,1234.5,m\n2024-01-13,A,2,m\n2024-01-12,B,-0.25,m\n",
      "joined exports": "date,A,B\n2024-01-12,1234.5,-0.25\ndate,A,B\n2024-01-13,2,\n",
    }),
  )("%s", async (_, text) => {
    expect(await read({ readings: file(text) })).toEqual(CLEAN);
  });

  test("comments, a row of formats and a flag column", async () => {
    const text =
      "# notice\n#\nagency_cd\tsite_no\tdatetime\t1_00060\t1_00060_cd\n5s\t15s\t20d\t14n\t10s\n" +
      "X\t01013500\t2001-04-01\t80.0\tA\nX\t01013500\t2001-04-02\t\t\nX\t01013500\t2001-04-03\t7\tP\n";
    expect(await read({ readings: file(text) })).toEqual([
      "01013500 2001-04-01 80",
      "01013500 2001-04-03 7",
    ]);
  });

  test("a block of metadata, some of it wider than the table, and a column of status words", async () => {
    const text =
      '\uFEFFQuelle:;"Amt, www.example.org"\r\nAbfrage:;"02.03.2026 10:00"\r\nOst:;1;Nord:;2;"UTM"\r\n' +
      'Höhe:;"12,50 m"\r\n\r\nDatum;"Stand [cm]";Prüfstatus\r\n' +
      '"2026-03-01 00:00";61,00;Roh\r\n"2026-03-01 00:15";60,50;Roh\r\n';
    expect(await read({ readings: file(text, "weir.csv"), nodeFrom: "file" })).toEqual([
      "weir 2026-03-01T00:00:00Z 61",
      "weir 2026-03-01T00:15:00Z 60.5",
    ]);
  });

  test("dates that wait for a later one to settle them keep their rows", async () => {
    const dates = ["01.02.2024", "02.02.2024", "03.02.2024"];
    const lines = ["A", "B"].flatMap((node) => dates.map((date, row) => `${date};${node};${row}`));
    const readings = file(["date;node;value", ...lines, "13.02.2024;B;9"].join("\n"));
    expect((await read({ readings })).slice(2)).toEqual([
      "A 2024-02-03 2",
      "B 2024-02-01 0",
      "B 2024-02-02 1",
      "B 2024-02-03 2",
      "B 2024-02-13 9",
    ]);
  });

  test("stacked quantities need a filter", async () => {
    const readings = file(
      "\uFEFF\uFEFFTitle\n ID,PARAM,Date,Value,SYM\nG,1,1975/08/06,3.5,A\nG,1,1975/08/07,4,\nG,2,1975/08/06,9,\n",
    );
    await expect(loadDataset({ readings })).rejects.toMatchObject({
      code: "CONFLICTING_DUPLICATE",
      details: { line: 5, otherLine: 3 },
    });
    expect(await read({ readings, filter: { param: 1 } })).toEqual([
      "G 1975-08-06 3.5",
      "G 1975-08-07 4",
    ]);
  });

  test("date and time of day in two columns", async () => {
    expect(
      await read({ readings: file("Date,Time,A\n1/13/2024,12:30 AM,1\n1/13/2024,1:30 PM,2\n") }),
    ).toEqual(["A 2024-01-13T00:30:00Z 1", "A 2024-01-13T13:30:00Z 2"]);
  });

  test.each(["site1001", "Well 2001", "Marsh-0042", "4711-2"])(
    "the id %s is no date",
    async (id) => {
      for (const text of [`date,${id}\n2024-01-12,1\n`, `name,when,flow\n${id},2024-01-12,1\n`])
        expect(await read({ readings: file(text), every: "1d" })).toEqual([`${id} 2024-01-12 1`]);
    },
  );

  test("headers that share a usual name are nodes", async () => {
    const { nodes } = await loadDataset({ readings: file("time,Gauge (A),Gauge (B)\n0,1,2\n") });
    expect(nodes).toEqual(["Gauge (A)", "Gauge (B)"]);
  });

  test("a first column of numbers holds the times, with a warning if its header does not say so", async () => {
    expect(await read({ readings: file(",0\n0,5\n1,6\n") })).toEqual(["0 0 5", "0 1 6"]);
    expect(await read({ readings: file(",step,A\n0,7,5\n1,8,6\n") })).toEqual(["A 7 5", "A 8 6"]);
    const { warnings } = await loadDataset({ readings: file("A,B\n1.5,2\n") });
    expect(warnings).toMatchObject([{ code: "TIME_COLUMN_GUESSED", details: { column: "A" } }]);
  });

  test("plain numbers under a header of dates are pointed out, until timeFormat settles them", async () => {
    const readings = file("Date,A\n45292,1\n45293,2\n");
    expect((await loadDataset({ readings })).warnings).toMatchObject([
      { code: "TIMES_ARE_NUMBERS" },
    ]);
    for (const timeFormat of ["spreadsheet", "number"] as const)
      expect((await loadDataset({ readings, timeFormat })).warnings).toEqual([]);
  });

  test.each([45292.5, 1.7e9, 1.7e12])("so is %d under any header", async (time) => {
    const { warnings } = await loadDataset({ readings: file(`time,A\n${time},1\n`) });
    expect(warnings).toMatchObject([{ code: "TIMES_ARE_NUMBERS" }]);
  });

  test("chosen columns apply to the covariates that have them", async () => {
    const { futureCovariates } = await loadDataset({
      readings: file("when,pegel,q\n0,17,1\n"),
      futureCovariates: {
        rain: file("run,when,pegel,mm\n0,1,17,5\n"),
        wind: file("time,17\n0,1\n"),
      },
      columns: { time: "when", node: "pegel", value: "q", issued: "run" },
    });
    expect(futureCovariates.get("rain")).toMatchObject({
      nodes: ["17"],
      issued: Float64Array.of(0),
    });
    expect(futureCovariates.get("wind")?.issued).toBeUndefined();
  });

  test("one file per station", async () => {
    const readings = ["b", "a"].map((name) => file("time,level\n0,1\n1,2\n", `${name}.csv`));
    expect((await loadDataset({ readings })).nodes).toEqual(["a", "b"]);
    expect((await loadDataset({ readings, nodeFrom: "header" })).nodes).toEqual(["level"]);
    expect((await loadDataset({ readings: readings[0], nodeFrom: "file" })).nodes).toEqual(["b"]);
  });

  test("overlapping exports with revisions", async () => {
    const readings = [file("time,A,B\n0,1,5\n1,2,6\n"), file("time,B,A\n1,6,2.5\n2,7,3\n")];
    await expect(loadDataset({ readings })).rejects.toThrow(/line 2: .*2\.5.*line 3.*duplicates/);
    const { input } = await prepare({ readings, duplicates: "last" });
    expect([...input.readings.values]).toEqual([1, 2.5, 3, 5, 6, 7]);
    expect([...input.readings.times]).toEqual([0, 1, 2]);
  });

  test("another number settles what 1,234 means", async () => {
    expect(await read({ readings: file("time;A\n0;1,234\n1;2,5\n") })).toEqual([
      "A 0 1.234",
      "A 1 2.5",
    ]);
    expect(await read({ readings: file("time;A\n0;1,234\n1;2.5\n") })).toEqual([
      "A 0 1234",
      "A 1 2.5",
    ]);
    expect(await read({ readings: file("time;A\n0;1.234\n1;2.5\n") })).toEqual([
      "A 0 1.234",
      "A 1 2.5",
    ]);
    expect(await read({ readings: file("time;A\n0;1.234\n1;2\n"), decimal: "," })).toEqual([
      "A 0 1234",
      "A 1 2",
    ]);
  });

  test("ids that differ only in spelling are pointed out", async () => {
    const { warnings } = await loadDataset({
      readings: file("time,node,value\n0,0135,1\n1,135,2\n"),
    });
    expect(warnings).toMatchObject([
      { code: "SIMILAR_NODES", details: { nodes: ["0135", "135"] } },
    ]);
  });
});

describe("bad input names its line", () => {
  test.each([
    ["INVALID_NUMBER", 3, "time,A\n0,1\n1,Ice\n"],
    ["INVALID_NUMBER", 2, "time,A\n0,1e999\n1,1\n"],
    ["INVALID_NUMBER", 5, 'time,A,note\n0,1,"two\nlines"\n\n1,0x10,\n'],
    ["INVALID_TIME", 3, "date,A\n2023-02-28,1\n2023-02-29,1\n"],
    ["INVALID_TIME", 2, "date,A\n1/2/24,1\n"],
    ["INVALID_TIME", 3, "date,A\n13/01/2024,1\n01/14/2024,1\n"],
    ["INVALID_TIME", 3, "time,A\n1,1\n,2\n"],
    ["AMBIGUOUS_DATE", 2, "date,A\n01.02.2024,1\n02.02.2024,1\n"],
    ["AMBIGUOUS_NUMBER", 2, "time;A\n0;1,234\n1;979\n"],
    ["AMBIGUOUS_NUMBER", 3, "time;A\n0;1,5\n1;2.5\n"],
    ["AMBIGUOUS_COLUMNS", 1, "time,node,flow,level\n0,A,1,2\n"],
    ["AMBIGUOUS_COLUMNS", 1, "time,pegel,value\n0,17,2\n"],
    ["ROW_LENGTH", 3, "time,A\n0,1\n1,2,5\n"],
    ["ROW_LENGTH", 3, "time,A,B\n0,1,2\n1,2"],
    ["INVALID_CSV", 3, 'time,A\n0,1\n1,"2\n2,3\n'],
    ["INVALID_NODE", 2, "time,node,value\n0,,1\n"],
    ["HEADER_MISSING", 1, "2024-01-01,1,2\n2024-01-02,1,2\n"],
    ["CONFLICTING_DUPLICATE", 2, "time,A,A\n0,1,2\n"],
  ])("%s on line %i", async (code, line, text) => {
    const readings = file(text);
    await expect(loadDataset({ readings })).rejects.toMatchObject({
      code,
      details: { file: readings, line },
    });
  });

  test.each([
    ["FILE_NOT_FOUND", { readings: `${file("")}.absent` }],
    ["FILE_NOT_TEXT", { readings: file(Buffer.from("\uFEFFtime,A\n0,1\n", "utf16le")) }],
    ["NO_READINGS", { readings: file("") }],
    ["NO_READINGS", { readings: file("time,A\n") }],
    ["COLUMN_NOT_FOUND", { readings: file("time,A\n0,1\n"), columns: { value: "B" } }],
    ["INVALID_OPTION", { readings: "a.csv", timeZone: "UTC" }],
    ["INVALID_OPTION", { readings: 3 }],
    ["INVALID_OPTION", { readings: "a.csv", aggregate: { rain: "sum" } }],
    ["INVALID_DURATION", { readings: "a.csv", every: "5 parsecs" }],
    ["UNKNOWN_TIMEZONE", { readings: "a.csv", timezone: "local" }],
    ["ISSUED_NOT_ALLOWED", { readings: file("time,issued,A\n1,0,1\n") }],
    ["LIMIT_EXCEEDED", { readings: file("a".repeat(17_000_000)) }],
  ])("%s", async (code, options) => {
    await expect(loadDataset(options as never)).rejects.toMatchObject({ code });
  });

  test("lines are counted across the pieces of a large file", async () => {
    const rows = range(20_000).map((row) => `${row},1,"a\r\nb"\r\n`);
    await expect(
      loadDataset({ readings: file(`time,A,note\r\n${rows.join("")}x,1,\r\n`) }),
    ).rejects.toMatchObject({
      details: { line: 40_002 },
    });
  });
});

describe("properties", () => {
  const cell = fc.option(fc.double({ min: -400, max: 1e9, noNaN: true }).map((value) => value + 0));
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 12 });

  test("wide, long, shuffled, in memory and without blank rows all agree", async () => {
    const property = fc.asyncProperty(
      rows,
      fc.constantFrom(",", ";", "\t"),
      fc.nat(),
      async (drawn, separator, turn) => {
        const values = [[1.5, 2], [3, 4], ...drawn];
        const expected = [0, 1].map((node) =>
          values.map((row, time) => [time, row[node]]).filter(([, value]) => value !== null),
        );
        const csv = (header: string[], body: unknown[][]) =>
          file([header, ...body].map((row) => row.join(separator)).join("\n"));
        const shuffle = <Item>(items: Item[]) =>
          items.map((_, index) => items[(turn + items.length - index) % items.length]);
        const wide = values.map(([a, b], time) => [time, b, a]);
        const long = expected.flatMap((track, node) =>
          track.map(([time, value]) => [time, "AB"[node], value]),
        );
        for (const readings of [
          csv(["time", "B", "A"], wide),
          csv(["time", "B", "A"], shuffle(wide.filter(([, b, a]) => a !== null || b !== null))),
          csv(["time", "node", "value"], shuffle(long)),
          values.map(([A, B], time) => ({ A, B, time })),
          { values: Float64Array.from(values.flat(), (value) => value ?? NaN), nodes: ["A", "B"] },
        ]) {
          expect(tracks((await prepare({ readings })).input.readings)).toEqual(expected);
        }
      },
    );
    await fc.assert(property, SEEDED);
  });

  test("any text gives data or a coded error", async () => {
    const piece = fc.constantFrom(
      "time",
      "node",
      "value",
      "A",
      "1",
      "2.5",
      "-",
      "2024-01-02",
      "3/4/2024",
      '"',
      "#",
      ",",
      ",",
      ";",
      "\n",
      "\n",
      " ",
    );
    const start = fc.constantFrom("", "time,A\n", "time,node,value\n0,A,1\n");
    const property = fc.asyncProperty(
      start,
      fc.array(piece, { maxLength: 30, size: "max" }),
      async (header, pieces) => {
        const path = file(header + pieces.join(""));
        const readings = [
          { time: 0, A: 1, 1: 1 },
          { time: 1, A: 1 },
        ];
        for (const options of [
          { readings: path },
          { readings, edges: path },
          { readings, attributes: path },
        ]) {
          await prepare(options).then(
            ({ input }) => expect(input.steps).toBeGreaterThan(0),
            (error) => expect(error).toBeInstanceOf(IndeqsError),
          );
        }
      },
    );
    await fc.assert(property, { ...SEEDED, numRuns: 300 });
  });
});
