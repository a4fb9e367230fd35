import { isSuspended } from '../../../api/common-fields.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { Blocker } from './blocker.ts';
import { artifactOf } from './lag.ts';
import type { OwnerRegistry } from './registry.ts';
import { branchOf, type SupplyNode } from './supply-graph.ts';

/** The commit that a GitRepository last fetched from its branch. */
export interface SourceCommit {
  node: SupplyNode;
  object: KubeObject;
  branch: string;
  revision: string;
  lastUpdateTime: string;
}

export function fetchesAmong(nodes: Iterable<SupplyNode>): SourceCommit[] {
  return [...nodes].flatMap((node) => {
    const { object } = node;
    const [branch, artifact] = [branchOf(object), artifactOf(object)];
    if (!object || !branch || !artifact || isSuspended(object)) return [];
    return [{ node, object, branch, revision: artifact.revision, lastUpdateTime: artifact.lastUpdateTime }];
  });
}

/** A GitRepository lags if one of `others` follows the same branch and has a newer commit. It is then asked to fetch. */
export function lagOfFetch(
  fetch: SourceCommit,
  others: readonly SourceCommit[],
  registry: OwnerRegistry,
): Blocker | undefined {
  const { node, object, branch, revision, lastUpdateTime } = fetch;
  const newer = others.find(
    (other) =>
      other.revision !== revision && other.branch === branch && other.lastUpdateTime >= lastUpdateTime,
  );
  if (!newer) return undefined;
  // Times are in whole seconds, so either may be the one that is behind.
  for (const { ref } of [node, newer.node]) registry.expedite(ref, [revision, newer.revision].sort().join());
  const ready = storedCondition(object, 'Ready');
  const since = Date.parse(ready?.lastTransitionTime ?? '');
  return ready?.status === 'False'
    ? { ref: node.ref, cause: 'failure', since }
    : { ref: node.ref, cause: 'working' };
}
