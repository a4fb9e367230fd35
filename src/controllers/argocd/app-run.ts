import type { KubeObject } from '../../base/objects.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { ArgoApp } from '../../engine/argocd/application.ts';
import type { PlaceClaims } from '../../engine/argocd/place-claims.ts';
import type { UpdaterClaim } from '../../engine/argocd/updater-claims.ts';
import type { PushBatcher } from '../../engine/writeback/push-batcher.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { RunContext } from '../../runtime/context.ts';
import type { ArgoSettings } from './settings.ts';
import type { UpdateResult } from './update-result.ts';
import type { RepositoryFollowers } from './webhooks/followers.ts';

export interface UpdateServices {
  settings: ArgoSettings;
  git: GitCache;
  writes: GitWriteQueue;
  batcher: PushBatcher;
  places: PlaceClaims;
  applications: Cache;
  /** Only with `--enable-webhook`. */
  followers?: RepositoryFollowers | undefined;
}

/** One run of one Application. */
export interface AppRun extends UpdateServices {
  object: KubeObject;
  app: ArgoApp;
  /** That of the ImageUpdater that supplied the config. Undefined if only the Application's annotations apply. */
  claim: UpdaterClaim | undefined;
  /** Changes with each reconcile request, and with the ImageUpdater. */
  requests: string;
  /** No tag list from before this `performance.now()` time is used. */
  since: number;
  /** Nothing may be written to the Application, to Git or to a forge. */
  dryRun: boolean;
  result: UpdateResult;
  ctx: RunContext;
}
