/** The part of a dataset that forecasts from its latest origins read. */
import { earliestOrigin } from "../data/align/origin.js";
import type { AlignedData, CovariateSchema, DataSchema, Dataset, Series } from "../data/index.js";
import { stepLength } from "../data/time/duration.js";
import { trackOf } from "../data/series/tracks.js";
import { trimSeries } from "../data/series/update.js";
import { latestPositions, SPACING_READINGS } from "./status.js";

/** The covariate of this name that a model reads, in either role. */
export function findCovariate(schema: DataSchema, name: string): CovariateSchema | undefined {
  return [...schema.past, ...schema.future].find((own) => own.name === name);
}

/** The first knot that a forecast from any default origin can read, whatever is added later. */
export function firstKnotRead(data: AlignedData, history: number): number {
  // A clock change moves the seasonal controls' earlier days by an hour.
  return earliestOrigin(data) + 1 - Math.ceil(1.01 * history);
}

/**
 * A dataset that starts at the knot `first`. Each track also keeps its last values before that: a
 * silent node's forecast starts from them, and they show its spacing.
 */
export async function trimDataset(
  dataset: Dataset,
  { input, schema, timeline }: AlignedData,
  first: number,
): Promise<Dataset> {
  const since = timeline.time(first);
  const combined = dataset.options.aggregate?.readings !== undefined;
  const cutReadings = (node: number): number => {
    if (!combined) return timeline.time(first - 1);
    const oldest = latestPositions(trackOf(input.readings, node), first).at(-1) ?? first;
    return timeline.time(Math.floor(oldest) - 2);
  };
  const trim = async (given: Map<string, Series>): Promise<Map<string, Series>> => {
    const trimmed = new Map<string, Series>();
    for (const [name, series] of given) {
      const covariate = findCovariate(schema, name);
      if (!covariate) continue;
      const { grid, networkWide } = covariate;
      // A coarse value is read until the next period has ended.
      const cut = since - 3 * Math.max(stepLength(grid.step), stepLength(schema.grid.step));
      const nodes = networkWide ? series.nodes : schema.nodes;
      trimmed.set(name, await trimSeries(series, nodes, () => cut, SPACING_READINGS));
    }
    return trimmed;
  };
  return {
    ...dataset,
    since,
    readings: await trimSeries(dataset.readings, schema.nodes, cutReadings, SPACING_READINGS),
    covariates: await trim(dataset.covariates),
    futureCovariates: await trim(dataset.futureCovariates),
  };
}
