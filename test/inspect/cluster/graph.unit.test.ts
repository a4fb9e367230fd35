import { expect, test } from 'vitest';
import { describeError } from '../../../src/base/failure.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { buildAccessReport } from '../../../src/inspect/cluster/access.ts';
import { ObjectGraph } from '../../../src/inspect/cluster/graph.ts';
import { describeForbidden, pipelineTypes } from '../../../src/inspect/cluster/load.ts';
import { findOwnCause, findRootCause } from '../../../src/inspect/cluster/root-cause.ts';
import { ClusterSnapshot, type ListScope } from '../../../src/inspect/cluster/snapshot.ts';
import { summarize } from '../../../src/inspect/cluster/summary.ts';
import { accessDenied } from '../../../src/runtime/access/access-denied.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import {
  deployment,
  gitRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  inNamespace,
  kustomization,
  manifest,
} from '../../support/builders.ts';

const URL = 'https://git.test/shop';
const closed = tenancySettings({ multiTenant: true });
const fleet = { kind: 'GitRepository', name: 'fleet', namespace: 'platform' };
const ownedBy = (name: string) => ({
  labels: { 'kustomize.toolkit.fluxcd.io/name': name, 'kustomize.toolkit.fluxcd.io/namespace': 'shop' },
});

function graphOf(objects: KubeObject[], read: readonly ListScope[] = pipelineTypes) {
  const placed = objects.map((object) => inNamespace(object, 'shop'));
  return new ObjectGraph(new ClusterSnapshot(placed, { read, forbidden: [] }));
}

function withReady(
  object: KubeObject,
  status: string,
  reason = 'Succeeded',
  message = '',
  { fix, grant }: { fix?: string; grant?: object } = {},
): KubeObject {
  const suggested = fix ? [{ type: 'FixSuggested', status: 'True', reason, message: fix }] : [];
  if (grant)
    suggested.push({ type: 'GrantSuggested', status: 'True', reason, message: JSON.stringify(grant) });
  return { ...object, status: { conditions: [{ type: 'Ready', status, reason, message }, ...suggested] } };
}

function causeOf(graph: ObjectGraph, name: string) {
  const cause = findRootCause(graph, graph.nodeOf({ kind: 'Kustomization', namespace: 'shop', name }));
  return cause && { ...cause, chain: cause.chain.map(({ id }) => id.replace('/shop/', '/')) };
}

const edgesOf = ({ edges }: ObjectGraph) =>
  edges.map(({ from, to, relation }) => `${from} -${relation}> ${to}`).sort();

test('the graph runs from the registry to the workload, and leaves out what nothing of ours applies', () => {
  const graph = graphOf([
    imageRepository('cart', 'nginx'),
    imagePolicy('cart'),
    imagePolicy('unfollowed', { imageRepositoryRef: { name: 'gone' } }, { namespace: 'other' }),
    imageUpdateAutomation('cart'),
    gitRepository('cart', URL),
    kustomization('cart'),
    deployment('cart', 'nginx:1', {}, ownedBy('cart')),
    deployment('by-hand'),
  ]);
  expect(edgesOf(graph)).toEqual([
    'GitRepository/shop/cart -source> Kustomization/shop/cart',
    'Image/index.docker.io/library/nginx -image> ImageRepository/shop/cart',
    'ImagePolicy/shop/cart -choice> ImageUpdateAutomation/shop/cart',
    'ImageRepository/other/gone -image> ImagePolicy/other/unfollowed',
    'ImageRepository/shop/cart -image> ImagePolicy/shop/cart',
    'ImageUpdateAutomation/shop/cart -commit> GitRepository/shop/cart',
    'Kustomization/shop/cart -applies> Deployment/shop/cart',
  ]);
  expect(graph.node('ImageRepository/other/gone')?.presence).toBe('missing');
  expect(graph.node('Deployment/shop/by-hand')).toBeUndefined();
});

