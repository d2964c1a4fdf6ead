import { setImmediate } from "node:timers/promises";

/** About how many simple operations run between two turns of the event loop. */
const BLOCK = 1 << 18;

/**
 * Calls `work` on consecutive ranges of `count` items that cost about `cost` operations each, and
 * lets the event loop turn between them.
 */
export async function inBlocks(
  count: number,
  cost: number,
  work: (from: number, to: number) => void,
): Promise<void> {
  const size = Math.ceil(BLOCK / Math.max(cost, 1));
  for (let from = 0; from < count; from += size) {
    if (from > 0) await setImmediate();
    work(from, Math.min(from + size, count));
  }
}
