import { listNames } from "../data/place.js";
import type { Warning } from "../errors.js";

/** A warning about some nodes, or none if there are no such nodes. The message names the first few. */
export function warnAboutNodes(code: string, nodes: string[], message: string): Warning[] {
  if (nodes.length === 0) return [];
  return [{ code, message: `${message}: ${listNames(nodes)}.`, details: { nodes } }];
}
