import { mergeSettings } from "../../src/config/resolve.js";
import { loadDataset, train } from "../../src/index.js";

export const PRESETS = ["default", "paper"];
export const HOUR = 3_600_000;
export const START = Date.UTC(2022, 0, 3);
export const NODES = ["a", "b", "c", "d"];
/** Two headwaters, `a` and `b`, join at `c` and leave at `d`. */
export const EDGES = [
  ["a", "c"],
  ["b", "c"],
  ["c", "d"],
];

/** Seeded noise between 0 and 1. */
export function noise(step, node = 0) {
  const wave = Math.sin(step * 12.9898 + node * 78.233 + 1) * 43758.5453;
  return wave - Math.floor(wave);
}

/** A wave that reaches each node one step after the one before. */
export function flow(step, node) {
  return 20 + 5 * node + 8 * Math.sin((step - node) / 2.5) + noise(step, node);
}

export function iso(step, every = HOUR) {
  return new Date(START + step * every).toISOString().replace(".000", "");
}

export function range(from, to) {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

/** Wide rows for the steps `from` to `to` (excluded). A null value is a blank cell. */
export function rows({
  from = 0,
  to = 200,
  nodes = NODES,
  value = flow,
  time = (step) => iso(step),
} = {}) {
  return range(from, to).map((step) => ({
    time: time(step),
    ...Object.fromEntries(nodes.map((id, node) => [id, value(step, node)])),
  }));
}

export function network(shape = {}, options = {}) {
  return loadDataset({ readings: rows(shape), edges: EDGES, ...options });
}

/** The features that read the clock, for the preset that has them. They need weeks of hours. */
export function clockFeatures(preset = "default") {
  return preset === "default" ? { seasonal: true, calendar: ["day", "week"] } : {};
}

/** A preset, shrunk to train in a moment. */
export function small(preset = "default", settings = {}) {
  const additions = preset === "default" && {
    head: 16,
    headBlocks: 1,
    context: 4,
    seasonal: false,
  };
  return mergeSettings(
    {
      preset,
      lookback: 6,
      horizon: 3,
      model: { hidden: 8, width: 8, embedding: 3, ...additions },
      training: { updates: 8, batchSize: 4 },
    },
    settings,
  );
}

export async function quickModel(preset = "default", settings = {}, data = network()) {
  return train(await data, small(preset, settings));
}

/** The point forecasts of all nodes, or of one. */
export async function predict(model, data, { node = undefined, ...options } = {}) {
  const forecast = await model.forecast(await data, options);
  return forecast.rows.filter((row) => !node || row.node === node).map((row) => row.forecast);
}

export async function allHindcasts(model, data, options = {}) {
  const all = [];
  for await (const chunk of model.hindcast(data, options)) all.push(...chunk);
  return all;
}

export function codes({ warnings }) {
  return warnings.map(({ code }) => code);
}

/** Each node's status, in a forecast over the three leads of `small`. */
export function statuses({ rows }) {
  return rows.filter((_, index) => index % 3 === 0).map(({ status }) => status);
}

export function mean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
