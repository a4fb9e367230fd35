/** What Argo CD's status says of the Application's present spec. The status lags, and has no observedGeneration. */
import { type ApplicationStatus, applicationStatus } from '../../api/application-status.ts';
import { canonicalJson } from '../../base/digest.ts';
import { isRecord, listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';

export interface SyncOperation {
  phase: string;
  message: string;
  /** An attempt has failed, and Argo CD tries again. */
  isRetrying: boolean;
  startedAt: string | undefined;
  /** While it is retrying, when the last attempt ended. */
  finishedAt: string | undefined;
  /** Whether it syncs the sources and revisions that were last compared. Undefined if it doesn't say. */
  isOfComparison: boolean | undefined;
}

export interface Hydration {
  phase: string;
  message: string;
  startedAt: string | undefined;
  /** Whether Argo CD has compared the commit that it made. */
  isCompared: boolean;
  /** The branch that gets the commit, where someone must merge that into the branch that is synced. */
  stagingBranch: string | undefined;
}

export interface SyncState {
  /** Synced, OutOfSync or Unknown. Undefined until Argo CD has reported. */
  status: string | undefined;
  /** Whether the last comparison was of the sources that the spec has now. */
  isOfSpec: boolean;
  /** The last comparison found nothing to apply. There may be something to prune. */
  isApplied: boolean;
  isAutomated: boolean;
  /** A sync has been asked for, or is running. */
  isSyncing: boolean;
  health: string | undefined;
  healthSince: string | undefined;
  conditions: NonNullable<ApplicationStatus['conditions']>;
  /** The running or last sync. */
  operation: SyncOperation | undefined;
  /** The running or last hydration. */
  hydration: Hydration | undefined;
  hasCronJob: boolean;
}

interface Revisions {
  revision?: string | undefined;
  revisions?: string[] | undefined;
}

/** `revisions` has what Argo CD last compared, one for each source. With a hydrator, it is the dry commit. */
export function readSyncState(object: KubeObject): { sync: SyncState; revisions: string[] } {
  const { spec } = object;
  const status = applicationStatus.parse(object.status);
  const { sync = {}, health, operationState, conditions = [], resources = [] } = status;
  const hydrator = valueAt(spec, 'sourceHydrator');
  const hydration = hydrator ? status.sourceHydrator?.currentOperation : undefined;
  const outOfSync = resources.filter((one) => one.status === 'OutOfSync');
  const automated = valueAt(spec, 'syncPolicy', 'automated');
  return {
    revisions: revisionsOf(hydrator ? { revision: hydration?.drySHA } : sync),
    sync: {
      status: sync.status || undefined,
      isOfSpec: hydrator
        ? isSame(valueAt(hydrator, 'drySource'), hydration?.sourceHydrator?.drySource)
        : isSame(sourcesOf(spec), sourcesOf(sync.comparedTo)),
      isApplied:
        sync.status === 'Synced' || (outOfSync.length > 0 && outOfSync.every((one) => one.requiresPruning)),
      isAutomated: isRecord(automated) && automated.enabled !== false,
      isSyncing:
        isRecord(valueAt(object, 'operation')) ||
        ['Running', 'Terminating'].includes(operationState?.phase ?? ''),
      health: health?.status || undefined,
      healthSince: health?.lastTransitionTime,
      conditions,
      operation: operationOf(status),
      hydration: hydration && {
        phase: hydration.phase ?? '',
        message: hydration.message ?? '',
        startedAt: hydration.startedAt,
        isCompared:
          hydration.phase === 'Hydrated' &&
          (!hydration.hydratedSHA || hydration.hydratedSHA === sync.revision),
        stagingBranch: textAt(hydrator, 'hydrateTo', 'targetBranch') || undefined,
      },
      hasCronJob: resources.some(({ kind }) => kind === 'CronJob'),
    },
  };
}

function operationOf({ operationState: state, sync = {} }: ApplicationStatus): SyncOperation | undefined {
  if (!state?.phase) return undefined;
  // Between two attempts there is no result.
  const synced = state.syncResult ?? state.operation?.sync ?? {};
  const [sources, revisions] = [sourcesOf(synced), revisionsOf(synced)];
  const isOfOtherRevisions = revisions.length > 0 && !isSame(revisions, revisionsOf(sync));
  const isOfSources = withoutBlanks(sources) ? isSame(sources, sourcesOf(sync.comparedTo)) : undefined;
  return {
    phase: state.phase,
    message: state.message ?? '',
    isRetrying: state.phase === 'Running' && (state.retryCount ?? 0) > 0,
    startedAt: state.startedAt,
    finishedAt: state.finishedAt,
    isOfComparison: !isOfOtherRevisions && isOfSources,
  };
}

function revisionsOf({ revision, revisions = [] }: Revisions): string[] {
  return revisions.length > 0 || !revision ? revisions : [revision];
}

function sourcesOf(holder: unknown): unknown[] {
  const sources = listAt(holder, 'sources');
  return sources.length > 0 ? sources : [valueAt(holder, 'source')];
}

function isSame(a: unknown, b: unknown): boolean {
  return canonicalJson([withoutBlanks(a)]) === canonicalJson([withoutBlanks(b)]);
}

/** Argo CD's copy of a source omits the empty values that the spec may spell out, and adds others. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(withoutBlanks);
    return items.some((item) => item !== undefined) ? items : undefined;
  }
  if (!isRecord(value)) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, entry]) => [key, withoutBlanks(entry)] as const)
    .filter(([, entry]) => entry !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Whether the last comparison was of the present spec, through the hydrator if there is one. */
export function hasComparedSpec({ sync }: { sync: SyncState }): boolean {
  return sync.status !== undefined && sync.isOfSpec && (sync.hydration?.isCompared ?? true);
}

/** Argo CD says Synced, and has compared these very sources. */
export function isSyncedToSpec(app: { sync: SyncState }): boolean {
  return app.sync.status === 'Synced' && hasComparedSpec(app);
}

/** Argo CD has reported, and doesn't say that these very sources are synced. */
export function isOutOfSync(app: { sync: SyncState }): boolean {
  return app.sync.status !== undefined && !isSyncedToSpec(app);
}

/**
 * Whether an image that Argo CD doesn't list is really not in use. Argo CD writes an empty summary before its
 * first comparison, and lists only the images of Pods, which are missing during a first sync or a Recreate.
 */
export function hasListedImages(app: { sync: SyncState; runningImages: readonly string[] | undefined }) {
  const { status, isSyncing, health = '' } = app.sync;
  if (isSyncing || ['Progressing', 'Missing', 'Unknown'].includes(health)) return false;
  if (status === undefined) return app.runningImages !== undefined;
  return status === 'Synced' || (app.runningImages?.length ?? 0) > 0;
}
