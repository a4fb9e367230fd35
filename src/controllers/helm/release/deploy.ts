/** The actions that make a revision: install, upgrade and rollback. */

import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { idOf, withoutRefs } from '../../../engine/apply/inventory.ts';
import type { Chart } from '../../../engine/render/helm/charts/chart.ts';
import { crdsOf } from '../../../engine/render/helm/crds.ts';
import { isHook, withoutHooks } from '../../../engine/render/helm/manifest.ts';
import { postRender } from '../../../engine/render/helm/post-render.ts';
import { type HelmVerb, helmFlags, usesServerSideApply } from '../../../engine/render/helm/runner/flags.ts';
import { HealthWait } from '../../../engine/render/helm/runner/health-wait.ts';
import { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { withValuesSchemas } from '../../../engine/render/helm/schema.ts';
import { Superseded } from '../../../runtime/context.ts';
import { describeAction } from './action-results.ts';
import { mayCancelWait } from './cancel-wait.ts';
import { applyCrds } from './crds.ts';
import { adoptedUids, type DeletionOptions, hideProtectedObjects, remediationOptions } from './deletion.ts';
import { besideOperator, pauseHelmWrites } from './flux-instance.ts';
import { injectHealth } from './health.ts';
import {
  admitHooks,
  admitObjects,
  asHelmApplies,
  hasOwnerLabels,
  ownerLabelList,
  takeOverFields,
} from './objects.ts';
import { type ObservedRelease, objectsOfRecord } from './observe.ts';
import type { Release } from './release.ts';
import { type ActionContext, runHelmAction } from './run-action.ts';
import type { DeployVerb } from './state.ts';

export async function deployRelease(verb: DeployVerb, chart: Chart, context: ActionContext): Promise<void> {
  const { release, wanted, facts, observed } = context;
  const { spec, self, ctx, applier } = release;
  const crds = await crdsOf(chart, wanted.values);
  const serverSide = usesServerSideApply(verb, spec, observed.latest?.applyMethod);
  await applyCrds(crds, verb, serverSide, release);

  const filter = new ProxyFilter(release.target.kube);
  const cancelable = mayCancelWait(verb, release) ? { wait: new HealthWait(), wanted } : undefined;
  let applied: readonly ObjectRef[] | undefined;
  const beforeApplying = async (rendered: KubeObject[]) => {
    const objects = besideOperator(await postRender(rendered, { ...self, spec }, ctx.signal), release);
    const nonHooks = await asHelmApplies(withoutHooks(objects), release);
    const refs = nonHooks.map(refOf);
    const staying = [...refs, ...crds.map(refOf)];
    const before = [...release.inventory, ...observed.refs];
    const writes = nonHooks.map((object) => ({ ref: refOf(object), object }));
    await applier.declareBuild(staying, writes);
    await applier.beforeDropping(withoutRefs(observed.refs, staying));
    const hooks = (await asHelmApplies(objects.filter(isHook), release)).map(refOf);
    await admitObjects(hooks, release, filter);
    cancelable?.wait.expect(refs, hooks);
    await injectHealth(filter, [...refs, ...hooks], release);
    await pauseHelmWrites(filter, [...refs, ...hooks], release);
    await prepareToApply(refs, before, serverSide, filter, release, { cause: 'prune', staying });
    // Avoids a deadlock: an owner in the chart would wait for us, while Helm waits for it to be ready.
    const awaited = [...applier.run.record.pending.values()].map(({ ref }) => ref);
    await filter.onApplied(awaited, () => void applier.noteWritten());
    applied = refs;
    // Recorded first: after a crash we must still know what may exist, and where its records are.
    release.recordInventory([...staying, ...before]);
    await reportActionStart(verb, release);
    return objects;
  };
  // An interrupted install still holds the release name.
  const replace =
    verb === 'install' && (facts.interrupted || spec.install?.replace || isOwnHistory(observed, release));
  const flags = helmFlags(verb, spec, serverSide, {
    labels: ownerLabelList(ctx.self),
    replace,
    'enable-dns': ctx.settings.gates.AllowDNSLookups,
  });
  const run = (given: Chart) => {
    const rendering = { chart: given, values: wanted.values, postRender: beforeApplying };
    return runHelmAction(release, { verb, flags, filter, rendering, cancelable });
  };
  const access = { mirrors: wanted.mirrors, guard: ctx.addressGuard(), signal: ctx.signal };
  try {
    await (spec[verb]?.disableSchemaValidation ? run(chart) : withValuesSchemas(chart, access, run));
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
  const hooks = await admitHooks(record, 'rollback', filter, release);
  await injectHealth(filter, [...refs, ...hooks], release);
  await pauseHelmWrites(filter, [...refs, ...hooks], release);
  const undone = entries.findLast(({ version }) => version > to.version);
  await prepareToApply(refs, release.inventory, serverSide, filter, release, {
    ...remediationOptions(undone, release),
    staying: refs,
  });
  release.recordInventory([...refs, ...release.inventory]);
  await reportActionStart('rollback', release);
  const flags = helmFlags('rollback', release.spec, serverSide);
  await runHelmAction(release, { verb: 'rollback', revision: to.version, flags, filter });
}

export function reportActionStart(verb: HelmVerb, { ctx, spec }: Release): Promise<void> {
  return ctx.progress(describeAction(verb, spec));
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
  if (serverSide) await takeOverFields(existing, ['helm'], release);
  await hideProtectedObjects(withoutRefs(before, reason.staying), filter, release, reason);
}
