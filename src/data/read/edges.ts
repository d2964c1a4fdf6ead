import type { Warning } from "../../errors.js";
import { indexIds, nearestId, nodeId } from "../nodes.js";
import type { DatasetOptions, ReadingOptions, Row } from "../options.js";
import { describePlace, errorAt, type Place, quote } from "../place.js";
import { columnNotFound, findColumn, findHeader, isUnitsRow, scanBody } from "./header.js";
import { type NumberReader, withNumbers } from "./numbers.js";
import { clean, type Table } from "./table.js";

/** An edge as it was written. */
export interface NamedEdge {
  /** The ids of its two ends. */
  ends: [from: string, to: string];
  /** Its weight. */
  weight: number;
  /** Where it was written. */
  place: Place;
}

const variants = (names: string[]): string[] =>
  names.flatMap((name) => [name, `${name}id`, `${name}node`]);
const FROM_NAMES = variants(["from", "source", "upstream", "src"]);
const TO_NAMES = variants(["to", "target", "downstream", "dst", "destination"]);

async function readEdgeTable(
  table: Table,
  numbers: NumberReader,
  nodes: string[],
): Promise<{ edges: NamedEdge[]; warnings: Warning[] }> {
  const edges: NamedEdge[] = [];
  const warnings: Warning[] = [];
  const findEnds = (cells: string[]): number[] => [
    findColumn(cells, FROM_NAMES),
    findColumn(cells, TO_NAMES),
  ];
  let header = findHeader(table, (cells) => !findEnds(cells).includes(-1));
  if (!header) {
    const { file, rows } = table.place;
    const message = `${file}: the file is empty, so the graph has no edges.`;
    return { edges, warnings: rows ? [] : [{ code: "EMPTY_FILE", message, details: { file } }] };
  }
  let [from, to] = findEnds(header.cells);
  if (from < 0 || to < 0) {
    const { cells, line } = header;
    if (cells.length !== 2 || !cells.every((cell) => nodes.includes(nodeId(cell)))) {
      throw columnNotFound(table, header, "pair from,to (or source,target or upstream,downstream)");
    }
    [from, to, header] = [0, 1, { cells: ["from", "to"], line: line - 1 }];
  }
  const weights = findColumn(header.cells, ["weight"]);
  const column = header.cells[findColumn(header.cells, ["cost", "distance"])];
  if (weights < 0 && column) {
    const { file } = table.place;
    const message = `${file}: the column ${quote(column)} is not a weight, so every edge has weight 1.`;
    warnings.push({ code: "COLUMN_NOT_WEIGHT", message, details: { file, column } });
  }
  await scanBody(table, header, Math.max(from, to, weights) + 1, (cells, line) => {
    const place = { ...table.place, line };
    const ends: NamedEdge["ends"] = [nodeId(clean(cells[from])), nodeId(clean(cells[to]))];
    if (edges.length === 0 && !ends.some(Boolean) && isUnitsRow(cells)) return;
    if (ends.includes(""))
      throw errorAt(place, "INVALID_NODE", "an edge needs a node at each end.");
    const weight = weights < 0 ? 1 : numbers.read(cells[weights], line);
    if (!(weight >= 0 && weight < Infinity)) {
      const value = clean(cells[weights]);
      throw errorAt(
        place,
        "INVALID_WEIGHT",
        `the weight ${quote(value)} is not a number of zero or more.`,
        { value },
      );
    }
    edges.push({ ends, weight, place });
  });
  return { edges, warnings };
}

/** Reads an edge list. A file of two columns of known `nodes` needs no header. */
export function readEdges(
  source: DatasetOptions["edges"] = [],
  nodes: string[],
  options: ReadingOptions,
): ReturnType<typeof readEdgeTable> {
  const toRow = (edge: Exclude<typeof source, string>[number]): Row =>
    Array.isArray(edge) ? { from: edge[0], to: edge[1], weight: edge[2] ?? 1 } : edge;
  const rows = typeof source === "string" ? source : source.map(toRow);
  return withNumbers(rows, "edges", options, (table, numbers) =>
    readEdgeTable(table, numbers, nodes),
  );
}

/** Edges by node index, sorted and each once. Throws `UNKNOWN_NODE` and `CONFLICTING_DUPLICATE`. */
export async function joinEdges(
  edges: NamedEdge[],
  nodes: string[],
): Promise<[number, number, number][]> {
  const indices = indexIds(nodes);
  const distinct = new Map<number, NamedEdge>();
  for (const edge of edges) {
    const [from = -1, to = -1] = edge.ends.map((id) => indices.get(id));
    if (from < 0 || to < 0) {
      const node = edge.ends[from < 0 ? 0 : 1];
      const nearest = await nearestId(node, nodes);
      const cause = `the readings have no node ${quote(node)}. The nearest id is ${quote(nearest)}. To keep a node without readings in the graph, set \`keepUngauged\`.`;
      throw errorAt(edge.place, "UNKNOWN_NODE", cause, { node, nearest });
    }
    const key = from * nodes.length + to;
    const other = distinct.get(key) ?? edge;
    if (other.weight !== edge.weight) {
      const cause = `this edge has weight ${edge.weight}, but ${other.weight} in ${describePlace(other.place)}.`;
      throw errorAt(edge.place, "CONFLICTING_DUPLICATE", cause, {
        otherLine: other.place.line ?? null,
      });
    }
    distinct.set(key, other);
  }
  return Array.from(Float64Array.from(distinct.keys()).sort(), (key) => [
    Math.floor(key / nodes.length),
    key % nodes.length,
    distinct.get(key)?.weight ?? 1,
  ]);
}
