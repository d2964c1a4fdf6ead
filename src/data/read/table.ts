import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import Papa from "papaparse";
import { IndeqsError } from "../../errors.js";
import { checkLimit } from "../limits.js";
import type { Row } from "../options.js";
import { inBlocks } from "../pace.js";
import { describePlace, errorAt, type Place } from "../place.js";
import { spell } from "../time/column.js";

/** Takes a row's cells, untrimmed, and the line on which it starts. */
export type Visitor = (cells: string[], line: number) => void;

/** A row with its cells trimmed. */
export interface HeadRow {
  /** The cells. */
  cells: string[];
  /** The line on which it starts. */
  line: number;
}

/** Rows of text from any source. Blank rows and comments are left out. */
export interface Table {
  /** The file, or the option that held the rows. */
  place: Place;
  /** What separates the cells of a file. */
  delimiter?: string;
  /** The first rows, in which the header lies. */
  head: HeadRow[];
  /** A generous estimate of the number of rows. */
  expectedRows: number;
  /** Visits every row, those of the head too. It can be called once. */
  scan(visit: Visitor): Promise<void>;
}

const CHUNK_BYTES = 1 << 16;
const HEAD_ROWS = 200;
const FILE_CAUSES: Record<string, [string, string]> = {
  ENOENT: ["FILE_NOT_FOUND", "there is no such file."],
  EISDIR: ["FILE_UNREADABLE", "this is a folder, not a file."],
  ERR_ENCODING_INVALID_ENCODED_DATA: [
    "FILE_NOT_TEXT",
    "this is not UTF-8 text. Save it as CSV in UTF-8.",
  ],
};

/** The coded error for a failure to read a file. */
export function fileError(file: string, error: unknown): IndeqsError {
  if (error instanceof IndeqsError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return errorAt({ file }, ...(FILE_CAUSES[code] ?? ["FILE_UNREADABLE", `${message}.`]));
}

/** A cell without the spaces around it, or the quotes that such spaces hid from the parser. */
export function clean(cell: string): string {
  const text = cell.trim();
  return text.length > 1 && text[0] === '"' && text.endsWith('"') ? text.slice(1, -1).trim() : text;
}

function isSkipped(cells: string[]): boolean {
  const first = cells[0];
  // Nearly every row starts with a printable ASCII character after #.
  if (first.length > 0 && first.charCodeAt(0) > 35 && first.charCodeAt(0) < 127) return false;
  if (/^\s*#/.test(first)) return cells.length === 1 || /^\s*#(\s|#|$)/.test(first);
  return cells.every((cell) => cell.trim() === "");
}

/** A file's text in pieces that end at a line's end, with `\n` for every kind of line ending. */
async function* readLines(file: string): AsyncGenerator<string, void> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let partial = "";
  let held = "";
  try {
    for await (const bytes of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
      // A \r at the very end may be half of a \r\n.
      const text = (held + decoder.decode(bytes as Buffer, { stream: true })).replace(
        /\r\n|\r(?!$)/g,
        "\n",
      );
      held = text.endsWith("\r") ? "\r" : "";
      const end = text.lastIndexOf("\n") + 1;
      if (end > 0) yield partial + text.slice(0, end);
      partial = (end > 0 ? "" : partial) + text.slice(end, text.length - held.length);
      checkLimit("rowLength", partial.length, `${file}: characters in a row`);
    }
    yield `${partial}${decoder.decode()}\n`;
  } catch (error) {
    throw fileError(file, error);
  }
}

/** The complete rows of some text. The cursor stops before a row whose quotes are still open. */
function parse(text: string, delimiter: string, preview = 0): Papa.ParseResult<string[]> {
  const parser = new Papa.Parser({ delimiter, newline: "\n", preview });
  return parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
}

/** Visits parsed rows from `line` on, and returns the line after them. */
function visitRows(rows: string[][], line: number, quoted: boolean, visit: Visitor): number {
  for (const cells of rows) {
    if (!isSkipped(cells)) visit(cells, line);
    line++;
    if (!quoted) continue;
    for (const cell of cells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
  }
  return line;
}

/** The delimiter that splits most rows. Commas count half, since numbers and titles have them too. */
function readHead(text: string): { delimiter: string; head: HeadRow[] } {
  let best = { delimiter: ",", head: [] as HeadRow[], score: -1 };
  const comments = text.match(/^#/gm)?.length ?? 0;
  for (const delimiter of ["\t", ";", "|", ","]) {
    if (delimiter !== "," && !text.includes(delimiter)) continue;
    const head: HeadRow[] = [];
    visitRows(parse(text, delimiter, HEAD_ROWS + comments).data, 1, true, (cells, line) => {
      head.push({ cells: cells.map(clean), line });
    });
    const split = head.filter(({ cells }) => cells.filter(Boolean).length > 1).length;
    const score = delimiter === "," ? split / 2 + 0.25 : split;
    if (score > best.score) best = { delimiter, head, score };
  }
  return best;
}

async function csvTable(file: string, pieces: AsyncGenerator<string, void>): Promise<Table> {
  let text = "";
  for (let count = 0; count < 2 || (count < 50 && text.split("\n", 6).length < 6); count++) {
    text += (await pieces.next()).value ?? "";
  }
  const { delimiter, head } = readHead(text);
  const scan = async (visit: Visitor): Promise<void> => {
    let line = 1;
    const badQuotes = (): IndeqsError =>
      errorAt({ file, line }, "INVALID_CSV", "a quote is not closed at the end of its cell.");
    const consume = (): void => {
      const { data, errors, meta } = parse(text, delimiter);
      line = visitRows(data.slice(0, errors[0]?.row), line, text.includes('"'), visit);
      if (errors.length > 0) throw badQuotes();
      text = text.slice(meta.cursor);
    };
    consume();
    for await (const piece of pieces) {
      checkLimit(
        "rowLength",
        text.length,
        `${describePlace({ file, line })}: characters in quotes`,
      );
      text += piece;
      if (text === piece || piece.includes('"')) consume();
    }
    if (text !== "") throw badQuotes();
  };
  const expectedRows = (1.25 * (await stat(file)).size * text.split("\n").length) / text.length;
  return { place: { file }, delimiter, head, expectedRows, scan };
}

function rowsTable(rows: Row[], name: string): Table {
  const keys = new Set<string>();
  for (const row of rows) for (const key in row) keys.add(key);
  const header = [...keys];
  const cellsOf = (row: Row): string[] => header.map((key) => spell(row[key]));
  const head = rows
    .slice(0, HEAD_ROWS)
    .map((row, index) => ({ cells: cellsOf(row).map(clean), line: index + 1 }));
  return {
    place: { file: name, rows: true },
    head: rows.length > 0 ? [{ cells: header.map(clean), line: 0 }, ...head] : [],
    expectedRows: rows.length,
    scan: (visit) =>
      inBlocks(rows.length, 10 * header.length, (from, to) => {
        for (let index = from; index < to; index++) {
          const cells = cellsOf(rows[index]);
          if (cells.some(Boolean)) visit(cells, index + 1);
        }
      }),
  };
}

/** Opens a CSV file, or rows in memory called `name`, for as long as `read` runs. */
export async function withTable<Result>(
  source: string | Row[],
  name: string,
  read: (table: Table) => Promise<Result>,
): Promise<Result> {
  if (typeof source !== "string") return read(rowsTable(source, name));
  const pieces = readLines(source);
  try {
    return await read(await csvTable(source, pieces));
  } finally {
    await pieces.return();
  }
}
