import { type DataSchema, type Dataset, type DatasetOptions, loadDataset } from "../data/index.js";
import type { DataFlags, GraphFlags, Pairs } from "./flags.js";
import { warn } from "./terminal.js";

/** A name that is given twice has both files. */
function filesByName(pairs: Pairs = []): Record<string, string[]> {
  return Object.fromEntries(
    pairs.map(([name]) => [
      name,
      pairs.filter(([other]) => other === name).map(([, file]) => file),
    ]),
  );
}

/** Loads the dataset that a command line names, and prints its warnings. */
export async function loadFromFlags(
  readings: string[],
  flags: DataFlags & GraphFlags,
  schema?: DataSchema,
): Promise<Dataset> {
  const { edges, attributes, keepUngauged, missing, timezone, start, every } = flags;
  const { timeFormat, decimal, nodeFrom, duplicates, aggregate, filter } = flags;
  const options: DatasetOptions = {
    readings,
    edges,
    attributes,
    keepUngauged,
    weightsFromDistances: flags.weightsFromDistances,
    missing,
    timezone,
    start,
    every,
    timeFormat,
    decimal,
    nodeFrom,
    duplicates,
    covariates: filesByName(flags.covariate),
    futureCovariates: filesByName(flags.futureCovariate),
    aggregate: aggregate && Object.fromEntries(aggregate),
    filter: filter && Object.fromEntries(filter),
    columns: {
      time: flags.timeColumn,
      node: flags.nodeColumn,
      value: flags.valueColumn,
      issued: flags.issuedColumn,
    },
  };
  const dataset = await loadDataset(options, schema);
  warn(dataset.warnings);
  return dataset;
}
