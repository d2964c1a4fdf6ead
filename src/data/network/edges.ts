import type { Warning } from "../../errors.js";
import { nodeId } from "../nodes.js";
import type { DatasetOptions, ReadingOptions, Row } from "../options.js";
import { errorAt, quote } from "../place.js";
import { columnNotFound, findColumn, findHeader, isUnitsRow, scanBody } from "../table/header.js";
import type { NumberReader } from "../table/numbers.js";
import { readTable } from "../table/open.js";
import { checkRows, clean, type HeadRow, isPlainNumber, type Table } from "../table/table.js";
import { addEdge, type NamedEdge } from "./edge.js";
import { readMatrix } from "./matrix.js";

const withEndings = (names: string[]): string[] =>
  names.flatMap((name) => [name, `${name}id`, `${name}node`]);
const FROM_NAMES = withEndings(["from", "source", "upstream", "src"]);
const TO_NAMES = withEndings(["to", "target", "downstream", "dst", "destination"]);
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
  return readTable(rows, "edges", options, (table, numbers) =>
    readEdgeTable(table, numbers, nodes, distances),
  );
}
