import type { IndeqsError } from "../../errors.js";
import type { FallbackOptions } from "../options.js";
import { errorAt, type Place, quote } from "../place.js";
import type { Inferred } from "../types.js";
import { type Cell, clean, type Table } from "./table.js";

type Mark = "." | ",";

/** What {@link NumberReader.read} gives for a cell that is neither a number nor missing. */
export const TEXT = Infinity;

const BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "---", "–", "—"];
const POWERS = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const FORMS: Record<Mark, RegExp> = {
  ".": /^[-+]?(?=\.?\d)(\d*|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d*)?(e[-+]?\d+)?$/i,
  ",": /^[-+]?(?=,?\d)(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?(e[-+]?\d+)?$/i,
};

interface Example {
  text: string;
  line: number;
}

/** Reads the numbers of one table, and learns from them which decimal mark it uses. */
export class NumberReader {
  private readonly blanks: Set<string>;
  /** Whether a declared marker, such as `99,9`, has the form of a number. */
  private readonly commaMarkers: boolean;
  private readonly decimal: Mark | undefined;
  /** Per mark, a number that only that decimal mark explains. */
  private readonly proof: Partial<Record<Mark, Example>> = {};
  /** Per mark, a number such as 1,234 that was read with it but may have had thousands. */
  private readonly doubt: Partial<Record<Mark, Example>> = {};
  /** The character code of the decimal mark that was last seen. */
  private trusted = -1;
  /** Whether that mark is declared or has its proof. */
  private proven = true;

  constructor(
    private readonly table: Table,
    private readonly options: FallbackOptions,
  ) {
    const declared = [options.missing ?? []].flat().filter((value) => typeof value === "string");
    const words = declared.filter((word) => Number.isNaN(Number(word)));
    this.blanks = new Set([...BLANKS, ...words.map((word) => word.trim().toLowerCase())]);
    this.commaMarkers = words.some((word) => word.includes(","));
    this.decimal = options.decimal;
    if (this.decimal) this.trusted = this.decimal.charCodeAt(0);
  }

  /** A cell's number, NaN if it is missing, or {@link TEXT}. Common forms allocate nothing. */
  read(cell: Cell, line: number): number {
    if (typeof cell === "number") return cell === -Infinity ? TEXT : cell;
    const { length } = cell;
    if (length === 0) return NaN;
    const start = cell.charCodeAt(0) === 45 ? 1 : 0;
    let whole = 0;
    let mark = -1;
    for (let index = start; index < length; index++) {
      const code = cell.charCodeAt(index);
      if (code >= 48 && code <= 57) whole = 10 * whole + (code - 48);
      else if (code === this.trusted && mark < 0) mark = index;
      else return this.readUnusual(cell, line);
    }
    const digits = length - start - (mark < 0 ? 0 : 1);
    if (digits === 0 || digits > 300) return this.readUnusual(cell, line);
    if (mark >= 0 && this.commaMarkers && this.isMissing(cell)) return NaN;
    if (mark >= 0 && !this.proven) {
      const likeThousands = length - mark === 4 && mark - start <= 3 && cell.charCodeAt(start) > 48;
      if (!likeThousands) return this.readUnusual(cell, line);
    }
    // Up to 15 digits are exact, so that one division rounds correctly.
    if (digits > 15) return Number(this.trusted === 44 ? cell.replace(",", ".") : cell);
    const value = mark < 0 ? whole : whole / POWERS[length - mark - 1];
    return start === 0 ? value : -value;
  }

  /** Whether trimmed text is blank, or a word for a missing value. */
  isMissing(text: string): boolean {
    return this.blanks.has(text.toLowerCase());
  }

  /** The decimal mark with which to read the table again, if some numbers were misread. */
  correction(): Mark | undefined {
    const { proof, doubt } = this;
    if (proof["."] && proof[","]) {
      const [first, second] = [proof["."], proof[","]].sort(
        (left, right) => left.line - right.line,
      );
      throw this.ambiguous(
        second,
        `has another decimal mark than ${quote(first.text)} on line ${first.line}`,
      );
    }
    if (proof["."]) return doubt[","] && ".";
    if (proof[","]) return doubt["."] && ",";
    const { delimiter = "" } = this.table;
    const doubtful = doubt[","] ?? (delimiter === ";" ? doubt["."] : undefined);
    const fallback = this.options.fallback?.decimals?.[delimiter];
    if (fallback && (doubtful ?? (fallback === "," && doubt["."]))) return fallback;
    if (doubtful) throw this.ambiguous(doubtful, "could have decimals or thousands");
    return undefined;
  }

  /** The decimal mark of a text file, if it is known. */
  inferred(): Inferred["decimals"] {
    const { delimiter } = this.table;
    const mark = this.decimal ?? (this.proof["."] ? "." : this.proof[","] && ",");
    return delimiter && mark ? { [delimiter]: mark } : undefined;
  }

  private readUnusual(cell: string, line: number): number {
    let text = clean(cell);
    if (this.isMissing(text)) return NaN;
    if (text.length > 400) return TEXT;
    if (/[^ -~]/.test(text))
      text = text.replace(/[²³¹]/g, "^").normalize("NFKC").replace(/^[−–]/, "-");
    const point = this.decimal !== "," && FORMS["."].test(text);
    const comma = this.decimal !== "." && FORMS[","].test(text);
    if (!point && !comma) return TEXT;
    const mark = comma && (!point || text.includes(",")) ? "," : ".";
    if (point !== comma || text.includes(mark)) {
      (point !== comma ? this.proof : this.doubt)[mark] ??= { text, line };
      this.trusted = mark.charCodeAt(0);
      this.proven = this.proof[mark] !== undefined;
    }
    const value = Number(text.replace(mark === "." ? /[, '’]/g : /[. '’]/g, "").replace(",", "."));
    return Number.isFinite(value) ? value : TEXT;
  }

  private ambiguous({ text, line }: Example, cause: string): IndeqsError {
    const message = `${quote(text)} ${cause}. Use one mark, and set \`decimal\` to "." or ",".`;
    return errorAt({ ...this.table.place, line }, "AMBIGUOUS_NUMBER", message, { value: text });
  }
}

/** The error for text in a column of numbers. */
export function notANumber(place: Place, column: string, cell: Cell): IndeqsError {
  const value = clean(cell);
  const cause = `${quote(value)} in column ${quote(column)} is not a finite number. Correct it, or declare it with \`missing\`.`;
  return errorAt(place, "INVALID_NUMBER", cause, { column, value });
}
