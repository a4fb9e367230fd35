/** What has become of a version that the desired state holds, by Argo CD's status alone. */
import type { ImageRollout } from '../../api/application-report.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { shortList, truncateMiddle } from '../../base/text.ts';
import { formatVersion, type ImageVersion } from '../images/fields/image-field.ts';
import { type ArgoApp, runningImagesNamed } from './application.ts';
import type { FollowedImage } from './followed-image.ts';
import { hasComparedSpec, type SyncOperation, type SyncState } from './sync-state.ts';

/** An operator needs a moment to turn its resource into Pods, and Argo CD calls most such resources Healthy. */
const POD_GRACE_MS = 15_000;
/** A StatefulSet or DaemonSet has no deadline of its own, so it never becomes Degraded. Nor has a sync. */
const MAX_WAIT_MINUTES = 30;
/** A Deployment's default. What was Progressing for longer before a write is something else, such as an Ingress. */
const PROGRESS_DEADLINE_MS = 10 * 60_000;
const MAX_QUOTE_LENGTH = 600;
const KEEPERS =
  "what keeps the Pods' image, such as ignoreDifferences, the update strategy OnDelete or an admission webhook";

export interface RolloutFacts {
  app: ArgoApp;
  followed: Pick<FollowedImage, 'image' | 'targets' | 'force'>;
  version: ImageVersion;
  /** The versions of other aliases of this image. Their Pods are not old ones. */
  otherVersions: readonly ImageVersion[];
  /** A render has shown that the desired state gives this version. */
  rendered: boolean;
  /** Undefined if Fairlead neither wrote this version nor saw an older one run. */
  rollout: ImageRollout | undefined;
  now: number;
}

export type RolloutState =
  | { state: 'Running'; note?: string }
  | { state: 'Deploying'; waitsFor: string; recheckMs?: number }
  | { state: 'Failed'; failure: Failure };

export function judgeRollout(facts: RolloutFacts): RolloutState {
  const { app, rollout } = facts;
  const { sync } = app;
  const pods = podsOf(facts);
  const isWell = isHealthy(facts) || hasRolledOver(facts) || sync.health === 'Suspended';
  // What goes wrong after a version has run is not the update's fault.
  if (rollout?.hasRun && (pods.isShown || pods.old.length === 0)) return running(pods);
  if (!rollout && pods.isShown && (pods.old.length === 0 || isHealthy(facts))) return running(pods);
  if (!rollout && pods.isNone && (sync.isApplied || (!sync.status && app.runningImages)))
    return running(pods);
  // Pods prove more than a comparison, which can fail or stay OutOfSync for other reasons.
  if (pods.isAlone && isWell && (!sync.isSyncing || sync.operation?.isRetrying)) return running(pods);
  return (
    untilCompared(facts) ?? untilSynced(facts, pods) ?? untilWell(facts, pods) ?? untilShown(facts, pods)
  );
}

type Pods = ReturnType<typeof podsOf>;

/** Argo CD lists the images of all Pods, also of those that are pending, failing or finished. */
export function podsOf({
  app,
  followed,
  version,
  otherVersions,
}: Omit<RolloutFacts, 'rendered' | 'rollout' | 'now'>) {
  const isAt = (pod: Partial<ImageVersion>, { tag, digest }: ImageVersion) =>
    digest ? pod.digest === digest : pod.tag === tag;
  const own = runningImagesNamed(app, followed.image.name);
  const replaced = followed.targets.kustomize?.name;
  const all = [...own, ...(replaced ? runningImagesNamed(app, replaced) : [])];
  const isShown = own.some((pod) => isAt(pod, version));
  const others = all.filter((pod) => !(isShown && isAt(pod, version)));
  const strays = others.filter((pod) => !otherVersions.some((other) => isAt(pod, other)));
  // Knative and some admission webhooks replace a tag with its digest, so such a Pod may have any tag.
  const old = strays.filter((pod) => version.digest || pod.tag || !pod.digest);
  return {
    isShown,
    isAlone: isShown && others.length === 0,
    isNone: !isShown && old.length === 0,
    hasOnlyDigest: old.length < strays.length,
    old: [...new Set(old.map((pod) => formatVersion(pod) || 'latest'))],
  };
}

/** What to remember when a rollout begins, so that an earlier status isn't taken for its outcome. */
export function baselineOf(app: ArgoApp, now: number) {
  const { health, healthSince } = app.sync;
  const isStuck = health === 'Progressing' && now - Date.parse(healthSince ?? '') > PROGRESS_DEADLINE_MS;
  return {
    priorHealth: health === 'Degraded' || isStuck ? healthKeyOf(app.sync) : undefined,
    priorComparison: fingerprint([app.revisions, app.sync.hydration?.startedAt]).slice(0, 16),
  };
}

export function healthKeyOf({ health, healthSince }: SyncState): string {
  return [health, healthSince].filter(Boolean).join(' since ');
}

