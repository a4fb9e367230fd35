import { setMaxListeners } from 'node:events';
import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { kindOf } from '../../api/kinds.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { Semaphore } from '../../base/concurrency.ts';
import { formatRef, groupKindOf, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import { compareText } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { tryParse } from '../../runtime/observations.ts';
import { workloadTypes } from './load.ts';
import { type ObjectSummary, summarize } from './summary.ts';

const MAX_CONCURRENT_READS = 16;

export interface TreeNode extends ObjectRef {
  /** Set for Flux and Fairlead kinds, and for workloads. Other objects are not read. */
  summary?: ObjectSummary;
  /** Why the node is not expanded further. */
  note?: string;
  children: TreeNode[];
}

/** What an object has applied or generated, recursively. `compact` keeps only Flux and Fairlead kinds. */
export function loadInventoryTree(
  root: KubeObject,
  kube: KubeClient,
  { compact = false } = {},
): Promise<TreeNode> {
  // Every queued read listens on this signal.
  setMaxListeners(0, kube.signal);
  const reads = new Semaphore(MAX_CONCURRENT_READS);
  const expanded = new Set([formatRef(refOf(root))]);

  const expand = async (object: KubeObject): Promise<TreeNode> => {
    const { refs, remote, unknown } = contentsOf(object);
    const shown = refs.filter((ref) => !compact || kindOf(ref));
    shown.sort((a, b) => compareText(formatRef(a), formatRef(b)));
    const children = await Promise.all(shown.map((ref) => (remote ? leaf(ref) : visit(ref))));
    const note = unknown ?? (remote && 'applies to another cluster');
    return { ...refOf(object), summary: summarize(object), ...(note && { note }), children };
  };

  const visit = async (ref: ObjectRef): Promise<TreeNode> => {
    const type = kindOf(ref) ?? workloadTypes.find((it) => groupKindOf(it) === groupKindOf(ref));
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

function contentsOf(object: KubeObject): { refs: ObjectRef[]; remote?: true; unknown?: string } {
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
