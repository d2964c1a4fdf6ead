import type { Warning } from "../errors.js";

/** Control characters but the line feed, and those that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey, so that users' text stays text. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Prints a result on standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Prints a result as JSON. */
export function printJson(result: object): void {
  print(JSON.stringify(result, null, 2));
}

/** Prints a line on standard error. */
export function note(text: string): void {
  process.stderr.write(`${printable(text).replaceAll("\n", "\\n")}\n`);
}

/** Prints warnings on standard error. */
export function warn(warnings: Warning[]): void {
  for (const { code, message } of warnings) note(`warning: ${message} [${code}]`);
}
