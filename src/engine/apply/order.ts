import { groupBy } from '../../base/collections.ts';
import { CRD, groupKindOf, groupOf, type ObjectRef } from '../../base/objects.ts';
import { compareText } from '../../base/text.ts';

/** How many requests one owner sends at a time. */
export const MAX_CONCURRENT_REQUESTS = 4;

/** Flux's order of kinds. `*` stands for all that aren't listed. */
const kindOrder = [
  'CustomResourceDefinition',
  'Namespace',
  'ClusterRole',
  'ClusterClass',
  'RuntimeClass',
  'PriorityClass',
  'StorageClass',
  'VolumeSnapshotClass',
  'IngressClass',
  'GatewayClass',
  'ClusterRoleBinding',
  'ResourceQuota',
  'ServiceAccount',
  'Role',
  'RoleBinding',
  'ConfigMap',
  'Secret',
  'Service',
  'LimitRange',
  'Deployment',
  'StatefulSet',
  'CronJob',
  'PodDisruptionBudget',
  '*',
  'MutatingWebhookConfiguration',
  'ValidatingWebhookConfiguration',
];

const definitions = new Set([CRD, 'Namespace', 'rbac.authorization.k8s.io/ClusterRole']);

/** A stage is `awaited` if the next one needs its objects to be ready. */
export function inStages<T extends { ref: ObjectRef }>(
  items: readonly T[],
  customKinds: readonly string[],
): Array<{ items: T[]; awaited: boolean }> {
  const stageOf = ({ ref }: T) => {
    if (definitions.has(groupKindOf(ref))) return 0;
    if (ref.kind.endsWith('Class')) return 1;
    return customKinds.includes(groupKindOf(ref)) ? 2 : 3;
  };
  return [0, 1, 2, 3]
    .map((stage) => ({ items: items.filter((item) => stageOf(item) === stage), awaited: stage < 2 }))
    .filter((stage) => stage.items.length > 0);
}

/** In the order of Flux's inventory and events. */
export function inApplyOrder<T extends { ref: ObjectRef }>(
  items: readonly T[],
  customKinds: readonly string[] = [],
): T[] {
  return inStages(items, customKinds).flatMap((stage) => byKind(stage.items).flat());
}

/** In order, a batch for each kind: objects of one kind don't need each other, so they may go together. */
export function byKind<T extends { ref: ObjectRef }>(items: readonly T[]): T[][] {
  const sorted = items.toSorted((a, b) => compareRefs(a.ref, b.ref));
  return [...groupBy(sorted, ({ ref }) => groupKindOf(ref)).values()];
}

function compareRefs(a: ObjectRef, b: ObjectRef): number {
  return (
    rankOf(a.kind) - rankOf(b.kind) ||
    compareText(groupOf(a.apiVersion), groupOf(b.apiVersion)) ||
    compareText(a.kind, b.kind) ||
    compareText(a.namespace ?? '', b.namespace ?? '') ||
    compareText(a.name, b.name)
  );
}

function rankOf(kind: string): number {
  return kindOrder.indexOf(kindOrder.includes(kind) ? kind : '*');
}
