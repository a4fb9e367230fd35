import { expect, test } from 'vitest';
import { application } from '../../../lab/argocd.ts';
import type { Fault, ImageStatus, ReportStatus } from '../../../src/api/application-report.ts';
import { observedInputsOf, updaterVersionOf } from '../../../src/api/application-requests.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { withReady } from '../../../src/controllers/argocd/report-status.ts';
import { buildAccessReport } from '../../../src/inspect/cluster/access.ts';
import { ObjectGraph } from '../../../src/inspect/cluster/graph.ts';
import { pipelineTypes } from '../../../src/inspect/cluster/load.ts';
import { findRootCause } from '../../../src/inspect/cluster/root-cause.ts';
import { ClusterSnapshot, type ListCoverage, objectIdOf } from '../../../src/inspect/cluster/snapshot.ts';
import { summarize } from '../../../src/inspect/cluster/summary.ts';
import { actionsFor } from '../../../src/ui/actions.ts';
import { manifest } from '../../support/builders.ts';

const SUSPENDED = { 'fairlead.dev/suspend': 'true' };
const LISTED = { 'argocd-image-updater.argoproj.io/image-list': 'cart=hub.test/cart' };

function app(annotations: Record<string, string> = LISTED, status: object = {}): KubeObject {
  const healthy = { sync: { status: 'Synced' }, health: { status: 'Healthy' } };
  return {
    ...application('cart'),
    metadata: { name: 'cart', namespace: 'shop', uid: 'one', annotations },
    status: { ...healthy, summary: { images: ['hub.test/cart:1.1.0'] }, ...status },
  };
}

function report(of: KubeObject, image: Partial<ImageStatus> = {}, more: ReportStatus = {}): KubeObject {
  const images = [
    {
      name: 'cart',
      image: 'hub.test/cart',
      phase: 'Current',
      current: '1.1.0',
      chosen: '1.1.0',
      ...image,
    } as const,
  ];
  const status = withReady({ ...observedInputsOf(of, {}), images, ...more }, undefined);
  const metadata = { namespace: 'shop', ownerReferences: [{ ...of, name: 'cart', uid: 'one' }] };
  return manifest('fairlead.dev/v1', 'ApplicationReport', 'cart', { status }, metadata);
}

function updater(namespace = 'shop', annotations: Record<string, string> = {}, more = {}): KubeObject {
  const spec = {
    applicationRefs: [{ namePattern: '*', images: [{ alias: 'cart', imageName: 'hub.test/cart' }] }],
  };
  const apiVersion = 'argocd-image-updater.argoproj.io/v1alpha1';
  return manifest(apiVersion, 'ImageUpdater', 'all', { spec, ...more }, { namespace, annotations });
}

const handledBy = (one: KubeObject) => ({ updater: { ...objectIdOf(one), version: updaterVersionOf(one) } });
const failed = (more: Partial<Fault> = {}): Partial<ImageStatus> => ({
  phase: 'Failed',
  faults: [{ reason: 'NotFound', message: 'it is gone', fix: 'Push it', step: 'Choose', ...more }],
});

const everything = { read: pipelineTypes, forbidden: [] };
const ownNamespace = { read: pipelineTypes.map(({ kind }) => ({ kind, namespace: 'shop' })), forbidden: [] };
const without = ({ read }: ListCoverage, unread = 'ApplicationReport') => ({
  read: read.filter(({ kind }) => kind !== unread),
  forbidden: [],
});
const noCrd = { ...everything, uninstalled: new Set(['ApplicationReport']) };

const [listed, plain] = [app(), app({})];
const elsewhere = updater('platform', { 'fairlead.dev/application-namespaces': '*' });
const degraded = app(LISTED, { health: { status: 'Degraded' } });
const outOfSync = { sync: { status: 'OutOfSync' } };

