import type { Warning } from "../../errors.js";
import { indexIds, nearestId, nodeId } from "../nodes.js";
import { type DatasetOptions, type ReadingOptions, type Row } from "../options.js";
import { inBlocks } from "../../blocks.js";
import { describePlace, errorAt, listNames, quote } from "../place.js";
import type { Dataset } from "../types.js";
import { addEdge, type NamedEdge } from "./edge.js";
import { columnNotFound, findColumn, findHeader, isUnitsRow, scanBody } from "./header.js";
import { readMatrix } from "./matrix.js";
import { type NumberReader, withNumbers } from "./numbers.js";
import { checkRows, clean, type HeadRow, isPlainNumber, type Table } from "./table.js";

const variants = (names: string[]): string[] =>
  names.flatMap((name) => [name, `${name}id`, `${name}node`]);
const FROM_NAMES = variants(["from", "source", "upstream", "src"]);
const TO_NAMES = variants(["to", "target", "downstream", "dst", "destination"]);
const WEIGHT_NAMES = ["weight", "weights", "edgeweight"];
const DISTANCE_NAMES = ["distance", "dist", "cost", "length"].flatMap((name) => [
  name,
  `${name}km`,
  `${name}m`,
]);

/** A warning if a list without weights has distances, or other numbers that may be meant as weights. */
function unusedNumbers({ head, place }: Table, header: HeadRow, ends: number[]): Warning[] {
  const body = head.filter(({ line }) => line > header.line);
  const isCandidate = (name: string, index: number): boolean =>
    !ends.includes(index) &&
    !/^$|id$/i.test(name) &&
    body.some(({ cells }) => isPlainNumber(cells[index] ?? ""));
  const distance = header.cells[findColumn(header.cells, DISTANCE_NAMES)];
  const column = distance ?? header.cells.find(isCandidate);
  if (column === undefined) return [];
  const { file } = place;
  const advice = distance
    ? "To turn it into weights, set `weightsFromDistances`"
    : "If it holds weights, name it weight";
  const message = `${file}: the column ${quote(column)} is not a weight, so every edge has weight 1. ${advice}.`;
  return [{ code: "COLUMN_NOT_WEIGHT", message, details: { file, column } }];
}

async function readEdgeTable(
  table: Table,
  numbers: NumberReader,
  nodes: string[],
  distances: boolean,
): Promise<{ edges: NamedEdge[]; warnings: Warning[] }> {
  const edges: NamedEdge[] = [];
  const warnings: Warning[] = [];
  const known = new Set(nodes);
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
    if (cells.length !== 2 || !cells.every((cell) => known.has(nodeId(cell)))) {
      const matrix = await readMatrix(table, numbers, nodes, distances);
      if (matrix) return { edges: matrix, warnings };
      throw columnNotFound(table, header, "pair from,to (or source,target or upstream,downstream)");
    }
    [from, to, header] = [0, 1, { cells: ["from", "to"], line: line - 1 }];
  }
  const weights = findColumn(header.cells, [...(distances ? DISTANCE_NAMES : []), ...WEIGHT_NAMES]);
  if (weights < 0 && distances) throw columnNotFound(table, header, '"distance"');
  if (weights < 0) warnings.push(...unusedNumbers(table, header, [from, to]));
  await checkRows(table, header.line, "edges");
  await scanBody(table, header, Math.max(from, to, weights) + 1, (cells, line) => {
    const place = { ...table.place, line };
    const ends: NamedEdge["ends"] = [nodeId(clean(cells[from])), nodeId(clean(cells[to]))];
    if (edges.length === 0 && !ends.some(Boolean) && isUnitsRow(cells)) return;
    if (ends[0] === "") throw errorAt(place, "INVALID_NODE", "an edge needs a node to start from.");
    // An outlet has nothing downstream.
    if (numbers.isMissing(ends[1]) && !known.has(ends[1])) return;
    const weight = weights < 0 ? 1 : numbers.read(cells[weights], line);
    addEdge(edges, { ends, weight, place }, cells[weights]);
  });
  return { edges, warnings };
}

/** Reads an edge list or a matrix. A file of two columns of known `nodes` needs no header. */
export function readEdges(
  source: DatasetOptions["edges"] = [],
  nodes: string[],
  options: ReadingOptions,
  distances = false,
): ReturnType<typeof readEdgeTable> {
  const toRow = (edge: Exclude<typeof source, string>[number]): Row =>
    Array.isArray(edge)
      ? { from: edge[0], to: edge[1], weight: edge[2] ?? (distances ? null : 1) }
      : edge;
  const rows = typeof source === "string" ? source : source.map(toRow);
  return withNumbers(rows, "edges", options, (table, numbers) =>
    readEdgeTable(table, numbers, nodes, distances),
  );
}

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
