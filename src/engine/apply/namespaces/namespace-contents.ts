import { TENANT_REPORT_NAME, TenantReport } from '../../../api/tenant-report.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { groupKindOf, type KubeObject } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { MAX_CONCURRENT_REQUESTS } from '../order.ts';
import { GRANT_BINDINGS } from './bindings.ts';
import { isCopy } from './copies.ts';

const events = new Set(['Event', 'events.k8s.io/Event']);

/** What Kubernetes and Fairlead put in every namespace. */
const defaultObjects = new Set([
  'ServiceAccount default',
  'ConfigMap kube-root-ca.crt',
  `${groupKindOf(TenantReport)} ${TENANT_REPORT_NAME}`,
  ...GRANT_BINDINGS.map((name) => `rbac.authorization.k8s.io/RoleBinding ${name}`),
]);

interface NamespaceContents {
  /** Being deleted, or left to the garbage collector by an owner that is gone. */
  terminating: KubeObject[];
  staying: KubeObject[];
}

/** What deleting a namespace would also delete. Throws if any kind can't be listed. */
export async function listNamespaceContents(namespace: string, kube: KubeClient): Promise<NamespaceContents> {
  const kinds = (await kube.discover()).filter(
    (type) =>
      type.namespaced &&
      ['list', 'delete'].every((verb) => type.verbs.includes(verb)) &&
      !events.has(groupKindOf(type)),
  );
  const all = (
    await mapLimited(kinds, MAX_CONCURRENT_REQUESTS, (type) =>
      kube.list(type, { namespace, metadataOnly: true }),
    )
  ).flat();
  const uids = new Set(all.map(({ metadata }) => metadata.uid));
  const services = new Set(
    all.filter((object) => groupKindOf(object) === 'Service').map(({ metadata }) => metadata.name),
  );
  const contents: NamespaceContents = { terminating: [], staying: [] };
  for (const object of all) {
    const { name, deletionTimestamp, ownerReferences = [] } = object.metadata;
    if (defaultObjects.has(`${groupKindOf(object)} ${name}`) || isCopy(object)) continue;
    const isOrphan =
      groupKindOf(object) === 'Endpoints'
        ? !services.has(name)
        : ownerReferences.length > 0 && !ownerReferences.some(({ uid }) => uids.has(uid));
    (deletionTimestamp || isOrphan ? contents.terminating : contents.staying).push(object);
  }
  return contents;
}
