/** Refuses, before any work, an output that would fail or destroy something. */
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { IndeqsError } from "../errors.js";
import { checkWritable, writeError } from "../files.js";
import { holdsNoModel } from "../model/file.js";
import type { DataFlags, GraphFlags } from "./flags.js";

function unwritable(file: string, reason: string): IndeqsError {
  return writeError("OUTPUT_UNWRITABLE", file, reason);
}

/** What all paths to one file share, through any links: its inode, or else where it would be made. */
async function identify(path: string): Promise<string> {
  const found = await stat(path === "-" ? "/dev/stdin" : path, { bigint: true }).catch(() => null);
  if (found?.ino) return `${found.dev}:${found.ino}`;
  return join(await realpath(dirname(path)).catch(() => dirname(path)), basename(path));
}

/** Refuses an output that cannot be written, or that is another of the command's files. */
export async function checkOutputs(
  outputs: (string | undefined)[],
  inputs: string[] = [],
  flags: DataFlags & GraphFlags & { config?: string } = {},
): Promise<void> {
  const { covariate = [], futureCovariate = [], edges, attributes, config } = flags;
  const covariates = [...covariate, ...futureCovariate].map(([, file]) => file);
  const files = [...inputs, ...covariates, edges, attributes, config];
  const read = await Promise.all(files.filter((file) => typeof file === "string").map(identify));
  const written: string[] = [];
  for (const file of outputs.filter((output) => output !== undefined)) {
    if (file === "-") throw unwritable(file, "this output needs a file's name");
    const identity = await identify(file);
    if (read.includes(identity)) throw unwritable(file, "it is also an input");
    if (written.includes(identity)) throw unwritable(file, "it is named for two outputs");
    written.push(identity);
    await checkWritable(file);
  }
}

/** Refuses to let a model replace a file that holds something else. */
export async function checkModelOutput(file: string): Promise<void> {
  if (await holdsNoModel(file))
    throw unwritable(file, "it exists and is not a model. Remove it, or choose another name");
}

/** Refuses to replace a file whose name the command chose, and not the user. */
export async function checkAbsent(file: string): Promise<void> {
  if (await stat(file).catch(() => null))
    throw unwritable(file, "it exists. Choose another folder, or give `overwrite`");
}
