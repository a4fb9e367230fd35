import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { kindOf } from '../../api/kinds.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { Semaphore } from '../../base/concurrency.ts';
import { groupOf, type KubeObject, labelOf, type ObjectRef, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { refTo } from './actions.ts';
import { workloadTypes } from './load.ts';
import { parsed } from './snapshot.ts';
import { type Summary, summarize } from './summary.ts';

const READS_AT_ONCE = 16;

export interface TreeNode extends ObjectRef {
  /** Of our own kinds and of workloads. Other objects are not read. */
  summary?: Summary;
  /** Why there is no more to tell of it. */
  note?: string;
  children: TreeNode[];
}

/** What an object has applied or made, and what those have in turn. `compact` keeps only our own kinds. */
export function treeOf(root: KubeObject, kube: KubeClient, { compact = false } = {}): Promise<TreeNode> {
  const reads = new Semaphore(READS_AT_ONCE);
  const expanded = new Set([labelOf(refOf(root))]);

  const expand = async (object: KubeObject): Promise<TreeNode> => {
    const { refs, remote, unknown } = contentsOf(object);
    const shown = refs.filter((ref) => !compact || kindOf(ref)).sort(byLabel);
    const children = await Promise.all(shown.map((ref) => (remote ? leaf(ref) : visit(ref))));
    const note = unknown ?? (remote && 'applies to another cluster');
    return { ...refOf(object), summary: summarize(object), ...(note && { note }), children };
  };

  const visit = async (ref: ObjectRef): Promise<TreeNode> => {
    const type = kindOf(ref) ?? workloadTypes.find((it) => isOfType(ref, it));
    if (!type) return leaf(ref);
    if (expanded.has(labelOf(ref))) return leaf(ref, 'is shown elsewhere in this tree');
    expanded.add(labelOf(ref));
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

function isOfType(ref: ObjectRef, { apiVersion, kind }: Omit<ObjectRef, 'name'>): boolean {
  return ref.kind === kind && groupOf(ref.apiVersion) === groupOf(apiVersion);
}

function byLabel(a: ObjectRef, b: ObjectRef): number {
  return labelOf(a) < labelOf(b) ? -1 : 1;
}

function contentsOf(object: KubeObject): { refs: ObjectRef[]; remote?: true; unknown?: string } {
  const kind = kindOf(object);
  if (kind === ArtifactGenerator) {
    const made = parsed(ArtifactGenerator, object)?.status.inventory ?? [];
    return { refs: made.map((name) => refTo(ExternalArtifact, name)) };
  }
  if (kind !== Kustomization && kind !== HelmRelease) return { refs: [] };
  const applier = kind === Kustomization ? parsed(Kustomization, object) : parsed(HelmRelease, object);
  if (!applier) return { refs: [], unknown: 'its spec is invalid, so its inventory was not read' };
  if (!applier.status.inventory) return { refs: [], unknown: 'has recorded no inventory' };
  return { refs: refsIn(applier.status.inventory), ...(applier.spec.kubeConfig && { remote: true }) };
}
