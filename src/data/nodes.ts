/** A node's id as it is compared: text, with accents in one Unicode form. */
export function nodeId(id: string | number): string {
  return String(id).trim().normalize();
}

function compare(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Writes each run of digits after its length, so that shorter numbers sort first. */
function naturalKey(id: string): string {
  return id.replace(
    /0*(\d+)/g,
    (_, digits: string) => `0${String.fromCharCode(digits.length)}${digits}`,
  );
}

/** The distinct ids in natural order (`2` before `10`), whatever the locale. */
export function sortIds(ids: Iterable<string>): string[] {
  return Array.from(new Set(ids), (id) => ({ id, key: naturalKey(id) }))
    .sort((left, right) => compare(left.key, right.key) || compare(left.id, right.id))
    .map(({ id }) => id);
}

/** The index of each id. */
export function indexIds(ids: string[]): Map<string, number> {
  return new Map(ids.map((id, index) => [id, index]));
}

/** An id without what typing and spreadsheets change: case, width, leading zeros and a final point. */
function looseId(id: string): string {
  return id
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^0+(?=.)|\.0*$|\p{Cc}/gu, "");
}

/** The ids that differ from another only by such a change. */
export function similarIds(ids: string[]): string[] {
  const seen = new Map<string, string>();
  const similar = new Set<string>();
  for (const id of ids) {
    const loose = looseId(id);
    const other = seen.get(loose);
    if (other === undefined) seen.set(loose, id);
    else similar.add(other).add(id);
  }
  return [...similar];
}

/** The candidate that was most likely meant. */
export async function nearestId(id: string, candidates: string[]): Promise<string> {
  const wanted = looseId(id);
  const { closest } = await import("fastest-levenshtein");
  return (
    candidates.find((other) => looseId(other) === wanted) ?? closest(id.slice(0, 100), candidates)
  );
}
