/** Flags that several commands share. Their values are checked by the API. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Aggregation, DatasetOptions, ReadingOptions, RunOptions } from "../index.js";

/** A repeated `name=value` flag. */
export type Pairs = [name: string, value: string][];

/** The flags of `addGraphFlags`. A model holds its own graph, so commands that read one have none. */
export type GraphFlags = Pick<
  DatasetOptions,
  "edges" | "attributes" | "keepUngauged" | "weightsFromDistances"
>;

/** The flags of `addDataFlags` and `addDeviceFlags`. */
export interface DataFlags
  extends
    RunOptions,
    Pick<
      ReadingOptions,
      | "missing"
      | "timezone"
      | "start"
      | "every"
      | "timeFormat"
      | "decimal"
      | "nodeFrom"
      | "duplicates"
    > {
  covariate?: Pairs;
  futureCovariate?: Pairs;
  aggregate?: [name: string, how: Aggregation][];
  filter?: Pairs;
  timeColumn?: string;
  nodeColumn?: string;
  valueColumn?: string;
  issuedColumn?: string;
}

/** Reads a number. */
export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("Expected a number.");
  return Number(text);
}

/** Collects a repeated `name=value`. */
export function pairs(text: string, earlier: Pairs = []): Pairs {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Expected name=value.");
  return [...earlier, [text.slice(0, equals), text.slice(equals + 1)]];
}

/** Collects a repeated flag. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Adds `--device` and `--threads`. */
export function addDeviceFlags(command: Command): void {
  command
    .optionsGroup("Device:")
    .addOption(
      new Option("--device <device>", "auto, the default, takes a GPU for a large job").choices([
        "auto",
        "cpu",
        "cuda",
        "wgpu",
      ]),
    )
    .option("--threads <n>", "threads to use (default: one per core)", number);
}

/** Adds the flags that give the graph. */
export function addGraphFlags(command: Command, { required }: { required: boolean }): void {
  const edges = "from,to and optionally weight, in the direction of flow; or an adjacency matrix";
  command
    .optionsGroup("Graph:")
    .addOption(new Option("--edges <file>", edges).makeOptionMandatory(required))
    .option("--weights-from-distances", "turn the edges' distances into weights")
    .option("--attributes <file>", "static attributes: a node id, then numbers")
    .option("--keep-ungauged", "keep nodes that the edges name but that have no readings");
}

/** Adds the settings of a run. */
function addSettingFlags(command: Command): void {
  command
    .optionsGroup("Settings:")
    .option("--lookback <steps>", "the steps that a forecast reads (default: 12)")
    .option("--horizon <steps>", "the steps that a forecast covers (default: 12)")
    .option(
      "--split <list>",
      "three fractions, or the two times at which validation and test start (default: 0.6,0.2,0.2)",
    )
    .option("--quantiles <list>", "levels to forecast, such as 0.05,0.95")
    .option("--epochs <n>", "stop after this many passes over the data")
    .option("--updates <n>", "stop after this many updates of the weights")
    .option("--max-time <duration>", "fit the run into this time, such as 2min")
    .option("--seed <n>", "the seed of the run (default: 0)")
    .option("--preset <name>", "default, or paper for the published architecture")
    .option("--config <file>", "settings in YAML or JSON")
    .option("--set <key=value>", "one setting, such as model.hidden=64 (repeatable)", pairs);
}

/** Adds `--report` and its labels. */
function addReportFlags(command: Command): void {
  command
    .optionsGroup("Report:")
    .option("--report <html>", "write the results as pictures, in one file that works offline")
    .option("--title <text>", "the report's heading (default: the name of the readings' file)")
    .option("--unit <text>", "the readings' unit, for the report's axes");
}

/** Adds what `train` and `compare` share: a graph, settings, data and a report. */
export function addTrainingFlags(command: Command): void {
  addGraphFlags(command, { required: true });
  addSettingFlags(command);
  addReportFlags(command);
  addDataFlags(command);
  addDeviceFlags(command);
}

/** Adds what `forecast` and `evaluate` share: a model, its data and a report. */
export function addModelFlags(command: Command): void {
  command.argument("<model>", "a model file, which holds the graph and the horizon");
  addReportFlags(command);
  command.option("--attributes <file>", "CSV with the nodes' coordinates, for the report's map");
  addDataFlags(command);
  addDeviceFlags(command);
}

/** Adds the readings argument, and the flags that say how to read data. */
export function addDataFlags(command: Command): void {
  command
    .argument("<readings...>", "CSV (or gzipped), Parquet, NPZ or NPY files; - is standard input")
    .optionsGroup("Data:")
    .option("--covariate <name=file>", "a covariate known up to the origin (repeatable)", pairs)
    .option("--future-covariate <name=file>", "one also known over the horizon (repeatable)", pairs)
    .option(
      "--aggregate <name=how>",
      "sum, mean, min, max or last of a finer covariate (repeatable)",
      pairs,
    )
    .option("--missing <value>", "a value that marks a missing reading (repeatable)", repeated)
    .option(
      "--timezone <zone>",
      "the zone of the calendar and of times without an offset (default: UTC)",
    )
    .option("--start <time>", "the first time of an array without timestamps")
    .option("--every <duration>", "the step (default: the readings' usual spacing)")
    .option("--time-column <header>", "the column of times")
    .option("--node-column <header>", "the column of node ids, in a long table")
    .option("--value-column <header>", "the column of readings")
    .option("--issued-column <header>", "the column of a future covariate's issue times")
    .option("--filter <header=value>", "keep only the rows with this value (repeatable)", pairs)
    .option(
      "--time-format <format>",
      "day-first, month-first, epoch-seconds, epoch-milliseconds, spreadsheet or number",
    )
    .option("--decimal <mark>", "the decimal mark, where 1,234 could be either")
    .option("--node-from <place>", "header or file: what names the node of a one-station file")
    .option(
      "--duplicates <rule>",
      "refuse or last: what to do with two values for one node and time",
    );
}
