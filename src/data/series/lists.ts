/** Numbers and tracks whose length is not known until they are written. */
import type { NativeSeries } from "../../native/types.js";

/** A list of numbers that grows in a typed array. */
export class NumberList {
  /** How many numbers it holds. */
  length = 0;
  private buffer: Float64Array;

  /** Room for `expected` numbers saves copying, and takes no memory until it is filled. */
  constructor(expected = 0) {
    this.buffer = new Float64Array(Math.min(Math.ceil(expected), 1 << 25) + 16);
  }

  /** Adds a number at the end. */
  push(value: number): void {
    if (this.length === this.buffer.length) {
      const larger = new Float64Array(2 * this.length);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    this.buffer[this.length++] = value;
  }

  /** The numbers so far, without a copy. */
  view(): Float64Array {
    return this.buffer.subarray(0, this.length);
  }
}

/** Writes a series track by track. Each track gets times of its own. */
export class TrackList {
  private readonly times = new NumberList();
  private readonly values = new NumberList();
  private readonly issued = new NumberList();
  private readonly offsets = [0];

  /** How many values all tracks hold. */
  get length(): number {
    return this.values.length;
  }

  /** Adds a value to the current track. */
  push(time: number, value: number, issue?: number): void {
    this.times.push(time);
    this.values.push(value);
    if (issue !== undefined) this.issued.push(issue);
  }

  /** Ends the current track, and starts the next. */
  endTrack(): void {
    this.offsets.push(this.values.length);
  }

  /** The tracks that were ended, with times of issue if their `source` has them. */
  finish(source: NativeSeries): NativeSeries {
    const offsets = Uint32Array.from(this.offsets);
    return {
      times: this.times.view(),
      starts: offsets.slice(0, -1),
      offsets,
      values: this.values.view(),
      ...(source.issued && { issued: this.issued.view() }),
    };
  }
}
