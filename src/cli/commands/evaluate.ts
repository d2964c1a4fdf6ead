import { csvChunks } from "../../text/csv.js";
import { writeAtomically } from "../../files.js";
import { loadModel } from "../../model/file.js";
import { loadFromFlags } from "../dataset.js";
import {
  describeDevice,
  summarizeScores,
  tabulateLeads,
  tabulateNodes,
} from "../../text/describe.js";
import type { DataFlags } from "../flags.js";
import { checkOutputs } from "../outputs.js";
import { type ReportFlags, saveReport } from "../report.js";
import { note, print, printJson, warn } from "../terminal.js";

interface Flags extends DataFlags, ReportFlags {
  from?: string;
  to?: string;
  json?: true;
  forecasts?: string;
}

/** `indeqs evaluate`. */
export async function run(file: string, readings: string[], flags: Flags): Promise<void> {
  const { from, to, forecasts, device, threads } = flags;
  await checkOutputs([forecasts, flags.report], [file, ...readings], flags);
  const model = await loadModel(file);
  const dataset = await loadFromFlags(readings, flags, model.schema);
  const options = { from, to, device, threads };
  const evaluation = await model.evaluate(dataset, options);
  if (evaluation.device.backend !== "cpu") note(`Ran on ${describeDevice(evaluation.device)}`);
  warn(evaluation.warnings);
  if (forecasts !== undefined)
    await writeAtomically(forecasts, csvChunks(model.hindcast(dataset, options)));
  if (flags.json) printJson(evaluation);
  else
    print(
      [summarizeScores(evaluation), tabulateLeads(evaluation), tabulateNodes(evaluation)].join(
        "\n\n",
      ),
    );
  await saveReport(flags, readings, ({ modelReport }, labels) =>
    modelReport(model, dataset, { ...labels, evaluation, device, threads }),
  );
}
