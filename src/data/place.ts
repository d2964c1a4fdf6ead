import { type Details, IndeqsError } from "../errors.js";

/** Where a value came from: a line of a file, or a row (counted from 1) of data in memory. */
export interface Place {
  /** The file's path, or the option that held the data. */
  file: string;
  /** The line or row. */
  line?: number;
  /** Whether `line` counts rows of an array or a list. */
  rows?: boolean;
}

/** A place in words: `flow.csv, line 7`. */
export function describePlace({ file, line, rows }: Place): string {
  return line ? `${file}, ${rows ? "row" : "line"} ${line}` : file;
}

/** An error that starts with its place, and has `file` and `line` among its details. */
export function errorAt(
  place: Place,
  code: string,
  cause: string,
  details: Details = {},
): IndeqsError {
  const { file, line } = place;
  const located: Details = line ? { file, line } : { file };
  return new IndeqsError(code, `${describePlace(place)}: ${cause}`, { ...located, ...details });
}

/** A user's text in quotes, shortened and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** The first few names in quotes, and how many more there are. */
export function listNames(names: string[]): string {
  const more = names.length > 8 ? ` and ${names.length - 8} more` : "";
  return names.slice(0, 8).map(quote).join(", ") + more;
}
