import { csvChunks } from "../../text/csv.js";
import { writeAtomically } from "../../files.js";
import { loadModel } from "../../model/file.js";
import { loadFromFlags } from "../dataset.js";
import type { DataFlags } from "../flags.js";
import { checkOutputs } from "../outputs.js";
import { type ReportFlags, writeReport } from "../report.js";
import { printable, warn } from "../terminal.js";

interface Flags extends DataFlags, ReportFlags {
  origin?: string;
  at?: string[];
  maxAge?: string;
  out?: string;
}

/** `indeqs forecast`. It keeps standard error for problems, since cron mails whatever is there. */
export async function run(file: string, readings: string[], flags: Flags): Promise<void> {
  const { origin, at, maxAge, device, threads } = flags;
  const out = flags.out === "-" ? undefined : flags.out;
  await checkOutputs([out, flags.report], [file, ...readings], flags);
  const model = await loadModel(file);
  const dataset = await loadFromFlags(readings, flags, model.schema);
  const forecast = await model.forecast(dataset, {
    origin,
    at: at?.flatMap((list) => list.split(",")),
    maxAge,
    device,
    threads,
  });
  const { rows, warnings } = forecast;
  warn(warnings);
  if (out !== undefined) await writeAtomically(out, csvChunks([rows]));
  else
    for await (const text of csvChunks([rows]))
      process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  await writeReport(flags, readings, ({ forecastReport }, labels) =>
    forecastReport(model, dataset, forecast, labels),
  );
}
