import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { csvLines } from "../../text/csv.js";
import { writeAtomically, writeError } from "../../files.js";
import { simulate, type SimulateOptions, type Simulation } from "../../simulate.js";
import { checkAbsent, checkOutputs } from "../outputs.js";
import { note } from "../terminal.js";

interface Flags extends SimulateOptions {
  out: string;
  overwrite?: true;
}

/** About how many readings are written at once. */
const CHUNK_READINGS = 50_000;

function* wideCsv({ nodes, times, values }: Simulation["readings"]): Generator<string> {
  yield csvLines([["time", ...nodes]]);
  const stride = Math.ceil(CHUNK_READINGS / nodes.length);
  for (let first = 0; first < times.length; first += stride) {
    yield csvLines(
      Array.from(times.subarray(first, first + stride), (time, offset) => {
        const start = (first + offset) * nodes.length;
        return [time, ...values.subarray(start, start + nodes.length)];
      }),
    );
  }
}

/** `indeqs simulate`. */
export async function run({ out, overwrite, ...options }: Flags): Promise<void> {
  const files = [join(out, "readings.csv"), join(out, "edges.csv")];
  if (!overwrite) for (const file of files) await checkAbsent(file);
  const { readings, edges } = await simulate(options);
  await mkdir(out, { recursive: true }).catch((cause: unknown) => {
    throw writeError("OUTPUT_UNWRITABLE", out, cause);
  });
  await checkOutputs(files, [], { edges: options.edges });
  const [readingsFile, edgesFile] = files;
  await writeAtomically(readingsFile, wideCsv(readings));
  await writeAtomically(edgesFile, [csvLines([["from", "to", "weight"], ...edges])]);
  note(
    `Wrote ${readings.times.length} rows of ${readings.nodes.length} nodes to ${readingsFile}, and ${edges.length} edges to ${edgesFile}`,
  );
}
