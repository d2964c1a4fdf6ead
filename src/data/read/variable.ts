import { basename, extname } from "node:path";
import { inBlocks } from "../../blocks.js";
import type { Warning } from "../../errors.js";
import { invalidOption } from "../../options.js";
import { openInput, STANDARD_INPUT } from "../formats/input.js";
import { nodeId, similarIds } from "../nodes.js";
import type { Row, SeriesSource } from "../options.js";
import { errorAt, listNames, quote } from "../place.js";
import { assemble } from "../series/assemble.js";
import { MissingValues } from "../series/missing.js";
import { readTable } from "../table/open.js";
import type { Series } from "../types.js";
import { readArray } from "./array.js";
import type { Block } from "./block.js";
import type { SeriesOptions } from "./layout.js";
import { readSeriesTable } from "./series-table.js";

/** One variable to read. */
export interface Variable {
  /** Its name in messages. */
  name: string;
  /** Where it comes from. */
  source: SeriesSource;
  /** For a covariate, the ids of the readings' nodes. */
  network?: string[];
}

function stemOf(part: string | Row[]): string | undefined {
  if (typeof part !== "string" || part === STANDARD_INPUT) return undefined;
  const file = part.replace(/(?<=\.\w+)\.zip$|\.gz$/i, "");
  return nodeId(basename(file, extname(file)));
}

async function readBlocks(
  { name, source }: Variable,
  options: SeriesOptions,
  warnings: Warning[],
): Promise<Block[]> {
  let parts: (string | Row[])[];
  let channel = 0;
  if (typeof source === "string") parts = [source];
  else if (Array.isArray(source))
    parts = typeof source[0] === "string" ? (source as string[]) : [source as Row[]];
  else if ("values" in source) return [await readArray(source, name, options)];
  else {
    const { files, channel: chosen = 0, ...selection } = source;
    [parts, channel] = [[files].flat(), chosen];
    options = { ...options, ...selection };
    if (selection.columns ?? selection.filter) {
      options.inherited = { columns: !selection.columns, filter: !selection.filter };
    }
  }
  const blocks: Block[] = [];
  const empty: string[] = [];
  for (const part of parts) {
    const input = typeof part === "string" ? await openInput(part) : part;
    if (!Array.isArray(input) && input.format === "numpy") {
      const { readNpz } = await import("./npz.js");
      blocks.push(await readNpz(input, channel));
      continue;
    }
    if (channel > 0)
      throw invalidOption("channel", `${name} is a table, so choose with \`columns\``);
    const result = await readTable(input, name, options, (table, numbers) =>
      readSeriesTable(table, numbers, options),
    );
    if (result) blocks.push({ ...result.block, stem: stemOf(part) });
    else empty.push(Array.isArray(input) ? name : input.file);
    warnings.push(...(result?.warnings ?? []));
  }
  const cause = `there are no rows of data${options.filter ? " that match the filter" : ""}.`;
  if (blocks.length === 0) throw errorAt({ file: empty[0] }, "NO_READINGS", cause);
  for (const file of empty)
    warnings.push({ code: "EMPTY_FILE", message: `${file}: ${cause}`, details: { file } });
  return blocks;
}

/**
 * Names the node of a one-column file after the file: when asked to, when the network or model has a node of
 * that name, or when several files of readings have the same header.
 */
function nameAfterFiles(
  blocks: Block[],
  { network }: Variable,
  options: SeriesOptions,
  warnings: Warning[],
): void {
  const single = blocks.filter(
    (block) => !block.rowNodes && block.stem && block.nodes.length === 1,
  );
  if (single.length === 0 || options.nodeFrom === "header") return;
  const ids = single.map(({ stem }) => stem!);
  const headers = single.map(({ nodes }) => nodes[0]);
  if (network ?? options.nodeFrom !== "file") {
    const known = new Set(options.known);
    if (headers.some((id) => known.has(id))) return;
    if (!ids.some((id) => known.has(id))) {
      if (network || new Set(headers).size === headers.length) return;
      const message = `Several files have the one column ${quote(headers[0])}, so nodes are named after the files: ${listNames(ids)}. Set \`nodeFrom\` to header if they are all one node.`;
      warnings.push({ code: "NODES_FROM_FILE_NAMES", message, details: { nodes: ids } });
    }
  }
  single.forEach((block, index) => (block.nodes = [ids[index]]));
}

/** What the blocks showed of their form, but for that on which they disagree. */
function agreed<Value>(
  shown: (Record<string, Value> | undefined)[],
): Record<string, Value> | undefined {
  const all = shown.flatMap((own) => Object.entries(own ?? {}));
  const last = new Map(all);
  for (const [key, value] of all) if (last.get(key) !== value) last.delete(key);
  return last.size > 0 ? Object.fromEntries(last) : undefined;
}

/** A digest of arrays as they were given, before any value is blanked. */
async function fingerprint(blocks: Block[]): Promise<string> {
  const { createHash } = await import("node:crypto");
  const hash = createHash("sha1");
  for (const { values, times } of blocks) {
    const { buffer, byteOffset, byteLength } = values as Float64Array;
    hash.update(`${times.length},`);
    await inBlocks(byteLength, 0.125, (from, to) =>
      hash.update(new Uint8Array(buffer, byteOffset + from, to - from)),
    );
  }
  return hash.digest("hex");
}

/** Reads one variable, and adds to `warnings`. */
export async function loadSeries(
  variable: Variable,
  options: SeriesOptions,
  warnings: Warning[],
): Promise<Series> {
  const blocks = await readBlocks(variable, options, warnings);
  const untimed = blocks.find((block) => block.untimed);
  if (untimed && blocks.some((block) => !block.untimed)) {
    throw errorAt(
      untimed.place,
      "TIME_KIND_MISMATCH",
      "an array without times cannot be joined with files that have them.",
    );
  }
  nameAfterFiles(blocks, variable, options, warnings);
  const missing = new MissingValues(variable.name, options.missing, !variable.network);
  const series = await assemble(blocks, (values, node) => missing.blank(values, node), options);
  warnings.push(...missing.warnings());
  const dates = agreed(blocks.map((block) => block.dates));
  const decimals = agreed(blocks.map((block) => block.decimals));
  if (dates ?? decimals)
    series.inferred = { ...(dates && { dates }), ...(decimals && { decimals }) };
  const similar = similarIds(series.nodes);
  if (similar.length > 0) {
    const message = `${variable.name}: these ids are nearly the same, but are read as different nodes: ${listNames(similar)}.`;
    warnings.push({
      code: "SIMILAR_NODES",
      message,
      details: { variable: variable.name, nodes: similar },
    });
  }
  return untimed ? { ...series, fingerprint: await fingerprint(blocks) } : series;
}
