/** Argo CD polls Git only every few minutes, so after a push it is asked to look. */
import { GENERATE_PATHS, HYDRATE, REFRESH } from '../../api/application.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { ArgoApp } from '../../engine/argocd/application.ts';
import { mayReadFile, type PushedFile } from '../../engine/argocd/file-readers.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { FIELD_MANAGER } from './watched-applications.ts';

const RETRY_MS = 5000;

interface Reader {
  app?: ArgoApp;
  wake?(): void;
  /** Another Application's push has changed a file that this one reads. */
  isDue: boolean;
  lastError?: string;
}

const readers = new Set<Reader>();
const reader = defineMemory<Reader>(
  () => ({ isDue: false }),
  (one) => readers.delete(one),
);

/** From now on, a push for another Application that changes this one's files wakes it. */
export function followPushes({ app, ctx }: AppRun): void {
  readers.add(Object.assign(ctx.memory(reader), { app, wake: ctx.wake }));
}

/**
 * Each reader asks for its refresh in a run of its own, and so not if it is suspended or no longer followed. Anyone
 * can name any repository in an Application, so other namespaces and projects are not told when a file changes.
 */
export function announcePush({ app: writer, settings, ctx }: AppRun, files: readonly PushedFile[]): void {
  for (const other of files.length > 0 ? readers : []) {
    const { app } = other;
    if (!app || other === ctx.memory(reader)) continue;
    if (app.namespace !== writer.namespace || app.project !== writer.project) continue;
    if (!files.some((file) => mayReadFile(app, file, settings.namespace))) continue;
    other.isDue = true;
    other.wake?.();
  }
}

/** Argo CD removes the annotations in the write that stores the comparison. */
export function isRefreshing(object: KubeObject): boolean {
  return Object.keys(requestFor(object)).some((key) => object.metadata.annotations?.[key] !== undefined);
}

function requestFor({ metadata, spec }: KubeObject): Record<string, string> {
  // Argo CD keeps its cached manifests if the file is outside these paths, except at a hard refresh.
  const type = metadata.annotations?.[GENERATE_PATHS] ? 'hard' : 'normal';
  return valueAt(spec, 'sourceHydrator') ? { [REFRESH]: 'normal', [HYDRATE]: type } : { [REFRESH]: type };
}

/**
 * Asks for a refresh if `isDue`, or if another's push calls for one, and resolves with whether it did. A refresh
 * that is under way may have read the branch before the push, so it must end first. That wakes the Application.
 */
export async function requestRefresh(run: AppRun, isDue: boolean): Promise<boolean> {
  const { object, applications, result, ctx } = run;
  const state = ctx.memory(reader);
  const wasDue = state.isDue;
  if (run.dryRun || (!isDue && !wasDue)) return false;
  state.isDue = false;
  let isRequested = false;
  const request = (latest: KubeObject) => {
    isRequested = !isRefreshing(latest);
    return isRequested ? { metadata: { annotations: requestFor(latest) } } : undefined;
  };
  try {
    const stored = await guardedPatch(ctx.kube, object, request, { fieldManager: FIELD_MANAGER });
    if (stored) applications.offer(stored);
    state.lastError = undefined;
  } catch (error) {
    // The update is not lost: Argo CD finds it at its next poll.
    isRequested = false;
    const message = ctx.describe(error);
    if (message !== state.lastError) ctx.log.warn({}, `Could not ask Argo CD to refresh: ${message}`);
    state.lastError = message;
    if (!hasStatus(error, 400, 403, 422)) result.recheckIn(RETRY_MS);
  }
  state.isDue ||= wasDue && !isRequested;
  return isRequested;
}
