import { inBlocks } from "../../blocks.js";
import type { IndeqsError } from "../../errors.js";
import { checkLimit } from "../limits.js";
import type { FallbackOptions, ReadingOptions, Row, TimeFormat } from "../options.js";
import { errorAt, type Place, quote } from "../place.js";
import { NumberList } from "../series/lists.js";
import type { Inferred, TimeKind } from "../types.js";
import { DAY } from "./duration.js";
import { respell, respellCompact, scanIso, type Stamp } from "./spelling.js";
import { type Zone, zoneLabelled, zoneNamed } from "./zone.js";

/** A column of times that has been read. */
export interface Times extends Pick<Inferred, "dates"> {
  /** Instants in milliseconds, or plain numbers. */
  times: Float64Array;
  /** What `times` holds. */
  kind: TimeKind;
  /** Whether no time had an offset. */
  local: boolean;
}

/** Spreadsheets count days from 1899-12-30. */
const SPREADSHEET_EPOCH = -25_569 * DAY;
const YEAR_1 = -62_135_596_800_000;
const YEAR_10000 = 253_402_300_800_000;
const MOST_KNOWN = 1 << 19;
const GROUPED = /^[-+]?[1-9]\d{0,2}(,\d{3})+$/;
const NUMERIC_FORMATS = ["epoch-seconds", "epoch-milliseconds", "spreadsheet"];

/** Parts a time from the label of its row's zone, in the text that {@link TimeColumn.add} takes. */
export const BEFORE_ZONE = "\0";

/** The character after a date's first number. */
function separatorOf(text: string): string {
  return /\D/.exec(text)![0];
}

/** Reads the cells of one time column. Its first cell decides between numbers and calendar times. */
export class TimeColumn {
  private readonly zone: Zone;
  private readonly times: NumberList;
  private readonly stamp: Stamp = { wall: 0.5, offset: NaN, timed: false };
  /** Dates that wait for a later one to show whether the day or the month comes first. */
  private waiting: { text: string; line: number }[] = [];
  /** The rows of those dates. Their times are indices into `waiting` until then. */
  private readonly waitingRows = new NumberList();
  /** The times of dates that are slow to read, since a long table repeats them for each node. */
  private readonly known = new Map<string, number>();
  private readonly waitingIndices = new Map<string, number>();
  private format: TimeFormat | undefined;
  private dates: Inferred["dates"];
  private numeric: boolean | undefined;
  private decimalComma = false;
  private local = true;
  private midnights = true;
  private previous: string | undefined;
  private previousTime = NaN;

  constructor(
    private readonly place: Place,
    private readonly options: FallbackOptions,
    expectedRows = 0,
  ) {
    this.times = new NumberList(expectedRows);
    this.zone = zoneNamed(options.timezone);
    this.format = options.timeFormat;
  }

  /** Adds a trimmed cell, or a number or `Date` in memory. Throws `INVALID_TIME`. */
  add(cell: string | number | Date, line: number): void {
    const text = typeof cell === "string" ? cell : spell(cell);
    if (text !== this.previous) {
      this.numeric ??= !Number.isNaN(plainNumber(text));
      this.previous = text;
      this.previousTime = this.numeric ? this.readNumber(text, line) : this.readDate(text, line);
    }
    if (!Number.isNaN(this.previousTime)) return this.times.push(this.previousTime);
    if (!this.waitingIndices.has(text))
      this.waitingIndices.set(text, this.waiting.push({ text, line }) - 1);
    checkLimit("steps", this.waiting.length, "Different dates");
    this.waitingRows.push(this.times.length);
    this.times.push(this.waitingIndices.get(text)!);
  }

  /** The times that were added. Throws `AMBIGUOUS_DATE` if day and month could be swapped. */
  async finish(): Promise<Times> {
    const times = this.result().times;
    if (this.numeric && this.format !== "number" && !this.numbersAreDates()) {
      const converted = new Float64Array(times.length);
      let compact = true;
      await inBlocks(times.length, 10, (from, to) => {
        for (let index = from; compact && index < to; index++) {
          const text = respellCompact(times[index]);
          compact = scanIso(text, this.stamp);
          if (compact) converted[index] = this.placeStamp(text, 0);
        }
      });
      if (compact) return { ...this.result(), times: converted, kind: this.calendarKind() };
    }
    return this.result();
  }

  /** As {@link finish}, but `20240131` stays a number. */
  result(): Times {
    const fallback =
      this.waiting[0] && this.options.fallback?.dates?.[separatorOf(this.waiting[0].text)];
    if (fallback) this.settle(fallback, this.waiting[0].text);
    if (this.waiting.length > 0) {
      const { line } = this.waiting[0];
      const [text] = this.waiting[0].text.split(BEFORE_ZONE);
      const cause = `${quote(text)} could have the day or the month first, and no other date settles it. Write dates as YYYY-MM-DD, or set \`timeFormat\` to day-first or month-first.`;
      throw errorAt({ ...this.place, line }, "AMBIGUOUS_DATE", cause, { value: text });
    }
    const kind = this.numeric && !this.numbersAreDates() ? "number" : this.calendarKind();
    return { times: this.times.view(), kind, local: this.local, dates: this.dates };
  }

  private calendarKind(): TimeKind {
    return this.midnights ? "date" : "datetime";
  }

