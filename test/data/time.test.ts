import fc from "fast-check";
import { DateTime } from "luxon";
import { afterEach, describe, expect, test, vi } from "vitest";
import { formatStep, loadDataset, parseDuration, Timeline } from "../../src/data/index.js";
import { file, prepare, range, read, regular, SEEDED, tracks } from "./support.js";

const timezone = "Europe/Berlin";
const at = (times: (string | number | Date)[]) => ({
  values: range(times.length),
  nodes: ["A"],
  times,
});
const positions = ({ input }: Awaited<ReturnType<typeof prepare>>) =>
  tracks(input.readings)[0].map(([position]) => position);

afterEach(() => vi.unstubAllEnvs());

describe("zones", () => {
  test.each(["UTC", "America/Los_Angeles"])(
    "a repeated hour is two instants, with TZ=%s",
    async (zone) => {
      vi.stubEnv("TZ", zone);
      const times = [
        "2022-10-30T01:00",
        "2022-10-30T02:00+02:00",
        "2022-10-30T02:00+01:00",
        "2022-10-30 03:00",
      ];
      const data = await prepare({ readings: at(times), timezone });
      expect(positions(data)).toEqual([0, 1, 2, 3]);
      expect(Array.from(data.input.clock, (seconds) => (seconds / 3600) % 24)).toEqual([
        1, 2, 2, 3, 4, 5,
      ]);
      expect(data.timeline.format(2)).toBe("2022-10-30T02:00:00+01:00");
    },
  );

  test.each([
    ["2022-10-30 02:30", "occurs twice"],
    ["2022-03-27 02:30", "does not occur"],
  ])("%s %s", async (time, cause) => {
    const readings = file(`time,A\n2022-01-01 00:00,1\n${time},2\n`);
    await expect(loadDataset({ readings, timezone })).rejects.toThrow(
      new RegExp(`line 3: .*${cause}`),
    );
    expect((await loadDataset({ readings, timezone: "+01:00" })).readings.times[1]).toBe(
      Date.parse(`${time}+01:00`),
    );
  });

  test("times agree with Luxon's", async () => {
    const zones = fc.constantFrom(
      timezone,
      "UTC",
      "America/St_Johns",
      "Australia/Lord_Howe",
      "America/Sao_Paulo",
    );
    const property = fc.asyncProperty(
      fc.integer({ min: 0, max: 2e9 }),
      zones,
      async (seconds, zone) => {
        const instant = seconds * 1000 + 250;
        const text = DateTime.fromMillis(instant, { zone }).toISO()!.replace("+00:00", "Z");
        const timeline = new Timeline({
          kind: "datetime",
          zone,
          step: parseDuration("1d"),
          anchor: 0,
        });
        expect(timeline.time(timeline.parse(text))).toBe(instant);
        expect(timeline.format(timeline.position(instant))).toBe(text);
      },
    );
    await fc.assert(property, { ...SEEDED, numRuns: 200 });
  });
});

