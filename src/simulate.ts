import { z } from "zod";
import type { Dataset, DatasetOptions } from "./data/index.js";
import { checkLimit } from "./data/limits.js";
import { sortIds } from "./data/nodes.js";
import { invalidOption, parseWith } from "./options.js";
import { readEdges } from "./data/network/edges.js";
import { joinEdges } from "./data/network/join.js";
import { callNative } from "./native/call.js";
import { native } from "./native/load.js";
import type { SimulationSpec } from "./native/types.js";

/** What to simulate. */
export interface SimulateOptions {
  /** The size of a random acyclic graph. The default is 16. */
  nodes?: number;
  /** A graph of your own instead, in any form that {@link loadDataset} takes. */
  edges?: DatasetOptions["edges"];
  /** The number of steps. The default is 2,000. */
  steps?: number;
  /** The same seed gives the same data. The default is 0. */
  seed?: number;
  /** Cuts each edge into this many pieces, up to 16, with a new measuring node at each cut. */
  resolution?: number;
  /** Rows per step. Each holds the mass that passed in the whole step up to it. */
  samplesPerStep?: 1 | 2 | 4 | 8;
}

/** Simulated data, which {@link loadDataset} takes as it is. */
export interface Simulation {
  /** The mass that passes each node per step. */
  readings: {
    /** The id of each column. */
    nodes: string[];
    /** The time of each row, in steps. */
    times: Float64Array;
    /** [time, node], row by row. */
    values: Float64Array;
  };
  /** Each edge, with the share of its upstream node's mass that it takes. */
  edges: [from: string, to: string, weight: number][];
}

const optionsSchema = z.strictObject({
  nodes: z.int().min(1).max(1e6).optional(),
  edges: z.union([z.string(), z.array(z.unknown())]).optional(),
  steps: z.int().min(2).max(1e7).default(2000),
  seed: z
    .int()
    .min(0)
    .max(2 ** 32 - 1)
    .default(0),
  resolution: z.int().min(1).max(16).default(1),
  samplesPerStep: z.literal([1, 2, 4, 8]).default(1),
});

async function loadGraph(
  source: DatasetOptions["edges"],
): Promise<Pick<Dataset, "nodes" | "edges">> {
  const { edges } = await readEdges(source, [], {});
  const nodes = sortIds(edges.flatMap(({ ends }) => ends));
  return { nodes, edges: await joinEdges(edges, nodes) };
}

/** Ids for numbered nodes that differ from all those taken. */
function numberNodes(count: number, prefix: string, taken: string[] = []): string[] {
  if (taken.some((id) => id.startsWith(prefix))) return numberNodes(count, `_${prefix}`, taken);
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`);
}

/** Simulates pulses of mass that travel along a graph's edges, exactly and off the event loop. */
export async function simulate(options: SimulateOptions = {}): Promise<Simulation> {
  const { nodes, edges, ...sizes } = parseWith(optionsSchema, options);
  if (nodes !== undefined && edges !== undefined)
    throw invalidOption("nodes", "give it or `edges`, not both");
  const graph = options.edges === undefined ? null : await loadGraph(options.edges);
  if (graph?.nodes.length === 0) throw invalidOption("edges", "there is no edge to simulate");
  const ids = graph?.nodes ?? numberNodes(nodes ?? 16, "n");

  const rows = sizes.steps * sizes.samplesPerStep;
  const columns = ids.length + (sizes.resolution - 1) * (graph?.edges.length ?? 2 * ids.length);
  checkLimit("values", rows * columns, "Simulated readings");
  const spec: SimulationSpec = { ...sizes, nodes: ids.length, edges: graph?.edges ?? null };
  const result = await callNative(() => native().simulate(JSON.stringify(spec)));
  const all = [...ids, ...numberNodes(result.nodes - ids.length, "cut", ids)];
  return {
    readings: {
      nodes: all,
      times: new Float64Array(rows).map((_, row) => row / sizes.samplesPerStep),
      values: result.values,
    },
    edges: Array.from(result.weight, (weight, edge) => [
      all[result.from[edge]],
      all[result.to[edge]],
      weight,
    ]),
  };
}
