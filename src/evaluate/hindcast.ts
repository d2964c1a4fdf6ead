import type { Dataset } from "../data/index.js";
import { cachedFormat, type Prediction, predictionReader } from "../forecast/rows.js";
import type { Runner } from "../model/runner.js";
import { withCancel } from "../native/call.js";
import { choosePeriod, type EvaluateOptions } from "./period.js";

/** A past forecast, beside the reading that it aimed at. */
export interface HindcastRow extends Prediction {
  /** The reading. */
  actual: number;
}

/** About how many rows a chunk holds. */
const CHUNK_ROWS = 30_000;

/** See `Model.hindcast`. */
export async function* hindcast(
  runner: Runner,
  dataset: Dataset,
  options: EvaluateOptions,
): AsyncGenerator<HindcastRow[]> {
  const {
    data,
    origins: [first, end],
    engine: { device, threads },
  } = await choosePeriod(runner, dataset, options);
  const { nodes } = data.schema;
  const { horizon, quantiles } = runner.notes.configuration;
  const stride = Math.ceil(CHUNK_ROWS / (nodes.length * horizon));
  for (let from = first; from < end; from += stride) {
    const to = Math.min(from + stride, end);
    const { origin, node, time, actual, values } = await withCancel([options.signal], (cancel) =>
      runner.callOn(data, (model, copy) =>
        model.hindcast(copy, { from, to, threads }, device, cancel),
      ),
    );
    const format = cachedFormat(data.timeline);
    const read = predictionReader(values, quantiles);
    yield Array.from(actual, (reading, row) =>
      Object.assign(read(row, nodes[node[row]], format(origin[row]), format(time[row])), {
        actual: reading,
      }),
    );
  }
}
