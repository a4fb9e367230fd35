import { wantsNamespaces } from '../../../api/annotations.ts';
import { type CommonStatus, conditionOf } from '../../../api/conditions.ts';
import { backoffMs, KeyedMutex, sleep } from '../../../base/concurrency.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, isDnsLabel, type KubeObject, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { KubeError, unlessForbidden } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { type IdentitySpec, tenantIdentityOf } from '../../credentials/cluster.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { hasBehaviour } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { credibleClaims } from '../ownership/claims.ts';
import { ownerKinds } from '../ownership/inputs.ts';
import { withObjectErrors } from '../ssa/errors.ts';
import { unlessConflict } from '../ssa/write.ts';
import { waitOrThrow } from '../wait.ts';
import {
  createUnderGrant,
  finishGrantedNamespace,
  type GrantRecord,
  grantedAmong,
  originalRequester,
} from './granted-namespaces.ts';
import { listNamespaceContents } from './namespace-contents.ts';
import { namespaceRef, readNamespace } from './namespace-records.ts';

/** Marks a Namespace that Fairlead created and may delete. The value names the owner that requested it. */
const CREATED_FOR = 'fairlead.dev/created-for';
const REQUESTED = 'NamespacesRequested';
/** Time enough for Pods to end. */
const MAX_EMPTY_WAIT_MS = 120_000;
const MIN_EMPTY_WAIT_MS = 30_000;

/** The namespaces that an owner requested and may have to clean up. Editable, so it proves no right. */
export function requestedNamespaces(status: CommonStatus): string[] {
  return namesIn(conditionOf(status, REQUESTED)?.message);
}

/** Persist this before creating the namespaces, so that a crash leaks none. */
export function recordRequested(
  ctx: Pick<ReconcileContext, 'condition' | 'clearCondition'>,
  names: readonly string[],
): void {
  if (names.length === 0) ctx.clearCondition(REQUESTED);
  else ctx.condition(REQUESTED, 'True', 'CreateNamespace', [...new Set(names)].sort().join(', '));
}

function namesIn(message = ''): string[] {
  return message.split(', ').filter(isDnsLabel);
}

export interface NamespaceLookup {
  missing: string[];
  /** Those that exist because Fairlead made them, to be cleaned up. */
  made: string[];
}

/** Creates and cleans up namespaces for Kustomizations and HelmReleases. One per process. */
export class NamespaceManager {
  readonly #env: Environment;
  readonly #locks = new KeyedMutex();

  constructor(env: Environment) {
    this.#env = env;
  }

  /** Call before applying to namespaces: another tenant that was granted one could read everything in it. */
  async checkNotGrantedToOthers(
    names: readonly string[],
    applyCtx: ApplyContext,
    { adopt = false } = {},
  ): Promise<void> {
    const { ctx, target } = applyCtx;
    if (target.cluster || (adopt && ctx.tenancy.adminNamespaces.matches(ctx.self.namespace))) return;
    const others = names.filter((name) => name !== ctx.self.namespace);
    for (const granted of await grantedAmong(others, ctx)) {
      if (granted.requester !== (await originalRequester(ctx.self.namespace, ctx))) {
        throw new Failure(
          'AccessDenied',
          `the namespace ${granted.name} was created for another tenant, under NamespaceGrant/${granted.grant}`,
          {
            fix: 'Use another namespace',
            terminal: true,
          },
        );
      }
      // A crash happened between creating the namespace and binding the role.
      if (!granted.uid) await finishGrantedNamespace(granted, applyCtx);
    }
  }

  /** A namespace that we may not read counts as present. If it is missing, the apply reports that. */
  async lookUp(names: readonly string[], { target }: ApplyContext): Promise<NamespaceLookup> {
    const result: NamespaceLookup = { missing: [], made: [] };
    for (const name of new Set(names)) {
      const live = await unlessForbidden(
        readNamespace(name, target.kube.as(undefined)).then((found) => found ?? null),
      );
      if (live?.metadata.deletionTimestamp) {
        throw new Failure('ReconciliationFailed', `the namespace ${name} is being deleted`, {
          fix: 'Wait: it is created again once it is gone',
        });
      }
      if (live === null) result.missing.push(name);
      else if (live?.metadata.annotations?.[CREATED_FOR]) result.made.push(name);
    }
    return result;
  }

