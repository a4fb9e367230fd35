/** The copies that a NamespaceGrant keeps in its namespaces. */

import type { CopyEntry } from '../../../api/namespace-grant.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, keyOf, type ObjectRef, refTo } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, KubeError } from '../../../clients/kube/errors.ts';
import type { GrantRecord } from '../../../runtime/access/grants/granted-namespace.ts';
import { expandCopy } from '../../../runtime/access/grants/namespace-grant.ts';
import type { Watchable } from '../../../runtime/caches.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';
import { AS_FAIRLEAD, makeEqual } from './managed-objects.ts';

const COPY_OF = 'fairlead.dev/copy-of';

/** In the order of writing: restrictions come before Secrets. */
export const copiedKinds = {
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', namespaced: true },
  LimitRange: { apiVersion: 'v1', kind: 'LimitRange', namespaced: true },
  ResourceQuota: { apiVersion: 'v1', kind: 'ResourceQuota', namespaced: true },
  Secret: coreKinds.Secret,
} satisfies Record<CopyEntry['kind'], Watchable>;

/** The originals of a namespace's copies, in the order of writing. */
export function originalsOf({ record, grant }: GrantRecord): CopyEntry[] {
  const entries = (grant.spec.copy ?? []).map((entry) => expandCopy(entry, record.requester));
  // An original is never its own copy, or it would be deleted with its entry.
  return Object.keys(copiedKinds).flatMap((kind) =>
    entries.filter((entry) => entry.kind === kind && entry.namespace !== record.name),
  );
}

export function copyRef({ kind, name }: CopyEntry, namespace: string): ObjectRef {
  return refTo(copiedKinds[kind], { name, namespace });
}

/** The name must agree, since an object that someone made from a copy's manifest has the annotation too. */
export function isCopy({ apiVersion, kind, metadata }: KubeObject): boolean {
  return (
    Object.values(copiedKinds).some((type) => type.kind === kind && type.apiVersion === apiVersion) &&
    metadata.annotations?.[COPY_OF]?.split('/')[1] === metadata.name
  );
}

/** Undefined if there is none. */
export function readOriginal(entry: CopyEntry, grant: string, kube: KubeClient) {
  return kube.get(copyRef(entry, entry.namespace)).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    throw unusable(entry, grant, 'this Fairlead instance may not read', "Add it to this instance's RBAC");
  });
}

export function usableOriginal(original: KubeObject | undefined, entry: CopyEntry, grant: string) {
  if (!original)
    return unusable(entry, grant, "doesn't exist", "Create it, or correct the NamespaceGrant's spec.copy");
  if (original.type === 'kubernetes.io/service-account-token')
    return unusable(
      entry,
      grant,
      "is a service account's token",
      "Remove it from the NamespaceGrant's spec.copy",
    );
  return original;
}

function unusable(entry: CopyEntry, grant: string, problem: string, fix: string): Failure {
  return new Failure('CopyFailed', `NamespaceGrant/${grant} copies ${formatRef(entry)}, which ${problem}`, {
    fix,
  });
}

/** Only the content is copied. The original's labels and annotations would give the copy to its owner. */
export function copyContentOf({ metadata, spec, type, data }: KubeObject): object {
  return { metadata: { annotations: { [COPY_OF]: metadata.annotations?.[COPY_OF] } }, spec, type, data };
}

export async function writeCopy(
  original: KubeObject,
  live: KubeObject | undefined,
  namespace: string,
  kube: KubeClient,
): Promise<KubeObject> {
  const { apiVersion, kind, metadata, spec, type, data } = original;
  const annotations = { [COPY_OF]: keyOf(metadata) };
  const copy = {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace, annotations },
    spec,
    type,
    data,
  };
  const label = formatRef({ kind, name: metadata.name, namespace });
  // A restriction is overwritten whoever made it. A Secret may be the only place that has its value.
  if (kind === 'Secret' && live && !isCopy(live) && canonicalJson(live.data) !== canonicalJson(data)) {
    throw new Failure('CopyFailed', `${label} is not a copy, so it is not overwritten`, {
      fix: 'Delete it, or give it another name',
    });
  }
  try {
    const written = await makeEqual(copy, live, copyContentOf, kube);
    return kind === 'ResourceQuota' ? await enforceQuota(written, kube) : written;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    // A webhook's answer may quote the Secret in any form.
    const answer =
      kind === 'Secret' ? `the API server answered ${error.status} ${error.reason}` : error.message;
    throw new Failure('CopyFailed', `${label} can't be written: ${answer}`, {
      fix: "Check the namespace's quota, the cluster's admission policies and Fairlead's RBAC",
    });
  }
}

/** Admission goes by a quota's status, so a new one limits nothing until Kubernetes has counted. It recounts this. */
async function enforceQuota(quota: KubeObject, kube: KubeClient): Promise<KubeObject> {
  const firstStatus = (latest: KubeObject) => {
    const hard = valueAt(latest, 'spec', 'hard');
    if (!hard || valueAt(latest, 'status', 'hard')) return undefined;
    return { status: { hard, used: Object.fromEntries(Object.keys(hard).map((name) => [name, '0'])) } };
  };
  return (await guardedPatch(kube, quota, firstStatus, { ...AS_FAIRLEAD, subresource: 'status' })) ?? quota;
}
