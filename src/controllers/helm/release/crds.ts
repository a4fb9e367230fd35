/** Applies the CRDs of a chart's crds folders, which are no part of the release. */
import { wantsToAdopt } from '../../../api/annotations.ts';
import { releaseLabels } from '../../../api/generated-chart.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { canI } from '../../../engine/apply/access-review.ts';
import { HELM_CONTROLLER, helmConventions } from '../../../engine/apply/conventions.ts';
import { untilUsable } from '../../../engine/apply/health/health.ts';
import { credibleClaims } from '../../../engine/apply/ownership/claims.ts';
import { OwnershipConflict } from '../../../engine/apply/ownership/ownership-check.ts';
import { withObjectErrors } from '../../../engine/apply/ssa/errors.ts';
import { prepareObjects } from '../../../engine/apply/ssa/prepare.ts';
import { createIfAbsent, unlessConflict } from '../../../engine/apply/ssa/write.ts';
import { crdPolicy } from '../../../engine/render/helm/crds.ts';
import { admitObjects, takeOverFields } from './objects.ts';
import type { Release } from './release.ts';
import type { DeployVerb } from './state.ts';

const MAX_CONCURRENT_CRDS = 4;

/** As in Flux, `Create` also upgrades the existing CRDs if the release is applied on the server. */
export async function applyCrds(crds: KubeObject[], verb: DeployVerb, serverSide: boolean, release: Release) {
  const policy = crdPolicy(release.spec, verb);
  if (policy === 'Skip' || crds.length === 0) return;
  const { kube } = release.target;
  const fieldManager = HELM_CONTROLLER;
  const write = async (objects: KubeObject[], how: (crd: KubeObject) => Promise<KubeObject | undefined>) => {
    const desired = await prepareObjects(objects, releaseLabels(release.ctx.self), kube);
    const written = await mapLimited(desired, MAX_CONCURRENT_CRDS, async ({ ref, object }) => ({
      ref,
      live: await withObjectErrors(ref, () => how(object)),
    }));
    const changed = written.filter(({ live }) => live);
    await untilUsable(changed, release);
  };
  const apply = async (crd: KubeObject) => (await kube.apply(crd, { fieldManager, force: true })).object;
  if (policy === 'CreateReplace') {
    await takeOverFields(await admitObjects(crds.map(refOf), release), ['helm'], release);
    return write(crds, apply);
  }
  const missing = await missingCrds(crds, kube);
  if (!serverSide) return write(missing, (crd) => unlessConflict(() => kube.create(crd, { fieldManager })));
  await write(missing, (crd) => createIfAbsent(crd, { kube, conventions: helmConventions }));
  const existing = crds.filter((crd) => !missing.includes(crd));
  await write(await upgradableCrds(existing, release), apply);
}

/** Uses discovery, because a tenant may be allowed to use a CRD that it can neither read nor write. */
async function missingCrds(crds: KubeObject[], kube: KubeClient): Promise<KubeObject[]> {
  const served = new Set<string>();
  for (const group of new Set(crds.map(({ spec }) => String(valueAt(spec, 'group'))))) {
    for (const { plural } of await kube.discover(group)) served.add(`${plural}.${group}`);
  }
  return crds.filter(({ metadata }) => !served.has(metadata.name));
}

/** A CRD that someone else looks after fails nothing, since `Create` only asks that it exists. */
async function upgradableCrds(crds: KubeObject[], release: Release): Promise<KubeObject[]> {
  const obstacles = await mapLimited(crds, MAX_CONCURRENT_CRDS, (crd) =>
    whyNotUpgradable(refOf(crd), release),
  );
  const left = obstacles.filter((why) => why !== undefined);
  if (left.length > 0)
    release.ctx.event(
      'Normal',
      'CRDsNotUpgraded',
      `Some CRDs are left as they are: ${shortList(left, 5, '; ')}`,
    );
  return crds.filter((_, index) => obstacles[index] === undefined);
}

async function whyNotUpgradable(ref: ObjectRef, release: Release): Promise<string | undefined> {
  for (const verb of ['patch', 'get'])
    if (!(await canI(release.target.kube, verb, ref)))
      return `the service account may not ${verb} ${formatRef(ref)}`;
  try {
    const [live] = await admitObjects([ref], release);
    if (!live || wantsToAdopt(release.self)) return undefined;
    // Also within one tenant: the chart's copy may be older, and its schema would drop fields of stored objects.
    const keeper = (await credibleClaims(live, release)).find(({ labelled }) => labelled);
    return keeper && `${formatRef(ref)} belongs to ${formatRef(keeper.owner)}`;
  } catch (error) {
    if (error instanceof OwnershipConflict) return error.message;
    throw error;
  }
}
