import Papa from "papaparse";
import type { IndeqsError } from "../../errors.js";
import { checkLimit } from "../limits.js";
import { describePlace, errorAt } from "../place.js";
import { clean, HEAD_ROWS, type HeadRow, type Table, type Visitor } from "../table/table.js";
import { fileError, type Input } from "./input.js";

const CHUNK_BYTES = 1 << 16;

function isSkipped(cells: string[]): boolean {
  const first = cells[0];
  // Nearly every row starts with a printable ASCII character after #.
  if (first.length > 0 && first.charCodeAt(0) > 35 && first.charCodeAt(0) < 127) return false;
  if (/^\s*#/.test(first)) return cells.length === 1 || /^\s*#(\s|#|$)/.test(first);
  return cells.every((cell) => cell.trim() === "");
}

/** A file's text in pieces that end at a line's end, with `\n` for every kind of line ending. */
async function* readLines(input: Input): AsyncGenerator<string, void> {
  const { file } = input;
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let partial = "";
  let held = "";
  try {
    for await (const bytes of input.chunks(CHUNK_BYTES)) {
      // A \r at the very end may be half of a \r\n.
      const text = (held + decoder.decode(bytes, { stream: true })).replace(/\r\n|\r(?!$)/g, "\n");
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
function readHead(text: string, file: string): { delimiter: string; head: HeadRow[] } {
  let best = { delimiter: ",", head: [] as HeadRow[], score: -1 };
  const comments = text.match(/^#/gm)?.length ?? 0;
  for (const delimiter of ["\t", ";", "|", ","]) {
    if (delimiter !== "," && !text.includes(delimiter)) continue;
    const head: HeadRow[] = [];
    visitRows(parse(text, delimiter, HEAD_ROWS + comments).data, 1, true, (cells, line) => {
      checkLimit("columns", cells.length, `${describePlace({ file, line })}: columns`);
      head.push({ cells: cells.map(clean), line });
    });
    const split = head.filter(({ cells }) => cells.filter(Boolean).length > 1).length;
    const score = delimiter === "," ? split / 2 + 0.25 : split;
    if (score > best.score) best = { delimiter, head, score };
  }
  return best;
}

/** The cells of the comment just above a row, if there is one. */
function commentAbove(text: string, delimiter: string, row?: HeadRow): HeadRow | undefined {
  const line = (row?.line ?? 1) - 1;
  const comment = /^\s*#(.*)/.exec(text.split("\n", line).at(-1) ?? "")?.[1];
  return comment ? { cells: comment.split(delimiter).map(clean), line } : undefined;
}

async function countLines(input: Input, most: number): Promise<number> {
  let count = 0;
  try {
    for await (const bytes of input.chunks(16 * CHUNK_BYTES)) {
      for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
      if (count > most) break;
    }
  } catch (error) {
    throw fileError(input.file, error);
  }
  return count;
}

async function csvTable(input: Input, pieces: AsyncGenerator<string, void>): Promise<Table> {
  const { file } = input;
  let text = "";
  for (let count = 0; count < 2 || (count < 50 && text.split("\n", 6).length < 6); count++) {
    text += (await pieces.next()).value ?? "";
  }
  const { delimiter, head } = readHead(text, file);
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
  const expectedRows = (1.25 * input.size * text.split("\n").length) / text.length;
  const countRows = (most: number): Promise<number> => countLines(input, most);
  const comment = commentAbove(text, delimiter, head[0]);
  return { place: { file }, delimiter, head, comment, expectedRows, countRows, scan };
}

/** Opens a CSV file for as long as `read` runs. */
export async function withCsv<Result>(
  input: Input,
  read: (table: Table) => Promise<Result>,
): Promise<Result> {
  const pieces = readLines(input);
  try {
    return await read(await csvTable(input, pieces));
  } finally {
    await pieces.return();
  }
}
