import type { Item, ItemLink } from '../protocol.ts';
import type { Model } from './model.ts';

/** The graph's columns, in the order that a new image passes them. */
export const stages = [
  { title: 'Registry', kinds: ['Image', 'ImageRepository'] },
  { title: 'Policy', kinds: ['ImagePolicy'] },
  { title: 'Commit', kinds: ['ImageUpdateAutomation', 'ImageUpdater', 'Receiver'] },
  {
    title: 'Source',
    kinds: ['GitRepository', 'OCIRepository', 'HelmRepository', 'Bucket', 'ConfigMap', 'Secret'],
  },
  { title: 'Artifact', kinds: ['HelmChart', 'ArtifactGenerator', 'ExternalArtifact'] },
  { title: 'Apply', kinds: ['Kustomization', 'HelmRelease', 'Application'] },
  { title: 'Workload', kinds: ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job'] },
  { title: 'Other', kinds: [] },
];

const stageByKind = new Map(stages.flatMap(({ kinds }, stage) => kinds.map((kind) => [kind, stage])));
const OTHER = stages.length - 1;
export const APPLY = stageOf({ kind: 'Kustomization' });
export const WORKLOAD = stageOf({ kind: 'Deployment' });

export function stageOf({ kind }: Pick<Item, 'kind'>): number {
  return stageByKind.get(kind) ?? OTHER;
}

/** Grants, Alerts and the like are outside the pipeline. They get a card only if requested or failing. */
export function isAuxiliary(item: Item): boolean {
  return stageOf(item) === OTHER || item.kind === 'Receiver';
}

/** A root Kustomization applies nearly everything, so `applies` is drawn only to owners and workloads. */
export function isDrawn({ relation, to }: ItemLink, model: Model): boolean {
  const item = model.items.get(to);
  return relation !== 'applies' || (item !== undefined && stageOf(item) >= APPLY && !isAuxiliary(item));
}
