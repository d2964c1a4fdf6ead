import { type ReadingOptions } from "../options.js";
import { invalidOption } from "../../options.js";
import { parseTime } from "../time/column.js";
import { DAY, parseDuration, stepLength } from "../time/duration.js";
import { Timeline } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import type { Dataset, Series } from "../types.js";

/** A dataset with each of its variables changed. */
export async function mapSeries(
  dataset: Dataset,
  change: (series: Series) => Series | Promise<Series>,
): Promise<Dataset> {
  const changeAll = async (covariates: Map<string, Series>): Promise<Map<string, Series>> => {
    const changed = new Map<string, Series>();
    for (const [name, series] of covariates) changed.set(name, await change(series));
    return changed;
  };
  return {
    ...dataset,
    readings: await change(dataset.readings),
    covariates: await changeAll(dataset.covariates),
    futureCovariates: await changeAll(dataset.futureCovariates),
  };
}

/** Gives the rows of an array without timestamps their times, from `start` and `every`. */
export function stampRows(series: Series, options: ReadingOptions): Series {
  const { start, every } = options;
  if (series.fingerprint === undefined || start === undefined) return series;
  if (every === undefined)
    throw invalidOption("start", "it needs `every`, the time between two rows");
  const step = parseDuration(every);
  const first = parseTime(start, "Option `start`", options);
  if ((first.kind === "number") !== (step.unit === "number")) {
    throw invalidOption(
      "every",
      "give a date as `start` and a unit in `every`, or plain numbers for both",
    );
  }
  const [anchor] = first.times;
  const zone = zoneNamed(options.timezone);
  const lastRow = series.times.reduce((last, row) => Math.max(last, row), 0);
  if (step.unit !== "number" && lastRow * stepLength(step) > 4e6 * DAY) {
    throw invalidOption("every", "the rows would span more than ten thousand years");
  }
  const kind = first.kind === "date" && step.unit === "millisecond" ? "datetime" : first.kind;
  const monthEnd = step.unit === "month" && new Date(zone.wall(anchor) + DAY).getUTCDate() === 1;
  const timeline = new Timeline({ kind, zone: zone.name, step, anchor, monthEnd });
  const times = series.times.map((row) => timeline.time(row));
  return { ...series, times, kind, local: first.local };
}
