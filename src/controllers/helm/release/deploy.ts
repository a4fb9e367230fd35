/** The actions that make a revision: install, upgrade and rollback. */

import { releaseLabels } from '../../../api/generated-chart.ts';
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { valueAt } from '../../../base/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { HELM_CONTROLLER, helmConventions } from '../../../engine/apply/conventions.ts';
import { untilUsable } from '../../../engine/apply/health/health.ts';
import { idOf, withoutRefs } from '../../../engine/apply/inventory.ts';
import { withObjectErrors } from '../../../engine/apply/ssa/errors.ts';
import { prepareObjects } from '../../../engine/apply/ssa/prepare.ts';
import { createIfAbsent } from '../../../engine/apply/ssa/write.ts';
import type { Chart } from '../../../engine/render/helm/charts/chart.ts';
import { crdPolicy, crdsOf } from '../../../engine/render/helm/crds.ts';
import { actionTimeoutMs, helmFlags, usesServerSideApply } from '../../../engine/render/helm/driver/flags.ts';
import { ProxyFilter } from '../../../engine/render/helm/driver/proxy-filter.ts';
import { isHook } from '../../../engine/render/helm/manifest.ts';
import { postRender } from '../../../engine/render/helm/post-render.ts';
import { checkValuesSchemas } from '../../../engine/render/helm/schema.ts';
import type { Values } from '../../../engine/render/helm/values/merge.ts';
import { Superseded } from '../../../runtime/context.ts';
import { adoptedUids, type DeletionOptions, hideProtectedObjects, remediationOptions } from './deletion.ts';
import { injectHealthConditions } from './health.ts';
import { admitHooks, admitObjects, asHelmApplies, hasOwnerLabels, takeOverHelmFields } from './objects.ts';
import { type ObservedRelease, objectsOfRecord } from './observe.ts';
import type { Release } from './release.ts';
import { runHelmAction } from './run-action.ts';
import type { DeployVerb } from './state.ts';

export interface DeployRequest {
  verb: DeployVerb;
  chart: Chart;
  values: Values;
  observed: ObservedRelease;
  /** An interrupted install still holds the release name. */
  resumes: boolean;
}

export async function deployRelease(release: Release, request: DeployRequest): Promise<void> {
  const { spec, self, ctx, applier } = release;
  const { verb, chart, values, observed } = request;
  if (!spec[verb]?.disableSchemaValidation) checkValuesSchemas(chart);
  const crds = await crdsOf(chart, values);
  await applyCrds(crds, crdPolicy(spec, verb), release);

  const serverSide = usesServerSideApply(verb, spec, observed.latest?.applyMethod);
  const filter = new ProxyFilter(release.target.kube);
  let applied: readonly ObjectRef[] | undefined;
  const beforeApplying = async (rendered: KubeObject[]) => {
    const objects = await postRender(rendered, self, ctx.signal);
    const nonHooks = await asHelmApplies(
      objects.filter((object) => !isHook(object)),
      release,
    );
    const refs = nonHooks.map(refOf);
    const staying = [...refs, ...crds.map(refOf)];
    const before = [...release.inventory, ...observed.refs];
    applier.declare(
      staying,
      nonHooks.map((object) => ({ ref: refOf(object), object })),
    );
    await applier.beforeDropping(withoutRefs(observed.refs, staying));
    await admitObjects((await asHelmApplies(objects.filter(isHook), release)).map(refOf), release, filter);
    await prepareToApply(refs, before, serverSide, filter, release, { cause: 'prune', staying });
    // Avoids a deadlock: an owner in the chart would wait for us, while Helm waits for it to be ready.
    const awaited = [...applier.run.record.pending.values()].map(({ ref }) => ref);
    await filter.onApplied(awaited, () => void applier.noteWritten());
    applied = refs;
    // Recorded first: after a crash we must still know what may exist, and where its records are.
    release.recordInventory([...staying, ...before]);
    release.record({ storageNamespace: release.place.storageNamespace });
    await reportActionStart(verb, release);
    return objects;
  };
  const labels = Object.entries(releaseLabels(ctx.self)).map((pair) => pair.join('='));
  const replace =
    verb === 'install' && (request.resumes || spec.install?.replace || isOwnHistory(observed, release));
  const flags = helmFlags(verb, spec, serverSide, { labels: labels.join(','), replace });
  try {
    await runHelmAction(release, {
      verb,
      flags,
      filter,
      rendering: { chart, values, postRender: beforeApplying },
    });
    applier.markApplied(applied ?? []);
  } finally {
    if (applied) await applier.noteWritten();
  }
}

