/** The list in a NamespaceGrant's status is the only evidence of whom a namespace was made for. */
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

/** Edits the list under the grant's version, so that a limit also holds between instances. False if the grant is gone. */
export async function editRecords(
  name: string,
  kube: KubeClient,
  edit: (records: readonly GrantedNamespace[]) => readonly GrantedNamespace[],
): Promise<boolean> {
  const change = (latest: KubeObject) => {
    const { namespaces: before = [] } = parseResource(NamespaceGrant, latest).status;
    const namespaces = edit(before);
    return canonicalJson(namespaces) === canonicalJson(before) ? undefined : { status: { namespaces } };
  };
  const grant = await kube.get({ apiVersion: NamespaceGrant.apiVersion, kind: NamespaceGrant.kind, name });
  const options = { subresource: 'status', fieldManager: 'fairlead' };
  return grant !== undefined && (await guardedPatch(kube, grant, change, options)) !== undefined;
}

/** Whether a record is about this namespace, and not an earlier one of its name. One with no UID is still being made. */
export function isRecordOf(record: GrantedNamespace, namespace: KubeObject | undefined): boolean {
  return (
    namespace?.metadata.name === record.name &&
    (record.uid ?? namespace.metadata.uid) === namespace.metadata.uid
  );
}

/** Drops those of `suspects` whose namespace, by the API server's word, is gone. */
export async function dropGone(
  grant: string,
  suspects: readonly GrantedNamespace[],
  kube: KubeClient,
): Promise<void> {
  const gone = new Set<string>();
  for (const record of suspects) {
    if (!isRecordOf(record, await readNamespace(record.name, kube))) gone.add(canonicalJson(record));
  }
  if (gone.size > 0)
    await editRecords(grant, kube, (records) => records.filter((record) => !gone.has(canonicalJson(record))));
}
