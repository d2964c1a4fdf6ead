import { inBlocks } from "../../blocks.js";
import { indexIds, nearestId } from "../nodes.js";
import { describePlace, errorAt, listNames, quote } from "../place.js";
import type { Dataset } from "../types.js";
import type { NamedEdge } from "./edge.js";

async function unknownNode(edges: NamedEdge[], nodes: string[]): Promise<Error> {
  const known = new Set(nodes);
  const isUnknown = (id: string): boolean => !known.has(id);
  const [node, ...others] = new Set(edges.flatMap(({ ends }) => ends.filter(isUnknown)));
  const { place } = edges.find(({ ends }) => ends.includes(node))!;
  const nearest = await nearestId(node, nodes);
  const more = others.length > 0 ? ` They also lack ${listNames(others)}.` : "";
  const cause = `the readings have no node ${quote(node)}. The nearest id is ${quote(nearest)}.${more} To keep a node without readings in the graph, set \`keepUngauged\`.`;
  return errorAt(place, "UNKNOWN_NODE", cause, { node, nearest, others });
}

/** Edges by node index, sorted and each once. Throws `UNKNOWN_NODE` and `CONFLICTING_DUPLICATE`. */
export async function joinEdges(edges: NamedEdge[], nodes: string[]): Promise<Dataset["edges"]> {
  const indices = indexIds(nodes);
  const distinct = new Map<number, NamedEdge>();
  let complete = true;
  await inBlocks(edges.length, 20, (first, last) => {
    for (const edge of edges.slice(first, last)) {
      const [from = -1, to = -1] = edge.ends.map((id) => indices.get(id));
      complete &&= from >= 0 && to >= 0;
      if (!complete) return;
      const key = from * nodes.length + to;
      const other = distinct.get(key) ?? edge;
      if (other.weight !== edge.weight) {
        const cause = `this edge has ${edge.weight}, but ${other.weight} in ${describePlace(other.place)}.`;
        throw errorAt(edge.place, "CONFLICTING_DUPLICATE", cause, {
          otherLine: other.place.line ?? null,
        });
      }
      distinct.set(key, other);
    }
  });
  if (!complete) throw await unknownNode(edges, nodes);
  return Array.from(Float64Array.from(distinct.keys()).sort(), (key) => [
    Math.floor(key / nodes.length),
    key % nodes.length,
    distinct.get(key)?.weight ?? 1,
  ]);
}

/**
 * Gaussian weights of distances. Their width is the mean distance: the standard deviation, which
 * suits all pairs of nodes, would leave no weight on neighbours that are evenly spaced.
 */
export function weighDistances(edges: Dataset["edges"]): Dataset["edges"] {
  const positive = edges.filter(([, , distance]) => distance > 0);
  const mean = positive.reduce((sum, [, , distance]) => sum + distance / positive.length, 0) || 1;
  return edges.map(([from, to, distance]) => [from, to, Math.exp(-((distance / mean) ** 2))]);
}
