// Writes ten million readings in each form to a scratch folder, and loads each in a process of its own.
import { execFileSync } from "node:child_process";
import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { parquetWriteFile } from "hyparquet-writer";
import { readArguments } from "./support/arguments.js";
import { scratchFolder } from "./support/machine.js";
import { printHeader, printRow } from "./support/markdown.js";

const [NODES, STEPS] = [500, 20_000];
const count = (length) => Array.from({ length }, (_, index) => index);
const ids = count(NODES).map((node) => String(1_013_500 + 37 * node).padStart(8, "0"));
const dates = count(STEPS).map((step) => new Date(Date.UTC(2020, 0, 1) + step * 900_000));
const iso = dates.map((date) => date.toISOString().replace(".000", ""));
const dotted = iso.map((time) => time.replace(/(.+)-(.+)-(.+)T(.{5}).*/, "$3.$2.$1 $4"));
const exact = (step, node) => 100 + node + 90 * Math.sin(step / 15 + node);
const rounded = (step, node) => Math.round(100 * exact(step, node)) / 100;

function* byTime(value) {
  yield "time,node,value\n";
  for (const [step, time] of iso.entries())
    yield ids.map((id, node) => `${time},${id},${value(step, node)}\n`).join("");
}

function* german() {
  yield "Station;Datum;Wert\r\n";
  for (const [node, id] of ids.entries()) {
    const cell = (step) => String(rounded(step, node)).replace(".", ",");
    yield dotted.map((time, step) => `${id};"${time}";${cell(step)}\r\n`).join("");
  }
}

function* wide() {
  yield `time,${ids}\n`;
  for (const [step, time] of iso.entries())
    yield `${time},${ids.map((_, node) => rounded(step, node))}\n`;
}

function writeParquet(filename) {
  const column = (name, type, cell) => ({
    name,
    type,
    data: count(NODES * STEPS).map((row) => cell(Math.floor(row / NODES), row % NODES)),
  });
  const columnData = [
    column("time", "TIMESTAMP", (step) => dates[step]),
    column("node", "STRING", (_, node) => ids[node]),
    column("value", "DOUBLE", exact),
  ];
  parquetWriteFile({ filename, columnData });
}

function text(lines, ...filters) {
  return (file) => pipeline(lines, ...filters, createWriteStream(file));
}

const ROWS = {
  long: ["Long CSV", text(byTime(rounded))],
  digits: ["Long CSV, 17 digits", text(byTime(exact))],
  german: ["Long CSV by station, dotted dates, decimal commas", text(german())],
  gzip: ["Long CSV, gzipped", text(byTime(rounded), createGzip({ level: 1 }))],
  wide: ["Wide CSV", text(wide())],
  parquet: ["Long Parquet", writeParquet],
};

const LOAD = `
  const { loadDataset } = await import(process.argv[1]);
  const { readings } = await loadDataset({ readings: process.argv[2] });
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  console.log(JSON.stringify([readings.values.length, process.uptime(), cpu, maxRSS * 1024]));`;

const { chosen } = readArguments("node benches/loading.js", ROWS, 0);
const library = new URL("../dist/index.js", import.meta.url).href;
const folder = scratchFolder();
const megabytes = (bytes) => Math.round(bytes / 1e6);
printHeader(["Form", "File, MB", "Seconds", "CPU seconds", "Peak memory, MB"], 1);
for (const name of chosen) {
  const [label, write] = ROWS[name];
  const file = join(folder, "readings");
  await write(file);
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", LOAD, library, file]);
  const [values, seconds, cpu, peak] = JSON.parse(output);
  if (values !== NODES * STEPS) throw new Error(`${label}: read ${values} values`);
  const size = megabytes(statSync(file).size);
  printRow([label, size, seconds.toFixed(1), cpu.toFixed(1), megabytes(peak)]);
}
