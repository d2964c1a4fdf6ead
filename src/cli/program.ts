/** The commands and their flags. Each command's code is loaded only when it runs. */
import { Command } from "commander";
import { version } from "../version.js";
import {
  addDataFlags,
  addDeviceFlags,
  addGraphFlags,
  addModelFlags,
  addTrainingFlags,
  number,
  pairs,
  repeated,
} from "./flags.js";
import { runLaunched } from "./launched.js";
import { printable } from "./terminal.js";

/** The `indeqs` command. */
export const program = new Command("indeqs")
  .description("Forecast sensor networks on a known directed graph.")
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(printable(text)) })
  .addHelpText("after", "\nExample:\n  indeqs demo");

function addCommand(
  name: string,
  description: string,
  example: string,
  load: () => Promise<{ run: (...values: never[]) => Promise<void> }>,
): Command {
  const help = `\nExample:\n  indeqs ${name} ${example}`;
  return program
    .command(name)
    .description(description)
    .addHelpText("after", help)
    .showHelpAfterError(`${help}\n\nFor every flag, see: indeqs ${name} --help`)
    .action((...values: unknown[]) =>
      // Commander's last value is the command itself.
      runLaunched(name, async (ranks) =>
        (await load()).run(...(values.with(-1, ranks) as never[])),
      ),
    );
}

const demo = addCommand(
  "demo",
  "simulate a network, train on it and score the model; needs no files",
  "--seed 1",
  () => import("./commands/demo.js"),
)
  .option("--seed <n>", "the seed of the simulation and the run (default: 0)", number)
  .option("--report <html>", "where to write the report (default: indeqs-demo.html)");
addDeviceFlags(demo);

const check = addCommand(
  "check",
  "show how the data is understood, with its gaps, odd values and graph",
  "discharge.csv --edges edges.csv",
  () => import("./commands/check.js"),
).option("--json", "print JSON, with every node");
addGraphFlags(check, { required: false });
addDataFlags(check);

const train = addCommand(
  "train",
  "train a model and score it on the test split",
  "discharge.csv --edges edges.csv --lookback 14 --horizon 5 --out river.safetensors",
  () => import("./commands/train.js"),
)
  .requiredOption("--out <model>", "the model file to write")
  .option("--refit", "learn from the newest data too, for deployment; leaves no test split")
  .option("--resume", "continue an interrupted run from <model>.checkpoint")
  .option("--checkpoint-every <duration>", "the time between checkpoints (default: 10s)");
addTrainingFlags(train);

const forecast = addCommand(
  "forecast",
  "forecast every node from the latest readings, as CSV",
  "river.safetensors recent.csv --max-age 2d --out forecast.csv",
  () => import("./commands/forecast.js"),
)
  .option(
    "--origin <time>",
    "forecast from here (default: the latest step at which most nodes report)",
  )
  .option("--at <list>", "leads such as 7min,90min (default: every step of the horizon)", repeated)
  .option(
    "--max-age <duration>",
    "mark nodes whose last reading is this long before now, or --origin, as stale",
  )
  .option("--out <csv>", "write to a file instead of standard output");
addModelFlags(forecast);

const evaluate = addCommand(
  "evaluate",
  "score a model beside simple baselines",
  "river.safetensors discharge.csv --json",
  () => import("./commands/evaluate.js"),
)
  .option(
    "--from <time>",
    "the period's start (default: after the data that the model learned from)",
  )
  .option("--to <time>", "the period's end (default: the end of the data)")
  .option("--json", "print every score as JSON")
  .option("--forecasts <csv>", "write each scored forecast beside its reading");
addModelFlags(evaluate);

const compare = addCommand(
  "compare",
  "train variants alike and compare their errors; by default, ask whether the graph helps",
  "discharge.csv --edges edges.csv --lookback 14 --horizon 5 --study study.json --report study.html",
  () => import("./commands/compare.js"),
)
  .option(
    "--variants <list>",
    "true, absent, reversed, shuffled, isolated, uninformed, inner, outer-light, both or outer",
    repeated,
  )
  .option(
    "--control <name>",
    "the variant to compare with (default: absent, uninformed or the first)",
  )
  .option("--sweep <key=list>", "values of a setting, such as model.hops=1,2,3 (repeatable)", pairs)
  .option("--seeds <n>", "runs per variant (default: 5)", number)
  .option("--study <file>", "keep finished runs in this file, and resume from it")
  .option("--json", "print the study as JSON");
addTrainingFlags(compare);

addCommand(
  "simulate",
  "simulate pulses that travel along a graph",
  "--nodes 32 --steps 4000 --seed 1 --out simulated",
  () => import("./commands/simulate.js"),
)
  .requiredOption("--out <folder>", "where to write readings.csv and edges.csv")
  .option("--overwrite", "replace those files if they exist")
  .option("--nodes <n>", "the size of a random graph (default: 16)", number)
  .option("--edges <file>", "a graph of your own instead")
  .option("--steps <n>", "the number of steps (default: 2000)", number)
  .option("--seed <n>", "the seed of the graph and the pulses (default: 0)", number)
  .option("--resolution <n>", "cut each edge into this many measured pieces (default: 1)", number)
  .option("--samples-per-step <n>", "rows per step: 1, 2, 4 or 8 (default: 1)", number);

addCommand(
  "info",
  "describe this installation, or a model",
  "river.safetensors --json",
  () => import("./commands/info.js"),
)
  .argument("[model]", "a model file")
  .option("--json", "print JSON");
