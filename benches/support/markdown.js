// Results as Markdown tables.
import { cpus } from "node:os";
import { simd, THREADS } from "./machine.js";

export const NONE = "–";

const row = (cells) => `| ${cells.join(" | ")} |`;

export function table(header, rows) {
  const rule = header.map((_, column) => (column === 0 ? "---" : "---:"));
  return [header, rule, ...rows].map(row).join("\n");
}

/** Starts a table whose rows come one by one, under a line about the machine. */
export function printHeader(header, threads = THREADS) {
  console.log(`${cpus()[0].model} (${simd}), threads: ${threads}\n\n${table(header, [])}`);
}

export function printRow(cells) {
  console.log(row(cells));
}

export function duration(seconds) {
  return seconds < 0.9995 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toPrecision(3)} s`;
}
