import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { ImageUpdateAutomation } from '../../api/image-update-automation.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef, keyOf, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import type { ClusterReader } from './cluster.ts';
import type { Instance } from './instance.ts';

/** Whoever gives `--controllers=argocd` to an instance that does Flux's work may mean to add that controller. */
export async function abandonedObjectFindings(
  kube: ClusterReader,
  before: Instance | undefined,
  instance: Instance,
): Promise<Failure[]> {
  if (!before || servesOnlyArgo(before.flags.controllers) || !servesOnlyArgo(instance.flags.controllers))
    return [];
  const lists = await Promise.all(
    [Kustomization, HelmRelease, ImageUpdateAutomation].map((kind) =>
      unlessForbidden(unlessUnknownKind(kube.list(kind))),
    ),
  );
  const isHandled = scopeMatcher(instanceScope(before.flags, before.namespace));
  const names = lists.flatMap((list) => list?.filter(isHandled) ?? []).map((one) => formatRef(refOf(one)));
  if (names.length === 0) return [];
  const both = new Set([...before.flags.controllers, ...instance.flags.controllers]);
  const message = `the installed instance ${keyOf(before)} would stop reconciling ${shortList(names)}`;
  const fix = `Give --controllers=${[...both]} to keep them, or --force if you mean to stop that`;
  return [new Failure('ObjectsAbandoned', message, { fix })];
}