  /** Uses the tenant's rights if they suffice, else a NamespaceGrant. `cleanUp: false` never deletes it. */
  async create(
    name: string,
    applyCtx: ApplyContext,
    { cleanUp = true, labels }: { cleanUp?: boolean; labels?: Record<string, string> } = {},
  ): Promise<void> {
    const { ctx, target } = applyCtx;
    const ref = namespaceRef(name);
    const annotations = cleanUp ? { [CREATED_FOR]: formatRef(ctx.self) } : undefined;
    const manifest = { apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name, annotations, labels } };
    const create = async () => {
      if (await readNamespace(name, target.kube.as(undefined))) return false;
      const mayBeGranted = isDnsLabel(name) && !target.cluster && target.serviceAccount;
      if (mayBeGranted && !(await canI(target.kube, 'create', { ...ref, name: undefined })))
        return createUnderGrant(manifest, applyCtx);
      return (
        (await unlessConflict(() => target.kube.create(manifest, { fieldManager: 'fairlead' }))) !== undefined
      );
    };
    if (
      await this.#locks.run(`${target.connection} ${name}`, () => withObjectErrors(ref, create), ctx.signal)
    ) {
      ctx.event('Normal', 'NamespaceCreated', `${formatRef(ref)} created`);
    } else await this.checkNotGrantedToOthers([name], applyCtx);
  }

  /** Deletes a namespace that the owner no longer needs, if Fairlead created it and it is unused and empty. */
  async release(name: string, applyCtx: ApplyContext, timeoutMs: number): Promise<void> {
    const { ctx } = applyCtx;
    const label = formatRef(namespaceRef(name));
    // The owner's own namespace is never empty. Whoever created the owner cleans that up.
    if (name === ctx.self.namespace && !applyCtx.target.cluster) return;
    try {
      if (await this.#deleteIfUnused(name, applyCtx, Math.min(timeoutMs, MAX_EMPTY_WAIT_MS))) {
        ctx.event('Normal', 'NamespaceDeleted', `${label} deleted`);
      }
    } catch (error) {
      if (error instanceof NamespaceKept)
        ctx.event(error.type, 'NamespaceKept', `${label} is kept, because ${error.message}`);
      else if (error instanceof KubeError)
        ctx.event(
          'Warning',
          'NamespaceKept',
          `${label} is kept, because a request failed: ${messageOf(error)}`,
        );
      else throw error;
    }
  }

  async #deleteIfUnused(name: string, applyCtx: ApplyContext, timeoutMs: number): Promise<boolean> {
    const { ctx, target } = applyCtx;
    const ref = namespaceRef(name);
    const reader = target.kube.as(undefined);
    const live = await readNamespace(name, reader);
    if (!live?.metadata.annotations?.[CREATED_FOR] || live.metadata.deletionTimestamp) return false;
    if (hasBehaviour('keep', applyCtx.state.conventions, live))
      throw new NamespaceKept('Normal', 'it is marked not to be pruned');
    const [granted] = target.cluster ? [] : await grantedAmong([name], ctx);
    const deleter = await deleterOf(name, granted, applyCtx);
    await this.#refuseIfWanted(live, granted, applyCtx);
    await untilEmpty(name, reader, applyCtx, timeoutMs);
    await ctx.confirmCurrent();
    const remove = async () => {
      await this.#refuseIfWanted(live, granted, applyCtx);
      return deleter.delete(ref, { preconditions: { uid: live.metadata.uid } });
    };
    return this.#locks.run(`${target.connection} ${name}`, remove, ctx.signal);
  }

  async #refuseIfWanted(
    live: KubeObject,
    granted: GrantRecord | undefined,
    applyCtx: ApplyContext,
  ): Promise<void> {
    const { ctx, target, run } = applyCtx;
    const { name } = live.metadata;
    const id = idOf(namespaceRef(name));
    const [claim] = await credibleClaims(live, applyCtx);
    if (claim || run.record.declared?.has(id))
      throw new NamespaceKept('Normal', `${formatRef(claim?.owner ?? ctx.self)} declares it`);
    for (const cached of ownerKinds.flatMap((kind) => this.#env.caches.of(kind).list())) {
      const label = formatRef(refOf(cached));
      if (label === formatRef(ctx.self) || !asksFor(cached, name)) continue;
      const { cluster } = tenantIdentityOf(
        (cached.spec ?? {}) as IdentitySpec,
        cached.metadata.namespace ?? '',
        ctx.tenancy,
      );
      // Ignore other tenants: they are denied this namespace, and must not use up the requester's limit.
      if (granted && granted.requester !== (await originalRequester(cached.metadata.namespace ?? '', ctx)))
        continue;
      // The cached owner may have just been deleted, even by this run.
      if (cluster === target.cluster && asksFor(await ctx.kube.get(refOf(cached)), name)) {
        throw new NamespaceKept('Normal', `${label} still asks for it`);
      }
    }
  }
}

