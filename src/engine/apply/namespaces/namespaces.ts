import { KeyedMutex } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, isDnsLabel } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { canI } from '../access-review.ts';
import type { ApplyContext } from '../applied-state.ts';
import { cleanUpNamespace } from '../deletion/namespace.ts';
import { withObjectErrors } from '../ssa/errors.ts';
import { unlessConflict } from '../ssa/write.ts';
import { createUnderGrant, finishGrantedNamespace } from './create-under-grant.ts';
import { checkMayUse, grantedAmong } from './granted-namespaces.ts';
import { namespaceRef, readNamespace } from './namespace-records.ts';
import { CREATED_FOR } from './requested.ts';

interface NamespaceLookup {
  missing: string[];
  /** Those that exist because Fairlead made them, to be cleaned up. */
  made: string[];
}

/** Creates and cleans up namespaces for Kustomizations and HelmReleases. One per process. */
export class NamespaceManager {
  readonly #locks = new KeyedMutex();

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
      await checkMayUse(granted, ctx);
      // Its creation failed or was interrupted, so its copies or bindings may be missing.
      if (granted.requester && !granted.record.uid)
        await finishGrantedNamespace(granted, granted.requester, applyCtx);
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
    if (await this.#locked(name, applyCtx, () => withObjectErrors(ref, create))) {
      ctx.event('Normal', 'NamespaceCreated', `${formatRef(ref)} created`);
    } else await this.checkNotGrantedToOthers([name], applyCtx);
  }

  /** Deletes a namespace that the owner no longer needs, if Fairlead created it and nothing in it must stay. */
  release(name: string, applyCtx: ApplyContext, timeoutMs: number): Promise<void> {
    return cleanUpNamespace(name, applyCtx, timeoutMs, (remove) => this.#locked(name, applyCtx, remove));
  }

  #locked<T>(name: string, { ctx, target }: ApplyContext, task: () => Promise<T>): Promise<T> {
    return this.#locks.run(`${target.connection} ${name}`, task, ctx.signal);
  }
}
