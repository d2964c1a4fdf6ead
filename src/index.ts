/**
 * Forecasts sensor networks on a known directed graph. Start with {@link loadDataset},
 * {@link train} and {@link Model}.
 *
 * @module
 */
export { checkDataset } from "./data/check/check.js";
export type {
  CovariateSummary,
  DatasetCheck,
  NodeSummary,
  ValueSummary,
} from "./data/check/check.js";
export type { GraphSummary } from "./data/check/graph.js";
export { compare } from "./compare/compare.js";
export type { CompareOptions, PlannedVariant, StudyProgress, Variant } from "./compare/options.js";
export type { Run, StudyPlan } from "./compare/plan.js";
export type { RunResult, RunScores } from "./compare/run.js";
export type { Difference } from "./compare/difference.js";
export type { Study, VariantResult } from "./compare/summary.js";
export { type DeviceChoice, type DeviceInfo, type Devices, findDevices } from "./machine/device.js";
export type { Configuration, Settings } from "./config/schema.js";
export { loadDataset } from "./data/index.js";
export type {
  Aggregation,
  ArraySource,
  Columns,
  CovariateSchema,
  Inferred,
  DataSchema,
  Dataset,
  DatasetOptions,
  FileSource,
  Grid,
  ReadingOptions,
  Row,
  Selection,
  Series,
  SeriesSource,
  Step,
  TimeFormat,
  TimeKind,
} from "./data/index.js";
export { type Details, IndeqsError, type Warning } from "./errors.js";
export type { Baselines, Evaluation } from "./evaluate/evaluate.js";
export type { HindcastRow } from "./evaluate/hindcast.js";
export type { EvaluateOptions } from "./evaluate/period.js";
export type { LeadScore, NodeScore, Score, Scores } from "./evaluate/scores.js";
export type { Additions } from "./forecast/additions.js";
export type { Forecast, ForecastOptions, ForecastRow } from "./forecast/forecast.js";
export type { LiveForecaster } from "./forecast/live.js";
export type { Prediction } from "./forecast/rows.js";
export type { NodeStatus } from "./forecast/status.js";
export { loadModel } from "./model/file.js";
export { Model, type ModelEdge, type ModelInfo, type TrainingReport } from "./model/model.js";
export type { TrainingSummary } from "./model/notes.js";
export type {
  NativeProgress as Progress,
  NativeScore as Metrics,
  SolverStatistics,
} from "./native/types.js";
export type { RunOptions } from "./options.js";
export { ControlPath, type ControlPathOptions } from "./path.js";
export {
  forecastReport,
  modelReport,
  type ModelReportOptions,
  type ReportOptions,
  studyReport,
} from "./report/index.js";
export { simulate, type SimulateOptions, type Simulation } from "./simulate.js";
export { systemInfo, type SystemInfo } from "./machine/system.js";
export type { SplitSummary, TrainingPlan } from "./train/plan.js";
export type { CheckpointOptions } from "./train/checkpoints.js";
export { DivergenceError, train, type TrainOptions } from "./train/train.js";
