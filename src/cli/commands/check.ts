import { checkDataset, type DatasetCheck, type ValueSummary } from "../../data/check/check.js";
import { shortNumber } from "../../data/check/findings.js";
import { listNames, quote } from "../../data/place.js";
import { loadFromFlags } from "../dataset.js";
import type { DataFlags, GraphFlags } from "../flags.js";
import { formatCount, formatFacts, formatShare, formatTable } from "../../text/format.js";
import { print, printJson, withFlags } from "../terminal.js";

/** The most nodes that the table lists. */
const LISTED_NODES = 10;

function missingShare({ count, missing }: ValueSummary): number {
  return missing / (count + missing);
}

function formatMissing(summary: ValueSummary): string {
  const share = missingShare(summary);
  return share === 0 ? "none" : share < 0.001 ? "<0.1%" : formatShare(share);
}

function describeValues(summary: ValueSummary): string {
  const { count, missing, least, greatest } = summary;
  const gaps = missing === 0 ? "no gaps" : `${formatMissing(summary)} missing in gaps`;
  return `${formatCount(count, "value")} from ${shortNumber(least)} to ${shortNumber(greatest)}, ${gaps}`;
}

function describeGraph({ edges, parts, sources, outlets }: DatasetCheck["graph"]): string {
  if (edges === 0) return "no edges";
  const ends = `${formatCount(sources.length, "source")} and ${formatCount(outlets.length, "outlet")}`;
  const names = outlets.length > 0 ? `: ${listNames(outlets)}` : "";
  return `${formatCount(edges, "edge")} in ${formatCount(parts, "part")}, with ${ends}${names}`;
}

function describe(check: DatasetCheck): string {
  const { nodes, byNode, from, to, steps, step, timezone } = check;
  const silent = nodes > byNode.length ? `, ${nodes - byNode.length} without readings` : "";
  const covariates = check.covariates.map((own): [string, string] => [
    `${own.role} ${quote(own.name)}`,
    `${formatCount(own.nodes, "node")}, ${own.from} to ${own.to}, every ${own.step}; ${describeValues(own)}`,
  ]);
  return formatFacts({
    network: formatCount(nodes, "node") + silent,
    span: `${from} to ${to} (${timezone ?? "plain numbers, with no calendar"})`,
    step: `${step} (${formatCount(steps, "step")})`,
    readings: describeValues(check),
    ...Object.fromEntries(covariates),
    attributes: listNames(check.attributes),
    graph: describeGraph(check.graph),
  }).join("\n");
}

/** A row per node; of many nodes, those with the fewest readings. */
function tabulate({ byNode }: DatasetCheck): string {
  const rest = byNode.length - LISTED_NODES;
  const listed = rest > 0 ? byNode.toSorted((left, right) => left.count - right.count) : byNode;
  const table = formatTable([
    ["node", "from", "to", "readings", "missing", "least", "median", "greatest"],
    ...listed
      .slice(0, LISTED_NODES)
      .map((own) => [
        quote(own.node).slice(1, -1),
        own.from,
        own.to,
        String(own.count),
        formatMissing(own),
        ...[own.least, own.median, own.greatest].map(shortNumber),
      ]),
  ]);
  return rest > 0
    ? `${table}\n--json also lists ${formatCount(rest, "node")} with at least as many readings`
    : table;
}

/** `indeqs check`. */
export async function run(
  readings: string[],
  flags: DataFlags & GraphFlags & { json?: true },
): Promise<void> {
  const dataset = await loadFromFlags(readings, flags);
  const check = await checkDataset(dataset);
  if (flags.json) return printJson({ warnings: dataset.warnings, ...check });
  const findings = check.findings.map(({ code, message }) => `- ${withFlags(message)} [${code}]`);
  const verdict =
    findings.length > 0
      ? ["Worth a look:", ...findings].join("\n")
      : "No gaps, suspicious values or problems in the graph.";
  print([describe(check), tabulate(check), verdict].join("\n\n"));
}