class NamespaceKept extends Error {
  readonly type: 'Normal' | 'Warning';

  constructor(type: 'Normal' | 'Warning', because: string) {
    super(because);
    this.type = type;
  }
}

function asksFor(owner: KubeObject | undefined, name: string): boolean {
  if (!owner || owner.metadata.deletionTimestamp || !wantsNamespaces(owner)) return false;
  return (
    valueAt(owner.spec, 'targetNamespace') === name ||
    namesIn(storedCondition(owner, REQUESTED)?.message).includes(name)
  );
}

/** The controller's rights are used only for a namespace that a NamespaceGrant records for this tenant. */
async function deleterOf(
  name: string,
  granted: GrantRecord | undefined,
  { ctx, target }: ApplyContext,
): Promise<KubeClient> {
  if (granted && granted.requester === (await originalRequester(ctx.self.namespace, ctx))) return ctx.kube;
  if (granted) throw new NamespaceKept('Warning', 'it was created for another tenant');
  if (await canI(target.kube, 'delete', namespaceRef(name))) return target.kube;
  throw new NamespaceKept(
    'Warning',
    'the service account may not delete it, and no NamespaceGrant records it',
  );
}

/** Waits for terminating objects before deciding, since their deletion may cascade to other objects. */
async function untilEmpty(
  name: string,
  kube: KubeClient,
  { ctx }: ApplyContext,
  timeoutMs: number,
): Promise<void> {
  let left: KubeObject[] = [];
  const waitMs = Math.max(timeoutMs, MIN_EMPTY_WAIT_MS);
  const holds = () =>
    `it still holds ${shortList(left.map((object) => `${object.kind}/${object.metadata.name}`))}`;
  const timeoutError = () => {
    const problem = left.length > 0 ? holds() : 'what it holds was not yet listed';
    return new NamespaceKept(
      'Warning',
      `${problem} after ${formatDuration(waitMs)}. Delete it yourself once it is empty`,
    );
  };
  await waitOrThrow(ctx, waitMs, timeoutError, async (signal) => {
    for (let attempt = 0, wasSettled = false; ; attempt++) {
      const { terminating, staying } = await listNamespaceContents(name, kube.withSignal(signal));
      const uids = new Set(staying.map(({ metadata }) => metadata.uid));
      const hasLostNone = wasSettled && left.every(({ metadata }) => uids.has(metadata.uid));
      left = [...staying, ...terminating];
      wasSettled = terminating.length === 0;
      // Kinds are listed one by one, so an object and its owner may both be deleted during one pass.
      if (wasSettled && (left.length === 0 || hasLostNone)) return;
      if (!wasSettled) await sleep(backoffMs(attempt, 250, 5000), signal);
    }
  });
  if (left.length > 0) throw new NamespaceKept('Warning', holds());
}
