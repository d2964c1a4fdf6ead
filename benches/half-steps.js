// Trains on whole steps of simulated advection, and scores forecasts between them against the
// simulator's exact values.
import { loadDataset, simulate, train } from "../dist/index.js";
import { ON_CPU } from "./support/machine.js";
import { printHeader, printRow } from "./support/markdown.js";

const FLOW = { nodes: 16, steps: 6000, seed: 1 };
const HORIZON = 12;

const whole = await loadDataset(await simulate(FLOW));
const fine = await simulate({ ...FLOW, samplesPerStep: 2 });

printHeader(["Decoder", "Solver", "MAE at whole steps", "MAE at half steps", "Ratio"]);
for (const [decoder, method] of [
  ["cde", "euler"],
  ["ode", "heun"],
]) {
  const settings = { model: { decoder }, solver: { method }, training: { updates: 1500 } };
  const model = await train(whole, { ...settings, horizon: HORIZON, ...ON_CPU });
  const errors = new Float64Array(2 * HORIZON + 1);
  let rows = 0;
  for await (const chunk of model.hindcast(await loadDataset(fine, model.schema))) {
    rows += chunk.length;
    for (const { origin, time, forecast, actual } of chunk) {
      errors[2 * (time - origin)] += Math.abs(forecast - actual);
    }
  }
  // Each half step from 1.5 on is set against the mean of the whole steps on its two sides.
  let [atWhole, atHalf] = [0, 0];
  for (let half = 3; half < 2 * HORIZON; half += 2) {
    atHalf += errors[half];
    atWhole += (errors[half - 1] + errors[half + 1]) / 2;
  }
  const count = ((HORIZON - 1) * rows) / (2 * HORIZON);
  const scores = [atWhole / count, atHalf / count, atHalf / atWhole];
  printRow([decoder, method, ...scores.map((score) => score.toPrecision(3))]);
}