test.for<[string, KubeObject[], string, ListCoverage?]>([
  ['its image is current', [listed, report(listed)], 'ready Synced'],
  ['nothing follows it', [plain], 'ready Synced'],
  ['nothing follows it, and there is no CRD', [plain], 'ready Synced', noCrd],
  ['an ImageUpdater selects it without a Grant', [plain, elsewhere], 'ready Synced'],
  ['an update fails', [listed, report(listed, failed())], 'failed NotFound'],
  [
    'a write is being rolled out',
    [listed, report(listed, { phase: 'Deploying' })],
    'progressing Progressing',
  ],
  [
    'a dry run would update it',
    [listed, report(listed, { phase: 'WouldUpdate' })],
    'progressing WouldUpdate',
  ],
  ['a pull request is open', [listed, report(listed, { phase: 'Proposed' })], 'progressing Proposed'],
  [
    'an image of its own list is not in use',
    [listed, report(listed, { phase: 'Skipped' })],
    'progressing ImageNotInUse',
  ],
  [
    "an ImageUpdater's image is another Application's",
    [plain, updater(), report(plain, { phase: 'Skipped' }, handledBy(updater()))],
    'ready Synced',
  ],
  ['there is no report', [listed], 'progressing ReportMissing'],
  ['an ImageUpdater selects it, and there is no report', [plain, updater()], 'progressing ReportMissing'],
  [
    "the report is an earlier Application's",
    [{ ...listed, metadata: { ...listed.metadata, uid: 'two' } }, report(listed)],
    'progressing ReportMissing',
  ],
  ['there is no CRD', [listed], 'progressing ReportCRDMissing', noCrd],
  ['the user may not read reports', [listed], 'progressing ReportUnreadable', without(everything)],
  [
    'the user can see neither a report nor all ImageUpdaters',
    [plain],
    'progressing ReportUnreadable',
    without(ownNamespace),
  ],
  ['its spec has changed since', [{ ...listed, spec: {} }, report(listed)], 'progressing Progressing'],
  [
    'it runs another version since',
    [app(LISTED, { summary: { images: ['hub.test/cart:1.0.0'] } }), report(listed)],
    'progressing Progressing',
  ],
  [
    'its ImageUpdater has changed since',
    [
      plain,
      updater('shop', { 'reconcile.fluxcd.io/requestedAt': 'now' }),
      report(plain, {}, handledBy(updater())),
    ],
    'progressing Progressing',
  ],
  ['its ImageUpdater is gone', [plain, report(plain, {}, handledBy(updater()))], 'progressing Progressing'],
  [
    'its ImageUpdater is hidden',
    [plain, report(plain, {}, handledBy(elsewhere))],
    'ready Synced',
    ownNamespace,
  ],
  ['it is suspended', [app({ ...LISTED, ...SUSPENDED }), report(listed)], 'suspended Suspended'],
  [
    'its ImageUpdater is suspended',
    [plain, updater('shop', SUSPENDED), report(plain, {}, handledBy(updater()))],
    'suspended Suspended',
  ],
  [
    'its hidden ImageUpdater is suspended',
    [plain, report(plain, {}, { ...handledBy(elsewhere), suspendedBy: 'ImageUpdater' })],
    'suspended Suspended',
    ownNamespace,
  ],
  ['its image is current, and it is Degraded', [degraded, report(degraded)], 'failed Degraded'],
  ['it has no report, and is Degraded', [degraded], 'failed Degraded'],
  [
    'its image is current, and it is OutOfSync',
    [app(LISTED, outOfSync), report(listed)],
    'progressing OutOfSync',
  ],
  [
    'a sync by hand has failed',
    [app({}, { ...outOfSync, operationState: { phase: 'Failed' } })],
    'failed SyncFailed',
  ],
])('the state of an Application when %s', ([, objects, expected, coverage = everything]) => {
  const { state, reason } = summarize(objects[0] as KubeObject, new ClusterSnapshot(objects, coverage));
  expect(`${state} ${reason}`).toBe(expected);
});

