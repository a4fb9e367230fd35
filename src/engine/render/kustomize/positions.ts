import type { Document, LineCounter, Pair, YAMLMap } from 'yaml';
import { getOrInsert } from '../../../base/collections.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { yamlAst } from '../../../dialects/yaml-ast.ts';
import { yamlParseCost } from '../../../dialects/yaml-size.ts';

/** This parser is slow and can't yield, so an error in a larger text is reported without its line. */
const MAX_COST = 2 * 2 ** 20;

/** The lines of a YAML file's values. Slow to build, so use it only for errors and rare cases. */
export class YamlPositions {
  readonly #lines = new (yamlAst().LineCounter)();
  readonly #documents: readonly Document.Parsed[];

  constructor(text: string) {
    this.#documents = documentsOf(text, this.#lines).filter(
      ({ contents }) => contents !== null && !(yamlAst().isScalar(contents) && contents.value === null),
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

  /** A scalar of the first document as it is written. Undefined if it comes from an alias. */
  sourceOf(path: FieldPath): string | undefined {
    const node = path.reduce<unknown>(
      (parent, key) => childOf(parent, key).value,
      this.#documents[0]?.contents,
    );
    return yamlAst().isScalar(node) ? node.source : undefined;
  }
}

/** Kubernetes uses the last of two duplicate keys, but kustomize rejects them. */
export function lineOfRepeatedKey(text: string): number | undefined {
  const lines = new (yamlAst().LineCounter)();
  let first = Infinity;
  // The parser's own duplicate check takes quadratic time.
  for (const document of documentsOf(text, lines)) {
    yamlAst().visit(document, {
      Map(_, { items }) {
        const seen = new Set<unknown>();
        const repeated = items.find(
          ({ key }) => yamlAst().isScalar(key) && seen.size === seen.add(key.value).size,
        );
        first = Math.min(first, startOf(repeated?.key) ?? Infinity);
      },
    });
  }
  return first === Infinity ? undefined : lines.linePos(first).line;
}

function documentsOf(text: string, lineCounter: LineCounter): readonly Document.Parsed[] {
  return yamlParseCost(text) > MAX_COST
    ? []
    : yamlAst().parseAllDocuments(text, { lineCounter, uniqueKeys: false });
}

/** So that looking up each key of a large map doesn't take quadratic time. */
const pairsByKey = new WeakMap<YAMLMap, ReadonlyMap<string | undefined, Pair>>();

function childOf(node: unknown, key: string | number): { label?: unknown; value?: unknown } {
  if (yamlAst().isSeq(node) && typeof key === 'number')
    return { label: node.items[key], value: node.items[key] };
  if (!yamlAst().isMap(node)) return {};
  const index = () =>
    new Map(
      node.items.map((item) => [yamlAst().isScalar(item.key) ? String(item.key.value) : undefined, item]),
    );
  const pair = getOrInsert(pairsByKey, node, index).get(String(key));
  return { label: pair?.key, value: pair?.value };
}

function startOf(node: unknown): number | undefined {
  return yamlAst().isNode(node) ? node.range?.[0] : undefined;
}
