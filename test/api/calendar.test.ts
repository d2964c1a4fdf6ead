import { expect, test } from "vitest";
import { loadDataset } from "../../src/index.js";
import { expectClose } from "../support/expect.js";
import { codes, flow, HOUR, network, predict, quickModel, rows } from "../support/network.js";

test("calendar features and seasonal controls follow the declared zone across a clock change", async () => {
  // Berlin leaves summer time at 01:00 UTC on 2022-10-30, step 25 of these three days.
  const instant = (step) => new Date(Date.UTC(2022, 9, 29, step));
  const timezone = "Europe/Berlin";
  const training = network({ to: 24 * 20 }, { timezone });
  const model = await quickModel(
    "default",
    { model: { calendar: ["day", "week"], seasonal: true } },
    training,
  );

  // The same six readings up to Sunday noon by the wall clock, a week before the change and on its day.
  const sundayNoon = async (lastStep) => {
    const readings = rows({ to: 6, time: (step) => instant(lastStep - 5 + step) });
    return model.forecast(await loadDataset({ readings }, model.schema));
  };
  const [summer, winter, anHourOff] = [
    await sundayNoon(34 - 168),
    await sundayNoon(35),
    await sundayNoon(34),
  ];
  const values = (forecast) => forecast.rows.map((row) => row.forecast);
  expect([summer.origin, winter.origin]).toEqual([
    "2022-10-23T12:00:00+02:00",
    "2022-10-30T12:00:00+01:00",
  ]);
  expect(values(winter)).toEqual(values(summer));
  expect(values(anHourOff)).not.toEqual(values(summer));
  expect(codes(winter)).toContain("SHORT_HISTORY");
});

test("seasonal controls read earlier days by the wall clock, across a clock change", async () => {
  // Five weeks of readings that repeat by Berlin's wall clock, which goes back an hour at `change`.
  const change = Date.UTC(2022, 9, 30, 1);
  const weeksUntil = (end) => {
    const instant = (step) => end + (step - 840) * HOUR;
    const wallHour = (step) => instant(step) / HOUR + (instant(step) < change ? 2 : 1);
    const value = (step, node) => flow(wallHour(step) % 168, node);
    return network(
      { to: 841, time: (step) => new Date(instant(step)), value },
      { timezone: "Europe/Berlin" },
    );
  };
  const settings = { model: { calendar: [], seasonal: true } };
  const model = await quickModel("default", settings, weeksUntil(Date.UTC(2022, 8, 1)));
  const mondayNoon = (day, utcHour) => predict(model, weeksUntil(Date.UTC(2022, 9, day, utcHour)));
  expectClose(await mondayNoon(31, 11), await mondayNoon(24, 10), 5);
});
