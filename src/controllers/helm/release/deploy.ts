/** The actions that make a revision: install, upgrade and rollback. */

import { releaseLabels } from '../../../api/generated-chart.ts';
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { valueAt } from '../../../base/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import { untilUsable } from '../../../engine/apply/health/health.ts';
import { idOf, without } from '../../../engine/apply/inventory.ts';
import { about } from '../../../engine/apply/ssa/errors.ts';
import { prepare } from '../../../engine/apply/ssa/prepare.ts';
import { createIfAbsent } from '../../../engine/apply/ssa/write.ts';
import type { Chart } from '../../../engine/render/helm/charts/chart.ts';
import { crdPolicy, crdsOf } from '../../../engine/render/helm/crds.ts';
import { appliesOnServer, flagsFor, timeoutMsOf } from '../../../engine/render/helm/driver/flags.ts';
import { Lens } from '../../../engine/render/helm/driver/lens.ts';
import { isHook } from '../../../engine/render/helm/manifest.ts';
import { postRender } from '../../../engine/render/helm/post-render.ts';
import { checkSchemas } from '../../../engine/render/helm/schema.ts';
import type { Values } from '../../../engine/render/helm/values/merge.ts';
import { Superseded } from '../../../runtime/context.ts';
import { CONTROLLER, helmConventions } from '../services.ts';
import { adopted, type Reason, remediating, shield } from './deletion.ts';
import { judgeThrough } from './health.ts';
import { helm } from './helm.ts';
import { admitAll, admitHooks, asApplied, hasOwnerLabels, inheritFields } from './objects.ts';
import { type Observed, objectsOf } from './observe.ts';
import type { Release } from './release.ts';
import type { Deployment } from './state.ts';

export interface Deploying {
  verb: Deployment;
  chart: Chart;
  values: Values;
  observed: Observed;
  /** The name is in use by an install that was cut short. */
  resumes: boolean;
}

export async function deploy(release: Release, deploying: Deploying): Promise<void> {
  const { spec, self, ctx, applier } = release;
  const { verb, chart, values, observed } = deploying;
  if (!spec[verb]?.disableSchemaValidation) checkSchemas(chart);
  const crds = await crdsOf(chart, values);
  await applyCrds(crds, crdPolicy(spec, verb), release);

  const onServer = appliesOnServer(verb, spec, observed.latest?.applyMethod);
  const lens = new Lens(release.target.kube);
  let applied: readonly ObjectRef[] | undefined;
  const beforeApplying = async (rendered: KubeObject[]) => {
    const objects = await postRender(rendered, self, ctx.signal);
    const lasting = await asApplied(
      objects.filter((object) => !isHook(object)),
      release,
    );
    const refs = lasting.map(refOf);
    const staying = [...refs, ...crds.map(refOf)];
    const before = [...release.inventory, ...observed.refs];
    applier.declare(
      staying,
      lasting.map((object) => ({ ref: refOf(object), object })),
    );
    await applier.beforeDropping(without(observed.refs, staying));
    await admitAll((await asApplied(objects.filter(isHook), release)).map(refOf), release, lens);
    await makeWayFor(refs, before, onServer, lens, release, { cause: 'prune', staying });
    // An owner that the chart holds must not wait for us while Helm waits for it to be ready.
    const awaited = [...applier.run.record.pending.values()].map(({ ref }) => ref);
    await lens.onApplied(awaited, () => void applier.noteWritten());
    applied = refs;
    // Recorded first: after a crash we must still know what may exist, and where its records are.
    release.recordInventory([...staying, ...before]);
    release.record({ storageNamespace: release.place.storageNamespace });
    await announce(verb, release);
    return objects;
  };
  const labels = Object.entries(releaseLabels(ctx.self)).map((pair) => pair.join('='));
  const replace =
    verb === 'install' && (deploying.resumes || spec.install?.replace || isOwnHistory(observed, release));
  const flags = flagsFor(verb, spec, onServer, { labels: labels.join(','), replace });
  try {
    await helm(release, { verb, flags, lens, rendering: { chart, values, postRender: beforeApplying } });
    applier.prove(applied ?? []);
  } finally {
    if (applied) await applier.noteWritten();
  }
}

