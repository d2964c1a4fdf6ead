/** Adds new values to a dataset that lies on a model. */
import { checkForm, unknownNodes } from "../data/align/align.js";
import { applyRemembered } from "../data/align/remembered.js";
import { checkKind } from "../data/align/steps.js";
import type { DataSchema, Dataset, Series, SeriesSource } from "../data/index.js";
import { loadCovariates, loadReadings } from "../data/load.js";
import { checkOptions } from "../data/options.js";
import { invalidOption } from "../options.js";
import { quote } from "../data/place.js";
import { updateSeries } from "../data/series/update.js";
import { IndeqsError, type Warning } from "../errors.js";
import { findCovariate } from "./history.js";

/** New and corrected values, in any form that {@link loadDataset} takes. */
export interface Additions {
  /** Readings. */
  readings?: SeriesSource;
  /** Past covariates, by name. */
  covariates?: Record<string, SeriesSource>;
  /** Future covariates, by name. */
  futureCovariates?: Record<string, SeriesSource>;
}

const ROLES = ["covariates", "futureCovariates"] as const;

/** A poll that found nothing gives no rows. */
function hasRows(source: SeriesSource | undefined): source is SeriesSource {
  return source !== undefined && !(Array.isArray(source) && source.length === 0);
}

/**
 * A copy that the caller's later changes do not reach. `depth` is how far objects may nest.
 * `structuredClone` would copy all of a view's buffer, and refuse a proxy.
 */
export function snapshot<Value>(value: Value, depth = 4): Value {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return new Date(value) as Value;
  // Every typed array shares this method, and a buffer's own would not copy.
  if (ArrayBuffer.isView(value)) return Uint8Array.prototype.slice.call(value) as Value;
  if (depth === 0) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => snapshot(item, 1)) as Value;
  const copy = { ...value };
  for (const key in copy) copy[key] = snapshot(copy[key], depth - 1);
  return copy;
}

function checkAdditions(given: SeriesSource | Additions): Additions {
  const isSource =
    typeof given !== "object" ||
    Array.isArray(given) ||
    !given ||
    "values" in given ||
    "files" in given;
  const additions = isSource ? { readings: given } : given;
  const unknown = Object.keys(additions).find((key) => !["readings", ...ROLES].includes(key));
  if (unknown !== undefined)
    throw invalidOption(
      unknown,
      "give a list of rows, or { readings, covariates, futureCovariates }",
    );
  checkOptions({
    ...additions,
    readings: additions.readings === undefined ? [] : additions.readings,
  });
  return additions;
}

/** Refuses values that cannot be joined with those that are there. */
function checkFit(old: Series, update: Series, variable: string, schema: DataSchema): void {
  if (update.fingerprint) {
    const message = `${variable}: values that are appended need their times.`;
    throw new IndeqsError("START_REQUIRED", message, { variable });
  }
  checkKind(update, schema.grid, variable);
  if (!update.issued === !old.issued) return;
  const [code, cause] = old.issued
    ? ["COLUMN_NOT_FOUND", "the earlier values have times of issue, so these need them too"]
    : ["ISSUED_NOT_ALLOWED", "the earlier values have no times of issue, so these may have none"];
  throw new IndeqsError(code, `${variable}: ${cause}.`, { variable });
}

/** A copy of `dataset` with the additions, which were read with its options. */
export async function addToDataset(
  dataset: Dataset,
  given: SeriesSource | Additions,
  schema: DataSchema,
): Promise<{ dataset: Dataset; warnings: Warning[] }> {
  const additions = checkAdditions(given);
  const options = { ...dataset.options, duplicates: "last" } as const;
  const warnings: Warning[] = [];
  const add = async (
    old: Series,
    loaded: Series,
    variable: string,
    nodes: string[],
  ): Promise<Series> => {
    checkFit(old, loaded, variable, schema);
    const alone = {
      ...dataset,
      readings: loaded,
      covariates: new Map(),
      futureCovariates: new Map(),
    };
    const { readings: update } = await applyRemembered(alone, schema);
    warnings.push(...unknownNodes(update, variable, nodes));
    return updateSeries(old, update, nodes);
  };
  const updated = { ...dataset };
  if (hasRows(additions.readings)) {
    const inherited = { columns: true, filter: true };
    const loaded = await loadReadings(
      additions.readings,
      { ...options, inherited },
      warnings,
      schema,
    );
    updated.readings = await add(dataset.readings, loaded, "readings", schema.nodes);
  }
  for (const role of ROLES) {
    const sources = Object.entries(additions[role] ?? {}).filter(([, source]) => hasRows(source));
    updated[role] = new Map(dataset[role]);
    for (const [name, loaded] of await loadCovariates(
      Object.fromEntries(sources),
      schema.nodes,
      options,
      warnings,
      schema,
    )) {
      const old = dataset[role].get(name);
      const covariate = findCovariate(schema, name);
      if (!old || !covariate)
        throw invalidOption(role, `the forecaster reads no ${quote(name)} among them`);
      checkForm(covariate, loaded, schema.nodes);
      const named = covariate.networkWide ? { ...loaded, nodes: old.nodes } : loaded;
      const nodes = covariate.networkWide ? old.nodes : schema.nodes;
      updated[role].set(name, await add(old, named, `covariate ${quote(name)}`, nodes));
    }
  }
  return { dataset: updated, warnings };
}
