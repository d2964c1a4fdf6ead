/** What the reports of a model and of a forecast both say. */
import { describeSetup, describeSize } from "../text/describe.js";
import { formatCount } from "../text/format.js";
import { formatStep, type Step } from "../data/index.js";
import type { ModelInfo } from "../model/model.js";

/** The most nodes that a table lists. */
export const LISTED_NODES = 200;

/** A number of steps as a duration, such as `3d`. */
export function formatLead(lead: number, step: Step): string {
  return step.unit === "number"
    ? formatCount(lead, "step")
    : formatStep({ ...step, size: lead * step.size });
}

/** A figure with no more digits than the page shows. */
export function shorten(value: number | null): number | null {
  return value && Number(value.toPrecision(Math.abs(value) < 1e4 ? 4 : 9));
}

/** What a report is of, and the size of its network. */
export function subtitle(subject: string, { nodes, edges, step }: ModelInfo): string {
  return `${subject} · ${describeSize(nodes.length, edges, step)}`;
}

/** A level or a range of quantiles as a percentage, without the noise of its binary form. */
export function formatLevel(level: number): string {
  return `${Number((100 * level).toPrecision(6))}%`;
}

/** How a model came about. */
export function modelFacts(info: ModelInfo): Record<string, string> {
  const { parameters, members, training, covariates, futureCovariates } = info;
  return {
    size: `${parameters} parameters in ${formatCount(members, "network")}, after ${formatCount(training.updates, "update")}`,
    covariates: covariates.join(", "),
    "future covariates": futureCovariates.join(", "),
    ...describeSetup(info.configuration, info.splits),
  };
}
