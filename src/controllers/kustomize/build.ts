import type { Kustomization } from '../../api/kustomization.ts';
import { fingerprint } from '../../base/digest.ts';
import { type ObjectRef, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { Applier } from '../../engine/apply/applier.ts';
import { ownerLabels } from '../../engine/apply/conventions.ts';
import { configuresFlux, isFluxItself, lockdownFailure } from '../../engine/apply/flux-installation.ts';
import { unpausableFailure, withFluxPaused } from '../../engine/apply/flux-pause.ts';
import { inApplyOrder } from '../../engine/apply/order.ts';
import { type DesiredObject, prepareObjects } from '../../engine/apply/ssa/prepare.ts';
import type { BuildInputs, BuildRequest } from '../../engine/render/kustomize/build.ts';
import { rebuildWithOwnVariables } from '../../engine/render/kustomize/build-request.ts';
import type { KustomizeServices } from './services.ts';

const IGNORED = 'ContentIgnored';
const MAX_WARNINGS = 20;

export interface KustomizationBuild {
  inputs: BuildInputs;
  objects: DesiredObject[];
  /** The digest of all the objects. */
  digest: string;
  refs: readonly ObjectRef[];
  /** The parts of Flux that were left out. */
  skippedFlux: readonly ObjectRef[];
}

/** A Kustomization's objects, as they will be sent. */
export async function buildDesired(
  self: Kustomization,
  request: BuildRequest,
  { ctx, target, state }: Applier<Kustomization['status']>,
  { builder, flags }: KustomizeServices,
): Promise<KustomizationBuild> {
  const laxSubstitution = !ctx.settings.gates.StrictPostBuildSubstitutions;
  const render = (asked: BuildRequest) =>
    ctx.step('BuildFailed', () =>
      builder.build({ ...asked, laxSubstitution, namespace: ctx.self.namespace }, ctx.signal),
    );
  const first = await render(request);
  const built = target.cluster ? first : await rebuildWithOwnVariables(first, self, request, ctx, render);

  // Another cluster may well run Flux.
  const local = target.cluster ? [] : built.objects;
  const flux = local.filter((object) => isFluxItself(object, local));
  const configuring = flags.ignoreFluxLockdown ? [] : local.filter((object) => configuresFlux(object, local));
  const failure = lockdownFailure(configuring, ctx.tenancy) ?? local.map(unpausableFailure).find(Boolean);
  if (failure) throw failure;
  const objects = await prepareObjects(
    target.cluster ? built.objects : local.filter((object) => !flux.includes(object)).map(withFluxPaused),
    ownerLabels(ctx.self, state.conventions),
    target.kube,
  );
  const warnings = [built, ...objects].flatMap(({ warnings = [] }) => warnings);
  // A condition gives one event, and none after a restart.
  if (warnings.length === 0) ctx.clearCondition(IGNORED);
  else ctx.condition(IGNORED, 'True', IGNORED, shortList(warnings, MAX_WARNINGS, '\n'), { warn: true });
  return {
    objects,
    inputs: built.inputs,
    digest: `sha256:${fingerprint(objects.map((desired) => desired.digest))}`,
    refs: inApplyOrder(objects, flags.customApplyStageKinds).map(({ ref }) => ref),
    skippedFlux: flux.map(refOf),
  };
}
