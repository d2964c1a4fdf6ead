import { nodeId } from "../nodes.js";
import { errorAt, quote } from "../place.js";
import { scanBody, width } from "../table/header.js";
import { NumberReader, TEXT } from "../table/numbers.js";
import { clean, type HeadRow, type Table } from "../table/table.js";
import { addEdge, type NamedEdge } from "./edge.js";

/** Which cells of an adjacency matrix are ids. */
interface Frame {
  /** The row above the numbers, with a cell for each of theirs. */
  header: HeadRow;
  /** The id of each column of numbers. */
  ids: string[];
  /** Whether each row starts with its id. If not, rows are in the order of the columns. */
  labelled: boolean;
}

/** Up to this many columns of numbers could also be a list of edges that lacks its header. */
const LIST_WIDTH = 3;

const ADVICE = "Put the node ids in its first row and first column.";

function findFrame(table: Table, nodes: string[]): Frame | undefined {
  const { head, place } = table;
  const widest = head.reduce((most, row) => Math.max(most, width(row)), 0);
  // R writes no cell above the rows' ids.
  const top = head.findIndex(
    (row, index) =>
      width(row) === widest ||
      (width(row) === widest - 1 && row.cells.includes(head[index + 1]?.cells[0])),
  );
  const [{ cells, line }, next] = [head[top], head[top + 1]];
  if (!next) return undefined;
  const known = new Set(nodes);
  const first = cells.slice(0, width(head[top])).map(nodeId);
  const areIds = (ids: string[]): boolean =>
    ids.length > 1 && !ids.includes("") && new Set(ids).size === ids.length;
  const numbers = new NumberReader(table, {});
  const isNumber = (cell: string): boolean => numbers.read(cell, 0) !== TEXT;
  const hasCorner = first.length === widest;
  const ids = hasCorner ? first.slice(1) : first;
  const cornerIsData = hasCorner && first[0] !== "" && (known.has(first[0]) || isNumber(first[0]));
  // One mistyped id must not hide that this is a matrix.
  const labels = new Set(head.slice(top + 1).map((row) => nodeId(row.cells[0]).toLowerCase()));
  if (!cornerIsData && areIds(ids) && ids.some((id) => labels.has(id.toLowerCase())))
    return { header: { cells: ["", ...ids], line }, ids, labelled: true };

  const allNumbers = first.every(isNumber);
  if (!isNumber(next.cells[0]) || (allNumbers && first.length <= LIST_WIDTH)) return undefined;
  if (areIds(first) && (allNumbers ? first.every((id) => known.has(id)) : known.has(first[0])))
    return { header: { cells: first, line }, ids: first, labelled: false };
  if (!allNumbers) return undefined;
  const positions = cells.map((_, column) => String(column));
  if (positions.length !== nodes.length || !positions.every((id) => known.has(id))) {
    const cause = `a matrix without ids suits only readings whose nodes are named 0 to ${cells.length - 1}. ${ADVICE}`;
    throw errorAt(place, "INVALID_MATRIX", cause);
  }
  return { header: { cells: positions, line: line - 1 }, ids: positions, labelled: false };
}

/**
 * Reads an adjacency matrix, whose edges run from the row's node to the column's. The diagonal, a
 * zero, a blank and an infinite distance are no edges. Undefined if the table is no matrix.
 */
export async function readMatrix(
  table: Table,
  numbers: NumberReader,
  nodes: string[],
  distances: boolean,
): Promise<NamedEdge[] | undefined> {
  const frame = findFrame(table, nodes);
  if (!frame) return undefined;
  const { header, ids, labelled } = frame;
  const edges: NamedEdge[] = [];
  const awaited = new Set(ids);
  let rows = 0;
  await scanBody(table, header, header.cells.length, (cells, line) => {
    const place = { ...table.place, line };
    const from = labelled ? nodeId(clean(cells[0])) : ids[rows++];
    if (!awaited.delete(from)) {
      const cause = labelled
        ? `the matrix has no column for the row ${quote(from)}, or has that row twice.`
        : `the matrix has more rows than its ${ids.length} columns. ${ADVICE}`;
      throw errorAt(place, "INVALID_MATRIX", cause);
    }
    ids.forEach((to, column) => {
      const cell = cells[labelled ? column + 1 : column];
      const weight = numbers.read(cell, line);
      if (weight === 0 || Number.isNaN(weight) || to === from) return;
      if (weight === TEXT && distances && /^inf(inity)?$/i.test(clean(cell))) return;
      addEdge(edges, { ends: [from, to], weight, place }, cell);
    });
  });
  if (awaited.size === 0) return edges;
  const cause = labelled
    ? `the matrix has no row for the column ${quote([...awaited][0])}.`
    : `the matrix has ${ids.length} columns but ${rows} rows. ${ADVICE}`;
  throw errorAt(table.place, "INVALID_MATRIX", cause);
}
