/** Every node's readings and forecasts, packed small. */
import type { Timeline } from "../data/index.js";
import { inBlocks } from "../blocks.js";
import { zoneNamed } from "../data/time/zone.js";
import type { Prediction } from "../forecast/rows.js";
import { type Outlook, TOP_CODE, type Traces } from "./content.js";
import { formatLevel } from "./words.js";

/** A report's curves hold about this many values, which take 6.4 MB. */
const VALUES = 2_400_000;

/** The values of one curve per node, at some positions on the timeline. NaN is missing. */
export class Sheet {
  readonly values: Float64Array;

  constructor(
    nodes: number,
    readonly positions: number[],
  ) {
    this.values = new Float64Array(nodes * positions.length).fill(NaN);
  }

  /** One node's values, without a copy. */
  of(node: number): Float64Array {
    return this.values.subarray(node * this.positions.length, (node + 1) * this.positions.length);
  }
}

/** Collects forecasts and their outermost quantiles. */
export class ForecastSheets {
  readonly sheets: Sheet[];
  readonly #keys: ("forecast" | `q${number}`)[];

  constructor(
    readonly label: string,
    nodes: number,
    positions: number[],
    quantiles: number[],
  ) {
    this.#keys = ["forecast", ...bandLevels(quantiles).map((level) => `q${level}` as const)];
    this.sheets = this.#keys.map(() => new Sheet(nodes, positions));
  }

  set(node: number, column: number, row: Prediction): void {
    this.sheets.forEach(({ values, positions }, sheet) => {
      values[node * positions.length + column] = row[this.#keys[sheet]];
    });
  }
}

function bandLevels(quantiles: number[]): number[] {
  return quantiles.length > 1 ? [quantiles[0], quantiles.at(-1)!] : [];
}

/** How many values each node may have, and how many of them one forecast takes. */
export function allowance(nodes: number, quantiles: number[]): { room: number; cost: number } {
  return { room: Math.max(Math.floor(VALUES / nodes), 48), cost: 1 + bandLevels(quantiles).length };
}

/** The whole numbers from `first` to `last`. */
export function knots(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Times with a clock are all written at the last one's offset, so that they never run backwards. */
function timeAxis(
  timeline: Timeline,
  last: number,
): Pick<Traces, "kind" | "axis"> & { at: (position: number) => number } {
  const { kind } = timeline.grid;
  if (kind === "number") return { kind, axis: "Time", at: (position) => timeline.time(position) };
  const zone = zoneNamed(timeline.grid.zone);
  if (kind === "date")
    return { kind, axis: "Date", at: (position) => zone.wall(timeline.time(position)) };
  const offset = zone.offset(timeline.time(last));
  const axis = `Time (UTC${offset === 0 ? "" : timeline.format(last).slice(-6)})`;
  return { kind, axis, at: (position) => timeline.time(position) + offset };
}

/** Codes each value by its place within its node's range. */
export async function packTraces(
  timeline: Timeline,
  readings: Sheet,
  forecasts: ForecastSheets[],
  { quantiles, origin, caption }: { quantiles: number[]; origin?: number; caption: string },
): Promise<Traces> {
  const sheets = [readings, ...forecasts.flatMap((forecast) => forecast.sheets)];
  const codes = new Map(sheets.map((sheet) => [sheet, Buffer.alloc(2 * sheet.values.length)]));
  const ranges: Traces["ranges"] = [];
  const nodes = readings.values.length / readings.positions.length;
  await inBlocks(nodes, 4 * sheets.length * readings.positions.length, (from, to) => {
    for (let node = from; node < to; node++) {
      let [least, greatest] = [Infinity, -Infinity];
      for (const sheet of sheets) {
        for (const value of sheet.of(node)) {
          if (value < least) least = value;
          if (value > greatest) greatest = value;
        }
      }
      ranges.push(least <= greatest ? [least, greatest] : [0, 0]);
      const scale = TOP_CODE / (greatest - least || 1);
      for (const [sheet, bytes] of codes) {
        sheet.of(node).forEach((value, column) => {
          const code = Number.isNaN(value) ? TOP_CODE + 1 : Math.round((value - least) * scale);
          bytes.writeUInt16LE(code, 2 * (node * sheet.positions.length + column));
        });
      }
    }
  });
  const text = (sheet: Sheet): string => codes.get(sheet)!.toString("base64");
  const { at, ...axis } = timeAxis(timeline, readings.positions.at(-1)!);
  return {
    ...axis,
    ranges,
    readings: { times: readings.positions.map(at), values: text(readings) },
    outlooks: forecasts.map(({ label, sheets: [forecast, lower, upper] }): Outlook => ({
      label,
      times: forecast.positions.map(at),
      forecast: text(forecast),
      band: lower && [text(lower), text(upper)],
    })),
    band: bandLevels(quantiles).map(formatLevel).join(" to "),
    origin: origin === undefined ? undefined : at(origin),
    caption,
  };
}
