/** Times that are spread over several columns. */
import { findColumn } from "../table/header.js";
import { type Cell, clean, isPlainNumber } from "../table/table.js";
import { BEFORE_ZONE } from "../time/column.js";
import { looksLikeDate, respellCompact } from "../time/spelling.js";

/** The columns that complete the time column. An index is -1 where there is no such column. */
export interface TimeParts {
  /** The month, if the time column holds the year. */
  month: number;
  /** The day of that month. */
  day: number;
  /** The time of day, or the hour. */
  clock: number;
  /** The minute of that hour. */
  minute: number;
  /** The second of that minute. */
  second: number;
  /** The time zone. */
  zone: number;
}

const CLOCK_NAMES = ["time", "zeit", "uhrzeit", "hour", "stunde"];
const MONTH_NAMES = ["month", "monat"];

/** Whether text is a date or a time of day. */
export function looksLikeTime(text: string): boolean {
  return looksLikeDate(text) || /^\d\d?:\d\d(:\d\d([.,]\d+)?)? *([AP]M)?$/i.test(text);
}

/** The column of years, in a table whose `first` row has a year and a month in place of a date. */
export function findYear(names: string[], first: string[]): number {
  const whole = first[findColumn(names, ["datetime", "timestamp", "date", "datum", "time"])];
  const hasDate = first.some(looksLikeDate) || /^\d{3}/.test(whole ?? "");
  return hasDate || findColumn(names, MONTH_NAMES) < 0 ? -1 : findColumn(names, ["year", "jahr"]);
}

/** Finds the columns that go with the column `time`. */
export function findTimeParts(names: string[], first: string[], time: number): TimeParts {
  const find = (wanted: boolean, usual: string[]): number => {
    const column = wanted ? findColumn(names, usual) : -1;
    return column === time ? -1 : column;
  };
  const month = find(time === findYear(names, first), MONTH_NAMES);
  const date = respellCompact(first[time] ?? "") || (first[time] ?? "");
  const isDay = month >= 0 || (looksLikeDate(date) && !date.includes(":"));
  const clock = find(true, CLOCK_NAMES);
  const hour = first[clock] ?? "";
  const isHour = isDay && /^\d\d?$/.test(hour);
  const isClock = isDay ? !isPlainNumber(hour) : /^\d\d?:\d\d/.test(hour);
  const minute = find(isHour, ["minute"]);
  const zone = find(true, ["tzcd", "timezone", "utcoffset", "tz"]);
  // A column TZ of plain numbers is a node.
  const isNode = names[zone]?.length === 2 && /^([\d.,]*|nan?)$/i.test(first[zone] ?? "");
  return {
    month,
    day: find(month >= 0, ["day", "tag"]),
    clock: isHour || isClock ? clock : -1,
    minute,
    second: find(minute >= 0, ["second"]),
    zone: isNode ? -1 : zone,
  };
}

/** A time with the label of its row's zone. A plain number has no zone. */
export function withZone(time: string, cells: Cell[], { zone }: TimeParts): string {
  if (zone < 0) return time;
  const text = respellCompact(time) || time;
  return text.includes(":") ? text + BEFORE_ZONE + clean(cells[zone]) : time;
}

function twoDigits(cell: Cell): string {
  return clean(cell).padStart(2, "0");
}

/** A row's whole time as text, from what its time column holds. A time of day that it repeats counts once. */
export function joinTime(start: string, cells: Cell[], parts: TimeParts): string {
  const { month, day, clock, minute, second } = parts;
  let text = start;
  if (month >= 0) {
    const [name, number] = [clean(cells[month]), day < 0 ? "1" : clean(cells[day])];
    text = /^\d/.test(name) ? `${start}-${name}-${number}` : `${number} ${name} ${start}`;
  }
  if (clock >= 0) {
    if (text.length === 8) text = respellCompact(text) || text;
    const hour = clean(cells[clock]);
    if (hour.length === 1 || hour.length === 2) {
      text += ` ${twoDigits(hour)}:${minute < 0 ? "00" : twoDigits(cells[minute])}`;
      if (second >= 0) text += `:${twoDigits(cells[second])}`;
    } else if (!text.includes(":") || !text.includes(hour)) text += ` ${hour}`;
  }
  return withZone(text, cells, parts);
}