/** What `keepHistory` kept of our own uninstall must not stop the install that the uninstall was for. */
function isOwnHistory({ latest }: Observed, release: Release): boolean {
  return latest?.entry.status === 'uninstalled' && hasOwnerLabels(latest.entry, release);
}

export async function rollBack(release: Release, to: ReleaseSnapshot): Promise<void> {
  const entries = await release.storage.list();
  const entry = entries.find(({ version }) => version === to.version);
  if (!entry) throw new Superseded();
  const record = await release.storage.read(entry);
  const { refs } = await objectsOf(record, release);
  const onServer = appliesOnServer('rollback', release.spec, record.apply_method);
  const lens = new Lens(release.target.kube);
  await admitHooks(record, 'rollback', lens, release);
  const undone = entries.findLast(({ version }) => version > to.version);
  await makeWayFor(refs, release.inventory, onServer, lens, release, {
    ...remediating(undone, release),
    staying: refs,
  });
  release.recordInventory([...refs, ...release.inventory]);
  await announce('rollback', release);
  await helm(release, {
    verb: 'rollback',
    revision: to.version,
    flags: flagsFor('rollback', release.spec, onServer),
    lens,
  });
}

export function announce(
  verb: 'install' | 'upgrade' | 'rollback' | 'test',
  { ctx, spec }: Release,
): Promise<void> {
  return ctx.progress(`Running '${verb}' action with timeout of ${formatDuration(timeoutMsOf(verb, spec))}`);
}

async function makeWayFor(
  refs: readonly ObjectRef[],
  before: readonly ObjectRef[],
  onServer: boolean,
  lens: Lens,
  release: Release,
  reason: Reason & { staying: readonly ObjectRef[] },
): Promise<void> {
  const existing = await admitAll(refs, release, lens);
  const known = new Set(before.map(idOf));
  for (const live of existing)
    if (!known.has(idOf(refOf(live)))) release.ctx.memory(adopted).add(live.metadata.uid);
  if (onServer) await inheritFields(existing, release);
  await shield(without(before, reason.staying), lens, release, reason);
  await judgeThrough(lens, refs, release);
}

async function applyCrds(
  crds: KubeObject[],
  policy: ReturnType<typeof crdPolicy>,
  release: Release,
): Promise<void> {
  if (policy === 'Skip' || crds.length === 0) return;
  const { kube } = release.target;
  const desired = await prepare(
    policy === 'Create' ? await unserved(crds, kube) : crds,
    releaseLabels(release.ctx.self),
    kube,
  );
  if (policy === 'CreateReplace') await inheritFields(await admitAll(crds.map(refOf), release), release);
  const write = async (crd: KubeObject) => {
    if (policy === 'CreateReplace')
      return (await kube.apply(crd, { fieldManager: CONTROLLER, force: true })).object;
    return createIfAbsent(crd, { kube, conventions: helmConventions });
  };
  const written = await mapLimited(desired, 4, async ({ ref, object }) => ({
    ref,
    live: await about(ref, () => write(object)),
  }));
  await untilUsable(
    written.filter(({ live }) => live),
    release,
  );
}

/** Told by discovery, since a tenant may use a CRD that it may neither read nor write. */
async function unserved(crds: KubeObject[], kube: KubeClient): Promise<KubeObject[]> {
  const served = new Set<string>();
  for (const group of new Set(crds.map(({ spec }) => String(valueAt(spec, 'group'))))) {
    for (const { plural } of await kube.discover(group)) served.add(`${plural}.${group}`);
  }
  return crds.filter(({ metadata }) => !served.has(metadata.name));
}
