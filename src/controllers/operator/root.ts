/** Keeps the root source and Kustomization as `spec.sync` and the patches of a paused FluxInstance describe them. */
import { isSuspended } from '../../api/common-fields.ts';
import { OPERATOR_GROUP } from '../../api/flux-operator.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { idOf, refsIn } from '../../engine/apply/inventory.ts';
import type { Root } from '../../engine/render/flux-instance.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { ObjectView } from '../../runtime/observations.ts';
import { RevertBackoff } from '../../runtime/revert-backoff.ts';
import { storedCondition } from '../../runtime/status.ts';
import { isOperatorsRoot, OPERATOR_MANAGER, type RootChanges, rootChanges } from './root-changes.ts';

const WRITE = { fieldManager: OPERATOR_MANAGER, force: true };
/** Two branches whose FluxInstances name each other would swap the root for ever. */
const SWAPS = { freeWrites: 3, maxDelayMs: 10 * 60_000, resetAfterMs: 60_000 };
const recentWrites = defineMemory(() => new RevertBackoff());

interface Comparison extends RootChanges {
  wanted: KubeObject;
  live: KubeObject | undefined;
}

interface Followed {
  /** What the user has to edit. */
  problems: Failure[];
  retryMs?: number;
}

/** `isNews` says that this spec hasn't been handled before. Nothing is ever deleted, since a root prunes all it applied. */
export async function followRoot(
  root: Root | undefined,
  isNews: boolean,
  ctx: RunContext,
): Promise<Followed> {
  const leftovers = await formerRoots(root, ctx);
  if (!root || leftovers.length > 0) return { problems: leftovers };
  try {
    return await update(await compare(root.source, ctx), await compare(root.kustomization, ctx), isNews, ctx);
  } catch (error) {
    if (!hasStatus(error, 400, 403, 422)) throw error;
    return { problems: [asFailure(error, 'InvalidSpec').wrap('the root stays as it is')] };
  }
}

async function formerRoots(root: Root | undefined, { kube, self }: RunContext): Promise<Failure[]> {
  const labelSelector = `${OPERATOR_GROUP}/name=${self.name}`;
  const made = await kube.list(Kustomization, { namespace: self.namespace, labelSelector });
  return made
    .filter(({ metadata }) => metadata.name !== root?.kustomization.metadata.name)
    .map((live) => {
      const state = isSuspended(live) ? 'suspended' : 'as it is';
      return new Failure(
        'RootKept',
        `spec.sync no longer names ${formatRef(refOf(live))}, which stays ${state}`,
        {
          fix: `Put spec.sync back, or remove the label ${OPERATOR_GROUP}/name from that Kustomization to manage it yourself`,
        },
      );
    });
}

async function compare(wanted: KubeObject, ctx: RunContext): Promise<Comparison> {
  await observe(wanted, ctx, generationOf);
  const live = await ctx.kube.get(refOf(wanted));
  const { object: merged } = await ctx.kube.apply(wanted, { ...WRITE, dryRun: true });
  return { wanted, live, ...(live ? rootChanges(live, merged) : { changed: ['spec'], foreign: [] }) };
}

function observe<T>(
  { apiVersion, kind, metadata }: KubeObject,
  ctx: RunContext,
  view: ObjectView<T>,
): Promise<T> {
  return ctx.observations.one({ apiVersion, kind, namespaced: true }, metadata, view);
}

function generationOf(object: KubeObject | undefined): number | undefined {
  return object?.metadata.generation;
}

