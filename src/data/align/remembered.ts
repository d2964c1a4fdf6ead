import { inBlocks } from "../../blocks.js";
import { IndeqsError } from "../../errors.js";
import { allMarkers, MissingValues } from "../series/missing.js";
import { mapSeries, stampRows } from "../series/stamp.js";
import { eachTrack } from "../series/tracks.js";
import { type Zone, zoneNamed } from "../time/zone.js";
import type { DataSchema, Dataset, Series } from "../types.js";

/** Reads wall times again in another zone. */
async function moveZone(series: Series, from: Zone, to: Zone): Promise<Series> {
  const move = async (times: Float64Array, strict: boolean): Promise<Float64Array> => {
    const moved = new Float64Array(times.length);
    await inBlocks(times.length, 8, (first, last) => {
      for (let index = first; index < last; index++) {
        const wall = from.wall(times[index]);
        const problem = strict && to.problem(wall);
        if (problem) {
          const value = new Date(wall).toISOString().slice(0, 19);
          const message = `${value} ${problem}. Add offsets to the times, or load them with \`timezone\`.`;
          throw new IndeqsError("INVALID_TIME", message, { value });
        }
        moved[index] = to.instant(wall);
      }
    });
    return moved;
  };
  return {
    ...series,
    times: await move(series.times, series.kind !== "date"),
    ...(series.issued && { issued: await move(series.issued, false) }),
  };
}

async function blankCopy(series: Series, missing: MissingValues): Promise<Series> {
  const copy = { ...series, values: series.values.slice() };
  await eachTrack(copy, ({ values }, node) => missing.blank(values, copy.nodes[node]));
  return copy;
}

/** Applies the `start`, zone and missing values that a model remembers and a dataset was not given. */
export function applyRemembered(dataset: Dataset, schema: DataSchema): Promise<Dataset> {
  const { options, readings } = dataset;
  const remembered = schema.options;
  const unstamped = options.start === undefined;
  const sameArray = readings.fingerprint === schema.fingerprint;
  const needsStart = remembered.start !== undefined || schema.grid.kind !== "number";
  if (unstamped && readings.fingerprint && needsStart && !sameArray) {
    const message =
      "The readings have no timestamps, and are not the array that the model was trained on. Set `start` to the time of their first row.";
    throw new IndeqsError("START_REQUIRED", message);
  }
  const [own, wanted] = [zoneNamed(options.timezone), zoneNamed(schema.grid.zone)];
  const blanked = allMarkers(options.missing);
  return mapSeries(dataset, async (original) => {
    let series = original;
    const isDays = series.kind === "date" && schema.grid.step.unit !== "millisecond";
    if (
      own !== wanted &&
      series.kind !== "number" &&
      series.local &&
      (!options.timezone || isDays)
    ) {
      // An array's rows are evenly spaced from its start, so only the start is read again.
      const rows = series.fingerprint && series.kind === "datetime";
      const shift = wanted.instant(own.wall(series.times[0])) - series.times[0];
      series = rows
        ? { ...series, times: series.times.map((time) => time + shift) }
        : await moveZone(series, own, wanted);
    }
    if (unstamped && sameArray && readings.fingerprint) series = stampRows(series, remembered);
    if (allMarkers(remembered.missing).every((marker) => blanked.includes(marker))) return series;
    return blankCopy(series, new MissingValues("", remembered.missing, original === readings));
  });
}
