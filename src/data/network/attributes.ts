import type { Warning } from "../../errors.js";
import { checkLimit } from "../limits.js";
import { indexIds, nodeId, sortIds } from "../nodes.js";
import type { ReadingOptions } from "../options.js";
import { errorAt, listNames, quote } from "../place.js";
import { MissingValues } from "../series/missing.js";
import {
  findColumn,
  findHeader,
  isUnitsRow,
  namedColumn,
  NODE_NAMES,
  scanBody,
} from "../table/header.js";
import type { NumberReader } from "../table/numbers.js";
import { clean, type Table } from "../table/table.js";
import { textColumnsWarning, ValueColumns } from "../table/value-columns.js";
import type { Dataset } from "../types.js";

/** Reads a table of static attributes for `nodes`. Attributes are sorted by name. */
export async function readAttributes(
  table: Table,
  numbers: NumberReader,
  nodes: string[],
  options: ReadingOptions,
): Promise<Pick<Dataset, "attributes" | "warnings">> {
  const { place } = table;
  const { file } = place;
  const findIds = (cells: string[]): number => {
    const chosen = namedColumn(cells, options.columns?.node);
    return chosen >= 0 ? chosen : findColumn(cells, NODE_NAMES);
  };
  const header = findHeader(table, (cells) => findIds(cells) >= 0);
  if (!header) throw errorAt(place, "NO_READINGS", "there are no rows of data.");
  const idColumn = Math.max(findIds(header.cells), 0);
  if (nodes.includes(nodeId(header.cells[idColumn]))) {
    const cause = "this row holds data, but a header must name the attributes first.";
    throw errorAt({ ...place, line: header.line }, "HEADER_MISSING", cause);
  }
  const indices = [...header.cells.keys()].filter(
    (column) => column !== idColumn && header.cells[column] !== "",
  );
  const names = indices.map((column) => header.cells[column]);
  const positions = indexIds(names);
  const repeated = names.find((name, index) => positions.get(name) !== index);
  if (repeated !== undefined) {
    throw errorAt(
      { ...place, line: header.line },
      "AMBIGUOUS_COLUMNS",
      `two columns are named ${quote(repeated)}.`,
    );
  }
  const columns = new ValueColumns(table, header.cells, indices, numbers);
  const rows = new Map<string, { start: number; line: number }>();
  await scanBody(table, header, Math.max(idColumn, indices.at(-1) ?? 0) + 1, (cells, line) => {
    const node = nodeId(clean(cells[idColumn]));
    if (rows.size === 0 && isUnitsRow(cells) && !nodes.includes(node)) return;
    if (node === "") throw errorAt({ ...place, line }, "INVALID_NODE", "the node's id is blank.");
    checkLimit("nodes", rows.size + 1, `${file}: nodes`);
    const start = columns.values.length;
    columns.add(cells, line);
    const other = rows.get(node);
    if (!other) rows.set(node, { start, line });
    else {
      const values = columns.values.view();
      if (
        indices.every((_, index) => Object.is(values[start + index], values[other.start + index]))
      )
        return;
      const cause = `node ${quote(node)} has other attributes on line ${other.line}.`;
      throw errorAt({ ...place, line }, "CONFLICTING_DUPLICATE", cause, {
        node,
        otherLine: other.line,
      });
    }
  });

  const absent = nodes.filter((node) => !rows.has(node));
  if (absent.length === nodes.length) {
    const cause = `the column ${quote(header.cells[idColumn])} has none of the readings' nodes, such as ${quote(nodes[0])}.`;
    throw errorAt(place, "NO_MATCHING_NODES", cause);
  }
  const all = columns.values.view();
  const missing = new MissingValues(file, options.missing, false);
  const attributes: Dataset["attributes"] = [];
  const unused: string[] = [];
  for (const name of sortIds(names)) {
    const column = positions.get(name)!;
    const values = Float64Array.from(
      nodes,
      (node) => all[(rows.get(node)?.start ?? NaN) + column] ?? NaN,
    );
    missing.blank(values, name);
    if (values.every(Number.isNaN)) unused.push(name);
    else
      attributes.push({
        name,
        values: Array.from(values, (value) => (Number.isNaN(value) ? null : value)),
      });
  }
  const warnings: Warning[] = missing.warnings();
  if (unused.length > 0) warnings.push(textColumnsWarning(place, unused));
  if (absent.length > 0) {
    const message = `${file}: there are no attributes for ${listNames(absent)}.`;
    warnings.push({ code: "ATTRIBUTES_ABSENT", message, details: { file, nodes: absent } });
  }
  return { attributes, warnings };
}
