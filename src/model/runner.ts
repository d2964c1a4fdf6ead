import { windowWork } from "../config/defaults.js";
import { type AlignedData, alignDataset, type AlignOptions, type Dataset } from "../data/index.js";
import { IndeqsError } from "../errors.js";
import { chooseDevice, type Engine } from "../machine/device.js";
import type { NativeData, NativeModel } from "../native/binding.js";
import { callNative } from "../native/call.js";
import { native } from "../native/load.js";
import type { NativeDescription } from "../native/types.js";
import type { RunOptions } from "../options.js";
import type { Notes } from "./notes.js";

/** Owns a model's native memory, and the native copy of the dataset that it last ran on. */
export class Runner {
  readonly description: NativeDescription;
  readonly #model: NativeModel;
  readonly #aligned = new WeakMap<Dataset, Promise<AlignedData>>();
  #resident: { source: AlignedData; copy: NativeData } | undefined;
  #closed = false;

  constructor(
    model: NativeModel,
    readonly notes: Notes,
  ) {
    this.#model = model;
    this.description = JSON.parse(model.describe()) as NativeDescription;
  }

  /** Lays a dataset on the model's grid. Without `reach`, the result is kept for the next call. */
  align(dataset: Dataset, reach?: AlignOptions): Promise<AlignedData> {
    const { dataset: schema, configuration } = this.notes;
    if (reach) return alignDataset(dataset, schema, reach);
    const aligned =
      this.#aligned.get(dataset) ??
      alignDataset(dataset, schema, { horizon: configuration.horizon });
    this.#aligned.set(dataset, aligned);
    return aligned;
  }

  /** The device for forecasts from so many origins. */
  engine(options: Required<RunOptions>, windows: number): Promise<Engine> {
    const { spec, members } = this.description;
    const work = windows * members * windowWork(spec, this.notes.configuration);
    return chooseDevice(options, { nodes: spec.nodes, windows, work });
  }

  /** Runs a job on the native model. */
  call<Result>(job: (model: NativeModel) => Promise<Result>): Promise<Result> {
    return callNative(() => {
      if (this.#closed) throw new IndeqsError("CLOSED", "The model has been closed.");
      return job(this.#model);
    }, this.notes.dataset.nodes);
  }

  /** Runs a job on the model and a dataset. It must start at once: the next job may free the copy. */
  callOn<Result>(
    source: AlignedData,
    job: (model: NativeModel, data: NativeData) => Promise<Result>,
  ): Promise<Result> {
    return this.call((model) => {
      if (this.#resident?.source !== source) {
        this.#release();
        this.#resident = { source, copy: new (native().Data)(source.input) };
      }
      return job(model, this.#resident.copy);
    });
  }

  /** Frees the native memory, once the jobs that are running have ended. */
  close(): void {
    this.#closed = true;
    this.#release();
    this.#model.close();
  }

  #release(): void {
    this.#resident?.copy.close();
    this.#resident = undefined;
  }
}
