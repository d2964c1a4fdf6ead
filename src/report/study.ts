import { z } from "zod";
import { formatCount } from "../text/format.js";
import { finding } from "../compare/difference.js";
import type { Study, VariantResult } from "../compare/summary.js";
import { describeScope, tabulateStudy } from "../compare/table.js";
import { formatValue } from "../compare/variants.js";
import { parseWith } from "../options.js";
import { quote } from "../data/place.js";
import type { Estimate, StudyFigures } from "./content.js";
import { labelShape, renderHtml, type ReportOptions } from "./html.js";

function estimate({ name, mae, sd }: VariantResult): Estimate {
  return { name, value: mae!, bar: sd === null ? null : [mae! - sd, mae! + sd] };
}

/** Against each swept key, a line for each variant and each combination of the other keys. */
function sweeps(variants: VariantResult[]): StudyFigures["sweeps"] {
  const named = new Set(variants.map(({ family }) => family)).size > 1;
  return Object.keys(variants[0]?.swept ?? {}).map((key) => {
    const numeric = variants.every(({ swept }) => typeof swept[key] === "number");
    const points = variants.map((variant) => {
      const { [key]: value, ...others } = variant.swept;
      const fixed = Object.entries(others).map(([name, at]) => `${name}=${formatValue(at)}`);
      return {
        ...estimate(variant),
        name: [...(named ? [variant.family] : []), ...fixed].join(" "),
        at: numeric ? (value as number) : formatValue(value),
      };
    });
    return { key, points };
  });
}

/** The result of {@link compare} as one HTML page. */
export async function studyReport(study: Study, options: ReportOptions = {}): Promise<string> {
  const { title, unit } = parseWith(z.strictObject(labelShape), options);
  const { variants, runs, seeds, verdict, confidence } = study;
  const scored = variants.filter(({ mae }) => mae !== null);
  const updates = [...new Set(scored.map((variant) => variant.updates))];
  return renderHtml({
    title: title ?? "Comparison of variants",
    subtitle: `A comparison of ${formatCount(variants.length, "variant")} over ${formatCount(seeds, "seed")}`,
    summary: verdict,
    unit,
    headlines: [],
    warnings: study.warnings.map(({ message }) => message),
    study: {
      table: tabulateStudy(study),
      errors: scored.map(estimate),
      runs: runs.flatMap(({ variant, scores }) =>
        scores ? [{ name: variant, value: scores.mae }] : [],
      ),
      differences: variants.flatMap(({ name, difference }) =>
        difference
          ? [
              {
                name,
                value: difference.mean,
                bar: difference.interval,
                finding: finding(difference),
              },
            ]
          : [],
      ),
      sweeps: sweeps(scored),
      caption: describeScope(study),
    },
    facts: {
      ...Object.fromEntries(
        variants.map(({ family, description }) => [quote(family), description]),
      ),
      runs: `Every variant has the same seeds and is scored on the same targets. Each run keeps the weights that were best on its validation split. Updates per run: ${updates.join(", ")}.`,
      intervals: `Student's t on the differences from the control, paired by seed, with Bonferroni's correction: all intervals hold together with ${100 * confidence}% confidence. They cover the chance in training, and not how another period would turn out.`,
    },
  });
}
