import { IndeqsError, type Warning } from "../errors.js";
import { checkLimit } from "./limits.js";
import { readAttributes } from "./network/attributes.js";
import { readEdges } from "./network/edges.js";
import { joinEdges, weighDistances } from "./network/join.js";
import { sortIds } from "./nodes.js";
import {
  checkOptions,
  type DatasetOptions,
  type ReadingOptions,
  type SeriesSource,
} from "./options.js";
import { invalidOption } from "../options.js";
import { listNames, quote } from "./place.js";
import type { SeriesOptions } from "./read/layout.js";
import { loadSeries } from "./read/variable.js";
import { allMarkers } from "./series/missing.js";
import { mapSeries, stampRows } from "./series/stamp.js";
import { readTable } from "./table/open.js";
import { spell } from "./time/column.js";
import { parseDuration } from "./time/duration.js";
import { zoneNamed } from "./time/zone.js";
import type { DataSchema, Dataset, Series } from "./types.js";

/** The options that were given, without the undefined and empty ones. */
function given(options: ReadingOptions): ReadingOptions {
  const isGiven = (value: unknown): boolean =>
    typeof value === "object" && value !== null && !(value instanceof Date)
      ? Object.values(value).some((part) => part !== undefined)
      : value !== undefined;
  return Object.fromEntries(Object.entries(options).filter(([, value]) => isGiven(value)));
}

/** Reads the quantity to forecast, and adds to `warnings`. */
export function loadReadings(
  source: SeriesSource,
  options: SeriesOptions,
  warnings: Warning[],
  schema?: DataSchema,
): Promise<Series> {
  const columns = { ...options.columns, issued: undefined };
  const learned = { known: schema?.nodes, fallback: schema?.inferred };
  return loadSeries({ name: "readings", source }, { ...options, columns, ...learned }, warnings);
}

/** Reads covariates for the nodes `network`, and adds to `warnings`. */
export async function loadCovariates(
  sources: Record<string, SeriesSource> = {},
  network: string[],
  options: ReadingOptions,
  warnings: Warning[],
  schema?: DataSchema,
): Promise<Map<string, Series>> {
  const covariates = new Map<string, Series>();
  const general = {
    ...options,
    columns: { ...options.columns, value: undefined },
    filter: undefined,
    inherited: { columns: true, filter: false },
    known: network,
  };
  const learned = schema ? [...schema.past, ...schema.future] : [];
  for (const name of sortIds(Object.keys(sources))) {
    if (name === "readings") throw invalidOption("covariates", 'the name "readings" is reserved');
    const variable = { name: `covariate ${quote(name)}`, source: sources[name], network };
    const fallback = learned.find((covariate) => covariate.name === name)?.inferred;
    covariates.set(name, await loadSeries(variable, { ...general, fallback }, warnings));
  }
  return covariates;
}

function refuseIssues(series: Series): void {
  if (!series.issued) return;
  const message = `${series.ends[0]}: only a future covariate may have times of issue.`;
  throw new IndeqsError("ISSUED_NOT_ALLOWED", message);
}

/**
 * Reads files, rows or arrays, and joins them by node id. With a model's `schema`, the reading
 * options that are not given are those that the model remembers.
 */
export async function loadDataset(options: DatasetOptions, schema?: DataSchema): Promise<Dataset> {
  checkOptions(options);
  const {
    readings: source,
    edges,
    covariates,
    futureCovariates,
    attributes,
    keepUngauged,
    weightsFromDistances,
    ...rest
  } = options;
  const stated = given(rest);
  // Only alignment can tell whether the remembered start belongs to this data.
  const reading = given({ ...schema?.options, start: undefined, ...stated });
  if (schema && stated.missing !== undefined)
    reading.missing = allMarkers(schema.options.missing, stated.missing);
  if (reading.start instanceof Date) reading.start = spell(reading.start);
  if (reading.every !== undefined) parseDuration(reading.every);
  zoneNamed(reading.timezone);
  const names = ["readings", ...Object.keys({ ...covariates, ...futureCovariates })];
  const unknown = Object.keys(stated.aggregate ?? {}).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw invalidOption("aggregate", `${quote(unknown)} is not one of ${listNames(names)}`);

  const warnings: Warning[] = [];
  const inherited = schema && { columns: !stated.columns, filter: !stated.filter };
  const readings = await loadReadings(source, { ...reading, inherited }, warnings, schema);
  const graph = await readEdges(edges, readings.nodes, reading, weightsFromDistances);
  const nodes = keepUngauged
    ? sortIds(readings.nodes.concat(graph.edges.flatMap(({ ends }) => ends)))
    : readings.nodes;
  checkLimit("nodes", nodes.length, "edges: nodes");
  const described =
    attributes === undefined
      ? undefined
      : await readTable(attributes, "attributes", reading, (table, numbers) =>
          readAttributes(table, numbers, nodes, reading),
        );
  warnings.push(...graph.warnings, ...(described?.warnings ?? []));
  const joined = await joinEdges(graph.edges, nodes);
  const dataset: Dataset = {
    nodes,
    edges: weightsFromDistances ? weighDistances(joined) : joined,
    attributes: described?.attributes ?? [],
    readings,
    covariates: await loadCovariates(covariates, schema?.nodes ?? nodes, reading, warnings, schema),
    futureCovariates: await loadCovariates(
      futureCovariates,
      schema?.nodes ?? nodes,
      reading,
      warnings,
      schema,
    ),
    options: reading,
    warnings,
  };
  const past = [readings, ...dataset.covariates.values()];
  past.forEach(refuseIssues);
  const hasArray = [...past, ...dataset.futureCovariates.values()].some(
    (series) => series.fingerprint,
  );
  if (reading.start !== undefined && !hasArray) {
    throw invalidOption("start", "it is for arrays without timestamps, and this data has its own");
  }
  return mapSeries(dataset, (series) => stampRows(series, reading));
}
