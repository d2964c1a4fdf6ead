import { withCsv } from "../formats/csv.js";
import { type Input, notATable, openInput } from "../formats/input.js";
import { rowsTable } from "../formats/rows.js";
import type { ReadingOptions, Row } from "../options.js";
import { NumberReader } from "./numbers.js";
import type { Table } from "./table.js";

/** Opens a file, or rows in memory called `name`, for as long as `read` runs. */
async function withSource<Result>(
  source: Input | Row[],
  name: string,
  read: (table: Table) => Promise<Result>,
): Promise<Result> {
  if (Array.isArray(source)) return read(rowsTable(source, name));
  if (source.format === "numpy")
    throw notATable(source.file, `a NumPy array, but the ${name} must be a table. Save it as CSV`);
  if (source.format !== "parquet") return withCsv(source, read);
  const { parquetTable } = await import("../formats/parquet.js");
  return read(await parquetTable(source));
}

/** Reads a table from any source, a second time if it turns out to have thousands separators. */
export async function readTable<Result>(
  source: string | Input | Row[],
  name: string,
  options: ReadingOptions,
  read: (table: Table, numbers: NumberReader) => Promise<Result>,
): Promise<Result> {
  const opened = typeof source === "string" ? await openInput(source) : source;
  return withSource(opened, name, async (table) => {
    const numbers = new NumberReader(
      table,
      table.place.rows ? { ...options, decimal: "." } : options,
    );
    const result = await read(table, numbers);
    const decimal = numbers.correction();
    return decimal ? readTable(opened, name, { ...options, decimal }, read) : result;
  });
}
