import { checkLimit } from "../limits.js";
import { errorAt, type Place, quote } from "../place.js";
import { type Cell, clean } from "../table/table.js";

/** An edge as it was written. */
export interface NamedEdge {
  /** The ids of its two ends. */
  ends: [from: string, to: string];
  /** Its weight, or its distance. */
  weight: number;
  /** Where it was written. */
  place: Place;
}

/** Adds an edge whose weight was read from `cell`. Throws `INVALID_WEIGHT`. */
export function addEdge(edges: NamedEdge[], edge: NamedEdge, cell: Cell): void {
  const { weight, place } = edge;
  if (!(weight >= 0 && weight < Infinity)) {
    const value = clean(cell);
    const cause = `the weight or distance ${quote(value)} is not a number of zero or more.`;
    throw errorAt(place, "INVALID_WEIGHT", cause, { value });
  }
  checkLimit("edges", edges.push(edge), `${place.file}: edges`);
}
