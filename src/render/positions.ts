import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';

export type FieldPath = readonly (string | number)[];

/** Where the values of a YAML file are written. Slow to make, so it is for reporting only. */
export class Positions {
  readonly #lines = new LineCounter();
  readonly #documents: readonly Document.Parsed[];

  constructor(text: string) {
    this.#documents = parseAllDocuments(text, { lineCounter: this.#lines, uniqueKeys: false }).filter(
      ({ contents }) => contents !== null && !(isScalar(contents) && contents.value === null),
    );
  }

  /** The line of the field, or of the nearest parent that is written. Empty documents are not counted. */
  lineOf(path: FieldPath, documentIndex = 0): number | undefined {
    let node: unknown = this.#documents[documentIndex]?.contents;
    let offset = startOf(node);
    for (const key of path) {
      const { label, value } = childOf(node, key);
      offset = startOf(label) ?? offset;
      node = value;
    }
    return offset === undefined ? undefined : this.#lines.linePos(offset).line;
  }
}

/** Kubernetes lets the last of two equal keys win, and kustomize refuses them. */
export function lineOfRepeatedKey(text: string): number | undefined {
  const errors = parseAllDocuments(text).flatMap((document) => document.errors);
  return errors.find(({ code }) => code === 'DUPLICATE_KEY')?.linePos?.[0].line;
}

function childOf(node: unknown, key: string | number): { label?: unknown; value?: unknown } {
  if (isSeq(node) && typeof key === 'number') return { label: node.items[key], value: node.items[key] };
  if (!isMap(node)) return {};
  const pair = node.items.findLast((item) => isScalar(item.key) && String(item.key.value) === String(key));
  return { label: pair?.key, value: pair?.value };
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}
