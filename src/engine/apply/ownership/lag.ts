/** Whether one owner or source has processed its current inputs. Nothing further upstream is considered. */

import { ArtifactGenerator, RECONCILE_ANNOTATION } from '../../../api/artifact-generator.ts';
import { isSuspended } from '../../../api/common-fields.ts';
import { ExternalArtifact } from '../../../api/external-artifact.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import type { Artifact } from '../../../api/status.ts';
import { valueAt } from '../../../base/json.ts';
import { type KubeObject, refOf } from '../../../base/objects.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { storedCondition } from '../../../runtime/status.ts';
import { sourcesDigest } from '../../artifacts/open.ts';
import type { Blocker } from './blocker.ts';
import { inputsOf, isConfigMapOrSecret, isOwner } from './inputs.ts';
import { areSameVersions, artifactVersion, type InputVersions, type OwnerRecord } from './owner-record.ts';
import type { OwnerRegistry } from './registry.ts';

type Lag = Omit<Blocker, 'ref'>;

const WORKING: Lag = { cause: 'working' };
/** Stalled reasons with which the runtime rejects a spec before the reconciler or the registry sees it. */
const REFUSED_SPEC = ['InvalidSpec', 'Unsupported'];

export function artifactOf(source: KubeObject | undefined): Artifact | undefined {
  return valueAt(source, 'status', 'artifact') as Artifact | undefined;
}

export function inputVersionsOf(owner: KubeObject, registry: OwnerRegistry): InputVersions {
  const [source, ...data] = inputsOf(owner).map((input) => registry.get(input));
  return {
    source: artifactVersion(artifactOf(source)),
    rest: [owner.metadata.generation, ...data.map((object) => object?.metadata.resourceVersion)].join(),
  };
}

/** Undefined if it has caught up. */
export function lagOf(object: KubeObject, registry: OwnerRegistry): Blocker | undefined {
  if (isConfigMapOrSecret(object) || object.metadata.deletionTimestamp) return undefined;
  const lag = isOwner(object) ? ownerLag(object, registry) : sourceLag(object, registry);
  return lag && { ref: refOf(object), ...lag };
}

/**
 * An object may move to a suspended owner too. A suspended Kustomization builds on request, and blocks
 * nothing if that build fails. Any other suspended owner blocks only if it is new.
 */
export function lagWhileSuspended(owner: KubeObject, registry: OwnerRegistry): Blocker | undefined {
  const ref = refOf(owner);
  if (tryParse(Kustomization, owner) && registry.runsHere(owner))
    return lagByRecord(owner, registry)?.cause === 'working' ? { ref, ...WORKING } : undefined;
  const isNew = valueAt(owner.status, 'inventory') === undefined && !storedCondition(owner, 'Ready');
  return isNew ? { ref, cause: 'suspended', since: createdAt(owner) } : undefined;
}

function createdAt({ metadata }: KubeObject): number {
  return Date.parse(metadata.creationTimestamp ?? '') || 0;
}

/** Why a local owner has not finished its work. */
export function activityOf({ stuck, lastLag }: OwnerRecord): Lag {
  return stuck && lastLag ? lastLag : WORKING;
}

function ownerLag(owner: KubeObject, registry: OwnerRegistry): Lag | undefined {
  if (isSuspended(owner))
    return isAtSourceRevision(owner, registry) ? undefined : { cause: 'suspended', since: -Infinity };
  return registry.runsHere(owner) ? lagByRecord(owner, registry) : lagByStatus(owner, registry);
}

function lagByRecord(owner: KubeObject, registry: OwnerRegistry): Lag | undefined {
  const record = registry.recordOf(owner);
  const versions = inputVersionsOf(owner, registry);
  if (areSameVersions(record?.built, versions)) return undefined;
  if (record && areSameVersions(record.attempted, versions)) return activityOf(record);
  const stalled = storedCondition(owner, 'Stalled');
  if (
    stalled?.observedGeneration === owner.metadata.generation &&
    REFUSED_SPEC.includes(stalled?.reason ?? '')
  )
    return stuck('failure', owner, registry);
  return WORKING;
}