/** The last sync, unless it is of an earlier state. */
export function syncOf({ app, rollout }: Pick<RolloutFacts, 'app' | 'rollout'>): SyncOperation | undefined {
  const { operation } = app.sync;
  return (operation?.isOfComparison ?? !startedBefore(operation, rollout)) ? operation : undefined;
}

function startedBefore(operation: SyncOperation | undefined, rollout: ImageRollout | undefined): boolean {
  return Date.parse(operation?.startedAt ?? operation?.finishedAt ?? '') < Date.parse(rollout?.time ?? '');
}

function untilCompared(facts: RolloutFacts): RolloutState | undefined {
  const { app, version, rollout } = facts;
  const { status, isOfSpec, hydration } = app.sync;
  const cannot = (verb: string, words: string) =>
    failed(
      'ComparisonFailed',
      `Argo CD cannot ${verb} the Application, so ${formatVersion(version)} is not deployed: ${quote(words)}`,
      'Correct what Argo CD names',
    );
  // These stop Argo CD before it records what it compares.
  const refusal = status === 'Unknown' && conditionOf(app, 'InvalidSpecError', 'UnknownError');
  if (refusal) return cannot('compare', refusal);
  const isRead = hasReadCommit(facts);
  if (!isRead && rollout?.refresh !== 'Due' && isOverdue(facts)) {
    return failed(
      'ComparisonFailed',
      `Git has had ${formatVersion(version)} for over ${MAX_WAIT_MINUTES} minutes, but Argo CD has not read that commit`,
      "Check that Argo CD runs, and that the Application's repoURL has the commit",
    );
  }
  if (!isOfSpec || !isRead) return deploying('Argo CD to compare it');
  if (hydration?.phase === 'Failed') return cannot('hydrate', hydration.message);
  if (hydration?.phase === 'Hydrating') return deploying('Argo CD to hydrate it');
  if (hydration?.stagingBranch && !hydration.isCompared)
    return deploying(`a merge of the branch ${hydration.stagingBranch}`);
  const error = status !== 'Synced' && conditionOf(app, 'ComparisonError');
  if (error) return cannot('compare', error);
  return hasComparedSpec(app) && status !== 'Unknown' ? undefined : deploying('Argo CD to compare it');
}

/** Argo CD names only the tip of the branch, which can be a later commit. A refresh after the push has seen it. */
function hasReadCommit({ app, rollout }: RolloutFacts): boolean {
  if (!rollout?.refresh) return true;
  const isNamed = rollout.commit !== undefined && app.revisions.includes(rollout.commit);
  // Argo CD resolves each source by itself, so a chart may have had its `$ref` values from before the named commit.
  if (rollout.refresh !== 'Done') return isNamed && app.sources.length === 1;
  if (isNamed) return true;
  // A comparison that fails names no commit. Any other may have read a mirror that lags.
  const hasFailed = !app.sync.hydration && app.sync.status === 'Unknown';
  return hasFailed || baselineOf(app, 0).priorComparison !== rollout.priorComparison;
}

function untilSynced(facts: RolloutFacts, pods: Pods): RolloutState | undefined {
  const { app, version, rollout } = facts;
  const { isSyncing, isApplied, isAutomated, operation } = app.sync;
  const sync = syncOf(facts);
  const fails = (words: string) =>
    failed(
      'SyncFailed',
      `Argo CD's sync of ${formatVersion(version)} failed: ${quote(words)}`,
      'Correct what Argo CD names, then sync the Application',
    );
  // While an attempt runs, its message no longer has the cause.
  if (sync?.isRetrying) return fails(rollout?.syncError ?? sync.message);
  if (operation?.phase === 'Running' && operation.startedAt && isOverdue(facts, operation.startedAt)) {
    return failed(
      'SyncFailed',
      `${formatVersion(version)} waits for a sync that has run for over ${MAX_WAIT_MINUTES} minutes: ${quote(operation.message)}`,
      'Correct what the sync waits for, or terminate it and sync again',
    );
  }
  if (isSyncing) {
    const isEarlier = !sync && operation?.phase === 'Running';
    return deploying(isEarlier ? 'an earlier sync to end' : 'the sync');
  }
  if (isApplied || (pods.isShown && pods.old.length === 0)) return undefined;
  if (hasFailed(sync)) return fails(sync?.message ?? '');
  if (sync) return undefined;
  // Argo CD keeps this condition until it may sync again, also if it is about an earlier state.
  const refusal =
    !(hasFailed(operation) && operation?.isOfComparison === false) && conditionOf(app, 'SyncError');
  if (refusal) return fails(refusal);
  // An automated sync is started before the comparison is stored, unless a window forbids it.
  return deploying(isAutomated ? 'a sync window that allows the automated sync' : 'a manual sync');
}

function hasFailed(operation: SyncOperation | undefined): boolean {
  return operation?.phase === 'Failed' || operation?.phase === 'Error';
}

