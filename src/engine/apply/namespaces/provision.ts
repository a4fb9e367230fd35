/** Brings one granted namespace's copies and RoleBindings in line with its NamespaceGrant. */

import type { CopyEntry } from '../../../api/namespace-grant.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import type { GrantRecord } from '../../../runtime/access/grants/granted-namespace.ts';
import { bindingContentOf, bindingRef, GRANT_BINDINGS } from './bindings.ts';
import { copiedKinds, copyRef, isCopy, originalsOf, usableOriginal, writeCopy } from './copies.ts';
import { makeEqual, removeNow } from './managed-objects.ts';

export interface ProvisionOptions {
  kube: KubeClient;
  readOriginal(entry: CopyEntry): Promise<KubeObject | undefined>;
  /** Called with the state in which each copy and RoleBinding was left. */
  onSynced?(ref: ObjectRef, object: KubeObject | undefined): void;
}

/** Returns the copies that failed. While one has, nobody new is let in, but rights are still taken away. */
export async function provision(
  granted: GrantRecord,
  bindings: readonly KubeObject[],
  options: ProvisionOptions,
): Promise<Failure[]> {
  const { kube, onSynced } = options;
  const failures: Failure[] = [];
  for (const entry of originalsOf(granted)) {
    const failure = await orFailure(() => syncCopy(entry, granted, options));
    if (failure) failures.push(failure);
  }
  for (const name of GRANT_BINDINGS) {
    const ref = bindingRef(name, granted.record.name);
    const live = await kube.get(ref);
    const wanted = bindings.find(({ metadata }) => metadata.name === name);
    if (live && !wanted) await removeNow(live, kube);
    const isBound = wanted && (live || failures.length === 0);
    const binding = isBound ? await makeEqual(wanted, live, bindingContentOf, kube) : undefined;
    onSynced?.(ref, binding);
  }
  return failures;
}

async function syncCopy(
  entry: CopyEntry,
  { record, grant }: GrantRecord,
  { kube, readOriginal, onSynced }: ProvisionOptions,
): Promise<undefined> {
  const original = usableOriginal(await readOriginal(entry), entry, grant.name);
  const live = await kube.get(copyRef(entry, record.name));
  if (original instanceof Failure) {
    // Deleting a Secret withdraws it. Losing a restriction's original must not lift the restriction.
    if (live && entry.kind === 'Secret' && isCopy(live)) await removeNow(live, kube);
    throw original;
  }
  const copy = await writeCopy(original, live, record.name, kube);
  onSynced?.(refOf(copy), copy);
}

/** Deletes the copies whose entries have left the grant. A restriction stays until its successors are in place. */
export async function removeUnlistedCopies(
  granted: GrantRecord,
  { keepRestrictions }: { keepRestrictions: boolean },
  kube: KubeClient,
): Promise<void> {
  const listed = originalsOf(granted);
  for (const type of keepRestrictions ? [copiedKinds.Secret] : Object.values(copiedKinds)) {
    for (const object of await kube.list(type, { namespace: granted.record.name, metadataOnly: true })) {
      const isListed = listed.some(({ kind, name }) => kind === type.kind && name === object.metadata.name);
      if (isCopy(object) && !isListed) await removeNow(object, kube);
    }
  }
}

/** Takes back what a grant gave: its RoleBindings and Secrets. Restrictions stay, since workloads still run. */
export async function revoke(namespace: string, kube: KubeClient): Promise<void> {
  for (const name of GRANT_BINDINGS) {
    const binding = await kube.get(bindingRef(name, namespace), { metadataOnly: true });
    if (binding) await removeNow(binding, kube);
  }
  for (const secret of await kube.list(copiedKinds.Secret, { namespace, metadataOnly: true }))
    if (isCopy(secret)) await removeNow(secret, kube);
}
