/** What Argo CD itself says of an Application. */
import { z } from 'zod';
import { Application, type ApplicationSource, applicationSpec } from '../../../api/application.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { groupKindOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import type { Readiness } from '../readiness.ts';

export interface ArgoStatus extends Readiness {
  /** Such as `Synced` and `Healthy`. Empty until Argo CD has reported. */
  sync: string;
  health: string;
}

export function isApplication(type: ObjectType): boolean {
  return type.kind === Application.kind && groupKindOf(type) === groupKindOf(Application);
}

export function argoStatusOf({ status }: KubeObject): ArgoStatus {
  const [sync, health] = [textAt(status, 'sync', 'status'), textAt(status, 'health', 'status')];
  const readiness = readinessOf(status, sync, health);
  return { sync, health, ...readiness, message: redact(readiness.message) };
}

const conditions = z.array(z.object({ type: z.string(), message: z.string() })).catch([]);

function readinessOf(status: unknown, sync: string, health: string): Readiness {
  const error = conditions.parse(valueAt(status, 'conditions')).find(({ type }) => type.endsWith('Error'));
  if (error) return { ready: 'False', reason: error.type, message: error.message };
  if (!health && !sync)
    return { ready: 'Unknown', reason: 'Unseen', message: 'Argo CD has not reported on it' };
  // Only an automated sync leaves a condition when it fails.
  if (sync !== 'Synced' && ['Failed', 'Error'].includes(textAt(status, 'operationState', 'phase'))) {
    const message = textAt(status, 'operationState', 'message') || 'its last sync failed';
    return { ready: 'False', reason: 'SyncFailed', message };
  }
  const message = [health, sync, textAt(status, 'health', 'message')].filter(Boolean).join(', ');
  if (health === 'Degraded') return { ready: 'False', reason: health, message };
  if (health !== 'Healthy') return { ready: 'Unknown', reason: health, message };
  return { ready: sync === 'Synced' ? 'True' : 'Unknown', reason: sync, message };
}

/** With several sources, each distinct revision. */
export function syncedRevisionOf({ status }: KubeObject): string {
  const several = listAt(status, 'sync', 'revisions').filter((revision) => typeof revision === 'string');
  return textAt(status, 'sync', 'revision') || [...new Set(several)].join(', ');
}

/** Each source, as its repository and its path or chart. */
export function describeSources({ spec }: KubeObject): string[] {
  const { source, sources = [], sourceHydrator } = applicationSpec.safeParse(spec).data ?? {};
  const describe = ({ repoURL, path, chart }: ApplicationSource) =>
    redact(`${repoURL} ${path ?? chart ?? ''}`.trim());
  if (sourceHydrator) return [describe(sourceHydrator.drySource)];
  return (sources.length > 0 || !source ? sources : [source]).map(describe);
}

const resources = z
  .array(
    z.object({
      group: z.string().optional(),
      version: z.string().default('v1'),
      kind: z.string(),
      name: z.string(),
      namespace: z.string().optional(),
    }),
  )
  .catch([]);

/** What an Application manages, in whichever cluster. */
export function resourcesOf({ status }: KubeObject): ObjectRef[] {
  return resources.parse(valueAt(status, 'resources')).map(({ group, version, ...ref }) => ({
    apiVersion: group ? `${group}/${version}` : version,
    ...ref,
  }));
}

export function deploysHere({ spec }: KubeObject): boolean {
  return (
    textAt(spec, 'destination', 'name') === 'in-cluster' ||
    textAt(spec, 'destination', 'server').startsWith('https://kubernetes.default.svc')
  );
}
