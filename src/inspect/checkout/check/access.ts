import { GitRepository } from '../../../api/git-repository.ts';
import { findKind } from '../../../api/kinds.ts';
import { Failure } from '../../../base/failure.ts';
import { restrictTree } from '../../../base/file-tree.ts';
import { inScope, type PathScope } from '../../../base/paths.ts';
import { readsHold } from '../../../engine/render/kustomize/inputs.ts';
import { followedBranch } from '../../../engine/writeback/destinations.ts';
import type { Reference } from '../../../runtime/access/decide.ts';
import { refusal } from '../../../runtime/access/refusal.ts';
import type { Follower } from '../walk/automations.ts';
import { isUnknown } from '../walk/unknown.ts';
import type { World } from '../walk/world.ts';
import type { Findings } from './findings.ts';
import { type Link, partyOf } from './links.ts';

/** Undefined where the checkout doesn't tell one of the namespaces. */
export function scopeOf(reference: Reference, world: World): PathScope | 'denied' | undefined {
  const namespaces = [reference.from.namespace, reference.to.namespace];
  if (namespaces.includes('') || isUnknown([namespaces, reference.to.name])) return undefined;
  if (reference.from.namespace === reference.to.namespace) return 'all';
  const decision = world.decide(reference);
  return decision.allowed ? decision.paths : 'denied';
}

/** Reports the references that tenancy would refuse, and the builds that read outside their Grant. */
export function checkAccess(links: readonly Link[], world: World, findings: Findings): void {
  const buildsByOwner = new Map(world.cluster.builds.map((build) => [build.owner?.object, build]));
  for (const { from, to, use, at, bond } of links) {
    const reference = { from: partyOf(from), to, use };
    // A wildcard asks for whatever it may have.
    const scope = to.name === '*' ? undefined : scopeOf(reference, world);
    if (scope === 'denied') {
      const isHere = world.find(findKind(to.kind) ?? { group: '', kind: to.kind }, to) !== undefined;
      // Its owner's consent is declared wherever the target is.
      const severity = isHere || world.settings.referencesClosed ? 'error' : 'note';
      findings.on(from, at, severity, refusal(reference, world.settings));
    }
    const build = bond === 'source' ? buildsByOwner.get(from.object) : undefined;
    if (!build || build.outcome instanceof Failure || !scope || scope === 'denied') continue;
    try {
      const refuse = (path: string) => refusal(reference, world.settings, path);
      readsHold(build.outcome.inputs.reads, restrictTree(build.source.tree, scope, refuse));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      findings.on(from, ['spec', 'path'], 'error', error);
    }
  }
}

/** Reports an automation that may write to its repository, but not to its path or its branch. */
export function checkWriteAccess(
  { automation, source, path }: Follower,
  world: World,
  findings: Findings,
): void {
  if (!automation) return;
  const to = { ...source, namespace: source.namespace ?? '' };
  const reference: Reference = { from: partyOf(automation), to, use: 'write' };
  if (scopeOf(reference, world) === 'denied') return;

  const { git } = automation.resource.spec;
  const repository = world.get(GitRepository, source)?.resource;
  const ownBranch = repository && followedBranch(repository.spec.ref ?? {});
  const branch = git?.push?.branch || followedBranch(git?.checkout?.ref ?? repository?.spec.ref ?? {});
  const pushing = repository && branch ? { ...reference, push: { branch, ownBranch } } : reference;
  const scope = scopeOf(pushing, world);
  if (scope === 'denied') findings.on(automation, ['spec', 'git'], 'error', refusal(pushing, world.settings));
  else if (scope && !inScope(path, scope)) {
    findings.on(automation, ['spec', 'update', 'path'], 'error', refusal(pushing, world.settings, path));
  }
}
