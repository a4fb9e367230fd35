/** The list in a NamespaceGrant's status is the only evidence of which requester a namespace belongs to. */
import { type GrantedNamespace, NamespaceGrant } from '../../../api/namespace-grant.ts';
import { parseResource } from '../../../api/parse.ts';
import { canonicalJson } from '../../../base/digest.ts';
import type { KubeObject, ObjectRef } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';

export function namespaceRef(name: string): ObjectRef {
  return { apiVersion: 'v1', kind: 'Namespace', name };
}

export function readNamespace(name: string, kube: KubeClient): Promise<KubeObject | undefined> {
  return kube.get(namespaceRef(name), { metadataOnly: true });
}

/** Edits the list at its resourceVersion, so limits hold across instances. False if the grant is deleted. */
export async function editGrantRecords(
  name: string,
  kube: KubeClient,
  edit: (records: readonly GrantedNamespace[]) => readonly GrantedNamespace[],
): Promise<boolean> {
  const change = (latest: KubeObject) => {
    if (latest.metadata.deletionTimestamp) return undefined;
    const { namespaces: before } = parseResource(NamespaceGrant, latest).status;
    const namespaces = edit(before ?? []);
    return canonicalJson(namespaces) === canonicalJson(before) ? undefined : { status: { namespaces } };
  };
  const grant = await kube.get({ apiVersion: NamespaceGrant.apiVersion, kind: NamespaceGrant.kind, name });
  const options = { subresource: 'status', fieldManager: 'fairlead' };
  const stored = grant && (await guardedPatch(kube, grant, change, options));
  return stored !== undefined && !stored.metadata.deletionTimestamp;
}

/** Whether a record is for this namespace, not an earlier one of the same name. No UID means being created. */
function isRecordOf(record: GrantedNamespace, namespace: KubeObject | undefined): boolean {
  return (
    namespace?.metadata.name === record.name &&
    (record.uid ?? namespace.metadata.uid) === namespace.metadata.uid
  );
}

/** Drops each of `candidates` whose namespace the API server confirms is gone. */
export async function dropStaleRecords(
  grant: string,
  candidates: readonly GrantedNamespace[],
  kube: KubeClient,
): Promise<void> {
  const gone = new Set<string>();
  for (const record of candidates) {
    if (!isRecordOf(record, await readNamespace(record.name, kube))) gone.add(canonicalJson(record));
  }
  if (gone.size > 0)
    await editGrantRecords(grant, kube, (records) =>
      records.filter((record) => !gone.has(canonicalJson(record))),
    );
}