test('Applications hang on their ImageUpdater, and a bad pattern costs only its own edges', () => {
  const updater = (name: string, namePattern: string) =>
    manifest('argocd-image-updater.argoproj.io/v1alpha1', 'ImageUpdater', name, {
      spec: { applicationRefs: [{ namePattern, images: [{ alias: 'a', imageName: 'hub.test/cart:1.x' }] }] },
    });
  const application = manifest('argoproj.io/v1alpha1', 'Application', 'cart', {
    spec: { destination: { server: 'https://kubernetes.default.svc' } },
    status: {
      health: { status: 'Degraded' },
      sync: { status: 'Synced', revision: 'abc' },
      resources: [{ kind: 'Deployment', name: 'cart', namespace: 'shop' }],
    },
  });
  const graph = graphOf([updater('bad', '/(/'), updater('good', 'c*'), application, deployment('cart')]);
  expect(edgesOf(graph)).toEqual([
    'Application/shop/cart -applies> Deployment/shop/cart',
    'Image/hub.test/cart -image> ImageUpdater/shop/good',
    'ImageUpdater/shop/good -update> Application/shop/cart',
  ]);
  expect(summarize(application)).toMatchObject({ state: 'failed', reason: 'Degraded', revision: 'abc' });
});

test('an edge between namespaces carries its Grant, its refusal, or that neither can be told', () => {
  const app = kustomization('cart', { sourceRef: fleet });
  const resources = [{ kind: 'GitRepository', name: 'fleet', paths: ['teams/{namespace}'] }];
  const spec = { to: { namespaces: ['sh*'] }, resources };
  const grant = manifest('fairlead.dev/v1', 'Grant', 'teams', { spec }, { namespace: 'platform' });
  const from = { kind: 'Kustomization', namespace: 'shop', name: 'cart' };
  const denial = accessDenied({ from, to: fleet, use: 'read', paths: ['x'] }, closed);
  const refused = withReady(app, 'False', 'AccessDenied', describeError(denial), denial);
  const accessIn = (...args: Parameters<typeof graphOf>) => graphOf(...args).edges[0]?.access;

  expect(accessIn([app, grant])).toMatchObject({
    state: 'allowed',
    grants: ['teams'],
    paths: ['teams/shop'],
  });
  expect(accessIn([app])).toMatchObject({ state: 'ungranted' });
  expect(buildAccessReport(graphOf([app]).snapshot, undefined, closed)).toMatchObject({
    references: [],
    refused: [{ from, to: fleet }],
  });
  expect(accessIn([app], [])).toMatchObject({ state: 'unknown' });
  expect(accessIn([refused, grant])).toMatchObject({
    state: 'refused',
    grant: { spec: { resources: [{ paths: ['x'] }] } },
  });
  expect(causeOf(graphOf([refused]), 'cart')).toMatchObject({
    chain: ['Kustomization/cart'],
    fix: 'Ask the owner of platform for a Grant',
    grant: { kind: 'Grant' },
  });
});

test('a refusal that leaves an object Ready is its own cause, and not that of what it feeds', () => {
  const from = { kind: 'ImagePolicy', namespace: 'shop', name: 'web' };
  const { grant } = accessDenied({ from, to: fleet, use: 'write', paths: ['prod/web.yaml'] }, closed);
  const bot = withReady(imageUpdateAutomation('bot'), 'True', 'Succeeded', '', { grant });
  const spec = { providerRef: { name: 'chat' }, eventSources: [fleet] };
  const alert = manifest('notification.toolkit.fluxcd.io/v1beta3', 'Alert', 'oncall', { spec });
  const report = manifest('fairlead.dev/v1', 'TenantReport', 'fairlead', {
    spec: {
      tenancy: { multiTenant: true, noCrossNamespaceRefs: true, noRemoteBases: true },
      objects: [],
      missing: [],
      expires: '2999-01-01T00:00:00Z',
    },
  });
  const graph = graphOf([bot, alert, report]);
  const causes = [bot, alert].map(({ kind, metadata: { name } }) => {
    const node = graph.nodeOf({ kind, namespace: 'shop', name });
    expect(findRootCause(graph, node)).toBeUndefined();
    return findOwnCause(graph, node);
  });
  expect(causes).toMatchObject([
    { message: expect.stringContaining('may not write to "prod/web.yaml"'), grant },
    { grant: { spec: { resources: [{ name: 'fleet', access: 'status' }] } } },
  ]);
});

