import { isRecord, valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { BuildFailure } from './failures.ts';
import type { BuildSpec } from './spec.ts';

/** kustomize indents every string, so a `---` line is always a document separator. */
export function splitDocuments(output: string): string[] {
  return output === '' ? [] : output.split(/(?<=\n)---\n/);
}

const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name']];

export function asKubeObject(value: unknown): KubeObject {
  const isText = (part: unknown) => typeof part === 'string' && part !== '';
  const lacking = IDENTITY.find((path) => !isText(valueAt(value, ...path)));
  const namespace = valueAt(value, 'metadata', 'namespace') ?? '';
  if (isRecord(value) && !lacking && typeof namespace === 'string') return value as KubeObject;
  const label =
    [valueAt(value, 'kind'), valueAt(value, 'metadata', 'name')].filter(isText).join('/') || 'an object';
  const field = lacking?.join('.') ?? 'metadata.namespace';
  throw new BuildFailure(`${field} of ${label} is missing or is not a string`, {
    fix: `Set ${field}, in quotes if it looks like a number or a boolean`,
  });
}

export function nameOfObject(object: KubeObject): string {
  return formatRef(refOf(object));
}

/** Flux accepts a label that is a number or a boolean, which the API server would refuse. */
export function quoteLabels({ metadata: { labels } }: KubeObject): void {
  if (!isRecord(labels)) return;
  for (const [key, value] of Object.entries(labels))
    if (typeof value !== 'object') labels[key] = String(value);
}

export function addCommonMetadata({ metadata }: KubeObject, common: BuildSpec['commonMetadata']): void {
  for (const field of ['labels', 'annotations'] as const) {
    const added = common?.[field] ?? {};
    if (Object.keys(added).length > 0) metadata[field] = { ...metadata[field], ...added };
  }
}

/** Removes an annotation that was added only to follow the object through a build. */
export function dropAnnotation({ metadata }: KubeObject, key: string): void {
  delete metadata.annotations?.[key];
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
}
