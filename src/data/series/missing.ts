import type { Warning } from "../../errors.js";
import type { ReadingOptions } from "../options.js";
import { listNames } from "../place.js";

/** Numbers with both their roundings, since a file of 32-bit floats cannot hold -999.9 exactly. */
function withSinglePrecision(values: number[]): number[] {
  return [...new Set(values.flatMap((value) => [value, Math.fround(value)]))];
}

/** What loggers and agencies write for a missing reading. */
const SENTINELS = withSinglePrecision([
  -999, -999.9, -999.99, -999.999, -9999, -9999.9, -9999.99, -99_999, -999_999, -32_767, -32_768,
  -2_147_483_647, -2_147_483_648,
]);
/** Climate models fill with this, and NetCDF and rasters with the largest floats, of either sign. */
const FILL = 1e20;
/** A track with real values below this may also really hold a sentinel's value, once. */
const PLAUSIBLE = -500;

function isFill(value: number): boolean {
  const size = Math.abs(value);
  return (size >= 1e30 && size < 1e39) || size > 1e308 || Math.fround(size) === Math.fround(FILL);
}

/** The markers that a model remembers, followed by any others that were given. */
export function allMarkers(...lists: ReadingOptions["missing"][]): (number | string)[] {
  return [...new Set(lists.flatMap((list) => list ?? []))];
}

/** Blanks declared missing values and undeclared sentinels in the tracks of one variable. */
export class MissingValues {
  private readonly declared: number[];
  private readonly found = new Set<number>();
  private readonly nodes: string[] = [];
  private count = 0;

  /** Zero marks a missing value in the readings only: zero rain is a value. */
  constructor(
    private readonly variable: string,
    missing: ReadingOptions["missing"],
    isTarget: boolean,
  ) {
    const numbers = [missing ?? []]
      .flat()
      .filter((value) => String(value).trim() !== "")
      .map(Number);
    this.declared = withSinglePrecision(
      numbers.filter((value) => !Number.isNaN(value) && (isTarget || value !== 0)),
    );
  }

  /** Blanks one track, in place. */
  blank(values: Float64Array, node: string): void {
    for (const marker of this.declared) {
      for (let index = 0; index < values.length; index++)
        if (values[index] === marker) values[index] = NaN;
    }
    let suspect = false;
    let plausible = false;
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (!(value < PLAUSIBLE || value >= FILL)) continue;
      if (SENTINELS.includes(value) || isFill(value)) suspect = true;
      else plausible ||= value < 0;
    }
    if (!suspect) return;
    const before = this.count;
    for (let index = 0, previous = NaN; index < values.length; index++) {
      const value = values[index];
      const inRun = value === previous || value === values[index + 1];
      previous = value;
      if (!isFill(value) && ((plausible && !inRun) || !SENTINELS.includes(value))) continue;
      values[index] = NaN;
      if (this.found.size < 8) this.found.add(value);
      this.count++;
    }
    if (this.count > before) this.nodes.push(node);
  }

  /** A warning if undeclared sentinels were blanked. */
  warnings(): Warning[] {
    const { variable, count, nodes } = this;
    if (count === 0) return [];
    const values = [...this.found].map((value) => String(Number(value.toPrecision(7))));
    const message = `${variable}: took ${values.join(" and ")} for a missing value in ${count} cells of ${listNames(nodes)}. Declare it with \`missing\` to silence this warning.`;
    return [{ code: "UNDECLARED_MISSING", message, details: { variable, count, values, nodes } }];
  }
}
