/** The `--report` flag, which several commands share. */
import { basename } from "node:path";
import { writeAtomically } from "../files.js";
import type * as Reports from "../report/index.js";
import { note } from "./terminal.js";

/** The flags of `addReportFlags`. */
export interface ReportFlags {
  report?: string;
  title?: string;
  unit?: string;
}

/** Writes a report, if one was asked for. Only then is the reports' code loaded. */
export async function writeReport(
  { report, title, unit }: ReportFlags,
  readings: string[],
  make: (reports: typeof Reports, labels: Reports.ReportOptions) => Promise<string>,
): Promise<void> {
  if (report === undefined) return;
  title ??= readings.length === 1 && readings[0] !== "-" ? basename(readings[0]) : undefined;
  await writeAtomically(report, [await make(await import("../report/index.js"), { title, unit })]);
}

/** Writes a report likewise, and says so. */
export const saveReport: typeof writeReport = async (flags, readings, make) => {
  await writeReport(flags, readings, make);
  if (flags.report !== undefined) note(`Wrote ${flags.report}`);
};
