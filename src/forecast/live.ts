import { applyRemembered } from "../data/align/remembered.js";
import type { Dataset, SeriesSource } from "../data/index.js";
import { allMarkers } from "../data/series/missing.js";
import { mapSeries } from "../data/series/stamp.js";
import { DAY } from "../data/time/duration.js";
import { formatTime } from "../data/time/timeline.js";
import { zoneNamed } from "../data/time/zone.js";
import { spanOf } from "../data/series/tracks.js";
import { IndeqsError, type Warning } from "../errors.js";
import type { Runner } from "../model/runner.js";
import { type Additions, addToDataset, snapshot } from "./additions.js";
import { type Forecast, forecast, type ForecastOptions } from "./forecast.js";
import { firstKnotRead, trimDataset } from "./history.js";

/** Old steps are dropped once there are this many, so that most appends copy the history only once. */
const SURPLUS = 32;

/** Checks a dataset against the model, and drops what no later forecast reads. */
async function keepRecent(runner: Runner, dataset: Dataset, surplus: number): Promise<Dataset> {
  const data = await runner.align(dataset);
  const first = firstKnotRead(data, runner.description.history);
  return first < surplus ? dataset : trimDataset(dataset, data, first);
}

/** Refuses readings from far past both the present and the earlier ones: they would never leave. */
async function refuseFuture(runner: Runner, before: Dataset, { readings }: Dataset): Promise<void> {
  const { timeline } = await runner.align(before);
  const last = spanOf(readings)![1];
  if (readings.kind === "number" || last < Date.now() + DAY) return;
  if (timeline.position(last) < timeline.steps + runner.description.history) return;
  const value = formatTime(last, readings.kind, zoneNamed(timeline.grid.zone));
  const message = `${readings.ends[1]}: the time ${value} lies in the future, long after the other readings.`;
  throw new IndeqsError("INVALID_TIME", message, { value });
}

/**
 * A model with its recent input, from {@link Model.live}. Its forecasts equal those from one file of
 * all that it was given, in which later rows revise earlier ones. Calls take effect in their order.
 */
export class LiveForecaster {
  readonly #runner: Runner;
  /** The data once every append so far has ended. It never rejects. */
  #dataset: Promise<Dataset>;

  private constructor(runner: Runner, dataset: Dataset) {
    this.#runner = runner;
    this.#dataset = Promise.resolve(dataset);
  }

  /** @internal */
  static async start(runner: Runner, given: Dataset): Promise<LiveForecaster> {
    const schema = runner.notes.dataset;
    const { nodes, options: remembered } = schema;
    const options = {
      ...remembered,
      ...given.options,
      start: undefined,
      missing: allMarkers(remembered.missing, given.options.missing),
      aggregate: { ...remembered.aggregate, ...given.options.aggregate },
    };
    // These times are final: no zone or start is to be applied to them again.
    const placed = await mapSeries(await applyRemembered(given, schema), (series) => ({
      ...series,
      local: false,
      fingerprint: undefined,
    }));
    const dataset = { ...placed, nodes, options, edges: [], attributes: [], warnings: [] };
    return new LiveForecaster(runner, await keepRecent(runner, dataset, 1));
  }

  /**
   * Adds readings, or readings and covariates. A value replaces an earlier one of its node and time; a
   * blank does not. If it rejects, nothing has changed.
   */
  append(additions: SeriesSource | Additions): Promise<{ warnings: Warning[] }> {
    const [runner, before] = [this.#runner, this.#dataset];
    const copy = snapshot(additions);
    const outcome = before.then(async (old) => {
      const { dataset, warnings } = await addToDataset(old, copy, runner.notes.dataset);
      await refuseFuture(runner, old, dataset);
      return { dataset: await keepRecent(runner, dataset, SURPLUS), warnings };
    });
    this.#dataset = outcome.then(
      ({ dataset }) => dataset,
      () => before,
    );
    return outcome.then(({ warnings }) => ({ warnings }));
  }

  /** As {@link Model.forecast}. An `origin` may lie up to 99 steps before the latest readings. */
  async forecast(options: ForecastOptions = {}): Promise<Forecast> {
    const copy = snapshot(options);
    return forecast(this.#runner, await this.#dataset, copy);
  }
}
