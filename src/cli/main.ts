#!/usr/bin/env node
import { CommanderError } from "commander";
import { IndeqsError } from "../errors.js";
import { exitOnInterrupt, INTERRUPTED } from "./interrupt.js";
import { program } from "./program.js";
import { noteProblem } from "./terminal.js";

/** Reports a failure, and gives its exit status. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof IndeqsError)) {
    console.error(error);
    return 1;
  }
  noteProblem("error", error);
  if (error.code === "CANCELLED") return INTERRUPTED;
  return error.isInputError ? 2 : 1;
}

// A reader that has seen enough, such as `head`, is no failure and must not end a run.
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.exitCode = report(
    new IndeqsError("WRITE_FAILED", `Cannot write the output: ${error.message}.`),
  );
});
exitOnInterrupt();

await program.parseAsync().catch((error: unknown) => (process.exitCode = report(error)));
