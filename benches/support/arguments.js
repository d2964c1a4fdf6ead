// A benchmark's command line.
import { parseArgs } from "node:util";

/**
 * The `count` positional arguments, the rows that `--only` names or else all of them, and the values
 * of any other `options`, which are those of `parseArgs`.
 */
export function readArguments(usage, rows, count, options = {}) {
  const names = Object.keys(rows);
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...options, only: { type: "string", default: names.join() } },
  });
  const chosen = values.only.split(",");
  if (positionals.length !== count || !chosen.every((name) => names.includes(name))) {
    console.error(`Usage: ${usage} [--only <rows>]\nRows: ${names.join(",")}`);
    process.exit(2);
  }
  return { ...values, positionals, chosen };
}
