import { IndeqsError } from "../../errors.js";
import { invalidOption } from "../../options.js";
import { quote } from "../place.js";
import { spanOf } from "../series/tracks.js";
import { parseDuration } from "../time/duration.js";
import { gridOf } from "../time/grid.js";
import { zoneNamed } from "../time/zone.js";
import type { CovariateSchema, DataSchema, Dataset, Grid, Series } from "../types.js";
import { checkKind, compareStep, stepError } from "./steps.js";

/** The past covariates, with each future one that has no issues and no past one of its name. */
export function pastCovariates({ covariates, futureCovariates }: Dataset): Map<string, Series> {
  return new Map([...[...futureCovariates].filter(([, series]) => !series.issued), ...covariates]);
}

/** Whether a covariate's only track is not one of these nodes. */
export function isNetworkWide(series: Series, nodes: string[]): boolean {
  return series.nodes.length === 1 && !series.long && !nodes.includes(series.nodes[0]);
}

/** The error for a variable in which every value is missing. */
export function noReadings(variable: string): IndeqsError {
  return new IndeqsError("NO_READINGS", `${variable}: every value is missing.`, { variable });
}

function readingsGrid({ readings, options }: Dataset): Grid {
  const every = options.every === undefined ? undefined : parseDuration(options.every);
  if (every && readings.fingerprint && options.start === undefined) {
    throw new IndeqsError(
      "START_REQUIRED",
      "The readings have no timestamps, so `every` also needs `start`.",
    );
  }
  if (every && (every.unit === "number") !== (readings.kind === "number")) {
    const cause =
      every.unit === "number"
        ? "the readings have dates, so it needs a unit such as min, h or d"
        : "the readings' times are plain numbers, so give a plain number, or set `timeFormat`";
    throw invalidOption("every", cause);
  }
  const grid = gridOf(readings, options.timezone, every);
  if (!grid) {
    if (!spanOf(readings)) throw noReadings("readings");
    throw new IndeqsError(
      "STEP_UNKNOWN",
      "No node has two readings, so there is no step. Set `every`.",
    );
  }
  if (!options.aggregate?.readings || grid.kind === "number" || grid.step.unit === "millisecond")
    return grid;
  // Readings that are combined into days are stamped by date, and months by their first day.
  const zone = zoneNamed(grid.zone);
  const back = grid.step.unit === "month" ? new Date(zone.wall(grid.anchor)).getUTCDate() - 1 : 0;
  return {
    zone: grid.zone,
    step: grid.step,
    kind: "date",
    anchor: zone.startOfDay(grid.anchor, -back),
  };
}

/** Finds the grid of a dataset and describes it for a model that is about to be trained. */
export function describeDataset(dataset: Dataset): DataSchema {
  const { nodes, options, readings } = dataset;
  const grid = readingsGrid(dataset);
  const describe = ([name, series]: [string, Series]): CovariateSchema => {
    const variable = `covariate ${quote(name)}`;
    checkKind(series, grid, variable);
    if (series.values.every(Number.isNaN)) throw noReadings(variable);
    const comparison = compareStep(series, grid);
    const finer = comparison.relation === "finer";
    if (finer && !Object.hasOwn(options.aggregate ?? {}, name))
      throw stepError(variable, comparison, grid);
    const step = comparison.relation === "same" ? grid.step : comparison.step;
    const own = finer ? grid : gridOf(series, grid.zone, step);
    const { inferred } = series;
    return {
      name,
      grid: own ?? grid,
      networkWide: isNetworkWide(series, nodes),
      ...(inferred && { inferred }),
    };
  };
  return {
    nodes,
    grid,
    options,
    ...(readings.inferred && { inferred: readings.inferred }),
    ...(options.start !== undefined &&
      readings.fingerprint && { fingerprint: readings.fingerprint }),
    past: [...pastCovariates(dataset)].map(describe),
    future: [...dataset.futureCovariates].map(describe),
  };
}
