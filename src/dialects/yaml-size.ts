/** The limit for one parse call, which blocks the event loop. */
export const MAX_PARSE_COST = 16 * 2 ** 20;
export const NODE_SIZE = 16;
export const MAX_MERGED_KEYS = 500_000;

const STARTS_A_NODE = /\r\n?|[\n,[{]|[-?][ \t]/g;

/** A text's length, or more if it is dense: `[1,1,…]` costs the parser far more than a manifest of that length. */
export function yamlParseCost(text: string, nodeSize = NODE_SIZE): number {
  if (text.length > MAX_PARSE_COST) return text.length;
  let nodes = 0;
  for (STARTS_A_NODE.lastIndex = 0; STARTS_A_NODE.test(text); ) nodes++;
  return Math.max(text.length, nodes * nodeSize);
}
