import { setMaxListeners } from 'node:events';
import { Application } from '../../api/application.ts';
import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { kindOf } from '../../api/kinds.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { getOrInsert } from '../../base/collections.ts';
import { Semaphore } from '../../base/concurrency.ts';
import { formatRef, groupKindOf, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import { compareText } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { tryParse } from '../../runtime/observations.ts';
import { deploysHere, isApplication, resourcesOf } from './applications/argo-status.ts';
import { loadSelected, updatesRequest } from './applications/load.ts';
import { applicationsOf } from './applications/updater.ts';
import { loadSnapshot, workloadTypes } from './load.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';
import { type ObjectSummary, summarize } from './summary.ts';

const MAX_CONCURRENT_READS = 16;

export interface TreeNode extends ObjectRef {
  /** Set for Flux and Fairlead kinds, Applications and workloads. Other objects are not read. */
  summary?: ObjectSummary;
  /** Why the node is not expanded further. */
  note?: string;
  children: TreeNode[];
}

/** What an object has applied or generated, recursively, or an ImageUpdater's Applications. `compact` keeps only Flux and Fairlead kinds, and Applications. */
export function loadInventoryTree(
  root: KubeObject,
  kube: KubeClient,
  { compact = false } = {},
): Promise<TreeNode> {
  // Every queued read listens on this signal.
  setMaxListeners(0, kube.signal);
  const reads = new Semaphore(MAX_CONCURRENT_READS);
  const expanded = new Set([formatRef(refOf(root))]);
  const reports = new Map<string, Promise<ClusterSnapshot>>();
  const reportsIn = (namespace: string) =>
    getOrInsert(reports, namespace, () => loadSnapshot(kube, updatesRequest({ namespaces: [namespace] })));

  const expand = async (object: KubeObject): Promise<TreeNode> => {
    // Below another root, its Applications would be taken from the owners that apply them.
    const isUpdater = object === root && kindOf(object) === ImageUpdater;
    const { refs, remote, unknown } = isUpdater ? await selectedBy(object, kube) : contentsOf(object);
    const snapshot = isApplication(object) ? await reportsIn(objectIdOf(object).namespace) : undefined;
    const shown = refs.filter((ref) => !compact || kindOf(ref) || isApplication(ref));
    shown.sort((a, b) => compareText(formatRef(a), formatRef(b)));
    const children = await Promise.all(shown.map((ref) => (remote ? leaf(ref) : visit(ref))));
    const note = unknown ?? (remote && 'applies to another cluster');
    return { ...refOf(object), summary: summarize(object, snapshot), ...(note && { note }), children };
  };

  const visit = async (ref: ObjectRef): Promise<TreeNode> => {
    const type =
      kindOf(ref) ?? [Application, ...workloadTypes].find((it) => groupKindOf(it) === groupKindOf(ref));
    if (!type) return leaf(ref);
    if (expanded.has(formatRef(ref))) return leaf(ref, 'is shown elsewhere in this tree');
    expanded.add(formatRef(ref));
    try {
      const object = await reads.run(() => kube.get({ ...ref, apiVersion: type.apiVersion }), kube.signal);
      return object ? await expand(object) : leaf(ref, "doesn't exist");
    } catch (error) {
      if (hasStatus(error, 403)) return leaf(ref, 'you may not read it');
      throw error;
    }
  };
  return expand(root);
}

function leaf(ref: ObjectRef, note?: string): TreeNode {
  return { ...ref, ...(note && { note }), children: [] };
}

interface Contents {
  refs: ObjectRef[];
  remote?: true;
  unknown?: string;
}

async function selectedBy(updater: KubeObject, kube: KubeClient): Promise<Contents> {
  const snapshot = await loadSelected(kube, [updater]);
  const refs = applicationsOf(objectIdOf(updater), snapshot).map(refOf);
  const isPartial = snapshot.coverage.forbidden.some(({ kind }) => kind === Application.kind);
  return { refs, ...(isPartial && { unknown: 'may also handle Applications that you may not list' }) };
}

function contentsOf(object: KubeObject): Contents {
  if (isApplication(object))
    return { refs: resourcesOf(object), ...(!deploysHere(object) && { remote: true }) };
  const kind = kindOf(object);
  if (kind === ArtifactGenerator) {
    const made = tryParse(ArtifactGenerator, object)?.status.inventory ?? [];
    return { refs: made.map((name) => refTo(ExternalArtifact, name)) };
  }
  if (kind !== Kustomization && kind !== HelmRelease) return { refs: [] };
  const applier = kind === Kustomization ? tryParse(Kustomization, object) : tryParse(HelmRelease, object);
  if (!applier) return { refs: [], unknown: 'its spec is invalid, so its inventory was not read' };
  if (!applier.status.inventory) return { refs: [], unknown: 'has recorded no inventory' };
  return { refs: refsIn(applier.status.inventory), ...(applier.spec.kubeConfig && { remote: true }) };
}
