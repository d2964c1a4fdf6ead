/** The native library's objects and functions. */
import type {
  ModelSpec,
  NativeDataInput,
  NativeForecast,
  NativeHindcast,
  NativeSimulation,
} from "./types.js";

/**
 * A failed call throws, or rejects with, an `Error` whose message is this as JSON.
 * The codes are the variants of Rust's `Error`.
 */
export interface NativeFailure {
  code: string;
  message: string;
  details: Record<string, number | string>;
}

/** Stops the jobs that were given it. */
export interface NativeCancel {
  cancel(): void;
}

/** An opened device. */
export interface NativeDevice {
  /** A `DeviceInfo`. */
  describe(): string;
}

/** The processes that MPI has joined. */
export interface NativeWorld {
  readonly rank: number;
  readonly count: number;
  /** Every rank's text, in the order of the ranks. */
  gather(own: string): Promise<string[]>;
  /** The same device, on which training shares its work with the other ranks. */
  share(device: NativeDevice): NativeDevice;
  /** Ends MPI, together with all ranks. */
  leave(): void;
  /** Ends every rank at once. */
  abort(): void;
}

/** A training run. Strings named after a type hold that type as JSON. */
export interface NativeRun {
  spec: string;
  training: string;
  threads: number;
  /** A checkpoint to continue from. */
  resume?: Uint8Array;
  /** What each checkpoint carries. */
  notes: string;
  /** The least time between two checkpoints. */
  checkpointSeconds: number;
  onProgress: (nativeProgress: string) => void;
  onCheckpoint: (bytes: Uint8Array) => void;
}

export interface NativeTrained {
  model: NativeModel;
  /** A `NativeTrainingReport`. */
  report: string;
  /** A `NativeFailure`, if the run diverged after a check that went well. */
  failure?: string;
  /** Where a cancelled run stopped. */
  checkpoint?: Uint8Array;
}

/** Rust's copy of a dataset. A running job keeps it alive past `close`. */
export interface NativeData {
  close(): void;
}

/** Forecasts from each origin, `from` up to but excluding `to`. */
export interface NativeSweep {
  from: number;
  to: number;
  threads: number;
}

/** Strings named after a type hold that type as JSON. Each promise runs on threads of its own. */
export interface NativeModel {
  /** A `NativeDescription`. */
  describe(): string;
  /**
   * Forecasts from one origin, at increasing positive leads in steps. `conv` takes only whole leads
   * within the horizon.
   */
  forecast(
    data: NativeData,
    origin: number,
    leads: number[],
    device: NativeDevice,
    threads: number,
  ): Promise<NativeForecast>;
  /** A `NativeEvaluation`. `period` is the seasonal baseline's, in steps; 0 for none. */
  evaluate(
    data: NativeData,
    sweep: NativeSweep,
    period: number,
    device: NativeDevice,
    cancel: NativeCancel,
  ): Promise<string>;
  hindcast(
    data: NativeData,
    sweep: NativeSweep,
    device: NativeDevice,
    cancel: NativeCancel,
  ): Promise<NativeHindcast>;
  /** From, to and weight of the learned graph's strongest edges, as JSON. */
  learnedEdges(most: number): Promise<string>;
  /** The model file's bytes. Each entry of `notes` becomes an entry of its metadata. */
  save(notes: Record<string, string>): Promise<Uint8Array>;
  close(): void;
}

/** A control path through the readings of several channels. */
export interface NativePath {
  value(time: number): number[];
  derivative(time: number): number[];
}

export interface Native {
  Cancel: new () => NativeCancel;
  /** Starts MPI. Only a build with MPI has it. */
  joinWorld?: () => NativeWorld | null;
  Device: { cpu(): NativeDevice };
  /** Takes a backend's `index`-th device, counting round if there are fewer. */
  openDevice(backend: string, index: number): Promise<NativeDevice>;
  Data: new (input: NativeDataInput) => NativeData;
  /** `values` is [time, channel], with NaN for missing; there are at least two increasing times. */
  Path: new (kind: ModelSpec["path"], times: Float64Array, values: Float64Array) => NativePath;
  /**
   * A cancelled run resolves with its best weights so far, or rejects with `CANCELLED` if it had made
   * no update.
   */
  train(
    data: NativeData,
    device: NativeDevice,
    cancel: NativeCancel,
    run: NativeRun,
  ): Promise<NativeTrained>;
  /** The `parameters` of one network and the `megabytes` of a run, as JSON. */
  trainingNeeds(
    spec: string,
    training: string,
    device: NativeDevice,
    threads: number,
  ): Promise<string>;
  checkpointNotes(bytes: Uint8Array): Promise<string>;
  load(bytes: Uint8Array): Promise<{ model: NativeModel; notes: Record<string, string> }>;
  simulate(simulationSpec: string): Promise<NativeSimulation>;
  /** `avx512`, `avx2`, `neon` or `scalar`. */
  simdLevel(): string;
  /** The version of the model files that this build writes. */
  formatVersion(): number;
}
