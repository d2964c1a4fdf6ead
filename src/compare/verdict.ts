/** A study's finding in one sentence. It claims only what an interval shows. */
import { isDeepStrictEqual } from "node:util";
import { listNames, quote } from "../data/place.js";
import { formatCount, formatNumber } from "../text/format.js";
import { CONFIDENCE, finding } from "./difference.js";
import type { PlannedVariant } from "./options.js";
import type { StudyPlan } from "./plan.js";
import type { VariantResult } from "./summary.js";

function learnsGraph({ configuration: { model } }: PlannedVariant): boolean {
  return model.inner === "adaptive" || (model.head > 0 && model.headMixing === "learned");
}

/** The answer to "does my graph help?", if the study has the true graph against the absent one. */
function aboutGraph(plan: StudyPlan, results: VariantResult[], scope: string): string | undefined {
  const absent = plan.variants.find(({ name, graph }) => name === "absent" && graph === "absent");
  if (!absent) return undefined;
  const resultOf = (graph: PlannedVariant["graph"]): VariantResult | undefined =>
    results.find(({ name, control }, index) => {
      const variant = plan.variants[index];
      const alike = isDeepStrictEqual(variant.configuration, absent.configuration);
      return name === graph && variant.graph === graph && control === absent.name && alike;
    });
  const { mae, difference } = resultOf("true") ?? {};
  if (!difference?.interval) return undefined;
  const [low, high] = difference.interval.map(formatNumber);
  const evidence =
    `${scope}the MAE is ${formatNumber(mae!)} with it and ${formatNumber(mae! - difference.mean)} ` +
    `with ${learnsGraph(absent) ? "only a graph that the model learns" : "no graph"} ` +
    `(${100 * CONFIDENCE}% interval of the difference: ${low} to ${high})`;
  const found = finding(difference);
  if (found === null) return `Your graph makes no measurable difference: ${evidence}.`;
  if (found === "higher") return `Your graph makes the forecasts worse: ${evidence}.`;
  const shuffled = resultOf("shuffled");
  // If any graph gives much of the gain, it says little about these edges.
  return shuffled?.difference &&
    finding(shuffled.difference) === "lower" &&
    shuffled.difference.mean < difference.mean / 2
    ? `Your graph helps, but so does a shuffled one (MAE ${formatNumber(shuffled.mae)}): ${evidence}.`
    : `Your graph helps: ${evidence}.`;
}

function aboutVariants(compared: VariantResult[], scope: string): string {
  const controls = new Set(compared.map(({ control }) => control!));
  const control = controls.size > 1 ? "the control at the same values" : quote([...controls][0]);
  const having = (found: ReturnType<typeof finding>): string =>
    listNames(
      compared.filter(({ difference }) => finding(difference) === found).map(({ name }) => name),
    );
  const [lower, higher, level] = [having("lower"), having("higher"), having(null)];
  const clauses = [
    lower && `a measurably lower MAE for ${lower}`,
    higher && `a measurably higher MAE for ${higher}`,
    level && `no measurable difference for ${level}`,
  ];
  return `Against ${control}, ${scope}there is ${new Intl.ListFormat("en").format(clauses.filter(Boolean))}.`;
}

/** The verdict on a plan's variants, whose results are in the same order. */
export function verdictOf(plan: StudyPlan, results: VariantResult[]): string {
  const compared = results.filter(({ difference }) => difference !== null);
  if (results.length === 1) return "There is only one variant, so nothing was compared.";
  if (compared.length === 0) return "Runs failed, so nothing could be compared.";
  if (plan.seeds === 1)
    return "With one seed there is no confidence interval, so no difference can be told from chance.";
  const equal = results.every(({ updates }) => updates === null || updates === plan.updates);
  const scope = `over ${plan.seeds} seeds${equal ? ` of ${formatCount(plan.updates, "update")}` : ""}, `;
  return aboutGraph(plan, results, scope) ?? aboutVariants(compared, scope);
}
