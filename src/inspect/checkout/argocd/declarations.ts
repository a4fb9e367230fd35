/** Where an object and its fields are written in the checkout. */

import { ApplicationSet } from '../../../api/application.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { valueAt } from '../../../base/json.ts';
import type { FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { YamlPositions } from '../../../engine/render/kustomize/positions.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import type { FindingCollector, Problem, Severity } from '../check/findings.ts';
import type { Checkout } from '../walk/checkout.ts';
import { closestDocument, fieldAt } from '../walk/locate.ts';
import { type ArgoObject, isOfType } from './argo-object.ts';

/** A document that declares or patches an object. */
export interface Declaration {
  file: string;
  /** Empty documents are not counted. */
  index: number;
  document: unknown;
  /** Where the object is in the document, which for a generated one is its ApplicationSet's template. */
  prefix: FieldPath;
}

export function applicationSetOf({ origin: { parent } }: ArgoObject): ArgoObject | undefined {
  return parent && isOfType(parent.object, ApplicationSet) ? parent : undefined;
}

/** The fullest first, since patches are shorter. A chart's template is no document, so it gives none. */
export async function declarationsOf(declared: ArgoObject, checkout: Checkout): Promise<Declaration[]> {
  const set = applicationSetOf(declared);
  if (set)
    return (await declarationsOf(set, checkout)).map((one) => ({ ...one, prefix: ['spec', 'template'] }));
  const found = [];
  for (const file of declared.origin.files) {
    const closest = closestDocument(await checkout.documentsOf(file), declared.object);
    if (closest?.score) found.push({ ...closest, file, prefix: [] });
  }
  // The last bit of a score is for the namespace, which a patch may have and its base may lack.
  const best = Math.max(...found.map(({ score }) => score >> 1));
  const size = ({ document }: Declaration) => Object.keys(Object(valueAt(document, 'spec'))).length;
  return found.filter(({ score }) => score >> 1 === best).sort((a, b) => size(b) - size(a));
}

/** Adds findings about Applications and the objects around them. */
export class ArgoFindings {
  readonly #checkout: Checkout;
  readonly #findings: FindingCollector;
  readonly #positions = new Map<string, YamlPositions>();

  constructor(checkout: Checkout, findings: FindingCollector) {
    this.#checkout = checkout;
    this.#findings = findings;
  }

  /** `about` is the Application, where the field is its ImageUpdater's or its parent's. */
  add(declared: ArgoObject, at: FieldPath, severity: Severity, problem: Problem, about = declared): void {
    this.#findings.addAt(() => this.locate(declared, at), severity, problem, about);
  }

  addAtLine(place: FilePosition, severity: Severity, problem: Problem): void {
    this.#findings.addAtLine(place, severity, problem);
  }

  async locate(declared: ArgoObject, at: FieldPath): Promise<FilePosition> {
    const declarations = await declarationsOf(declared, this.#checkout);
    const built = canonicalJson(fieldAt(declared.written, at) ?? null);
    const written = ({ document, prefix }: Declaration) => fieldAt(document, [...prefix, ...at]);
    const having =
      declarations.find((one) => canonicalJson(written(one) ?? null) === built) ??
      declarations.find((one) => written(one) !== undefined);
    // A template, or a generator's parameters, may hold an annotation that no document has in its place.
    const elsewhere =
      !having && (declarations.length === 0 || at[1] === 'annotations') && (await this.#search(declared, at));
    const best = having ?? declarations[0];
    if (elsewhere || !best) return elsewhere || { file: declared.origin.folder || '.' };
    const text = await this.#textOf(best.file);
    const positions = getOrInsert(this.#positions, best.file, () => new YamlPositions(text));
    return { file: best.file, line: positions.lineOf([...best.prefix, ...at], best.index) };
  }

  /** The line that has the field with its value, or else the field's name, or else the object's kind. */
  async #search(declared: ArgoObject, at: FieldPath): Promise<FilePosition | undefined> {
    const { id } = applicationSetOf(declared) ?? declared;
    const files = [];
    for (const file of declared.origin.files) {
      const text = await this.#textOf(file);
      const rank = 2 * Number(text.includes(`kind: ${id.kind}`)) + Number(text.includes(id.name));
      files.push({ file, rank, lines: text.split(/\r\n?|\n/) });
    }
    files.sort((a, b) => b.rank - a.rank);
    const name = `${at.findLast((key) => typeof key === 'string')}:`;
    for (const needles of [[name, String(fieldAt(declared.object, at))], [name], [`kind: ${id.kind}`]]) {
      for (const { file, lines } of files) {
        const index = lines.findIndex((line) => needles.every((needle) => line.includes(needle)));
        if (index >= 0) return { file, line: index + 1 };
      }
    }
    return undefined;
  }

  async #textOf(file: string): Promise<string> {
    return decodeFileText(await this.#checkout.read(file));
  }
}
