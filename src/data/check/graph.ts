/** The shape of a graph, and what may be wrong with it. */
import type { Warning } from "../../errors.js";
import { listNames } from "../place.js";
import type { Dataset } from "../types.js";
import { formatCount } from "../../text/format.js";

/** The shape of a graph. */
export interface GraphSummary {
  /** The number of edges. */
  edges: number;
  /** How many parts it has that no edge joins, not counting nodes without an edge. */
  parts: number;
  /** The nodes that edges only leave: a river's headwaters. */
  sources: string[];
  /** The nodes that edges only enter. */
  outlets: string[];
}

type Links = number[][];

function linksOf(count: number, edges: Dataset["edges"], end: 0 | 1): Links {
  const links: Links = Array.from({ length: count }, () => []);
  for (const edge of edges) links[edge[end]].push(edge[1 - end]);
  return links;
}

/** The groups of nodes that edges join, the largest first. */
function findParts(down: Links, up: Links): number[][] {
  const seen = new Uint8Array(down.length);
  const parts: number[][] = [];
  for (let start = 0; start < down.length; start++) {
    if (seen[start]) continue;
    const part = [start];
    seen[start] = 1;
    for (const node of part) {
      for (const other of down[node].concat(up[node])) {
        if (!seen[other]) part.push(other);
        seen[other] = 1;
      }
    }
    parts.push(part);
  }
  return parts.sort((left, right) => right.length - left.length);
}

/** One cycle, in the direction of its edges; empty if there is none. */
function findCycle(down: Links, up: Links): number[] {
  const waiting = up.map(({ length }) => length);
  const free = [...waiting.keys()].filter((node) => waiting[node] === 0);
  for (const node of free)
    for (const next of down[node]) if (--waiting[next] === 0) free.push(next);
  // Each node that is left has one upstream that is left too, so going upstream ends in a cycle.
  const path = new Set<number>();
  let node = waiting.findIndex(Boolean);
  for (; node >= 0 && !path.has(node); node = up[node].find((other) => waiting[other] > 0)!)
    path.add(node);
  return [...path].slice([...path].indexOf(node)).reverse();
}

/** Describes a graph. `medians` holds each node's usual reading, or NaN. */
export function checkGraph(
  { nodes, edges }: Dataset,
  medians: number[],
): { graph: GraphSummary; findings: Warning[] } {
  const between = edges.filter(([from, to]) => from !== to);
  const [down, up] = [linksOf(nodes.length, between, 0), linksOf(nodes.length, between, 1)];
  const all = [...nodes.keys()];
  const sources = all.filter((node) => up[node].length === 0 && down[node].length > 0);
  const outlets = all.filter((node) => down[node].length === 0 && up[node].length > 0);
  const parts = findParts(down, up).filter(({ length }) => length > 1);
  const named = (indices: number[]): string[] => indices.map((node) => nodes[node]);
  const findings: Warning[] = [];
  const find = (code: string, indices: number[], message: string): void => {
    const ids = named([...new Set(indices)]);
    if (ids.length > 0)
      findings.push({ code, message: `${message}: ${listNames(ids)}.`, details: { nodes: ids } });
  };
  const alone =
    edges.length > 0 ? all.filter((node) => up[node].length + down[node].length === 0) : [];
  find("ISOLATED_NODES", alone, `No edge joins ${formatCount(alone.length, "node")} to another`);
  find(
    "SEPARATE_PARTS",
    parts.slice(1).flat(),
    `The graph has ${formatCount(parts.length, "separate part")}. Outside the largest are`,
  );
  find(
    "CYCLE",
    findCycle(down, up),
    "The graph has a cycle, as roads may but rivers do not. It runs through",
  );
  const startsOf = (test: (edge: Dataset["edges"][number]) => boolean): number[] =>
    edges.filter(test).map(([from]) => from);
  find(
    "SELF_LOOPS",
    startsOf(([from, to]) => from === to),
    "An edge leads back to its own node at",
  );
  find(
    "ZERO_WEIGHTS",
    startsOf(([, , weight]) => weight === 0),
    "An edge of weight 0 leaves",
  );
  const falling = between.filter(([from, to]) => medians[to] < medians[from]).length;
  if (outlets.length > sources.length && between.length >= 3 && falling >= 0.8 * between.length) {
    find(
      "EDGES_REVERSED",
      sources,
      "The edges may point upstream: the graph branches out, and readings shrink along it from",
    );
  }
  return {
    graph: {
      edges: edges.length,
      parts: parts.length,
      sources: named(sources),
      outlets: named(outlets),
    },
    findings,
  };
}
