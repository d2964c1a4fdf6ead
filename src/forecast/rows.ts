import type { Timeline } from "../data/index.js";

/** One forecast of one node, in the user's units. */
export interface Prediction {
  /** The node's id. */
  node: string;
  /** The time from which the forecast was made: ISO 8601, or a plain number if the data's are. */
  origin: string;
  /** The time that it is for. */
  time: string;
  /** The point forecast. */
  forecast: number;
  /** Each quantile, under a name such as `q0.05`. */
  [quantile: `q${number}`]: number;
}

/** Makes predictions from a native array that holds each one's forecast and then its quantiles. */
export function predictionReader(
  values: Float64Array,
  quantiles: number[],
): (index: number, node: string, origin: string, time: string) => Prediction {
  const names = quantiles.map((level) => `q${level}` as const);
  return (index, node, origin, time) => {
    const start = index * (1 + names.length);
    const prediction: Prediction = { node, origin, time, forecast: values[start] };
    for (let level = 0; level < names.length; level++)
      prediction[names[level]] = values[start + 1 + level];
    return prediction;
  };
}

/** `timeline.format`, worked out once for each position. */
export function cachedFormat(timeline: Timeline): (position: number) => string {
  const texts = new Map<number, string>();
  return (position) => {
    if (!texts.has(position)) texts.set(position, timeline.format(position));
    return texts.get(position)!;
  };
}
