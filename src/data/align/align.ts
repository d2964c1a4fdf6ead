import { IndeqsError, type Warning } from "../../errors.js";
import type { NativeSeries } from "../../native/types.js";
import { checkLimit } from "../limits.js";
import { indexIds } from "../nodes.js";
import type { Aggregation } from "../options.js";
import { listNames, quote } from "../place.js";
import { findReading, pickTracks, spanOf, trackOf } from "../series/tracks.js";
import { Timeline } from "../time/timeline.js";
import type {
  AlignedData,
  AlignOptions,
  CovariateSchema,
  DataSchema,
  Dataset,
  Series,
} from "../types.js";
import { aggregate } from "./aggregate.js";
import { isNetworkWide, noReadings, pastCovariates } from "./describe.js";
import { hold, periodEnds } from "./hold.js";
import { countReports } from "./origin.js";
import { placeOn, toPositions } from "./positions.js";
import { applyRemembered } from "./remembered.js";
import {
  checkKind,
  clockError,
  compareStep,
  describeMismatch,
  isCoarser,
  stepError,
} from "./steps.js";

/** What every variable is aligned with. */
interface Target {
  schema: DataSchema;
  /** How many steps past the last knot forecasts reach. */
  horizon: number;
  aggregations: Map<string, Aggregation>;
  warnings: Warning[];
}

/** A warning of the nodes of a series that are not among the model's, if it has any. */
export function unknownNodes(series: Series, variable: string, known: string[]): Warning[] {
  const indices = indexIds(known);
  const nodes = series.nodes.filter((node) => !indices.has(node));
  if (nodes.length === 0) return [];
  const isTarget = variable === "readings";
  const advice = isTarget ? " To forecast them, add them to the edges and train again." : "";
  return [
    {
      code: isTarget ? "NODE_UNKNOWN" : "COVARIATE_NODE_UNKNOWN",
      message: `${variable}: left out nodes that the model does not have: ${listNames(nodes)}.${advice}`,
      details: { variable, nodes },
    },
  ];
}

/** Throws `COVARIATE_FORM` unless a series is per node or for the network, as the covariate was. */
export function checkForm(
  { name, networkWide }: CovariateSchema,
  series: Series,
  nodes: string[],
): void {
  if (networkWide ? series.nodes.length === 1 : !isNetworkWide(series, nodes)) return;
  const form = networkWide ? "one column for the whole network" : "values per node";
  throw new IndeqsError("COVARIATE_FORM", `covariate ${quote(name)}: the model takes ${form}.`, {
    covariate: name,
  });
}

/** A series' tracks in the model's node order. Absent and unknown nodes are named in warnings. */
function orderTracks(series: Series, variable: string, { schema, warnings }: Target): NativeSeries {
  const indices = indexIds(series.nodes);
  const picks = schema.nodes.map((node) => indices.get(node) ?? -1);
  if (picks.every((pick) => pick < 0)) {
    const message = `${variable}: none of the nodes ${listNames(series.nodes)} is among the model's, which are ${listNames(schema.nodes)}.`;
    throw new IndeqsError("NO_MATCHING_NODES", message, { variable });
  }
  const tracks = pickTracks(series, picks);
  const absent = schema.nodes.filter(
    (_, node) => findReading(trackOf(tracks, node).values, 0, 1) < 0,
  );
  if (absent.length > 0) {
    warnings.push({
      code: variable === "readings" ? "NODE_ABSENT" : "COVARIATE_NODE_ABSENT",
      message: `${variable}: there are no values for ${listNames(absent)}.`,
      details: { variable, nodes: absent },
    });
  }
  warnings.push(...unknownNodes(series, variable, schema.nodes));
  return tracks;
}

/** Readings at another step keep their real times, but the hours of a day are no daily readings. */
async function prepareReadings(readings: Series, target: Target): Promise<NativeSeries> {
  const { grid } = target.schema;
  checkKind(readings, grid, "readings");
  const comparison = compareStep(readings, grid);
  const how = target.aggregations.get("readings");
  const timed = clockError("readings", readings, grid);
  if ((comparison.relation === "finer" || timed) && how) {
    return orderTracks(await aggregate(readings, comparison.step, grid, how), "readings", target);
  }
  if (timed)
    throw comparison.relation === "finer" ? stepError("readings", comparison, grid) : timed;
  // A model that was given its step is meant to read finer readings.
  const expected = comparison.relation === "finer" && target.schema.options.every !== undefined;
  if (comparison.relation !== "same" && !expected) {
    const { message, details } = describeMismatch("readings", comparison.step, grid.step);
    target.warnings.push({
      code: "STEP_DIFFERS",
      message: `${message} They are interpolated.`,
      details,
    });
  }
  return orderTracks(readings, "readings", target);
}

