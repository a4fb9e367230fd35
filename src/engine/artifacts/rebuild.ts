/**
 * After a restart or a takeover, each source makes its artifact again. A reader waits for that inside its run, so
 * that its status stays as it is and no Alert hears of it.
 */
import { ArtifactGenerator, RECONCILE_ANNOTATION } from '../../api/artifact-generator.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { type CommonStatus, conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import { ExternalArtifact } from '../../api/external-artifact.ts';
import { textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import { runsHere } from '../../runtime/environment.ts';
import { waitOrContinue } from '../apply/wait.ts';

const MAX_WAIT_MS = 60_000;

/** Throws Superseded when the source's artifact changes, which the run must have observed. */
export function waitForRebuild(ctx: RunContext): Promise<void> {
  return waitOrContinue(ctx, MAX_WAIT_MS);
}

/** For a source without an artifact. Unlike a new source, this one has finished a run before. */
export function isRebuilding(source: Resource<unknown, CommonStatus> | undefined): boolean {
  if (!source || isSuspended(source)) return false;
  const { status } = source;
  return conditionOf(status, 'Ready')?.status === 'Unknown' && (status.observedGeneration ?? 0) > 0;
}

/** Whether this instance has the source in its scope or, for an ExternalArtifact, the generator that makes it. */
export async function isMadeHere(kind: Kind, source: ObjectId, ctx: RunContext): Promise<boolean> {
  const { observations, settings } = ctx;
  const [makerKind, name] =
    kind === ExternalArtifact
      ? [ArtifactGenerator, await observations.one(kind, source, generatorName)]
      : [kind, source.name];
  const maker = name && (await observations.one(makerKind, { ...source, name }, scopeUnlessPaused));
  return maker ? runsHere(maker, settings) : false;
}

function generatorName(artifact: KubeObject | undefined): string | undefined {
  const ref = valueAt(artifact, 'spec', 'sourceRef');
  return valueAt(ref, 'kind') === ArtifactGenerator.kind ? textAt(ref, 'name') : undefined;
}

function scopeUnlessPaused(maker: KubeObject | undefined): KubeObject | undefined {
  if (!maker) return undefined;
  const { name, namespace, labels, annotations } = maker.metadata;
  if (annotations?.[RECONCILE_ANNOTATION]?.toLowerCase() === 'disabled') return undefined;
  return { apiVersion: maker.apiVersion, kind: maker.kind, metadata: { name, namespace, labels } };
}