test('the first cause lies past all who only wait, and not past one that fails by itself', () => {
  const waitsFor = (name: string, other: string) =>
    withReady(kustomization(name, { dependsOn: [{ name: other }] }), 'False', 'DependencyNotReady');
  const graph = graphOf([
    waitsFor('cart', 'db'),
    withReady(kustomization('db'), 'False', 'ArtifactFailed'),
    withReady(
      gitRepository('db', URL),
      'False',
      'AuthenticationFailed',
      'it was refused. Set spec.secretRef',
      { fix: 'Set spec.secretRef' },
    ),
    withReady(
      kustomization('broken', { sourceRef: { kind: 'GitRepository', name: 'db' } }),
      'False',
      'BuildFailed',
    ),
    withReady(kustomization('orphan'), 'False', 'ArtifactFailed'),
    waitsFor('late', 'paused'),
    kustomization('paused', { suspend: true }),
    waitsFor('hen', 'egg'),
    waitsFor('egg', 'hen'),
    withReady(kustomization('fine'), 'True'),
  ]);
  expect(causeOf(graph, 'cart')).toEqual({
    chain: ['Kustomization/cart', 'Kustomization/db', 'GitRepository/db'],
    reason: 'AuthenticationFailed',
    message: 'it was refused',
    fix: 'Set spec.secretRef',
  });
  expect(causeOf(graph, 'broken')?.chain).toEqual(['Kustomization/broken']);
  expect(causeOf(graph, 'orphan')).toMatchObject({
    reason: 'NotFound',
    chain: [expect.anything(), 'GitRepository/orphan'],
  });
  expect(causeOf(graph, 'late')?.fix).toBe('Run: fairlead resume kustomization paused -n shop');
  expect(causeOf(graph, 'hen')?.chain).toEqual(['Kustomization/hen', 'Kustomization/egg']);
  expect(causeOf(graph, 'fine')).toBeUndefined();
});

test.each([
  ['no fix is suggested', undefined],
  ['the suggested fix is of an earlier failure', 'Set spec.secretRef'],
])('a message stays whole if %s', (_, fix) => {
  const message = 'the hook failed. Run this instead';
  const cause = causeOf(
    graphOf([withReady(kustomization('db'), 'False', 'BuildFailed', message, { fix })]),
    'db',
  );
  expect(cause).toEqual({ chain: ['Kustomization/db'], reason: 'BuildFailed', message });
});

test('Ready for an earlier spec is not Ready', () => {
  const conditions = [{ type: 'Ready', status: 'True', observedGeneration: 1 }];
  const object = { ...kustomization('cart', {}, { generation: 2 }), status: { conditions } };
  expect(summarize(object)).toMatchObject({ state: 'progressing', ready: 'Unknown' });
});

test('the graph grows with the applications, not with their square', () => {
  const objects = Array.from({ length: 1000 }, (_, index) =>
    [
      imageRepository('a', `hub.test/${index}`),
      imagePolicy('a'),
      imageUpdateAutomation('a'),
      gitRepository('a', URL),
      kustomization('a'),
    ].map((object) => inNamespace(object, `team-${index}`)),
  );
  expect(graphOf(objects.flat()).edges).toHaveLength(5000);
});

test('what may not be read is said once for all namespaces alike', () => {
  const forbidden = [
    { kind: 'Grant', namespace: 'b' },
    { kind: 'Grant', namespace: 'a' },
    { kind: 'Bucket' },
  ];
  expect(describeForbidden({ forbidden })).toEqual([
    'you may not list Grant in a, b',
    'you may not list Bucket across the cluster',
  ]);
});
