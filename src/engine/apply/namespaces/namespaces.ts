import { annotationOf } from '../../../api/annotations.ts';
import { type CommonStatus, conditionOf } from '../../../api/conditions.ts';
import { backoffMs, KeyedMutex, sleep } from '../../../base/concurrency.ts';
import { Failure, messageOf } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { type KubeObject, labelOf, refOf } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { KubeError, unlessForbidden } from '../../../clients/kube/errors.ts';
import { formatDuration } from '../../../dialects/duration.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { ReconcileContext } from '../../../runtime/reconcile-context.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { type IdentitySpec, identityOf } from '../../credentials/cluster.ts';
import type { ApplyContext } from '../applied-state.ts';
import { asksTo } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { credibleClaims } from '../ownership/claims.ts';
import { ownerKinds } from '../ownership/inputs.ts';
import { may } from '../rights.ts';
import { about } from '../ssa/errors.ts';
import { unlessConflict } from '../ssa/write.ts';
import { waitUpTo } from '../wait.ts';
import {
  complete,
  createUnderGrant,
  firstRequester,
  type Granted,
  grantedAmong,
} from './granted-namespaces.ts';
import { contentsOf } from './namespace-contents.ts';
import { namespaceRef, readNamespace } from './namespace-records.ts';

/** On a Namespace: Fairlead made it, and may delete it. The value says for which object. */
const CREATED_FOR = 'fairlead.dev/created-for';
const REQUESTED = 'NamespacesRequested';
const NAMESPACE_NAME = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
/** Time enough for Pods to end. */
const LONGEST_EMPTYING_MS = 120_000;
const SHORTEST_EMPTYING_MS = 30_000;

/** The namespaces that an owner has asked for and may have to clean up. It is a list to check, never a right. */
export function requestedNamespaces(status: CommonStatus): string[] {
  return namesIn(conditionOf(status, REQUESTED)?.message);
}

/** Persist it before creating them, so that a crash loses none. */
export function recordRequested(
  ctx: Pick<ReconcileContext, 'condition' | 'clearCondition'>,
  names: readonly string[],
): void {
  if (names.length === 0) ctx.clearCondition(REQUESTED);
  else ctx.condition(REQUESTED, 'True', 'CreateNamespace', [...new Set(names)].sort().join(', '));
}

function namesIn(message = ''): string[] {
  return message.split(', ').filter((name) => NAMESPACE_NAME.test(name));
}

export interface Survey {
  missing: string[];
  /** Those that exist because Fairlead made them, to be cleaned up. */
  made: string[];
}

/** Creates and cleans up namespaces for Kustomizations and HelmReleases. One serves the whole process. */
export class Namespaces {
  readonly #env: Environment;
  readonly #locks = new KeyedMutex();

  constructor(env: Environment) {
    this.#env = env;
  }

  /** Call before applying into any namespaces: a tenant that was granted one first could read all that lands in it. */
  async refuseOthersGranted(
    names: readonly string[],
    acting: ApplyContext,
    { adopt = false } = {},
  ): Promise<void> {
    const { ctx, target } = acting;
    if (target.cluster || (adopt && ctx.tenancy.adminNamespaces.matches(ctx.self.namespace))) return;
    const others = names.filter((name) => name !== ctx.self.namespace);
    for (const granted of await grantedAmong(others, ctx)) {
      if (granted.requester !== (await firstRequester(ctx.self.namespace, ctx))) {
        throw new Failure(
          'AccessDenied',
          `the namespace ${granted.name} was created for another tenant, under NamespaceGrant/${granted.grant}`,
          {
            fix: 'Use another namespace',
            terminal: true,
          },
        );
      }
      // A crash came between its creation and its binding.
      if (!granted.uid) await complete(granted, acting);
    }
  }

  /** One that we may not read counts as present: if it isn't, the apply says so. */
  async survey(names: readonly string[], { target }: ApplyContext): Promise<Survey> {
    const survey: Survey = { missing: [], made: [] };
    for (const name of new Set(names)) {
      const live = await unlessForbidden(
        readNamespace(name, target.kube.as(undefined)).then((found) => found ?? null),
      );
      if (live?.metadata.deletionTimestamp) {
        throw new Failure('ReconciliationFailed', `the namespace ${name} is being deleted`, {
          fix: 'Wait: it is created again once it is gone',
        });
      }
      if (live === null) survey.missing.push(name);
      else if (live?.metadata.annotations?.[CREATED_FOR]) survey.made.push(name);
    }
    return survey;
  }

