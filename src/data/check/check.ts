import type { Warning } from "../../errors.js";
import type { NativeSeries } from "../../native/types.js";
import { alignDataset } from "../align/align.js";
import { describeDataset } from "../align/describe.js";
import { defaultOrigin } from "../align/origin.js";
import { compareStep } from "../align/steps.js";
import { quote } from "../place.js";
import { eachTrack, spanOf } from "../series/tracks.js";
import { formatStep, stepLength } from "../time/duration.js";
import { formatTime } from "../time/timeline.js";
import { zoneNamed } from "../time/zone.js";
import type { AlignedData, Dataset, Grid, Series } from "../types.js";
import { findExtremes, findInReadings, type Format, type Surveyed } from "./findings.js";
import { checkGraph, type GraphSummary } from "./graph.js";
import { surveyTrack } from "./survey.js";

/** The values of a variable, or of one of its nodes. */
export interface ValueSummary {
  /** How many values there are. */
  count: number;
  /** The time of the first. */
  from: string;
  /** The time of the last. */
  to: string;
  /** How many are missing in between, at each node's own usual spacing. */
  missing: number;
  /** The least value. */
  least: number;
  /** The greatest value. */
  greatest: number;
}

/** The readings of one node. */
export interface NodeSummary extends ValueSummary {
  /** The node's id. */
  node: string;
  /** The median of about 500 of its readings, spread over its span. */
  median: number;
}

/** One covariate, as it was given. */
export interface CovariateSummary extends ValueSummary {
  /** Its name. */
  name: string;
  /** Whether it is known up to the origin, or over the horizon too. */
  role: "past" | "future";
  /** Its own step. */
  step: string;
  /** How many nodes or columns have values. */
  nodes: number;
}

/** How a dataset was understood. */
export interface DatasetCheck extends ValueSummary {
  /** The number of nodes, with those that have no reading. */
  nodes: number;
  /** The step that a model would take, such as `5min`. */
  step: string;
  /** The number of steps from the first reading to the last. */
  steps: number;
  /** The zone of the calendar; null if times are plain numbers. */
  timezone: string | null;
  /** Each node that has readings. */
  byNode: NodeSummary[];
  /** The covariates. */
  covariates: CovariateSummary[];
  /** The names of the static attributes. */
  attributes: string[];
  /** The shape of the graph. */
  graph: GraphSummary;
  /** What deserves a look. The dataset's own warnings are not repeated. */
  findings: Warning[];
}

async function surveyAll(series: NativeSeries, ids: string[], step: number): Promise<Surveyed[]> {
  const surveys: Surveyed[] = [];
  await eachTrack(
    series,
    (track, index) => {
      const survey = surveyTrack(track, step);
      if (survey) surveys.push(Object.assign(survey, { node: ids[index] }));
    },
    20,
  );
  return surveys;
}

function summarize(surveys: Surveyed[], [first, last]: number[], format: Format): ValueSummary {
  const [from, to] = [format(first), format(last)];
  const total = { count: 0, from, to, missing: 0, least: Infinity, greatest: -Infinity };
  for (const { count, missed, least, greatest } of surveys) {
    total.count += count;
    total.missing += missed;
    total.least = Math.min(total.least, least);
    total.greatest = Math.max(total.greatest, greatest);
  }
  return total;
}

async function checkCovariate(
  [name, series]: [string, Series],
  role: CovariateSummary["role"],
  grid: Grid,
): Promise<{ summary: CovariateSummary; findings: Warning[] }> {
  const { step } = compareStep(series, grid);
  const surveys = await surveyAll(series, series.nodes, stepLength(step));
  const format: Format = (time) => formatTime(time, series.kind, zoneNamed(grid.zone));
  const values = summarize(surveys, spanOf(series)!, format);
  return {
    summary: { name, role, step: formatStep(step), nodes: surveys.length, ...values },
    findings: findExtremes(`covariate ${quote(name)}`, surveys, format),
  };
}

/** The finding of extreme readings alone, for a run that is about to learn from them. */
export async function checkExtremes({ input, schema, timeline }: AlignedData): Promise<Warning[]> {
  const surveys = await surveyAll(input.readings, schema.nodes, 1);
  return findExtremes("readings", surveys, (position) => timeline.format(position));
}

/** Lays a dataset on its grid as training would, and reports its gaps, odd values and graph. */
export async function checkDataset(dataset: Dataset): Promise<DatasetCheck> {
  const data = await alignDataset(dataset, describeDataset(dataset), { horizon: 0 });
  const { timeline, input } = data;
  const { grid } = timeline;
  const format: Format = (position) => timeline.format(position);
  const surveys = await surveyAll(input.readings, dataset.nodes, 1);
  const medians = new Map(surveys.map(({ node, median }) => [node, median]));
  const { graph, findings } = checkGraph(
    dataset,
    dataset.nodes.map((node) => medians.get(node) ?? NaN),
  );
  const covariates = await Promise.all([
    ...[...dataset.covariates].map((entry) => checkCovariate(entry, "past", grid)),
    ...[...dataset.futureCovariates].map((entry) => checkCovariate(entry, "future", grid)),
  ]);
  return {
    nodes: dataset.nodes.length,
    step: formatStep(grid.step),
    steps: timeline.steps,
    timezone: grid.kind === "number" ? null : grid.zone,
    ...summarize(surveys, spanOf(input.readings)!, format),
    covariates: covariates.map(({ summary }) => summary),
    attributes: dataset.attributes.map(({ name }) => name),
    graph,
    findings: [
      ...data.warnings,
      ...findInReadings(surveys, format, timeline.steps, defaultOrigin(data)),
      ...covariates.flatMap(({ findings }) => findings),
      ...findings,
    ],
    byNode: surveys.map((own) => ({
      node: own.node,
      ...summarize([own], [own.first, own.last], format),
      median: own.median,
    })),
  };
}
