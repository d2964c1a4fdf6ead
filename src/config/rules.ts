/** Combinations of settings, and of settings and data, that are refused before training. */
import { IndeqsError } from "../errors.js";
import { type DataProfile, dividesDay } from "./defaults.js";
import type { Configuration } from "./schema.js";

/** The most nodes of a model with a dense learned graph, whose size is their square. */
export const MOST_DENSE_NODES = 4096;

/** The most weights in the full field's last layer. */
export const MOST_FIELD_WEIGHTS = 2 ** 25;

const ADAPTIVE_METHODS = ["bosh3", "dopri5", "tsit5"];

type Rule = [broken: boolean, key: string, message: string];

function enforce(code: string, rules: Rule[]): void {
  for (const [broken, key, message] of rules) {
    if (broken) throw new IndeqsError(code, message, { key });
  }
}

/** Refuses settings that cannot go together, whatever the data. */
export function checkCombinations({ lookback, model, solver }: Configuration): void {
  enforce("CONFIG_CONFLICT", [
    [
      solver.gradient === "adjoint" && !ADAPTIVE_METHODS.includes(solver.method),
      "solver.gradient",
      `The adjoint needs an adaptive solver, and ${solver.method} is not one. Set solver.method to one of ${ADAPTIVE_METHODS.join(", ")}, or solver.gradient to checkpoint.`,
    ],
    [
      model.lags > lookback,
      "model.lags",
      `model.lags is ${model.lags}, but can be at most the lookback, ${lookback}.`,
    ],
  ]);
  enforce("LIMIT_EXCEEDED", [
    [
      model.field === "full" &&
        Math.max(model.width, model.hidden) * model.hidden ** 2 > MOST_FIELD_WEIGHTS,
      "model.hidden",
      `The full field would have over ${MOST_FIELD_WEIGHTS} weights in one layer. Lower model.hidden or model.width, or set model.field to gated.`,
    ],
  ]);
}

/** Refuses settings that do not suit the data. */
export function checkAgainstData({ model }: Configuration, profile: DataProfile): void {
  enforce("CONFIG_CONFLICT", [
    [
      profile.futureCovariates > 0 && model.decoder !== "cde",
      "model.decoder",
      `Future covariates drive the cde decoder, but model.decoder is ${model.decoder}. Set it to cde, or give them as past covariates.`,
    ],
    [
      model.calendar.length > 0 && profile.stepSeconds === null,
      "model.calendar",
      "model.calendar needs dates, but the times are plain numbers. Date them with `start` and `every`, or set `timeFormat`.",
    ],
    [
      model.seasonal && !dividesDay(profile.stepSeconds),
      "model.seasonal",
      "model.seasonal needs dates, and a step that divides a day at least twice.",
    ],
  ]);
  const tooMany = profile.nodes > MOST_DENSE_NODES;
  const limit = `learns a dense graph, which is limited to ${MOST_DENSE_NODES} nodes; the data has ${profile.nodes}`;
  enforce("LIMIT_EXCEEDED", [
    [
      tooMany && model.inner === "adaptive",
      "model.inner",
      `model.inner=adaptive ${limit}. Set it to graph or none.`,
    ],
    [
      tooMany && model.head > 0 && model.headMixing === "learned",
      "model.headMixing",
      `model.headMixing=learned ${limit}. Set it to both.`,
    ],
  ]);
}
