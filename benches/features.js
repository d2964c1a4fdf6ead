// Times each feature on simulated data, through the API and the command line. Each row runs in
// processes of its own.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { ROWS } from "./features/rows.js";
import { readArguments } from "./support/arguments.js";
import { scratchFolder } from "./support/machine.js";
import { printHeader, printRow } from "./support/markdown.js";

const { chosen } = readArguments("node benches/features.js", ROWS, 0);
const measure = fileURLToPath(new URL("features/measure.js", import.meta.url));

printHeader([
  ...["Row", "Simulate", "Load CSV", "Set-up", "Update", "Evaluate, per window", "Forecast"],
  ...["Peak MB", "`indeqs train`", "`indeqs forecast`"],
]);
for (const name of chosen) {
  const folder = scratchFolder();
  const output = execFileSync(process.execPath, [measure, name, folder], {
    env: { ...process.env, ...ROWS[name].environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const format = (value) => (value < 100 ? value.toPrecision(2) : value.toFixed(0));
  printRow([name, ...JSON.parse(output).map((value) => Number(format(value)))]);
}
console.log("\nTimes are in milliseconds.");