async function update(
  source: Comparison,
  root: Comparison,
  isNews: boolean,
  ctx: RunContext,
): Promise<Followed> {
  const both = [source, root];
  const pending = both.filter(({ changed }) => changed.length > 0);
  if (pending.length === 0 || both.some(({ live }) => live?.metadata.deletionTimestamp))
    return { problems: [] };
  // Half of a change could point the new path at the old source.
  const mayWrite = root.live ? isOperatorsRoot(root.live) : isNews && mayCreate(root.wanted, ctx);
  if (!mayWrite || both.some(({ foreign }) => foreign.length > 0))
    return { problems: pending.map(editNeeded) };

  if (isSuspended(root.live) && root.changed.includes('spec.suspend') && pending.length === 1)
    return resume(source, root, ctx);

  const value = fingerprint(both.map(({ wanted }) => wanted));
  const { delayMs } = ctx.memory(recentWrites).statusOf(value, value, SWAPS);
  if (delayMs > 0) {
    const fix = 'Make the FluxInstance say the same in each branch and folder that spec.sync names';
    return {
      problems: [new Failure('Reverted', 'the root keeps changing back and forth', { fix })],
      retryMs: delayMs,
    };
  }
  await ctx.confirmCurrent();
  ctx.memory(recentWrites).recordWrite(value, value, SWAPS);
  // Suspended, it builds neither the old path from the new source nor the new path from the old one.
  const suspended = { ...root.wanted, spec: { ...Object(root.wanted.spec), suspend: true } };
  const writes =
    root.live && pending.length > 1 ? [suspended, source.wanted] : pending.map((one) => one.wanted);
  for (const object of writes) await ctx.kube.apply(object, WRITE);
  const lines = pending.map(
    ({ wanted, live }) => `${formatRef(refOf(wanted))} ${live ? 'configured' : 'created'}`,
  );
  ctx.event('Normal', 'Progressing', lines.join('\n'));
  return { problems: [] };
}

/** A source keeps its old artifact until it has fetched from its new place, which may be never. */
async function resume(source: Comparison, root: Comparison, ctx: RunContext): Promise<Followed> {
  const fetched = await observe(source.wanted, ctx, (cached) => {
    const ready = storedCondition(cached ?? {}, 'Ready');
    return ready?.observedGeneration === generationOf(source.live) ? ready?.status : undefined;
  });
  if (fetched === 'True') {
    await ctx.confirmCurrent();
    await ctx.kube.apply(root.wanted, WRITE);
  } else if (fetched === 'False' || isSuspended(source.live)) {
    const [waiting, awaited] = [root, source].map(({ wanted }) => formatRef(refOf(wanted)));
    const fix = 'Resume or correct that source, or put spec.sync back';
    return {
      problems: [
        new Failure('RootSuspended', `${waiting} stays suspended until ${awaited} is ready`, { fix }),
      ],
    };
  }
  return { problems: [] };
}

/**
 * A root applies with Fairlead's rights, and a team may be able to write a FluxInstance in its own namespace. One
 * that the operator once made was deleted on purpose.
 */
function mayCreate(root: KubeObject, { self, tenancy, object }: RunContext): boolean {
  const made = refsIn(valueAt(object.status, 'inventory') as Kustomization['status']['inventory']);
  const isTrusted = self.namespace === 'flux-system' || tenancy.adminNamespaces.matches(self.namespace);
  return isTrusted && !made.some((ref) => idOf(ref) === idOf(refOf(root)));
}

/** It names no values, since a URL may hold a password. */
function editNeeded({ wanted, live, changed, foreign }: Comparison): Failure {
  const { kind, metadata } = wanted;
  const name = formatRef(refOf(wanted));
  if (!live)
    return new Failure('RootMissing', `${name} of spec.sync doesn't exist`, {
      fix: 'Create it, or remove spec.sync',
    });
  const cause = foreign.length > 0 ? `, and someone else has set ${foreign.join(', ')}` : '';
  return new Failure(
    'RootChanged',
    `${name} differs from this FluxInstance in ${changed.join(', ')}${cause}`,
    {
      fix: `Edit it with "kubectl -n ${metadata.namespace} edit ${kind.toLowerCase()} ${metadata.name} --field-manager=${OPERATOR_MANAGER}"`,
    },
  );
}