test("a fault is the first cause, and Argo CD's own verdict stays beside it", () => {
  const fault = failed({ message: 'https://ann:open-sesame@hub.test is gone' });
  const graph = new ObjectGraph(new ClusterSnapshot([degraded, report(degraded, fault)], everything));
  const node = graph.nodeOf(objectIdOf(degraded));
  expect(findRootCause(graph, node)).toMatchObject({ reason: 'NotFound', fix: 'Push it' });
  expect(node.summary?.argocd).toMatchObject({ ready: 'False', sync: 'Synced', health: 'Degraded' });
  expect(JSON.stringify(node)).not.toContain('open-sesame');
});

test.for([
  [
    'a file of a project',
    'shop',
    { kind: 'AppProject', name: 'a', access: 'write', paths: ['a/values.yaml'] },
    true,
  ],
  ['a Secret', 'shop', { kind: 'Secret', name: 'login' }, true],
  [
    'a folder of a project',
    'shop',
    { kind: 'AppProject', name: 'a', access: 'write', paths: ['teams'] },
    false,
  ],
  ['every Secret', 'shop', { kind: 'Secret', name: '*' }, false],
  ['another namespace', 'other', { kind: 'Secret', name: 'login' }, false],
  ['a kind that no Application uses', 'shop', { kind: 'GitRepository', name: 'fleet' }, false],
] as const)('a Grant in a report for %s', ([, to, resource, isShown]) => {
  const spec = { to: { namespaces: [to] }, resources: [resource] };
  const grant = manifest('fairlead.dev/v1', 'Grant', 'any', { spec }, { namespace: 'argocd' });
  const snapshot = new ClusterSnapshot(
    [listed, report(listed, failed({ reason: 'AccessDenied', grant }))],
    everything,
  );
  const { refused } = buildAccessReport(snapshot);
  expect(refused.map(({ from, grant }) => [from.kind, grant?.spec])).toEqual([
    ['Application', isShown ? spec : undefined],
  ]);
  expect(JSON.stringify(summarize(listed, snapshot)).includes('resources')).toBe(isShown);
});

test.for<[string, Record<string, string>, string | undefined, string]>([
  ['its images run', {}, undefined, 'ready ReconcileSucceeded'],
  ['a pull request is open', {}, 'Proposed', 'progressing Proposed'],
  [
    'a request is pending',
    { 'reconcile.fluxcd.io/requestedAt': 'now' },
    undefined,
    'progressing Progressing',
  ],
  ['it is suspended', SUSPENDED, undefined, 'suspended Suspended'],
])('the state of a Ready ImageUpdater when %s', ([, annotations, behind, expected]) => {
  const conditions = [
    { type: 'Ready', status: 'True', reason: 'ReconcileSucceeded' },
    { type: 'Checked', status: 'True', message: updaterVersionOf(updater()) },
    { type: 'ImagesCurrent', status: behind ? 'False' : 'True', reason: behind },
  ];
  const { state, reason } = summarize(updater('shop', annotations, { status: { conditions } }));
  expect(`${state} ${reason}`).toBe(expected);
});

test.for<[string, KubeObject[], string]>([
  ['a followed Application', [listed], 'reconcile suspend'],
  ['one that nothing follows', [plain], ''],
  ['a suspended one', [app({ ...LISTED, ...SUSPENDED })], 'resume'],
  ['one whose ImageUpdater is suspended', [plain, updater('shop', SUSPENDED)], ''],
  ['an ImageUpdater', [updater()], 'reconcile suspend'],
  ['a suspended ImageUpdater', [updater('shop', SUSPENDED)], 'resume'],
])("the page's buttons for %s", ([, objects, expected]) => {
  expect(actionsFor(objects[0] as KubeObject, new ClusterSnapshot(objects, everything)).join(' ')).toBe(
    expected,
  );
});