  private numbersAreDates(): boolean {
    return this.format !== undefined && NUMERIC_FORMATS.includes(this.format);
  }

  /** A plain number without its thousands separators. */
  private ungrouped(text: string, line: number): string {
    const { decimal } = this.options;
    if (!GROUPED.test(text)) this.decimalComma ||= text.includes(",");
    else if (decimal === ".") return text.replaceAll(",", "");
    else if (!decimal && !this.decimalComma) {
      const cause = `the time ${quote(text)} could have decimals or thousands. Set \`decimal\` to "." or ",".`;
      throw errorAt({ ...this.place, line }, "AMBIGUOUS_NUMBER", cause, { value: text });
    }
    return text;
  }

  private readNumber(text: string, line: number): number {
    const value = plainNumber(this.ungrouped(text, line));
    if (Number.isNaN(value))
      throw this.invalid(text, line, "is not a number, as the times above are");
    if (!this.numbersAreDates()) return value;
    const serial = this.format === "spreadsheet";
    const wall = serial
      ? SPREADSHEET_EPOCH + Math.round((value * DAY) / 1000) * 1000
      : Math.round(value * (this.format === "epoch-seconds" ? 1000 : 1));
    if (!(wall >= YEAR_1 && wall < YEAR_10000)) {
      throw this.invalid(text, line, `is not a time in the format ${this.format}`);
    }
    this.stamp.wall = wall;
    this.stamp.offset = serial ? NaN : 0;
    this.stamp.timed = wall % DAY !== 0;
    return this.placeStamp(text, line);
  }

  private readDate(text: string, line: number): number {
    if (scanIso(text, this.stamp)) return this.placeStamp(text, line);
    if (this.waitingIndices.has(text)) return NaN;
    let time = this.known.get(text);
    if (time !== undefined) return time;
    time = this.readSpelling(text, line);
    if (!Number.isNaN(time) && this.known.size < MOST_KNOWN) this.known.set(text, time);
    return time;
  }

  /** The instant of a date that is not ISO 8601, or NaN if it has to wait. */
  private readSpelling(labelled: string, line: number): number {
    const [text, label] = labelled.split(BEFORE_ZONE);
    let meanings = respell(text);
    let form = "";
    if (meanings.length === 2 && meanings[0] !== meanings[1]) {
      if (this.format !== "day-first" && this.format !== "month-first") {
        const [dayFirst, monthFirst] = meanings.map((meaning) => scanIso(meaning, this.stamp));
        if (dayFirst && monthFirst) return NaN;
        if (dayFirst || monthFirst) this.settle(dayFirst ? "day-first" : "month-first", text);
      }
      meanings = meanings.slice(this.format === "month-first" ? 1 : 0);
      form = this.format ? `${this.format} ` : "";
    }
    if (meanings.length > 0 && scanIso(meanings[0], this.stamp))
      return this.placeStamp(text, line, label);
    const cause =
      meanings.length > 0
        ? `is not a real ${form}date or time`
        : "is not a time such as 2024-01-31 or 2024-01-31T13:45, with a year of four digits";
    throw this.invalid(text, line, cause);
  }

  private settle(format: "day-first" | "month-first", example: string): void {
    this.dates = { [separatorOf(example)]: format };
    this.format = format;
    const times = this.times.view();
    this.waitingIndices.clear();
    const settled = this.waiting.map(({ text, line }) => this.readDate(text, line));
    for (const row of this.waitingRows.view()) times[row] = settled[times[row]];
    this.waiting = [];
  }

  /** The instant of the stamp that was just scanned, in a row whose zone has this `label`. */
  private placeStamp(text: string, line: number, label?: string): number {
    const { wall, offset, timed } = this.stamp;
    const zoned = !Number.isNaN(offset);
    const labelled = label && timed && !zoned;
    const zone = labelled ? zoneLabelled(label, this.options.timezone) : this.zone;
    if (!zone) {
      const cause = "is unknown or ambiguous as a time zone. Say which it is with `timezone`";
      throw this.invalid(label!, line, cause);
    }
    const problem = timed && !zoned && zone.problem(wall);
    if (problem) {
      const advice = "Add offsets to the times, or set `timezone` to a fixed offset such as UTC+1";
      throw this.invalid(text, line, `${problem}. ${advice}`);
    }
    const instant = zoned ? wall - offset : zone.instant(wall);
    if (zoned || labelled) this.local = false;
    if (this.midnights && (timed || zoned))
      this.midnights = this.zone.startOfDay(instant) === instant;
    return instant;
  }

  private invalid(text: string, line: number, cause: string): IndeqsError {
    const message = text === "" ? "the time is blank." : `${quote(text)} ${cause}.`;
    return errorAt({ ...this.place, line }, "INVALID_TIME", message, { value: text });
  }
}

/** A value in memory as the text of a cell. */
export function spell(value: Row[string]): string {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  return String(value ?? "");
}

/** A finite decimal number with either decimal mark, or NaN. */
function plainNumber(text: string): number {
  const value = /^[-+\d.,e]+$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/** Reads one time that a user gave for `option`. */
export function parseTime(
  time: string | number | Date,
  option: string,
  options: ReadingOptions,
): Times {
  const column = new TimeColumn({ file: option }, options);
  column.add(spell(time).trim(), 0);
  return column.result();
}
