import { expect, test } from "vitest";
import { quickModel } from "../support/network.js";

test("a network that still gains, but hardly, leaves the rest of the budget to others", async () => {
  const training = { updates: 3000, learningRate: 1e-7 };
  const { report } = await quickModel("default", { training, lookback: 2, horizon: 1 });
  // The later members are checked once, together, at the end.
  const [before, last, together] = report.history.slice(-3);
  expect(last.validationMae).toBeLessThan(before.validationMae);
  expect(last.updates).toBeLessThan(1500);
  expect(together.updates).toBe(3000);
});
