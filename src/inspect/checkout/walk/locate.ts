import { getOrInsert } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { isYamlPath } from '../../../base/paths.ts';
import { decodeText } from '../../../dialects/yaml.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import type { Checkout } from './checkout.ts';
import type { DeclaredObject, LocalBuild } from './cluster.ts';

export function fieldAt(value: unknown, path: FieldPath): unknown {
  return path.reduce<unknown>(
    (parent, key) => (Array.isArray(parent) ? parent[Number(key)] : valueAt(parent, String(key))),
    value,
  );
}

/**
 * The document of an object's kind that most likely declares it. A build may add a prefix or suffix, so the
 * longest name within the object's wins. The score is 0 if there is no such name, as after a substitution.
 */
export function closestDocument(documents: readonly unknown[], { kind, metadata }: KubeObject) {
  const candidates = documents.flatMap((document, index) => {
    if (valueAt(document, 'kind') !== kind) return [];
    const name = String(valueAt(document, 'metadata', 'name'));
    const inNamespace = valueAt(document, 'metadata', 'namespace') === metadata.namespace;
    const score = metadata.name.includes(name) ? 2 * name.length + Number(inNamespace) : 0;
    return { document, index, score };
  });
  return candidates.sort((a, b) => b.score - a.score).at(0);
}

/** Finds the line that gave a built object's field its value. */
export class FieldLocator {
  readonly #checkout: Checkout;
  readonly #positions = new Map<string, YamlPositions>();

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** The object's own file, unless a patch file of the same build sets the field. */
  async locate(declared: DeclaredObject, at: FieldPath): Promise<FilePosition> {
    const { file, build, object, generator } = declared;
    if (generator) {
      const isWrittenOut = valueAt(fieldAt(generator.declared.object, generator.at), 'apiVersion');
      return this.locate(generator.declared, isWrittenOut ? [...generator.at, ...at] : generator.at);
    }
    if (!file)
      return build.owner ? this.locate(build.owner, ['spec', 'path']) : { file: build.self.spec.path || '.' };
    const own = closestDocument(await this.#checkout.documentsOf(file), object);
    const built = fieldAt(object, at);
    const hasBuiltValue = (document: unknown) =>
      canonicalJson(fieldAt(document, at)) === canonicalJson(built);
    if (built !== undefined && !hasBuiltValue(own?.document)) {
      for (const other of filesReadBy(build).filter((path) => path !== file)) {
        const patch = closestDocument(await this.#checkout.documentsOf(other), object);
        if (patch?.score && hasBuiltValue(patch.document)) return this.#place(other, patch.index, at);
      }
    }
    return own ? this.#place(file, own.index, at) : { file };
  }

  async #place(file: string, documentIndex: number, at: FieldPath): Promise<FilePosition> {
    const bytes = await this.#checkout.read(file);
    const positions = getOrInsert(this.#positions, file, () => new YamlPositions(decodeText(bytes)));
    return { file, line: positions.lineOf(at, documentIndex) };
  }
}

/** The YAML files of the checkout that a build has read. */
export function filesReadBy({ outcome, source }: LocalBuild): string[] {
  if (outcome instanceof Failure) return [];
  return [...outcome.inputs.reads.entries.keys()]
    .filter((path) => isYamlPath(path) && source.tree.entry(path)?.type === 'file')
    .flatMap((path) => source.checkoutPath(path) ?? []);
}
