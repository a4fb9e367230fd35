import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, keyOf, refOf } from '../../../base/objects.ts';
import { isOwner } from '../../../engine/apply/ownership/inputs.ts';
import { parseReferent } from '../../../runtime/observations.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import { DeclaredCluster } from '../walk/cluster.ts';
import { lookupDeclared, type OwnerDefinition } from './definition.ts';
import {
  checkoutAsSource,
  grantedFiles,
  limitBuilds,
  onlineWalker,
  renderKustomization,
  sameSourceScope,
} from './kustomization.ts';
import { renderHelmRelease } from './release.ts';
import type { RenderedOwner } from './rendered-owner.ts';
import type { Workspace } from './workspace.ts';

/** `recursive` also renders the declared HelmReleases, and declared Kustomizations with the same source. */
export async function renderOwners(
  first: OwnerDefinition,
  outer: Workspace,
  recursive: boolean,
): Promise<RenderedOwner[]> {
  const cluster = new DeclaredCluster({ path: outer.path ?? '', bootstrapped: false });
  const lookup = lookupDeclared(cluster, first, outer.reader.lookup);
  const declared = () => [...cluster.declared.map(({ object }) => object), ...first.siblings];
  const tenancy = outer.tenancy.withDeclared(declared, lookup);
  const reader = outer.reader.withLookup(lookup, (namespace, to) =>
    tenancy.require({ ...objectIdOf(first.object), namespace }, to),
  );
  const workspace = { ...outer, reader, tenancy };
  if (first.object.kind === Kustomization.kind)
    await about(first.object, walkFrom(first, cluster, workspace, recursive));
  const builds = new Map(cluster.builds.map((build) => [keyOf(build.self.metadata), build]));
  const owners = new Map([[formatRef(refOf(first.object)), first.object]]);
  const results: RenderedOwner[] = [];
  // The map grows as it is read, so each owner comes after the one that declares it.
  for (const [label, object] of owners) {
    const build = builds.get(keyOf(object.metadata));
    if (object.kind === HelmRelease.kind) {
      // `--path` replaces only the files of the owner that the user named.
      const path = object === first.object ? workspace.path : undefined;
      results.push(await about(object, renderHelmRelease(object, { ...workspace, path })));
    } else if (build) {
      const rendered = await about(object, renderKustomization(object, build, workspace));
      results.push(rendered);
      for (const child of recursive && !rendered.remote ? rendered.objects.filter(isOwner) : []) {
        if (!owners.has(formatRef(refOf(child)))) owners.set(formatRef(refOf(child)), child);
      }
      limitBuilds(owners.size);
    } else {
      // The walk also skips an invalid Kustomization, which is an error.
      parseReferent(Kustomization, object);
      workspace.notes.add(`${label} has another source, and is not built`);
    }
  }
  return results;
}

async function walkFrom(
  { object, files }: OwnerDefinition,
  cluster: DeclaredCluster,
  workspace: Workspace,
  recursive: boolean,
): Promise<void> {
  const self = parseResource(Kustomization, object);
  const { reader, path = self.spec.path } = workspace;
  const walker = onlineWalker(reader, await workspace.tenancy.allowsRemoteBases(self.metadata.namespace));
  const source = await grantedFiles(self, files ?? (await checkoutAsSource(self, workspace)), workspace);
  cluster.add(await walker.build({ ...self, spec: { ...self.spec, path } }, source, reader));
  if (recursive && !self.spec.kubeConfig)
    await walker.descend(cluster, sameSourceScope(self, files, workspace));
}

/** Names the owner in a Failure. */
function about<T>(owner: KubeObject, step: Promise<T>): Promise<T> {
  return step.catch((error: unknown) =>
    Promise.reject(error instanceof Failure ? error.wrap(formatRef(refOf(owner))) : error),
  );
}
