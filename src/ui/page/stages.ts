import type { Item, Link } from '../protocol.ts';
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

/** Grants, Alerts and the like carry no change. They get a card only when asked for, or failing. */
export function isAside(item: Item): boolean {
  return stageOf(item) === OTHER || item.kind === 'Receiver';
}

/** A root Kustomization applies nearly everything, so only what it applies further down the line is drawn. */
export function isDrawn({ relation, to }: Link, model: Model): boolean {
  const item = model.items.get(to);
  return relation !== 'applies' || (item !== undefined && stageOf(item) >= APPLY && !isAside(item));
}