  /** With the tenant's own rights if those suffice, else under a NamespaceGrant. `cleanUp: false` makes it for good. */
  async create(
    name: string,
    acting: ApplyContext,
    { cleanUp = true, labels }: { cleanUp?: boolean; labels?: Record<string, string> } = {},
  ): Promise<void> {
    const { ctx, target } = acting;
    const ref = namespaceRef(name);
    const annotations = cleanUp ? { [CREATED_FOR]: labelOf(ctx.self) } : undefined;
    const manifest = { apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name, annotations, labels } };
    const create = async () => {
      if (await readNamespace(name, target.kube.as(undefined))) return false;
      const mayBeGranted = NAMESPACE_NAME.test(name) && !target.cluster && target.serviceAccount;
      if (mayBeGranted && !(await may(target.kube, 'create', { ...ref, name: undefined })))
        return createUnderGrant(manifest, acting);
      return (
        (await unlessConflict(() => target.kube.create(manifest, { fieldManager: 'fairlead' }))) !== undefined
      );
    };
    if (await this.#locks.run(`${target.connection} ${name}`, () => about(ref, create), ctx.signal)) {
      ctx.event('Normal', 'NamespaceCreated', `${labelOf(ref)} created`);
    } else await this.refuseOthersGranted([name], acting);
  }

  /** The owner no longer asks for a namespace. It is deleted if Fairlead made it, nobody else asks, and it is empty. */
  async release(name: string, acting: ApplyContext, timeoutMs: number): Promise<void> {
    const { ctx } = acting;
    const label = labelOf(namespaceRef(name));
    // It could never be empty while this object is in it. Whoever made this object cleans it up.
    if (name === ctx.self.namespace && !acting.target.cluster) return;
    try {
      if (await this.#deleteIfUnused(name, acting, Math.min(timeoutMs, LONGEST_EMPTYING_MS))) {
        ctx.event('Normal', 'NamespaceDeleted', `${label} deleted`);
      }
    } catch (error) {
      if (error instanceof Kept)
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

  async #deleteIfUnused(name: string, acting: ApplyContext, timeoutMs: number): Promise<boolean> {
    const { ctx, target } = acting;
    const ref = namespaceRef(name);
    const reader = target.kube.as(undefined);
    const live = await readNamespace(name, reader);
    if (!live?.metadata.annotations?.[CREATED_FOR] || live.metadata.deletionTimestamp) return false;
    if (asksTo('keep', acting.state.conventions, live))
      throw new Kept('Normal', 'it is marked not to be pruned');
    const [granted] = target.cluster ? [] : await grantedAmong([name], ctx);
    const deleter = await deleterOf(name, granted, acting);
    await this.#refuseIfWanted(live, granted, acting);
    await untilEmpty(name, reader, acting, timeoutMs);
    await ctx.confirmCurrent();
    const remove = async () => {
      await this.#refuseIfWanted(live, granted, acting);
      return deleter.delete(ref, { preconditions: { uid: live.metadata.uid } });
    };
    return this.#locks.run(`${target.connection} ${name}`, remove, ctx.signal);
  }

  async #refuseIfWanted(live: KubeObject, granted: Granted | undefined, acting: ApplyContext): Promise<void> {
    const { ctx, target, run } = acting;
    const { name } = live.metadata;
    const id = idOf(namespaceRef(name));
    const [claim] = await credibleClaims(live, acting);
    if (claim || run.record.declared?.has(id))
      throw new Kept('Normal', `${labelOf(claim?.owner ?? ctx.self)} declares it`);
    for (const cached of ownerKinds.flatMap((kind) => this.#env.caches.of(kind).list())) {
      const label = labelOf(refOf(cached));
      if (label === labelOf(ctx.self) || !asksFor(cached, name)) continue;
      const { cluster } = identityOf(
        (cached.spec ?? {}) as IdentitySpec,
        cached.metadata.namespace ?? '',
        ctx.tenancy,
      );
      // Another tenant is refused there, and must not be able to use up this one's limit.
      if (granted && granted.requester !== (await firstRequester(cached.metadata.namespace ?? '', ctx)))
        continue;
      // It may have been deleted a moment ago, by this very run.
      if (cluster === target.cluster && asksFor(await ctx.kube.get(refOf(cached)), name)) {
        throw new Kept('Normal', `${label} still asks for it`);
      }
    }
  }
}

class Kept extends Error {
  readonly type: 'Normal' | 'Warning';

  constructor(type: 'Normal' | 'Warning', because: string) {
    super(because);
    this.type = type;
  }
}

function asksFor(owner: KubeObject | undefined, name: string): boolean {
  if (!owner || owner.metadata.deletionTimestamp || annotationOf(owner, 'create-namespace') !== 'true')
    return false;
  return (
    valueAt(owner.spec, 'targetNamespace') === name ||
    namesIn(storedCondition(owner, REQUESTED)?.message).includes(name)
  );
}

/** Our own rights serve only for a namespace that a NamespaceGrant's record gives to this tenant. */
async function deleterOf(
  name: string,
  granted: Granted | undefined,
  { ctx, target }: ApplyContext,
): Promise<KubeClient> {
  if (granted && granted.requester === (await firstRequester(ctx.self.namespace, ctx))) return ctx.kube;
  if (granted) throw new Kept('Warning', 'it was created for another tenant');
  if (await may(target.kube, 'delete', namespaceRef(name))) return target.kube;
  throw new Kept('Warning', 'the service account may not delete it, and no NamespaceGrant records it');
}

/** What is on its way out may take more with it, so nothing is judged before it has gone. */
async function untilEmpty(
  name: string,
  kube: KubeClient,
  { ctx }: ApplyContext,
  timeoutMs: number,
): Promise<void> {
  let left: KubeObject[] = [];
  const waitMs = Math.max(timeoutMs, SHORTEST_EMPTYING_MS);
  const holds = () =>
    `it still holds ${some(left.map((object) => `${object.kind}/${object.metadata.name}`))}`;
  const late = () => {
    const problem = left.length > 0 ? holds() : 'what it holds was not yet listed';
    return new Kept(
      'Warning',
      `${problem} after ${formatDuration(waitMs)}. Delete it yourself once it is empty`,
    );
  };
  await waitUpTo(ctx, waitMs, late, async (signal) => {
    for (let attempt = 0, wasSettled = false; ; attempt++) {
      const { going, staying } = await contentsOf(name, kube.withSignal(signal));
      const uids = new Set(staying.map(({ metadata }) => metadata.uid));
      const hasLostNone = wasSettled && left.every(({ metadata }) => uids.has(metadata.uid));
      left = [...staying, ...going];
      wasSettled = going.length === 0;
      // Kinds are listed one after another, so an object may have gone, with its owner, during a single look.
      if (wasSettled && (left.length === 0 || hasLostNone)) return;
      if (!wasSettled) await sleep(backoffMs(attempt, 250, 5000), signal);
    }
  });
  if (left.length > 0) throw new Kept('Warning', holds());
}
