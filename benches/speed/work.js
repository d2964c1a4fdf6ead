// Turns a row into the options that train on it and the windows that the peers get.
import { THREADS } from "../support/machine.js";

/** Leaves the weights as they start, so that every update is the same work for every contestant. */
export const STILL = 1e-9;

/** The time of a step, as the API takes it. */
export function timeOf({ readings: { times, kind } }, step) {
  return kind === "number" ? times[step] : new Date(times[step]);
}

/** The run has no validation split, and goes on until it is stopped. */
export function arrange({ settings, windows, oneBatch, share = 0.8 }, dataset) {
  const { lookback = 12, horizon = 12 } = settings;
  const time = (step) => timeOf(dataset, step);
  const length = lookback + windows + horizon - 1;
  const split = oneBatch ? length : Math.floor(share * dataset.readings.offsets[1]);
  const first = oneBatch ? 0 : split;
  const training = { learningRate: STILL, updates: 1e6, members: 1, shards: THREADS };
  return {
    options: {
      ...settings,
      lookback,
      horizon,
      split: [time(split), time(split)],
      training: { ...settings.training, ...training },
    },
    period: { from: time(first), to: time(first + length - 1) },
    firstOrigin: first + lookback - 1,
    windows,
  };
}
