import { Application } from '../../../api/application.ts';
import { otherNamespacesOf, targetNamespaceOf } from '../../../api/application-refs.ts';
import { ApplicationReport } from '../../../api/application-report.ts';
import { Grant } from '../../../api/grant.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { unlessInvalid } from '../../../base/failure.ts';
import { isDnsLabel, type KubeObject } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { type ListedType, loadSnapshot, type SnapshotRequest } from '../load.ts';
import type { ClusterSnapshot } from '../snapshot.ts';

type Scope = Pick<SnapshotRequest, 'namespaces' | 'everywhere'>;

/** What `updatesOf` reads for the Applications in some namespaces, or for the one that is named. */
export function updatesRequest(scope: Scope, name?: string): SnapshotRequest & { types: ListedType[] } {
  const reports = name ? { ...ApplicationReport, fieldSelector: `metadata.name=${name}` } : ApplicationReport;
  return { ...scope, types: [reports, { ...ImageUpdater, everywhere: true }, Grant] };
}

/** Where ImageUpdaters select Applications. A pattern takes a list of the whole cluster. */
export function scopeOfUpdaters(objects: readonly KubeObject[]): Scope {
  const scopes = objects.flatMap((object) => {
    const updater = tryParse(ImageUpdater, object);
    const read = (it: ImageUpdater) => ({
      own: targetNamespaceOf(it),
      others: otherNamespacesOf(it).exactNames,
    });
    return (updater && unlessInvalid(() => read(updater))) ?? [];
  });
  return {
    namespaces: [...new Set(scopes.flatMap(({ own, others = [] }) => [own, ...others]))].filter(isDnsLabel),
    everywhere: scopes.some(({ others }) => !others),
  };
}

/** The Applications that these ImageUpdaters may select, with their reports. */
export function loadSelected(kube: KubeClient, updaters: readonly KubeObject[]): Promise<ClusterSnapshot> {
  const request = updatesRequest(scopeOfUpdaters(updaters));
  return loadSnapshot(kube, { ...request, types: [Application, ...request.types] });
}
