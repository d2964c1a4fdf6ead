import type { IndeqsError, Warning } from "../../errors.js";
import { checkLimit } from "../limits.js";
import { listNames, type Place } from "../place.js";
import { NumberList } from "../series/lists.js";
import { notANumber, type NumberReader, TEXT } from "./numbers.js";
import type { Cell, Table } from "./table.js";

/** The warning for columns that hold only text. */
export function textColumnsWarning({ file }: Place, columns: string[]): Warning {
  const message = `${file}: left out columns without numbers: ${listNames(columns)}.`;
  return { code: "TEXT_COLUMNS", message, details: { file, columns } };
}

/** Reads columns of numbers. Text is an error in a column that also has a number. */
export class ValueColumns {
  /** [row, column], with NaN for missing cells and text. */
  readonly values: NumberList;
  private readonly place: Place;
  private readonly subject: string;
  private readonly hasNumber: Uint8Array;
  private readonly firstText: (IndeqsError | undefined)[];

  constructor(
    { place, expectedRows }: Table,
    private readonly names: string[],
    private readonly columns: number[],
    private readonly numbers: NumberReader,
  ) {
    this.place = place;
    this.values = new NumberList(expectedRows * columns.length);
    this.subject = `${place.file}: values`;
    this.hasNumber = new Uint8Array(columns.length);
    this.firstText = columns.map(() => undefined);
  }

  /** Adds a row. */
  add(cells: Cell[], line: number): void {
    const { columns, numbers, values, hasNumber, firstText } = this;
    for (let index = 0; index < columns.length; index++) {
      const cell = cells[columns[index]];
      let value = numbers.read(cell, line);
      if (value === TEXT) {
        firstText[index] ??= notANumber({ ...this.place, line }, this.names[columns[index]], cell);
        value = NaN;
      } else if (!Number.isNaN(value)) hasNumber[index] = 1;
      const error = firstText[index];
      if (error !== undefined && hasNumber[index] === 1) throw error;
      values.push(value);
    }
    checkLimit("values", values.length, this.subject);
  }

  /** The error that a column's first text would be, if it holds only text. */
  textError(index: number): IndeqsError | undefined {
    return this.firstText[index];
  }
}
