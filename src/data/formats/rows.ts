import { inBlocks } from "../../blocks.js";
import type { Row } from "../options.js";
import { type Cell, clean, HEAD_ROWS, isFilled, type Table } from "../table/table.js";
import { spell } from "../time/column.js";

/** Rows in memory, called `name` in messages. */
export function rowsTable(rows: Row[], name: string): Table {
  const keys = new Set<string>();
  for (const row of rows) for (const key in row) keys.add(key);
  const header = [...keys];
  const cellsOf = (row: Row): Cell[] =>
    header.map((key) => (typeof row[key] === "number" ? row[key] : spell(row[key])));
  const head = rows
    .slice(0, HEAD_ROWS)
    .map((row, index) => ({ cells: cellsOf(row).map(clean), line: index + 1 }));
  return {
    place: { file: name, rows: true },
    head: rows.length > 0 ? [{ cells: header.map(clean), line: 0 }, ...head] : [],
    expectedRows: rows.length,
    countRows: () => Promise.resolve(rows.length),
    scan: (visit) =>
      inBlocks(rows.length, 10 * header.length, (from, to) => {
        for (let index = from; index < to; index++) {
          const cells = cellsOf(rows[index]);
          if (cells.some(isFilled)) visit(cells, index + 1);
        }
      }),
  };
}
