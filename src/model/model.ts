import type { Configuration } from "../config/schema.js";
import { type DataSchema, type Dataset, formatStep } from "../data/index.js";
import { invalidOption } from "../options.js";
import type { Warning } from "../errors.js";
import { evaluate, type Evaluation } from "../evaluate/evaluate.js";
import { hindcast, type HindcastRow } from "../evaluate/hindcast.js";
import type { EvaluateOptions } from "../evaluate/period.js";
import { writeAtomically } from "../files.js";
import { type Forecast, forecast, type ForecastOptions } from "../forecast/forecast.js";
import { LiveForecaster } from "../forecast/live.js";
import type { NativeModel } from "../native/binding.js";
import type { NativeTrainingReport, Spec } from "../native/types.js";
import type { TrainingPlan } from "../train/plan.js";
import { type Notes, type TrainingSummary, writeNotes } from "./notes.js";
import { Runner } from "./runner.js";

/** An edge between two of a model's nodes. */
export interface ModelEdge {
  /** The id of the node that sends. */
  from: string;
  /** The id of the node that receives. */
  to: string;
  /** How much of it passes. */
  weight: number;
}

/** What a model holds. */
export interface ModelInfo {
  /** Node ids, in the order of every result. */
  nodes: string[];
  /** The nodes that had no reading to learn from. */
  untrainedNodes: string[];
  /** The number of edges. */
  edges: number;
  /** The model's step, such as `5min`. */
  step: string;
  /** The zone of its calendar. */
  timezone: string;
  /** The names of the covariates that it reads up to the origin only. */
  covariates: string[];
  /** The names of the covariates that it also reads over the horizon. */
  futureCovariates: string[];
  /** The number of weights. */
  parameters: number;
  /** How many networks' forecasts are averaged. */
  members: number;
  /** The steps that a forecast reads when it can. It needs only `lookback` of them. */
  history: number;
  /** The settings that it was trained with. */
  configuration: Configuration;
  /** Where its data was split. */
  splits: TrainingPlan["splits"];
  /** How its run ended. */
  training: TrainingSummary;
}

/** The record of a run, with its timings and learning curve. */
export interface TrainingReport extends NativeTrainingReport {
  /** What was noticed about the data and the splits. */
  warnings: Warning[];
}

/** A trained model, from {@link train} or {@link loadModel}. Calls on it may run concurrently. */
export class Model {
  readonly #runner: Runner;
  /** The record of the run; null for a model that was loaded from a file. */
  readonly report: TrainingReport | null;

  /** @internal */
  constructor(model: NativeModel, notes: Notes, report: TrainingReport | null) {
    this.#runner = new Runner(model, notes);
    this.report = report;
  }

  /** What the model holds. */
  get info(): ModelInfo {
    const {
      notes: { configuration, dataset, splits, training },
      description,
    } = this.#runner;
    const futureCovariates = dataset.future.map(({ name }) => name);
    return structuredClone({
      nodes: dataset.nodes,
      untrainedNodes: dataset.nodes.filter((_, node) => description.ranges[node] === null),
      edges: description.spec.edges.length,
      step: formatStep(dataset.grid.step),
      timezone: dataset.grid.zone,
      covariates: dataset.past
        .map(({ name }) => name)
        .filter((name) => !futureCovariates.includes(name)),
      futureCovariates,
      parameters: description.parameters,
      members: description.members,
      history: description.history,
      configuration,
      splits: { train: splits.train, validation: splits.validation, test: splits.test },
      training,
    });
  }

  /** Pass this to {@link loadDataset} to read new files with the options that the model remembers. */
  get schema(): DataSchema {
    return structuredClone(this.#runner.notes.dataset);
  }

  /** The graph that it was trained with. */
  get edges(): ModelEdge[] {
    return this.#name(this.#runner.description.spec.edges);
  }

  /** The strongest edges of its learned graph, strongest first. None if it has no such graph. */
  async learnedEdges(most: number = 20): Promise<ModelEdge[]> {
    if (!Number.isInteger(most) || most < 0) throw invalidOption("most", "expected a count");
    const edges = await this.#runner.call((model) => model.learnedEdges(Math.min(most, 2 ** 31)));
    return this.#name(JSON.parse(edges) as Spec["edges"]);
  }

  #name(edges: Spec["edges"]): ModelEdge[] {
    const { nodes } = this.#runner.notes.dataset;
    return edges.map(([from, to, weight]) => ({ from: nodes[from], to: nodes[to], weight }));
  }

  /** Forecasts every node from one origin. Nothing after it is read, but future covariates. */
  forecast(dataset: Dataset, options: ForecastOptions = {}): Promise<Forecast> {
    return forecast(this.#runner, dataset, options);
  }

  /** Starts a forecaster that takes new readings as they come, and keeps only the recent ones. */
  live(dataset: Dataset): Promise<LiveForecaster> {
    return LiveForecaster.start(this.#runner, dataset);
  }

  /** Scores the model beside its baselines, by default on what follows the data that it learned from. */
  evaluate(dataset: Dataset, options: EvaluateOptions = {}): Promise<Evaluation> {
    return evaluate(this.#runner, dataset, options);
  }

  /** The forecasts that {@link Model.evaluate} scores, each beside its reading, in chunks. */
  hindcast(dataset: Dataset, options: EvaluateOptions = {}): AsyncGenerator<HindcastRow[]> {
    return hindcast(this.#runner, dataset, options);
  }

  /** Writes the model as one safetensors file. A failure leaves any earlier file as it was. */
  async save(file: string): Promise<void> {
    const notes = writeNotes(this.#runner.notes);
    await writeAtomically(file, await this.#runner.call((model) => model.save(notes)));
  }

  /** Frees the model's native memory. Later calls reject with `CLOSED`. */
  close(): void {
    this.#runner.close();
  }

  /** The same as {@link Model.close}, for `using`. */
  [Symbol.dispose](): void {
    this.close();
  }
}
