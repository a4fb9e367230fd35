import { posix } from 'node:path';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { textAt, valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';

/** The fields that decide what a root applies, and so what it prunes. */
const pruneRelevantFields = [
  ['url'],
  ['ref', 'branch'],
  ['ref', 'tag'],
  ['ref', 'semver'],
  ['sourceRef', 'kind'],
  ['sourceRef', 'name'],
  ['path'],
  ['prune'],
];

export const KEEP_ROOT = 'Leave out --url and the other flags of the root to keep it as it is';

/** The root may be installed already, and a cluster that Flux bootstrapped has one with the same name. */
export function rootFindings(manifests: readonly KubeObject[], existing: readonly KubeObject[]): Failure[] {
  const byLabel = new Map(existing.map((object) => [formatRef(refOf(object)), object]));
  return manifests.flatMap((desired) => {
    const label = formatRef(refOf(desired));
    const live = byLabel.get(label);
    if (!live) return [];
    const changed = pruneRelevantFields.filter((it) => settingOf(live, it) !== settingOf(desired, it));
    // Flux's bootstrap names no account. Any other was chosen to limit the root.
    const [account, wanted] = [live, desired].map(({ spec }) => textAt(spec, 'serviceAccountName'));
    if (changed.length === 0 && account && wanted && account !== wanted) {
      const message = `${label} applies as ${account}, and would apply as ${wanted}, which may have more rights`;
      return new Failure('RootChanged', message, { fix: KEEP_ROOT });
    }
    const signers = trustsOthers(live, desired) ? [signersChanged(label)] : [];
    if (changed.length === 0) return signers;
    // No values, since a URL may hold a password.
    const names = changed.map((field) => `spec.${field.join('.')}`).join(', ');
    const message = `${label} exists, and a change of its ${names} can prune what it applied`;
    return [new Failure('RootChanged', message, { fix: KEEP_ROOT }), ...signers];
  });
}

/** Adding a verification widens nothing. The flags can't describe that of a GitRepository, so it stays as it is. */
function trustsOthers(live: KubeObject, desired: KubeObject): boolean {
  const [before, after] = [live, desired].map((object) => settingOf(object, ['verify']));
  return live.kind === 'OCIRepository' && valueAt(live.spec, 'verify') !== undefined && before !== after;
}

function signersChanged(label: string): Failure {
  const message = `${label} verifies signatures, and a change of its spec.verify can let other artifacts be deployed`;
  return new Failure('RootChanged', message, { fix: KEEP_ROOT });
}

function settingOf(object: KubeObject, field: readonly string[]): string {
  const value = valueAt(object, 'spec', ...field);
  return field[0] === 'path' ? posix.join('/', String(value ?? ''), '/') : canonicalJson(value ?? null);
}
