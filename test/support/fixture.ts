import { flow, network, noise, rows } from "./network.js";

/** The data that the models in `test/fixtures` learned from. It must never change. */
function fixtureData(from, to, withFuture) {
  const value = (step, node) => (noise(step, node + 9) < 0.1 ? null : flow(step, node));
  const covariate = (shift) =>
    rows({ from, to: to + 3, value: (step, node) => noise(step, node + shift) });
  return network(
    { from, to, value },
    {
      covariates: { heat: covariate(20) },
      ...(withFuture && { futureCovariates: { rain: covariate(40) } }),
    },
  );
}

/** Numbers that depend on every part of a model's file: weights, quantiles, curves and baseline. */
export async function fixtureResults(model) {
  const withFuture = model.info.futureCovariates.length > 0;
  const all = await fixtureData(0, 24 * 30, withFuture);
  const recent = await fixtureData(24 * 29, 24 * 30, withFuture);
  const forecasts = [await model.forecast(all), await model.forecast(recent)];
  const { mae, baselines } = await model.evaluate(all);
  const values = forecasts.flatMap(({ rows }) =>
    rows.flatMap((row) => [row.forecast, row["q0.9"]]),
  );
  return [mae, baselines.ridge.mae, ...values];
}
