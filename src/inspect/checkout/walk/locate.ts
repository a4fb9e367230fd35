import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { type YamlFieldPath, YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import { isYamlPath } from '../../../engine/yaml-edit/markers.ts';
import type { Checkout } from './checkout.ts';
import type { DeclaredObject } from './cluster.ts';

export function fieldAt(value: unknown, path: YamlFieldPath): unknown {
  return path.reduce<unknown>(
    (parent, key) => (Array.isArray(parent) ? parent[Number(key)] : valueAt(parent, String(key))),
    value,
  );
}

/** Finds the line that gave a built object's field its value. */
export class FieldLocator {
  readonly #checkout: Checkout;
  readonly #positions = new Map<string, YamlPositions>();

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** The object's own file, unless a patch file of the same build sets the field. */
  async locate(declared: DeclaredObject, at: YamlFieldPath): Promise<FilePosition> {
    const { file, build, object } = declared;
    if (!file)
      return build.owner
        ? this.locate(build.owner, ['spec', 'path'])
        : { file: build.request.spec.path || '.' };
    const own = await this.#documentIn(file, declared);
    const built = fieldAt(object, at);
    const hasBuiltValue = (document: unknown) =>
      canonicalJson(fieldAt(document, at)) === canonicalJson(built);
    if (built !== undefined && !hasBuiltValue(own?.document)) {
      for (const other of filesRead(declared).filter((path) => path !== file)) {
        const patch = await this.#documentIn(other, declared, true);
        if (patch && hasBuiltValue(patch.document)) return this.#place(other, patch.index, at);
      }
    }
    return own ? this.#place(file, own.index, at) : { file };
  }

  /** Picks the best match among documents of this kind, since a build may prefix or substitute the name. */
  async #documentIn(file: string, { object }: DeclaredObject, byName = false) {
    const score = (document: Record<string, unknown>) => {
      const { name, namespace } = Object(document.metadata);
      const naming = name === object.metadata.name ? 4 : object.metadata.name.includes(name) ? 2 : 0;
      return naming && naming + Number(namespace === object.metadata.namespace);
    };
    const [best] = (await this.#checkout.documentsOf(file))
      .flatMap((document, index) =>
        isRecord(document) && document.kind === object.kind
          ? [{ document, index, score: score(document) }]
          : [],
      )
      .sort((a, b) => b.score - a.score);
    return byName && !best?.score ? undefined : best;
  }

  async #place(file: string, documentIndex: number, at: YamlFieldPath): Promise<FilePosition> {
    const positions =
      this.#positions.get(file) ?? new YamlPositions(decodeText(await this.#checkout.read(file)));
    this.#positions.set(file, positions);
    return { file, line: positions.lineOf(at, documentIndex) };
  }
}

function filesRead({ build: { outcome, source } }: DeclaredObject): string[] {
  if (outcome instanceof Failure) return [];
  return [...outcome.inputs.reads.entries.keys()]
    .filter((path) => isYamlPath(path) && source.tree.entry(path)?.type === 'file')
    .flatMap((path) => source.checkoutPath(path) ?? []);
}