describe("the grid", () => {
  test.each([
    ["1d", "2022-10-31", ["2022-10-28", "2022-10-29", "2022-10-30"]],
    [
      "1d",
      "2022-03-29T07:00:00+02:00",
      ["2022-03-26 07:00", "2022-03-27 07:00", "2022-03-28 07:00"],
    ],
    [
      "24h",
      "2022-03-29T02:00:00+02:00",
      ["2022-03-26T00:00Z", "2022-03-27T00:00Z", "2022-03-28T00:00Z"],
    ],
    ["7d", "2024-01-22", ["2024-01-01", "2024-01-08", "2024-01-15"]],
    ["1mo", "2024-04-01", ["2024-01", "2024-02", "2024-03"]],
    ["1mo", "2023-05-31", ["2023-02-28", "2023-03-31", "2023-04-30"]],
    ["3mo", "2023-11-15", ["2023-02-15", "2023-05-15", "2023-08-15"]],
    ["12mo", "2023-01-01", ["2020-01-01", "2021-01-01", "2022-01-01"]],
    [
      "15min",
      "2024-01-01T00:52:00+01:00",
      ["2024-01-01 00:07", "2024-01-01 00:22", "2024-01-01 00:37"],
    ],
    ["0.1", "0.4", [0.1, 0.2, 0.3]],
    ["0.1", "0", [-0.3, -0.2, -0.1]],
    ["300", "1700000900", [1.7e9, 1.7e9 + 300, 1.7e9 + 600]],
  ])("a step of %s continues with %s", async (step, next, times) => {
    const data = await prepare({ readings: at(times), timezone });
    expect(formatStep(data.schema.grid.step)).toBe(step);
    expect(positions(data)).toEqual([0, 1, 2]);
    expect(data.timeline.format(3)).toBe(next);
    expect(data.timeline.parse(next)).toBe(3);
  });

  test("gaps and jitter change neither step nor phase", async () => {
    const steps = fc.constantFrom(1, 5, 15, 60, 1440);
    const noise = fc.infiniteStream(fc.noBias(fc.integer({ min: -1000, max: 1000 })));
    const property = fc.asyncProperty(
      steps,
      fc.constantFrom(0, 0.02, 0.15),
      fc.constantFrom(0, 0.3, 0.5),
      noise,
      async (minutes, jitter, dropped, stream) => {
        const next = () => stream.next().value / 1000;
        const kept = range(1000).filter(() => Math.abs(next()) >= dropped);
        const times = kept.map(
          (row) =>
            new Date(1_704_067_200_000 + 1000 * Math.round((row + jitter * next()) * minutes * 60)),
        );
        const { schema, input } = await prepare({ readings: at(times) });
        expect(schema.grid.step).toEqual(parseDuration(minutes === 1440 ? "1d" : `${minutes}min`));
        expect(schema.grid.anchor % (minutes * 60_000)).toBe(0);
        expect(input.steps).toBeLessThanOrEqual(1001);
      },
    );
    await fc.assert(property, SEEDED);
  });

  test("5-minute, 15-minute and jittered clocks load together and keep their times", async () => {
    const start = "2024-01-01T00:00Z";
    const jittered = range(60).map((row) => ({
      time: new Date(Date.parse(start) + row * 300_000 + ((row * 37) % 41) * 1000),
      C: 1,
    }));
    const readings = [
      ...regular(start, 5, range(60)),
      ...regular(start, 15, range(20), "B"),
      ...jittered,
    ];
    const { schema, input } = await prepare({ readings });
    expect([formatStep(schema.grid.step), input.steps]).toEqual(["5min", 61]);
    expect(tracks(input.readings).map((track) => track[1][0])).toEqual([1, 3, 337 / 300]);
  });

  test("every sets a coarser step on the hour", async () => {
    const { timeline } = await prepare({
      readings: regular("2024-01-01T00:15Z", 15, range(12)),
      every: "1h",
    });
    expect([timeline.format(0), timeline.steps]).toEqual(["2024-01-01T01:00:00Z", 3]);
  });

  test.each([0, 7])(
    "shifting by 1.7e9 seconds changes no position, with jitter %i",
    async (jitter) => {
      const seconds = range(200).map((row) => 300 * row + jitter * (((row * 5) % 11) - 5));
      for (const write of [(time: number) => time, (time: number) => new Date(1000 * time)]) {
        const [before, after] = await Promise.all(
          [0, 1.7e9].map((shift) =>
            prepare({ readings: at(seconds.map((time) => write(time + shift))) }),
          ),
        );
        expect(after.input.readings).toEqual(before.input.readings);
      }
    },
  );

  test("a mistyped year is refused or pointed out, with its line", async () => {
    const table = (times: string[]) =>
      file(`time,A\n${times.map((time) => `${time},1`).join("\n")}`);
    const minutes = range(9).map((minute) => `2024-01-01 00:0${minute}`);
    await expect(prepare({ readings: table([...minutes, "4024-01-01 00:09"]) })).rejects.toThrow(
      /4024.*line 11.*limit/,
    );
    const days = range(9).map((day) => `2024-01-0${day + 1}`);
    expect((await prepare({ readings: table([...days, "2042-01-10"]) })).warnings).toMatchObject([
      { code: "LONG_GAP" },
    ]);
  });
});

describe("spellings", () => {
  test("a plain time with a comma before three digits needs its decimal mark", async () => {
    const readings = file('time,A\n999,1\n"1,000",2\n"1,001",3\n');
    await expect(loadDataset({ readings })).rejects.toMatchObject({ code: "AMBIGUOUS_NUMBER" });
    expect(await read({ readings, decimal: "." })).toEqual(["A 999 1", "A 1000 2", "A 1001 3"]);
    const eighths = file("time;A\n0,875;1\n1;2\n1,125;3\n");
    expect(await read({ readings: eighths })).toEqual(["A 0.875 1", "A 1 2", "A 1.125 3"]);
  });

  test.each([
    ["day-first", "01/02/2024"],
    ["month-first", "02/01/2024"],
    ["epoch-seconds", 1706745600],
    ["epoch-milliseconds", 1706745600000],
    ["spreadsheet", 45323],
  ] as const)("%s", async (timeFormat, time) => {
    expect(await read({ readings: at([time]), timeFormat, every: "1d" })).toEqual([
      "A 2024-02-01 0",
    ]);
  });

  test("durations are counted in steps", async () => {
    const { timeline } = await prepare({ readings: regular("2024-01-01T00:00Z", 60, [1, 2]) });
    expect(
      ["30s", "90min", "1h30min", "2 hours", "1d", "0.5d"].map((text) => timeline.duration(text)),
    ).toEqual([expect.closeTo(1 / 120, 12), 1.5, 1.5, 2, 24, 12]);
    for (const text of ["", "0s", "-1h", "5", "1M", "1h and", "9999y"]) {
      expect(() => timeline.duration(text)).toThrow(
        expect.objectContaining({ code: "INVALID_DURATION" }),
      );
    }
    for (const text of ["", "12", "tomorrow", "2024-02-30"]) {
      expect(() => timeline.parse(text)).toThrow(expect.objectContaining({ code: "INVALID_TIME" }));
    }
  });
});
