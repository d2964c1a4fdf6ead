import { DAY, HOUR, MINUTE } from "./duration.js";

/** A calendar time as it was written. One object is refilled for every cell. */
export interface Stamp {
  /** Milliseconds since 1970 on the wall clock. */
  wall: number;
  /** The written offset in milliseconds, or NaN. */
  offset: number;
  /** Whether a time of day was written. */
  timed: boolean;
}

const MONTH_STARTS = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const CLOCK =
  /^(.*?)(?:T|,? +|_)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? *([AP]M)? *(Z|UTC|GMT)? *([+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?$/;
const YEAR_LAST = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$/;
const DAY_THEN_NAME = /^(?:(\d\d?)\.?[- /]?)?([a-z]{3,9})\.?[- /,]*(\d{4})$/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.? (\d\d?),? (\d{4})$/i;
const WITHOUT_DAY = /^([a-z]+\W*\d{4}|\d{4}\W\d\d?)$/i;
const LIKELY_MONTH = /^(1[6-9]|2[01])\d\d-(0[1-9]|1[0-2])/;

/** The two digits at an index, or NaN. */
function pair(text: string, index: number): number {
  const tens = text.charCodeAt(index) - 48;
  const ones = text.charCodeAt(index + 1) - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? 10 * tens + ones : NaN;
}

/** Days since 1970-01-01, or NaN if there is no such date. */
function dayNumber(year: number, month: number, day: number): number {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (!(year >= 1 && month >= 1 && month <= 12 && day >= 1)) return NaN;
  if (day > MONTH_STARTS[month] - MONTH_STARTS[month - 1] + (leap && month === 2 ? 1 : 0))
    return NaN;
  const past = year - 1;
  const leapDays = Math.floor(past / 4) - Math.floor(past / 100) + Math.floor(past / 400);
  return (
    365 * past + leapDays - 719_163 + MONTH_STARTS[month - 1] + (leap && month > 2 ? 1 : 0) + day
  );
}

/** The offset that ends a time at `index`: NaN if there is none, undefined if it is malformed. */
function scanOffset(text: string, index: number): number | undefined {
  const length = text.length - index;
  if (length === 0) return NaN;
  const sign = text[index];
  if (sign === "Z" && length === 1) return 0;
  if (sign !== "+" && sign !== "-") return undefined;
  const hasMinutes = length === 5 || (length === 6 && text[index + 3] === ":");
  const minutes = length === 3 ? 0 : hasMinutes ? pair(text, text.length - 2) : NaN;
  const offset = pair(text, index + 1) * HOUR + minutes * MINUTE;
  return minutes < 60 && offset <= 18 * HOUR ? (sign === "-" ? -offset : offset) : undefined;
}

/** Reads `YYYY-MM-DD[Thh:mm[:ss[.fff]][offset]]` into `stamp` without allocating. False if it is not. */
export function scanIso(text: string, stamp: Stamp): boolean {
  const separator = text[4];
  if (text.length < 10 || text[7] !== separator || (separator !== "-" && separator !== "/"))
    return false;
  const day = dayNumber(100 * pair(text, 0) + pair(text, 2), pair(text, 5), pair(text, 8));
  let clock = 0;
  let index = 10;
  if (text.length > 10) {
    if ((text[10] !== "T" && text[10] !== " ") || text[13] !== ":") return false;
    const hasSeconds = text.length > 16 && text[16] === ":";
    const minutes = pair(text, 14);
    const seconds = hasSeconds ? pair(text, 17) : 0;
    if (minutes > 59 || seconds > 59) return false;
    clock = pair(text, 11) * HOUR + minutes * MINUTE + seconds * 1000;
    index = hasSeconds ? 19 : 16;
    if (hasSeconds && index < text.length && text[index] === ".") {
      for (let scale = 100; ++index < text.length; scale /= 10) {
        const digit = text.charCodeAt(index) - 48;
        if (digit < 0 || digit > 9) break;
        clock += digit * scale;
      }
    }
  }
  const offset = scanOffset(text, index);
  if (offset === undefined || Number.isNaN(day) || !(clock <= DAY)) return false;
  stamp.wall = day * DAY + Math.round(clock);
  stamp.offset = offset;
  stamp.timed = text.length > 10;
  return true;
}

function isoDate(year: string, month: string, day = "1"): string {
  return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
}

function monthNumber(name: string): string {
  return String(MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1);
}

function respellDate(text: string): string[] {
  let match = YEAR_LAST.exec(text);
  if (match) return [isoDate(match[3], match[2], match[1]), isoDate(match[3], match[1], match[2])];
  if ((match = YEAR_FIRST.exec(text))) return [isoDate(match[1], match[2], match[3])];
  if ((match = DAY_THEN_NAME.exec(text)))
    return [isoDate(match[3], monthNumber(match[2]), match[1])];
  if ((match = NAME_THEN_DAY.exec(text)))
    return [isoDate(match[3], monthNumber(match[1]), match[2])];
  return [];
}

/**
 * Another spelling of a time as ISO 8601: nothing if it is none, and the day-first and then the
 * month-first meaning if it starts with two small numbers. The results may not be real dates.
 */
export function respell(text: string): string[] {
  if (text.length > 60) return [];
  const plain = text.normalize("NFKC").replace("−", "-");
  const match = CLOCK.exec(plain);
  if (!match) return respellDate(plain);
  const [, date, hour, minute, second = "", half, utc, offset] = match;
  if (half && Number(hour) > 12) return [];
  const hours = half ? String((Number(hour) % 12) + (/p/i.test(half) ? 12 : 0)) : hour;
  const clock = `T${hours.padStart(2, "0")}:${minute}${second.replace(",", ".")}`;
  return respellDate(date).map((day) => day + clock + (offset ?? (utc ? "Z" : "")));
}

/** `YYYYMMDD`, and then perhaps `hh`, `mm` and `ss`, as ISO 8601; or else an empty string. */
export function respellCompact(value: number | string): string {
  const match = /^((?:18|19|20|21)\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?$/.exec(String(value));
  if (!match) return "";
  const [, year, month, day, hour, minute, second = "00"] = match;
  // Ten digits that start with 18 are far more often seconds since 1970.
  if (hour && !minute && year < "1900") return "";
  return isoDate(year, month, day) + (hour ? `T${hour}:${minute ?? "00"}:${second}` : "");
}

/** Whether text has the form of a calendar date or time. Ids such as `site1001` and `4711-2` do not. */
export function looksLikeDate(text: string): boolean {
  const [meaning] = Number.isNaN(Number(text)) ? respell(text) : [];
  return meaning !== undefined && (!WITHOUT_DAY.test(text) || LIKELY_MONTH.test(meaning));
}
