/** How each family of kinds is reconciled, suspended and resumed. */

import { hasSuspendAnnotation } from '../../api/application-requests.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { Failure, withFix } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, type ObjectType, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import {
  type ReconcileOptions,
  requestReconcile,
  setSuspended,
  updatesImages,
} from '../../inspect/cluster/actions.ts';
import { isApplication } from '../../inspect/cluster/applications/argo-status.ts';
import { updatesRequest } from '../../inspect/cluster/applications/load.ts';
import {
  notFollowed,
  requestCheck,
  resumeUpdates,
  suspendUpdates,
} from '../../inspect/cluster/applications/requests.ts';
import { updatesOf } from '../../inspect/cluster/applications/updates.ts';
import { waitForUpdater, waitForUpdates } from '../../inspect/cluster/applications/wait.ts';
import { loadSnapshot } from '../../inspect/cluster/load.ts';
import { resumeAdvice } from '../../inspect/cluster/root-cause.ts';
import { type ClusterSnapshot, objectIdOf } from '../../inspect/cluster/snapshot.ts';
import { isStatic, type ObjectSummary, summarize } from '../../inspect/cluster/summary.ts';
import { waitForReconcile } from '../../inspect/cluster/wait.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { type CommandResult, type WaitForResult, waitingFor } from './command-result.ts';
import { type ClusterSession, requireObject } from './session.ts';

const SUSPENDED_MEANWHILE = 'it was suspended meanwhile';
const UPDATES_SUSPENDED = 'image updates are suspended; Argo CD still syncs';

/** A step that has to wait returns the wait, so that a command can make all its changes first. */
export interface Controls {
  /** Whether `--all` includes it. */
  takes(object: KubeObject): boolean;
  reconcile(object: KubeObject, options?: ReconcileOptions): Promise<CommandResult | WaitForResult>;
  suspend(ref: ObjectRef): Promise<CommandResult>;
  resume(ref: ObjectRef, shouldWait: boolean): Promise<CommandResult | WaitForResult>;
}

export async function controlsFor(type: ObjectType, { kube, namespace }: ClusterSession): Promise<Controls> {
  if (!isApplication(type)) return updatesImages(type) ? updaterControls(kube) : fluxControls(kube);
  return applicationControls(kube, await loadSnapshot(kube, updatesRequest({ namespaces: [namespace] })));
}

function done(message: string, summary: ObjectSummary): CommandResult {
  const { kind, namespace, name } = summary;
  return { kind, namespace, name, ok: true, message, summary };
}

function stillSuspended(id: ObjectId, by = id): CommandResult {
  const holder = by.kind === id.kind ? '' : ` by ${formatRef(by)}`;
  return { ...id, ok: false, message: withFix(`it is suspended${holder}`, resumeAdvice(by)) };
}

function afterResuming(wait: WaitForResult, isOk = (result: CommandResult) => result.ok): WaitForResult {
  return async (update) => {
    const result = await wait(update);
    return { ...result, ok: isOk(result), message: `resumed; ${result.message}` };
  };
}

function fluxControls(kube: KubeClient): Controls {
  const resultOf = (object: KubeObject) =>
    waitingFor(objectIdOf(object), kube, async (onProgress) => {
      const { summary, cause } = await waitForReconcile(kube, object, onProgress);
      const message = summary.suspended ? SUSPENDED_MEANWHILE : summary.message;
      return { ok: summary.state === 'ready', message, summary, cause };
    });
  return {
    takes: () => true,
    async reconcile(object, options) {
      const id = objectIdOf(object);
      if (isStatic(object))
        return { ...id, ok: true, message: 'it holds only settings, so there is nothing to do' };
      if (isSuspended(object)) return stillSuspended(id);
      return resultOf(await requestReconcile(kube, refOf(object), options));
    },
    suspend: async (ref) => done('suspended', summarize(await setSuspended(kube, ref, true))),
    async resume(ref, shouldWait) {
      const object = await setSuspended(kube, ref, false);
      return shouldWait && !isStatic(object)
        ? afterResuming(resultOf(object))
        : done('resumed', summarize(object));
    },
  };
}

/** Fairlead only updates images, so a sync that Argo CD has yet to make for another reason is no failure. */
function updatesOutcome(summary: ObjectSummary) {
  const { suspended, state, message, updates = summary } = summary;
  return {
    ok: !suspended && state !== 'failed' && updates.ready === 'True',
    message: suspended ? SUSPENDED_MEANWHILE : message,
    summary,
  };
}

/** A dry run or an open pull request is no reason to say that resuming has failed. */
function hasResumed({ summary }: CommandResult): boolean {
  return summary !== undefined && !summary.suspended && summary.state !== 'failed';
}

function updaterControls(kube: KubeClient): Controls {
  const check = async (ref: ObjectRef) => {
    const updater = await requestReconcile(kube, ref);
    return waitingFor(objectIdOf(updater), kube, async (onProgress) =>
      updatesOutcome(await waitForUpdater(kube, updater, onProgress)),
    );
  };
  return {
    takes: () => true,
    reconcile: async (updater) =>
      hasSuspendAnnotation(updater) ? stillSuspended(objectIdOf(updater)) : check(refOf(updater)),
    suspend: async (ref) => done(UPDATES_SUSPENDED, summarize(await setSuspended(kube, ref, true))),
    async resume(ref, shouldWait) {
      const updater = await setSuspended(kube, ref, false);
      return shouldWait ? afterResuming(await check(ref), hasResumed) : done('resumed', summarize(updater));
    },
  };
}

function applicationControls(kube: KubeClient, before: ClusterSnapshot): Controls {
  const requireFollowed = (application: KubeObject) => {
    const updates = updatesOf(application, before);
    if (!updates) throw notFollowed(application);
    return updates;
  };
  const summaryAfter = (application: KubeObject, patched: readonly KubeObject[]) =>
    summarize(patched.find(isApplication) ?? application, before.with(...patched));
  const check = async (application: KubeObject) => {
    const requestedAt = await requestCheck(kube, application, before);
    return waitingFor(objectIdOf(application), kube, async (onProgress) => {
      const summary = await waitForUpdates(kube, application, { requestedAt, before }, onProgress);
      if (!summary.updates) throw notFollowed(application);
      return updatesOutcome(summary);
    });
  };
  return {
    takes: (application) => updatesOf(application, before) !== undefined,
    async reconcile(application) {
      const { suspendedBy } = requireFollowed(application);
      return suspendedBy ? stillSuspended(objectIdOf(application), suspendedBy) : check(application);
    },
    async suspend(ref) {
      const application = await requireObject(kube, ref);
      requireFollowed(application);
      const patched = await suspendUpdates(kube, application, before);
      return done(UPDATES_SUSPENDED, summaryAfter(application, [patched]));
    },
    async resume(ref, shouldWait) {
      const application = await requireObject(kube, ref);
      const { report } = requireFollowed(application);
      const summary = summaryAfter(application, await resumeUpdates(kube, application, before));
      const { suspendedBy } = summary.updates ?? {};
      if (suspendedBy) return stillSuspended(objectIdOf(application), suspendedBy);
      if (report === 'unreadable')
        throw new Failure('Forbidden', 'its report may hold a suspension too, and you may not read that', {
          fix: summary.updates?.fix,
        });
      return shouldWait && summary.updates
        ? afterResuming(await check(application), hasResumed)
        : done('resumed', summary);
    },
  };
}
