import { setImmediate } from "node:timers/promises";
import type { Dataset } from "../data/index.js";
import { cachedFormat, type Prediction, predictionReader } from "../forecast/rows.js";
import type { Runner } from "../model/runner.js";
import { checkSignal, withCancel } from "../native/call.js";
import { choosePeriod, type EvaluateOptions } from "./period.js";

/** A past forecast, beside the reading that it aimed at. */
export interface HindcastRow extends Prediction {
  /** The reading. */
  actual: number;
}

/** About how many rows Rust works out at a time. */
const JOB_ROWS = 250_000;
/** The most rows in a chunk. Larger chunks outlive the young generation, which makes them costly. */
const CHUNK_ROWS = 2000;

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
  const stride = Math.ceil(JOB_ROWS / (nodes.length * horizon));
  for (let from = first; from < end; from += stride) {
    const to = Math.min(from + stride, end);
    const { origin, node, time, actual, values } = await withCancel([options.signal], (cancel) =>
      runner.callOn(data, (model, copy) =>
        model.hindcast(copy, { from, to, threads }, device, cancel),
      ),
    );
    const format = cachedFormat(data.timeline);
    const read = predictionReader(values, quantiles);
    for (let start = 0; start < actual.length; start += CHUNK_ROWS) {
      const rows: HindcastRow[] = [];
      for (let row = start; row < Math.min(start + CHUNK_ROWS, actual.length); row++) {
        const made = read(row, nodes[node[row]], format(origin[row]), format(time[row]));
        (made as HindcastRow).actual = actual[row];
        rows.push(made as HindcastRow);
      }
      yield rows;
      await setImmediate();
      checkSignal(options.signal);
    }
  }
}
