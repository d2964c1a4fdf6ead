/** What a person should look at in a variable's surveys. */
import type { Warning } from "../../errors.js";
import { formatCount } from "../../text/format.js";
import { quote } from "../place.js";
import type { Occurrence, Survey } from "./survey.js";

/** A node that has readings. */
export interface Surveyed extends Survey {
  node: string;
}

/** Writes a time of a survey. */
export type Format = (time: number) => string;

/** How many nodes a message describes. */
const EXAMPLES = 3;
/** A run of one value is long from this many readings. */
const LONG_RUN = 48;

/** A reading without the noise of its binary form. */
export function shortNumber(value: number): string {
  return String(Number(value.toPrecision(6)));
}

interface Rule {
  code: string;
  title: string;
  /** How badly a node is affected: not at all at 0 or below. */
  weigh: (node: Surveyed) => number;
  describe: (node: Surveyed) => string;
  advice?: string;
}

/** One finding for all nodes that a rule affects, the worst first; or none. */
function apply(
  { code, title, weigh, describe, advice }: Rule,
  all: Surveyed[],
  variable: string,
): Warning[] {
  const affected = all
    .filter((node) => weigh(node) > 0)
    .sort((left, right) => weigh(right) - weigh(left));
  if (affected.length === 0) return [];
  const examples = affected.slice(0, EXAMPLES).map((own) => `${quote(own.node)} ${describe(own)}`);
  if (affected.length > EXAMPLES) examples.push("…");
  const where = variable === "readings" ? "" : ` in ${variable}`;
  const message = `${title}${where} at ${formatCount(affected.length, "node")}: ${examples.join("; ")}${affected.length > EXAMPLES ? "" : "."}${advice ? ` ${advice}` : ""}`;
  return [{ code, message, details: { variable, nodes: affected.map(({ node }) => node) } }];
}

function example({ count, time, value }: Occurrence, format: Format): string {
  return `has ${shortNumber(value)} at ${format(time)}${count > 1 ? `, and ${count - 1} more` : ""}`;
}

function extremes(format: Format): Rule {
  return {
    code: "EXTREME_VALUES",
    title: "Extreme values",
    weigh: ({ extreme }) => Math.abs(extreme.value) + extreme.count,
    describe: ({ extreme, median }) =>
      `${example(extreme, format)} (median ${shortNumber(median)})`,
    advice: "If one marks a missing value, declare it with `missing`.",
  };
}

function timeRules(format: Format, steps: number, origin: number): Rule[] {
  return [
    {
      code: "READING_GAPS",
      title: "Gaps",
      weigh: ({ missed }) => missed,
      describe: ({ missed, gap }) =>
        `lacks ${formatCount(missed, "reading")}, the longest stretch between ${gap!.map(format).join(" and ")}`,
    },
    {
      code: "STARTS_LATE",
      title: "A late start",
      weigh: ({ first, spacing }) => first - Math.max(steps / 10, 2 * spacing),
      describe: ({ first }) => `starts ${format(first)}`,
    },
    {
      code: "ENDS_EARLY",
      title: "An early end",
      weigh: ({ last, spacing }) => origin - last - spacing - 1,
      describe: ({ last }) => `ends ${format(last)}`,
    },
  ];
}

function valueRules(format: Format, nodes: Surveyed[]): Rule[] {
  const sum = (part: (node: Surveyed) => number): number =>
    nodes.reduce((total, node) => total + part(node), 0);
  const rarelyNegative = sum(({ negative }) => negative.count) < 0.01 * sum(({ count }) => count);
  const originals = new Map(nodes.toReversed().map((node) => [node.digest, node]));
  const isCopy = (node: Surveyed): boolean =>
    node.least < node.greatest && node.count >= 10 && originals.get(node.digest) !== node;
  return [
    extremes(format),
    {
      code: "NEGATIVE_VALUES",
      title: "Negative values among positive ones",
      weigh: ({ negative }) => (rarelyNegative ? negative.count : 0),
      describe: ({ negative }) => example(negative, format),
    },
    {
      code: "SUDDEN_ZEROS",
      title: "Sudden falls to zero",
      weigh: ({ dropouts }) => dropouts.count,
      describe: ({ dropouts }) => example(dropouts, format),
      advice: "If zero marks an outage, declare it with `missing`.",
    },
    {
      code: "STUCK_VALUES",
      title: "A value that does not change",
      weigh({ count, least, greatest, run, repeats }) {
        if (least === greatest) return count >= 10 ? count : 0;
        // A coarse sensor repeats itself anyway, so the run must be far longer than its others.
        const usualRun = (count - run.count + 1) / (count - repeats);
        return run.count >= Math.max(LONG_RUN, 30 * usualRun) ? run.count : 0;
      },
      describe: ({ least, greatest, run }) =>
        least === greatest
          ? `is always ${shortNumber(least)}`
          : `stays at ${shortNumber(run.value)} for ${formatCount(run.count, "reading")} from ${format(run.time)}`,
    },
    {
      code: "IDENTICAL_NODES",
      title: "Another node's readings",
      weigh: (node) => Number(isCopy(node)),
      describe: ({ digest }) => `equals ${quote(originals.get(digest)!.node)}`,
    },
  ];
}

/** Findings in the readings, whose times are positions among `steps` knots. */
export function findInReadings(
  nodes: Surveyed[],
  format: Format,
  steps: number,
  origin: number,
): Warning[] {
  return [...timeRules(format, steps, origin), ...valueRules(format, nodes)].flatMap((rule) =>
    apply(rule, nodes, "readings"),
  );
}

/** The one finding for any variable: zeros, runs and negative values are usual in the weather. */
export function findExtremes(variable: string, nodes: Surveyed[], format: Format): Warning[] {
  return apply(extremes(format), nodes, variable);
}
