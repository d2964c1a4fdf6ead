import { z } from "zod";
import {
  type AlignedData,
  checkFutureCovariates,
  checkPastCovariates,
  type Dataset,
  type Timeline,
} from "../data/index.js";
import type { Warning } from "../errors.js";
import type { Runner } from "../model/runner.js";
import type { NativeModel } from "../native/binding.js";
import type { SolverStatistics } from "../native/types.js";
import { parseWith, type RunOptions, runShape, timeSchema } from "../options.js";
import { traceInfluence } from "./influence.js";
import { chooseLeads } from "./leads.js";
import { checkHistory, checkLag, chooseOrigin } from "./origin.js";
import { cachedFormat, type Prediction, predictionReader } from "./rows.js";
import { assessNodes, type NodeStatus } from "./status.js";

/** What to forecast. */
export interface ForecastOptions extends RunOptions {
  /** A time on the model's grid. The default is the latest step at which most nodes report. */
  origin?: string | number | Date;
  /** Leads, such as `["7min", "90min"]`. The default is every step of the horizon. */
  at?: (string | number)[];
  /**
   * The age past which a node's last reading is stale, counted from the present, or from `origin`
   * if that is given or times are plain numbers. By default, a node is stale once its next reading
   * is over a step late.
   */
  maxAge?: string | number;
}

/** A forecast, with the state of its node's input. */
export interface ForecastRow extends Prediction {
  /** The time of the node's last reading up to the origin; null if it has none. */
  lastReading: string | null;
  /** How far the node's input can be trusted. */
  status: NodeStatus;
}

/** Forecasts of every node from one origin. */
export interface Forecast {
  /** The time from which they were made. */
  origin: string;
  /** The times that they are for. */
  times: string[];
  /** One row per node and time, by node and then by time. */
  rows: ForecastRow[];
  /** The solver's work. */
  solver: SolverStatistics;
  /** What was noticed about the input. */
  warnings: Warning[];
}

const duration = z.union([z.string(), z.number()], "expected a duration");
const optionsSchema = z.strictObject({
  ...runShape,
  origin: timeSchema.optional(),
  at: z.array(duration).min(1).optional(),
  maxAge: duration.optional(),
});

/** The position from which a reading is fresh, if the user set one. */
function freshFrom(timeline: Timeline, origin: number, options: ForecastOptions): number | null {
  if (options.maxAge === undefined) return null;
  const live = options.origin === undefined && timeline.grid.kind !== "number";
  const present = live ? timeline.position(Date.now()) : origin;
  return present - timeline.duration(options.maxAge, origin);
}

/** See `Model.forecast`. */
export async function forecast(
  runner: Runner,
  dataset: Dataset,
  given: ForecastOptions,
): Promise<Forecast> {
  const options = parseWith(optionsSchema, given);
  const {
    description,
    notes: { configuration },
  } = runner;
  const { lookback, horizon, quantiles } = configuration;

  let data = await runner.align(dataset);
  const origin = chooseOrigin(data, options.origin);
  const originWarnings = [
    ...checkHistory(data, origin, lookback, description.history),
    ...(options.origin === undefined ? checkLag(data, origin) : []),
  ];
  const { leads, warnings: leadWarnings } = chooseLeads(
    options.at,
    data.timeline,
    origin,
    configuration,
  );
  const reach = Math.ceil(leads[leads.length - 1]);
  if (origin >= data.timeline.steps || reach > horizon) {
    data = await runner.align(dataset, {
      horizon: Math.max(horizon, reach),
      until: options.origin,
    });
  }
  checkFutureCovariates(data, origin, leads);
  const gaps = await checkPastCovariates(data, [origin], lookback);

  const { timeline, schema } = data;
  const own = await assessNodes(data, description, origin, freshFrom(timeline, origin, options));
  const { device, threads } = await runner.engine(options, 1);
  const predict = (source: AlignedData): ReturnType<NativeModel["forecast"]> =>
    runner.callOn(source, (model, copy) => model.forecast(copy, origin, leads, device, threads));
  const result = await predict(data);
  const nodes = await traceInfluence(own, data, description, origin, result.values, predict);

  const format = cachedFormat(timeline);
  const read = predictionReader(result.values, quantiles);
  const times = leads.map((lead) => format(origin + lead));
  const from = format(origin);
  const rows: ForecastRow[] = [];
  schema.nodes.forEach((id, node) => {
    const last = nodes.last[node];
    const lastReading = last && format(last.position);
    for (const time of times) {
      const row = read(rows.length, id, from, time) as ForecastRow;
      row.lastReading = lastReading;
      row.status = nodes.statuses[node];
      rows.push(row);
    }
  });
  return {
    origin: from,
    times,
    rows,
    solver: JSON.parse(result.solver) as SolverStatistics,
    warnings: [...data.warnings, ...originWarnings, ...leadWarnings, ...gaps, ...nodes.warnings],
  };
}