async function alignCovariate(
  covariate: CovariateSchema,
  given: Series,
  role: "past" | "future",
  timeline: Timeline,
  target: Target,
): Promise<NativeSeries> {
  const { name, grid, networkWide } = covariate;
  const variable = `covariate ${quote(name)}`;
  checkKind(given, grid, variable);
  const comparison = compareStep(given, grid);
  const how = target.aggregations.get(name);
  let series = given;
  const timed = comparison.relation === "same" && clockError(variable, given, grid);
  if ((comparison.relation === "finer" || timed) && how)
    series = await aggregate(given, comparison.step, grid, how);
  else if (comparison.relation !== "same") throw stepError(variable, comparison, grid);
  else if (timed) throw timed;
  checkForm(covariate, series, target.schema.nodes);
  const tracks = networkWide ? pickTracks(series, [0]) : orderTracks(series, variable, target);
  const position = (time: number): number => timeline.position(time);
  const end = periodEnds(grid, timeline);
  if (isCoarser(grid, timeline.grid)) {
    const held = await hold(tracks, role, end, timeline.steps + target.horizon);
    return toPositions(held, (knot) => knot, position);
  }
  // A day's value is known only when that day has ended.
  const shifted = grid.kind === "date" && timeline.grid.kind !== "date";
  return shifted ? toPositions(tracks, end, position) : placeOn(timeline, tracks);
}

async function alignCovariates(
  role: "past" | "future",
  given: Map<string, Series>,
  timeline: Timeline,
  target: Target,
): Promise<NativeSeries[]> {
  const aligned: NativeSeries[] = [];
  for (const covariate of target.schema[role]) {
    const series = given.get(covariate.name);
    if (!series) {
      const alsoFuture =
        role === "past" && target.schema.future.some(({ name }) => name === covariate.name);
      const advice = alsoFuture
        ? " A future covariate serves as one only if it has no times of issue."
        : given.size > 0
          ? ` Those given are ${listNames([...given.keys()])}.`
          : "";
      const option = role === "past" ? "covariates" : "futureCovariates";
      const message = `The model needs the ${role} covariate ${quote(covariate.name)}, which is not among \`${option}\`.${advice}`;
      throw new IndeqsError("COVARIATE_REQUIRED", message, { covariate: covariate.name, role });
    }
    aligned.push(await alignCovariate(covariate, series, role, timeline, target));
  }
  return aligned;
}

/** A warning if one gap is most of the timeline, as a mistyped year makes it. */
function gapWarnings(reports: Uint32Array, timeline: Timeline, ends: string[]): Warning[] {
  let [start, length] = [0, 0];
  for (let knot = 1, previous = 0; knot < reports.length; knot++) {
    if (reports[knot] === 0) continue;
    if (knot - previous > length) [start, length] = [previous, knot - previous];
    previous = knot;
  }
  if (length < 100 || 2 * length < timeline.steps) return [];
  const [from, to] = [timeline.format(start), timeline.format(start + length)];
  const message = `There are no readings between ${from} and ${to}, which is most of the data's span. Check the first time (${ends[0]}) and the last (${ends[1]}).`;
  return [{ code: "LONG_GAP", message, details: { from, to } }];
}

/** Lays a dataset on a model's grid and node order. */
export async function alignDataset(
  dataset: Dataset,
  schema: DataSchema,
  options: AlignOptions,
): Promise<AlignedData> {
  const data = await applyRemembered(dataset, schema);
  const aggregations = new Map(
    Object.entries({ ...schema.options.aggregate, ...data.options.aggregate }),
  );
  const target: Target = { schema, horizon: options.horizon, aggregations, warnings: [] };
  const tracks = await prepareReadings(data.readings, target);
  const span = spanOf(tracks);
  if (!span) throw noReadings("readings");

  span[0] = Math.max(span[0], data.since ?? -Infinity);
  const { ends } = data.readings;
  const timeFormat = data.options.timeFormat ?? schema.options.timeFormat;
  let timeline = new Timeline(schema.grid, ...span, timeFormat);
  let extent = `from ${timeline.format(0)} (${ends[0]}) to ${timeline.format(timeline.steps - 1)} (${ends[1]})`;
  const until = options.until === undefined ? 0 : timeline.parse(options.until);
  if (until > timeline.steps - 1) {
    extent = `from ${timeline.format(0)} (${ends[0]}) to ${timeline.format(until)}`;
    timeline = new Timeline(schema.grid, span[0], timeline.time(until), timeFormat);
  }
  checkLimit("steps", timeline.steps, `Steps ${extent}`);
  checkLimit("steps", options.horizon, "Steps ahead");
  checkLimit("gridCells", timeline.steps * schema.nodes.length, `Nodes times steps ${extent}`);

  const readings = await placeOn(timeline, tracks);
  const past = await alignCovariates("past", pastCovariates(data), timeline, target);
  const future = await alignCovariates("future", data.futureCovariates, timeline, target);
  const reports = await countReports(readings, timeline.steps);
  const warnings = [...target.warnings, ...gapWarnings(reports, timeline, ends)];
  for (const name of [...data.covariates.keys(), ...data.futureCovariates.keys()]) {
    if ([...schema.past, ...schema.future].some((covariate) => covariate.name === name)) continue;
    const message = `The model does not use the covariate ${quote(name)}.`;
    warnings.push({ code: "COVARIATE_UNUSED", message, details: { covariate: name } });
  }
  const clock = timeline.clock(timeline.steps + Math.ceil(options.horizon));
  return {
    input: { steps: timeline.steps, readings, past, future, clock },
    timeline,
    reports,
    schema,
    perfectForecast: future.some((series) => !series.issued),
    // A covariate that is both past and future would give each warning twice.
    warnings: [...new Map(warnings.map((warning) => [warning.message, warning])).values()],
  };
}
