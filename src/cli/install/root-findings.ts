import { posix } from 'node:path';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';

/** The fields that decide what a root applies, and so what it prunes. */
const pruneRelevantFields = [
  ['url'],
  ['ref', 'branch'],
  ['sourceRef', 'kind'],
  ['sourceRef', 'name'],
  ['path'],
  ['prune'],
];

/** A bootstrapped cluster has a root with the same name. Omitting `--path` would point it at the whole repo. */
export function rootFindings(manifests: readonly KubeObject[], existing: readonly KubeObject[]): Failure[] {
  const byLabel = new Map(existing.map((object) => [formatRef(refOf(object)), object]));
  return manifests.flatMap((desired) => {
    const label = formatRef(refOf(desired));
    const live = byLabel.get(label);
    if (!live) return [];
    const changed = pruneRelevantFields.filter((it) => settingOf(live, it) !== settingOf(desired, it));
    if (changed.length === 0) return [];
    // No values, since a URL may hold a password.
    const names = changed.map((field) => `spec.${field.join('.')}`).join(', ');
    const message = `${label} exists, and a change of its ${names} can prune what it applied`;
    return new Failure('RootChanged', message, {
      fix: 'Leave out --url to keep it as it is, or give the --url, --branch and --path that it has',
    });
  });
}

function settingOf(object: KubeObject, field: readonly string[]): string {
  const value = valueAt(object, 'spec', ...field);
  return field[0] === 'path' ? posix.join('/', String(value ?? ''), '/') : canonicalJson(value ?? null);
}