function untilWell(facts: RolloutFacts, pods: Pods): RolloutState | undefined {
  const { app, version } = facts;
  const { health, healthSince } = app.sync;
  if (isHealthy(facts)) return undefined;
  if (health === 'Suspended')
    return pods.old.length > 0 ? deploying('the paused rollout to continue') : undefined;
  if (hasPriorHealth(facts)) {
    if (pods.old.length > 0) return deploying('the rollout');
    if (hasRolledOver(facts)) return undefined;
    return deploying(
      `the Application to be Healthy. It was ${health} before, which hides how the new Pods do`,
    );
  }
  const isStuck = health !== 'Degraded' && isOverdue(facts, healthSince, syncOf(facts)?.finishedAt);
  if (health !== 'Degraded' && !isStuck) return deploying('the rollout');
  const state = isStuck ? `has been ${health} for over ${MAX_WAIT_MINUTES} minutes` : 'is Degraded';
  const serving = pods.old.length > 0 ? `, and Pods still have ${shortList(pods.old)}` : '';
  const back = version.digest
    ? 'move the tag to the earlier image'
    : `add ${version.tag} to the image's ignore-tags`;
  return failed(
    'RolloutFailed',
    `Argo CD synced ${formatVersion(version)}, but the Application ${state}${serving}`,
    `Read the events and logs of the new Pods. To go back, ${back}`,
  );
}

function untilShown(facts: RolloutFacts, pods: Pods): RolloutState {
  const { app, followed, version, rendered, rollout, now } = facts;
  const { isApplied, hasCronJob, hydration, operation } = app.sync;
  // The comparison and the health are from before the sync, or something else is OutOfSync.
  if (!isApplied && pods.old.length > 0) return deploying('the rollout');
  if (pods.isShown) return running(pods);
  if (hydration && !rollout?.refresh && startedBefore(operation, rollout)) {
    return failed(
      'ImageNotDeployed',
      `the spec has ${formatVersion(version)}, but Argo CD hydrates each commit of the dry source only once`,
      'Push any commit to the dry source, and for later updates use the write-back method git',
    );
  }
  const isTrusted = rendered || followed.force;
  const neededNoSync = !syncOf(facts) && startedBefore(operation, rollout);
  const absent = (but: string) =>
    failed(
      'ImageNotDeployed',
      `Argo CD is synced with the write of ${formatVersion(version)}, but ${but}`,
      `${rendered ? 'Remove' : "Set the image's target to the name that the manifests read, or remove"} ${KEEPERS}`,
    );
  const recheckMs = Date.parse(operation?.finishedAt ?? '') + POD_GRACE_MS - now;
  if (pods.isNone) {
    if (neededNoSync && (!rendered || pods.hasOnlyDigest)) return absent('it changed no manifest');
    // With no Pod to go by, a health from before the sync would pass for the outcome.
    if (!isApplied && recheckMs > 0) return { state: 'Deploying', waitsFor: 'the rollout', recheckMs };
    return isTrusted ? running(pods) : deploying('a Pod that has it');
  }
  if (hasCronJob && (rendered || !neededNoSync)) return deploying('the next Job of a CronJob');
  if (recheckMs > 0) return { state: 'Deploying', waitsFor: 'a Pod that has it', recheckMs };
  return absent(`its Pods still have ${shortList(pods.old)}`);
}

function isHealthy({ app }: RolloutFacts): boolean {
  return (app.sync.health ?? 'Healthy') === 'Healthy';
}

/** The Application has been unhealthy since before the write, so its health says nothing of this version. */
function hasPriorHealth({ app, rollout }: RolloutFacts): boolean {
  return rollout?.priorHealth === healthKeyOf(app.sync);
}

/** Where health says nothing, the old Pods do: a rolling update removes them only as the new ones become ready. */
function hasRolledOver(facts: RolloutFacts): boolean {
  return hasPriorHealth(facts) && facts.rollout?.hasOverlapped === true;
}

/** Whether the rollout's start and each of the `times` that is known are long ago. */
function isOverdue({ rollout, now }: RolloutFacts, ...times: Array<string | undefined>): boolean {
  const known = [rollout?.time, ...times].flatMap((time) => Date.parse(time ?? '') || []);
  return known.length > 0 && now - Math.max(...known) > MAX_WAIT_MINUTES * 60_000;
}

function conditionOf({ sync }: ArgoApp, ...types: string[]): string | undefined {
  const found = sync.conditions.find(({ type }) => types.includes(type));
  return found && (found.message || found.type);
}

export function quote(words: string): string {
  return truncateMiddle(words.trim(), MAX_QUOTE_LENGTH);
}

function running({ isShown }: Pods): RolloutState {
  return isShown ? { state: 'Running' } : { state: 'Running', note: 'no Pod shows it' };
}

function deploying(waitsFor: string): RolloutState {
  return { state: 'Deploying', waitsFor };
}

function failed(reason: string, message: string, fix: string): RolloutState {
  return { state: 'Failed', failure: new Failure(reason, message, { fix, terminal: true }) };
}
