// Where the benchmarks run.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { systemInfo } from "../../dist/index.js";

export const THREADS = 2;

/** Whatever GPU the machine has. */
export const ON_CPU = { device: "cpu", threads: THREADS };

export const { simd } = systemInfo();

/** The built command line. */
export const COMMAND = fileURLToPath(new URL("../../dist/bin/indeqs.js", import.meta.url));

/** A new folder, which goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "indeqs-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}
