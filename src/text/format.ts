/** A number to four significant digits, or a dash where it is undefined. */
export function formatNumber(value: number | null): string {
  if (value === null) return "-";
  return Math.abs(value) >= 1000 && Math.abs(value) < 1e9 ? value.toFixed(0) : value.toPrecision(4);
}

/** A count with its noun: `1 node`, `2,000 nodes`. */
export function formatCount(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A share as a percentage, or a dash where it is undefined. */
export function formatShare(share: number | null): string {
  return share === null ? "-" : `${(100 * share).toFixed(1)}%`;
}

/** Seconds as `42s` or `3min05s`. */
export function formatSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60
    ? `${whole}s`
    : `${Math.floor(whole / 60)}min${String(whole % 60).padStart(2, "0")}s`;
}

/** Aligned columns: the first to the left, the others to the right. */
export function formatTable(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) =>
          column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]),
        )
        .join("  "),
    )
    .join("\n");
}

/** One line per fact, with the values aligned. A fact with no value is left out. */
export function formatFacts(facts: Record<string, string | number>): string[] {
  const entries = Object.entries(facts).filter(([, value]) => value !== "");
  const width = Math.max(...entries.map(([name]) => name.length));
  return entries.map(([name, value]) => `${name.padEnd(width)}  ${value}`);
}
