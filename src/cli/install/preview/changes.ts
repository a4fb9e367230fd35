/** Says what a dry run did to an object, and why. It names fields, and never their values. */
import { canonicalJson } from '../../../base/digest.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import { shortList } from '../../../base/text.ts';
import type { OverlayEntry } from './overlay.ts';

/** One line of the preview. */
export interface Prediction {
  ref: ObjectRef;
  /** `create`, `change`, `recreate`, `prune`, one of Helm's actions, or `unknown`. */
  action: string;
  reason: string;
}

/** Undefined if the writes left the object as it was. `writer` is the object whose run wrote it. */
export function predictionFor(
  { original, current, metadataPatches }: OverlayEntry,
  writer: KubeObject,
  secrets: ReadonlySet<string>,
): Prediction | undefined {
  const owner = formatRef(refOf(writer));
  if (!original)
    return (
      current && { ref: refOf(current), action: 'create', reason: `${owner} declares it, and it is missing` }
    );
  const ref = refOf(original);
  if (!current && original.metadata.deletionTimestamp)
    return { ref, action: 'prune', reason: 'its deletion has already begun' };
  if (!current || (current.metadata.deletionTimestamp && !original.metadata.deletionTimestamp)) {
    const why = writer.metadata.deletionTimestamp ? 'is deleted' : 'no longer declares it';
    return { ref, action: 'prune', reason: `${owner} ${why}` };
  }
  if (current.metadata.uid !== original.metadata.uid)
    return { ref, action: 'recreate', reason: `what ${owner} declares can't be applied in place` };

  // A key may have been substituted from a Secret.
  const fields = differingFields(contentOf(original), contentOf(current)).map((path) =>
    redact(formatFieldPath(ref.kind === 'Secret' && path[0] === 'data' ? ['data'] : path), secrets),
  );
  const movesFields = metadataPatches.some((patch) => valueAt(patch, 'metadata', 'managedFields'));
  const overridden = movesFields
    ? managersOf(original).filter((one) => !managersOf(current).includes(one))
    : [];
  const reasons = [
    fields.length > 0 && `it differs in ${shortList([...new Set(fields)])} from what ${owner} declares`,
    overridden.length > 0 &&
      `${owner} removes the fields that ${shortList(overridden)} set, unless it declares them`,
  ].filter(Boolean);
  return reasons.length > 0 ? { ref, action: 'change', reason: reasons.join(', and ') } : undefined;
}

function contentOf({ metadata, status: _status, ...rest }: KubeObject): unknown {
  const { labels = {}, annotations = {}, ownerReferences } = metadata;
  // A controller's own finalizer on a new object is no news.
  const finalizers = (metadata.finalizers ?? []).filter((name) => !/\.fluxcd\.io(?:$|\/)/.test(name));
  return { ...rest, metadata: { labels, annotations, finalizers, ownerReferences } };
}

function managersOf({ metadata }: KubeObject): string[] {
  return [...new Set(metadata.managedFields?.map(({ manager }) => `${manager}`))];
}

function differingFields(before: unknown, after: unknown): Array<Array<string | number>> {
  const under = (key: string | number, from: unknown, to: unknown) =>
    differingFields(from, to).map((path) => [key, ...path]);
  if (isRecord(before) && isRecord(after))
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      under(key, valueAt(before, key), valueAt(after, key)),
    );
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, index) => under(index, item, after[index]));
  return canonicalJson(before ?? null) === canonicalJson(after ?? null) ? [] : [[]];
}
