/** Plans, models and scores as text. */
import { listNames } from "../data/place.js";
import { median } from "../evaluate/evaluate.js";
import { forecasters, type Scores } from "../evaluate/scores.js";
import type { Configuration, DeviceChoice, Evaluation, Score, TrainingPlan } from "../index.js";
import { formatCount, formatNumber, formatShare, formatTable } from "./format.js";

/** The most nodes that the table by node lists. */
const LISTED_NODES = 40;

/** Settings in the form that `--set` takes. */
function formatSettings(settings: object): string {
  return Object.entries(settings)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}=${String(value) || "[]"}`)
    .join(" ");
}

/** The size of a network. */
export function describeSize(nodes: number, edges: number, step: string): string {
  return `${formatCount(nodes, "node")}, ${formatCount(edges, "edge")}, step ${step}`;
}

/** A configuration and its splits, as facts for `formatFacts`. */
export function describeSetup(
  configuration: Configuration,
  splits: TrainingPlan["splits"],
): Record<string, string> {
  const { model, solver, training, ...task } = configuration;
  const periods = Object.entries(splits).map(([name, { periods, windows }]): [string, string] => [
    `${name} split`,
    [`${windows} windows`, ...periods.map((period) => period.join(" to "))].join(", "),
  ]);
  return {
    ...Object.fromEntries(periods),
    task: formatSettings(task),
    model: formatSettings(model),
    solver: formatSettings(solver),
    training: formatSettings(training),
  };
}

const METRICS = ["mae", "rmse", "mape", "nse", "kge", "bias"] as const;
const METRIC_NAMES = ["MAE", "RMSE", "MAPE %", "NSE", "KGE", "bias"];

function metricCells(score: Score): string[] {
  // Targets near zero make the MAPE huge, and its digits meaningless.
  return METRICS.map((metric) =>
    metric === "mape" && (score.mape ?? 0) > 1000 ? ">1000" : formatNumber(score[metric]),
  );
}

/** The median node's NSE and KGE. Pooled ones take credit for telling large gauges from small ones. */
export function medianEfficiencies({ byNode }: Scores): Pick<Score, "nse" | "kge"> {
  return {
    nse: median(byNode.flatMap(({ nse }) => nse ?? [])),
    kge: median(byNode.flatMap(({ kge }) => kge ?? [])),
  };
}

/** The pooled scores beside the baselines', and what pooling hides. */
export function summarizeScores(evaluation: Evaluation): string {
  const { label, windows, from, to, count, high, coverage, pinball, reasons, solver } = evaluation;
  const worse = evaluation.worseThanPersistence;
  return [
    `Scores of a ${label} from ${from} to ${to}: ${windows} windows, ${count} targets`,
    "",
    formatTable([
      ["", ...METRIC_NAMES.map((name) => name.replace(/NSE|KGE/, "median $&"))],
      ...forecasters(evaluation).map(([name, scores]) => [
        name,
        ...metricCells({ ...scores, ...medianEfficiencies(scores) }),
      ]),
    ]),
    "",
    ...METRICS.filter((metric) => reasons[metric]).map(
      (metric) => `${metric.toUpperCase()} is undefined: ${reasons[metric]}`,
    ),
    `Median skill per node against persistence: ${formatShare(evaluation.medianSkill)}`,
    `Nodes worse than persistence: ${listNames(worse) || "none"}`,
    `Bias at high values: ${formatNumber(high.bias)}`,
    ...(pinball === null ? [] : [`Pinball loss: ${formatNumber(pinball)}`]),
    ...(coverage === null
      ? []
      : [`Coverage: ${formatShare(coverage)}, and ${formatShare(high.coverage)} at high values`]),
    `Solver, per window: ${solver.steps.toFixed(1)} steps, ${solver.rejected.toFixed(1)} rejected, ${solver.evaluations.toFixed(1)} evaluations`,
  ].join("\n");
}

/** Each forecaster's MAE at each lead, with the quantiles' scores. */
export function tabulateLeads(evaluation: Evaluation): string {
  const columns = forecasters(evaluation);
  const hasQuantiles = evaluation.pinball !== null;
  return formatTable([
    [
      "MAE by lead",
      ...columns.map(([name]) => name),
      ...(hasQuantiles ? ["coverage", "pinball"] : []),
    ],
    ...evaluation.byLead.map(({ lead, coverage, pinball }, step) => [
      String(lead),
      ...columns.map(([, { byLead }]) => formatNumber(byLead[step].mae)),
      ...(hasQuantiles ? [formatShare(coverage), formatNumber(pinball)] : []),
    ]),
  ]);
}

/** The model's scores at each node, the least skilful first. */
export function tabulateNodes({ byNode }: Evaluation): string {
  const listed = byNode
    .toSorted((first, second) => (first.skill ?? 2) - (second.skill ?? 2))
    .slice(0, LISTED_NODES);
  const table = formatTable([
    ["node", ...METRIC_NAMES, "skill"],
    ...listed.map((score) => [score.node, ...metricCells(score), formatShare(score.skill)]),
  ]);
  const rest = byNode.length - listed.length;
  return rest > 0 ? `${table}\n${rest} nodes with more skill are listed by --json` : table;
}

/** A device's backend and name, and any reason for choosing it. */
export function describeDevice({ backend, name, kind, reason }: DeviceChoice): string {
  const software = kind === "software" ? ", a software driver" : "";
  return `${backend} (${name}${software})${reason ? `: ${reason}` : ""}`;
}
