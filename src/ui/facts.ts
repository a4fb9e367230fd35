import { Grant } from '../api/grant.ts';
import { isRecord, textAt, valueAt } from '../base/json.ts';
import type { KubeObject } from '../base/objects.ts';
import { redact } from '../base/redact.ts';
import { truncateMiddle } from '../base/text.ts';
import {
  argoStatusOf,
  describeSources,
  isApplication,
  syncedRevisionOf,
} from '../inspect/cluster/applications/argo-status.ts';
import { isPipelineObject } from '../inspect/cluster/summary.ts';
import { tryParse } from '../runtime/observations.ts';
import { imagesRunBy } from './items.ts';
import type { Detail } from './protocol.ts';

const MAX_VALUE_LENGTH = 2000;

/** The fields that the panel shows, for any kind that has them. Helm values and variables are left out. */
const fields = {
  Image: 'spec.image',
  Tags: 'status.lastScanResult.tagCount',
  'Last scan': 'status.lastScanResult.scanTime',
  Chosen: 'status.latestRef.tag',
  Before: 'status.observedPreviousRef.tag',
  Policy: 'spec.policy',
  Filter: 'spec.filterTags',
  URL: 'spec.url',
  Ref: 'spec.ref',
  Revision: 'status.artifact.revision',
  Path: 'spec.path',
  Edits: 'spec.update.path',
  'Pushes to': 'spec.git.push.branch',
  'Last commit': 'status.lastPushCommit',
  Pushed: 'status.lastPushTime',
  Chart: 'spec.chart.spec.chart',
  Versions: 'spec.chart.spec.version',
  Applied: 'status.lastAppliedRevision',
  Target: 'spec.targetNamespace',
  'Acts as': 'spec.serviceAccountName',
  Prunes: 'spec.prune',
  Interval: 'spec.interval',
  'Given to': 'spec.to',
};

export function factsOf(object: KubeObject): Detail['facts'] {
  const facts = isApplication(object)
    ? applicationFacts(object)
    : isPipelineObject(object)
      ? ownFacts(object)
      : workloadFacts(object);
  return facts
    .filter(([, value]) => value)
    .map(([label, value]) => [label, truncateMiddle(redact(value), MAX_VALUE_LENGTH)]);
}

function ownFacts(object: KubeObject): Detail['facts'] {
  const shared = object.kind === Grant.kind ? (tryParse(Grant, object)?.spec.resources ?? []) : [];
  const shares = shared.map(
    ({ kind, name, access, paths }) => `${access} ${kind}/${name}${paths ? `: ${paths.join(', ')}` : ''}`,
  );
  return [
    ...Object.entries(fields).map(
      ([label, path]) => [label, formatValue(valueAt(object, ...path.split('.')))] as const,
    ),
    ['Shares', shares.join('\n')],
  ];
}

function applicationFacts(application: KubeObject): Detail['facts'] {
  const { sync, health, ready, reason, message } = argoStatusOf(application);
  return [
    ['Sync', sync],
    ['Health', [health, textAt(application.status, 'health', 'message')].filter(Boolean).join(': ')],
    ['Argo CD', ready === 'True' || [sync, health].includes(reason) ? '' : message],
    ['Source', describeSources(application).join('\n')],
    ['Revision', syncedRevisionOf(application)],
    ['Project', textAt(application.spec, 'project')],
  ];
}

function workloadFacts(object: KubeObject): Detail['facts'] {
  const wanted = valueAt(object, 'spec', 'replicas');
  const ready = valueAt(object, 'status', 'readyReplicas') ?? 0;
  return [
    ['Runs', imagesRunBy(object).join('\n')],
    ['Replicas', wanted === undefined ? '' : `${ready} of ${wanted} ready`],
  ];
}

/** `{semver: {range: '1.x'}}` reads as `semver range 1.x`. */
function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatValue).join(', ');
  if (!isRecord(value)) return String(value ?? '');
  return Object.entries(value)
    .map(([key, entry]) => `${key} ${formatValue(entry)}`.trim())
    .join('\n');
}
