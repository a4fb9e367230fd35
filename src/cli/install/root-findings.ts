import { posix } from 'node:path';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, labelOf, refOf } from '../../base/objects.ts';

/** The fields that decide what a root applies, and so what it prunes. */
const decisiveFields = [
  ['url'],
  ['ref', 'branch'],
  ['sourceRef', 'kind'],
  ['sourceRef', 'name'],
  ['path'],
  ['prune'],
];

/** A bootstrapped cluster has a root of the same name, and a forgotten `--path` would point it at the whole repository. */
export function rootFindings(manifests: readonly KubeObject[], existing: readonly KubeObject[]): Failure[] {
  const byLabel = new Map(existing.map((object) => [labelOf(refOf(object)), object]));
  return manifests.flatMap((wanted) => {
    const label = labelOf(refOf(wanted));
    const live = byLabel.get(label);
    const changed = live
      ? decisiveFields.filter((field) => settingOf(live, field) !== settingOf(wanted, field))
      : [];
    if (changed.length === 0) return [];
    // No values, since a URL may hold a password.
    const names = changed.map((field) => `spec.${field.join('.')}`).join(', ');
    return new Failure(
      'RootChanged',
      `${label} exists, and a change of its ${names} can prune what it applied`,
      {
        fix: 'Leave out --url to keep it as it is, or give the --url, --branch and --path that it has',
      },
    );
  });
}

function settingOf(object: KubeObject, field: readonly string[]): string {
  const value = valueAt(object, 'spec', ...field);
  return field[0] === 'path' ? posix.join('/', String(value ?? ''), '/') : canonicalJson(value ?? null);
}
