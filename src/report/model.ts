import { z } from "zod";
import { medianEfficiencies } from "../text/describe.js";
import { formatNumber, formatShare } from "../text/format.js";
import type { Dataset } from "../data/index.js";
import { parseWith } from "../options.js";
import type { Evaluation } from "../evaluate/evaluate.js";
import { type EvaluateOptions, evaluateShape } from "../evaluate/period.js";
import { forecasters, skill } from "../evaluate/scores.js";
import type { Model } from "../model/model.js";
import type { Content, NodeFigures } from "./content.js";
import { traceHindcasts } from "./hindcasts.js";
import { labelShape, renderHtml, type ReportOptions } from "./html.js";
import { checkSize, describeNetwork } from "./network.js";
import { formatLevel, LISTED_NODES, modelFacts, shorten, subtitle } from "./words.js";

/** What to score, and how to label it. */
export interface ModelReportOptions extends ReportOptions, EvaluateOptions {
  /** The result of `model.evaluate` on this dataset, to report in place of scoring it again. */
  evaluation?: Evaluation;
}

const optionsSchema = z.strictObject({
  ...labelShape,
  ...evaluateShape,
  evaluation: z
    .custom<Evaluation>((value) => "byNode" in Object(value), "expected the result of evaluate")
    .optional(),
});

function nodeFigures({ byNode, baselines }: Evaluation): NodeFigures {
  const ranked = [...byNode.keys()]
    .filter((node) => byNode[node].skill !== null)
    .sort((first, second) => byNode[first].skill! - byNode[second].skill!);
  const unranked = [...byNode.keys()].filter((node) => byNode[node].skill === null);
  return {
    scale: "skill",
    label: "Skill against persistence",
    values: byNode.map(({ skill }) => shorten(skill)),
    columns: [
      { name: "MAE", values: byNode.map(({ mae }) => shorten(mae)) },
      {
        name: "persistence MAE",
        values: baselines.persistence.byNode.map(({ mae }) => shorten(mae)),
      },
      { name: "NSE", values: byNode.map(({ nse }) => shorten(nse)) },
      { name: "KGE", values: byNode.map(({ kge }) => shorten(kge)) },
    ],
    listed: [...ranked, ...unranked].slice(0, LISTED_NODES),
    caption:
      "Skill is the share of persistence's error that the model removes; persistence repeats the last reading. The least skilful nodes come first.",
    first: ranked[Math.floor(ranked.length / 2)] ?? 0,
  };
}

function summarize(evaluation: Evaluation): string {
  const { persistence, ridge } = evaluation.baselines;
  const against = (share: number | null, name: string): string[] =>
    share === null
      ? []
      : [`${formatShare(Math.abs(share))} ${share < 0 ? "higher" : "lower"} than ${name}`];
  const clauses = [
    ...against(skill(evaluation, persistence), "that of repeating the last reading"),
    ...against(skill(evaluation, ridge), "a linear model's"),
  ];
  return clauses.length > 0 ? `The mean absolute error is ${clauses.join(", and ")}.` : "";
}

function headlines(
  evaluation: Evaluation,
  quantiles: number[],
  unit: string,
): Content["headlines"] {
  const { mae, medianSkill, byNode, coverage } = evaluation;
  const better = byNode.filter(({ skill }) => (skill ?? 0) > 0).length;
  const all: Content["headlines"] = [
    ["Mean absolute error", `${formatNumber(mae)} ${unit}`],
    ["Median skill of a node", formatShare(medianSkill)],
    ["Nodes that beat persistence", `${better} of ${byNode.length}`],
  ];
  if (coverage === null) return all;
  const width = formatLevel(quantiles.at(-1)! - quantiles[0]);
  return [...all, [`Readings within the ${width} band`, formatShare(coverage)]];
}

function scores(evaluation: Evaluation, step: string): Content["scores"] {
  const all = forecasters(evaluation);
  return {
    table: [
      ["", "MAE", "RMSE", "bias", "NSE", "KGE"],
      ...all.map(([name, own]) => {
        const { nse, kge } = medianEfficiencies(own);
        return [name, ...[own.mae, own.rmse, own.bias, nse, kge].map(formatNumber)];
      }),
    ],
    axis: step === "1" ? "Lead, in steps" : `Lead, in steps of ${step}`,
    byLead: all.flatMap(([name, { byLead }]) =>
      byLead.map(({ lead, mae }) => ({ name, lead, mae: shorten(mae) })),
    ),
  };
}

/** A model's scores over a period, with its network and forecasts, as one HTML page. */
export async function modelReport(
  model: Model,
  dataset: Dataset,
  options: ModelReportOptions = {},
): Promise<string> {
  const { title, unit, evaluation: given, ...period } = parseWith(optionsSchema, options);
  const { info } = model;
  checkSize(info.nodes);
  const evaluation = given ?? (await model.evaluate(dataset, period));
  const warnings = evaluation.warnings.map(({ message }) => message);
  if (evaluation.label === "perfect-forecast hindcast") {
    warnings.push(
      "The future covariates are what really happened. With real forecasts of them, errors will be larger.",
    );
  }
  return renderHtml({
    title: title ?? "Forecast skill",
    subtitle: subtitle(`A ${evaluation.label} from ${evaluation.from} to ${evaluation.to}`, info),
    summary: summarize(evaluation),
    unit,
    headlines: headlines(evaluation, info.configuration.quantiles, unit),
    warnings,
    explorer: {
      network: await describeNetwork(model, dataset),
      figures: nodeFigures(evaluation),
      traces: await traceHindcasts(model, dataset, evaluation, period),
    },
    scores: scores(evaluation, info.step),
    learning: model.report?.history.map(({ updates, loss, validationMae }) => ({
      updates,
      loss,
      validationMae,
    })),
    facts: modelFacts(info),
  });
}