/** A HelmRelease records a chart's version, which tells nothing of its source's revision. */
function isAtSourceRevision(
  owner: KubeObject,
  registry: OwnerRegistry,
  field = 'lastAppliedRevision',
): boolean {
  const [source] = inputsOf(owner);
  const revision = source && artifactOf(registry.get(source))?.revision;
  return owner.kind !== Kustomization.kind || valueAt(owner.status, field) === revision;
}

/** For another instance's owner, only the status is available. */
function lagByStatus(owner: KubeObject, registry: OwnerRegistry): Lag | undefined {
  const ready = storedCondition(owner, 'Ready');
  // There may be no instance that runs it.
  if (!ready) return { cause: 'outage', since: createdAt(owner) };
  if (ready.observedGeneration !== owner.metadata.generation) return WORKING;
  if (owner.kind !== Kustomization.kind) {
    if (ready.status === 'True') return undefined;
    return ready.status === 'False' ? stuck('failure', owner, registry) : WORKING;
  }
  if (isAtSourceRevision(owner, registry)) return undefined;
  if (ready.reason === 'DependencyNotReady') return stuck('dependency', owner, registry);
  const isAttempted = isAtSourceRevision(owner, registry, 'lastAttemptedRevision');
  const isApplied =
    storedCondition(owner, 'Healthy')?.status === 'Unknown' || ready.reason === 'HealthCheckFailed';
  if (isAttempted && isApplied) return undefined;
  const hasFailed =
    ready.status === 'False' && (isAttempted || storedCondition(owner, 'Stalled') !== undefined);
  return hasFailed ? stuck('failure', owner, registry) : WORKING;
}

function sourceLag(source: KubeObject, registry: OwnerRegistry): Lag | undefined {
  const isInactive =
    isSuspended(source) ||
    tryParse(HelmRepository, source)?.spec.type === 'oci' ||
    source.metadata.annotations?.[RECONCILE_ANNOTATION]?.toLowerCase() === 'disabled';
  if (isInactive || isCaughtUp(source, registry)) return undefined;
  const ready = storedCondition(source, 'Ready');
  const hasFailed = ready?.status === 'False' && ready.observedGeneration === source.metadata.generation;
  return hasFailed ? stuck('outage', source, registry) : WORKING;
}

function isCaughtUp(source: KubeObject, registry: OwnerRegistry): boolean {
  const upstream = inputsOf(source).map((input) => registry.get(input));
  const holds = (type: string) => {
    const condition = storedCondition(source, type);
    return condition?.status === 'True' && condition.observedGeneration === source.metadata.generation;
  };
  if (source.kind === ExternalArtifact.kind) {
    const generator = tryParse(ArtifactGenerator, upstream[0]);
    const made = generator?.status.inventory?.find(({ name }) => name === source.metadata.name);
    return !made || made.digest === artifactOf(source)?.digest;
  }
  const generator = tryParse(ArtifactGenerator, source);
  if (generator) {
    const read = generator.spec.sources.map(
      ({ alias }, index) => [alias, artifactOf(upstream[index])] as const,
    );
    return holds('Ready') && generator.status.observedSourcesDigest === sourcesDigest(read);
  }
  // A failed fetch keeps the artifact of the current spec, which still matches some commit.
  if (!holds('ArtifactInStorage')) return false;
  const included = tryParse(GitRepository, source)?.status.includedArtifacts;
  if (included)
    return upstream.every(
      (one, index) => artifactVersion(artifactOf(one)) === artifactVersion(included[index]),
    );
  const chart = tryParse(HelmChart, source);
  if (!chart) return true;
  // An include can change the source's files without a new revision, which the chart's status doesn't show.
  if (registry.env.queues.isBusy(refOf(source))) return false;
  if (chart.spec.sourceRef.kind === HelmRepository.kind) return true;
  return holds('Ready') && chart.status.observedSourceArtifactRevision === artifactOf(upstream[0])?.revision;
}

/** A failure from before this process started counts from the start, since this commit may have caused it. */
function stuck(cause: Blocker['cause'], object: KubeObject, { startedAt }: OwnerRegistry): Lag {
  const failedAt = Date.parse(storedCondition(object, 'Ready')?.lastTransitionTime ?? '') || 0;
  return { cause, since: Math.max(failedAt, startedAt) };
}