/** History that `keepHistory` kept from our own uninstall must not block the reinstall. */
function isOwnHistory({ latest }: ObservedRelease, release: Release): boolean {
  return latest?.entry.status === 'uninstalled' && hasOwnerLabels(latest.entry, release);
}

export async function rollBack(release: Release, to: ReleaseSnapshot): Promise<void> {
  const entries = await release.storage.list();
  const entry = entries.find(({ version }) => version === to.version);
  if (!entry) throw new Superseded();
  const record = await release.storage.read(entry);
  const { refs } = await objectsOfRecord(record, release);
  const serverSide = usesServerSideApply('rollback', release.spec, record.apply_method);
  const filter = new ProxyFilter(release.target.kube);
  await admitHooks(record, 'rollback', filter, release);
  const undone = entries.findLast(({ version }) => version > to.version);
  await prepareToApply(refs, release.inventory, serverSide, filter, release, {
    ...remediationOptions(undone, release),
    staying: refs,
  });
  release.recordInventory([...refs, ...release.inventory]);
  await reportActionStart('rollback', release);
  await runHelmAction(release, {
    verb: 'rollback',
    revision: to.version,
    flags: helmFlags('rollback', release.spec, serverSide),
    filter,
  });
}

export function reportActionStart(
  verb: 'install' | 'upgrade' | 'rollback' | 'test',
  { ctx, spec }: Release,
): Promise<void> {
  return ctx.progress(
    `Running '${verb}' action with timeout of ${formatDuration(actionTimeoutMs(verb, spec))}`,
  );
}

async function prepareToApply(
  refs: readonly ObjectRef[],
  before: readonly ObjectRef[],
  serverSide: boolean,
  filter: ProxyFilter,
  release: Release,
  reason: DeletionOptions & { staying: readonly ObjectRef[] },
): Promise<void> {
  const existing = await admitObjects(refs, release, filter);
  const known = new Set(before.map(idOf));
  for (const live of existing)
    if (!known.has(idOf(refOf(live)))) release.ctx.memory(adoptedUids).add(live.metadata.uid);
  if (serverSide) await takeOverHelmFields(existing, release);
  await hideProtectedObjects(withoutRefs(before, reason.staying), filter, release, reason);
  await injectHealthConditions(filter, refs, release);
}

async function applyCrds(
  crds: KubeObject[],
  policy: ReturnType<typeof crdPolicy>,
  release: Release,
): Promise<void> {
  if (policy === 'Skip' || crds.length === 0) return;
  const { kube } = release.target;
  const desired = await prepareObjects(
    policy === 'Create' ? await missingCrds(crds, kube) : crds,
    releaseLabels(release.ctx.self),
    kube,
  );
  if (policy === 'CreateReplace')
    await takeOverHelmFields(await admitObjects(crds.map(refOf), release), release);
  const write = async (crd: KubeObject) => {
    if (policy === 'CreateReplace')
      return (await kube.apply(crd, { fieldManager: HELM_CONTROLLER, force: true })).object;
    return createIfAbsent(crd, { kube, conventions: helmConventions });
  };
  const written = await mapLimited(desired, 4, async ({ ref, object }) => ({
    ref,
    live: await withObjectErrors(ref, () => write(object)),
  }));
  await untilUsable(
    written.filter(({ live }) => live),
    release,
  );
}

/** Uses discovery, because a tenant may be allowed to use a CRD that it can neither read nor write. */
async function missingCrds(crds: KubeObject[], kube: KubeClient): Promise<KubeObject[]> {
  const served = new Set<string>();
  for (const group of new Set(crds.map(({ spec }) => String(valueAt(spec, 'group'))))) {
    for (const { plural } of await kube.discover(group)) served.add(`${plural}.${group}`);
  }
  return crds.filter(({ metadata }) => !served.has(metadata.name));
}
