import type { Configuration } from "../config/schema.js";
import type { Timeline } from "../data/index.js";
import { IndeqsError } from "../errors.js";
import type { Span } from "../native/types.js";

/** The knots of each split. A split with no knots has no span. */
export type Splits = Record<"train" | "validation" | "test", Span[]>;

/** The origins of the windows that lie wholly inside a span. With none, `to` is at most `from`. */
export function originsIn([from, to]: Span, { lookback, horizon }: Configuration): Span {
  return [from + lookback - 1, to - horizon];
}

/** The windows that lie wholly inside the spans. */
export function countWindows(spans: Span[], configuration: Configuration): number {
  const origins = spans.map((span) => originsIn(span, configuration));
  return origins.reduce((sum, [from, to]) => sum + Math.max(to - from, 0), 0);
}

/** Splits a timeline, and refuses one whose training split holds no window. */
export function splitTimeline(timeline: Timeline, configuration: Configuration): Splits {
  const { lookback, horizon, refit } = configuration;
  const window = lookback + horizon;
  const splits = refit
    ? heldOutBlocks(timeline.steps, window)
    : chronological(timeline, configuration.split);
  const [from, to] = splits.train.at(-1) ?? [0, 0];
  if (to - from < window) {
    throw new IndeqsError(
      "TOO_LITTLE_DATA",
      `One window needs ${window} steps (lookback ${lookback} and horizon ${horizon}), but ` +
        `${refit ? "the newest stretch of training data" : "the training split"} has ${to - from} ` +
        `of the data's ${timeline.steps}. Give more data, or a shorter lookback or horizon.`,
      { needed: window, found: to - from },
    );
  }
  return splits;
}

function span(from: number, to: number): Span[] {
  return from < to ? [[from, to]] : [];
}

function chronological(timeline: Timeline, split: Configuration["split"]): Splits {
  const { steps } = timeline;
  // The margin keeps a product such as 0.29 × 100 from falling just short of a whole number.
  const fromEnd = (share: number): number => steps - Math.floor(share * steps + 1e-6);
  // Among dates, a small number was meant as a fraction or a percentage.
  const knotOf = (time: string | number): number =>
    timeline.grid.kind !== "number" && Number(time) <= 100 ? NaN : Math.ceil(timeline.parse(time));
  const [validation, test] =
    split.length === 3 ? [fromEnd(split[1] + split[2]), fromEnd(split[2])] : split.map(knotOf);
  if (!(validation >= 0 && validation <= test && test <= steps)) {
    throw new IndeqsError(
      "CONFIG_INVALID",
      `The split must be three fractions, or two times in order and within the data: ${timeline.format(0)} to ${timeline.format(steps - 1)}.`,
      { key: "split" },
    );
  }
  return {
    train: span(0, validation),
    validation: span(validation, test),
    test: span(test, steps),
  };
}

/** Holds out a tenth of the data, in up to four blocks through its later half. The newest is kept. */
function heldOutBlocks(steps: number, window: number): Splits {
  const blocks = Math.min(Math.max(Math.floor(steps / 10 / (4 * window)), 1), 4);
  const size = Math.max(Math.floor(steps / 10 / blocks), window);
  const splits: Splits = { train: [], validation: [], test: [] };
  let position = 0;
  for (let block = 0; block < blocks; block++) {
    const start = Math.floor((steps / 2) * (1 + block / blocks));
    splits.train.push([position, start]);
    position = Math.min(start + size, steps);
    splits.validation.push([start, position]);
  }
  splits.train.push([position, steps]);
  return splits;
}
