import type { Kustomization } from '../../api/kustomization.ts';
import { fingerprint } from '../../base/digest.ts';
import { type ObjectRef, refOf } from '../../base/objects.ts';
import type { Applier } from '../../engine/apply/applier.ts';
import { ownerLabels } from '../../engine/apply/conventions.ts';
import { isFluxItself, lostLockdown } from '../../engine/apply/flux.ts';
import { type Desired, prepare } from '../../engine/apply/ssa/prepare.ts';
import {
  type Build,
  type BuildInputs,
  type BuildRequest,
  isCurrent,
} from '../../engine/render/kustomize/build.ts';
import { reportIgnored } from './ignored.ts';
import { requestAfterApplying } from './request.ts';
import type { Services } from './services.ts';

export interface Built {
  inputs: BuildInputs;
  objects: Desired[];
  /** Of all the objects. */
  digest: string;
  refs: readonly ObjectRef[];
  /** The parts of Flux that were left out. */
  withheld: readonly ObjectRef[];
}

/** A Kustomization's objects, as they will be sent. */
export async function buildDesired(
  self: Kustomization,
  request: BuildRequest,
  { ctx, target, state }: Applier<Kustomization['status']>,
  { builder, flags }: Services,
): Promise<Built> {
  const render = (asked: BuildRequest) =>
    ctx.step('BuildFailed', () => builder.build({ ...asked, namespace: ctx.self.namespace }, ctx.signal));
  const withOwnVariables = async (first: Build) => {
    const next = await requestAfterApplying(first.objects, self, request.tree, ctx);
    return !next || isCurrent(first.inputs, next) ? first : render(next);
  };
  const first = await render(request);
  // The rest of the new spec may be what makes those variables work, and only the first build can apply that.
  const built = target.cluster ? first : await withOwnVariables(first).catch(() => first);

  const flux = target.cluster ? [] : built.objects.filter((object) => isFluxItself(object, built.objects));
  const lockdown = flags.ignoreFluxLockdown ? undefined : lostLockdown(flux, ctx.tenancy);
  if (lockdown) throw lockdown;
  const objects = await prepare(
    built.objects.filter((object) => !flux.includes(object)),
    ownerLabels(ctx.self, state.conventions),
    target.kube,
  );
  reportIgnored(built, objects, ctx);
  return {
    objects,
    inputs: built.inputs,
    digest: `sha256:${fingerprint(objects.map((desired) => desired.digest))}`,
    refs: objects.map(({ ref }) => ref),
    withheld: flux.map(refOf),
  };
}
