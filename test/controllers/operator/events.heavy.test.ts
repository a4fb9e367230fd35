import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import {
  expect,
  inNamespace,
  kustomization,
  labTest,
  manifest,
  secret,
  serviceAccount,
} from '../../support/index.ts';
import { alert, alertsAreLive, jsonIn, provider, receiver, standInServer } from '../notification/support.ts';
import { instanceOf, OPERATOR_API, resourceSet, withOperatorKinds } from './support.ts';

const RBAC = 'rbac.authorization.k8s.io';
const test = labTest({
  privateCluster: { ...withOperatorKinds, controllerManager: false },
  args: ['--no-cross-namespace-refs'],
});

/** As the operator's recorder writes it. */
function eventAbout(
  { apiVersion, kind, metadata: { name, namespace, uid } }: KubeObject,
  fields: object = {},
) {
  return {
    involvedObject: { apiVersion, kind, name, namespace, uid },
    severity: 'info',
    timestamp: '2026-01-01T00:00:00Z',
    reason: 'ReconciliationSucceeded',
    message: 'applied',
    reportingController: 'flux-operator',
    ...fields,
  };
}

async function post(url: string, event: object | string, headers = {}): Promise<number> {
  const body = typeof event === 'string' ? event : JSON.stringify(event);
  const response = await fetch(url, { method: 'POST', body, headers });
  await response.text();
  return response.status;
}

test("the operator's events reach an Alert, with the labels and annotations of the live object", async ({
  cluster,
  controller,
}) => {
  const server = await standInServer();
  const meta = { labels: { tier: 'web' }, annotations: { 'event.toolkit.fluxcd.io/commit': 'the-real-one' } };
  const [web, other] = (await cluster.apply(resourceSet('web', {}, meta), resourceSet('other'))) as [
    KubeObject,
    KubeObject,
  ];
  await cluster.apply(
    provider('out', 'generic', { address: server.url }),
    alert('out', [{ kind: 'ResourceSet', name: '*', matchLabels: { tier: 'web' } }]),
  );
  await alertsAreLive(cluster);
  const metadata = {
    'fluxcd.controlplane.io/revision': 'sha256:abc',
    'fluxcd.controlplane.io/commit_status': 'update',
    'event.toolkit.fluxcd.io/commit': 'forged',
    'event.toolkit.fluxcd.io/change_request': '7',
    'event.toolkit.fluxcd.io/username': 'ann',
  };
  const events = [
    eventAbout(other),
    eventAbout(web, { severity: 'trace' }),
    eventAbout(web, { severity: 'error', metadata }),
  ];
  for (const event of events) expect(await post(controller.urls.events, event)).toBe(202);

  await expect.poll(() => server.calls.length).toBe(1);
  const sent = jsonIn(server.calls[0]);
  expect(sent).toMatchObject({
    involvedObject: { name: 'web' },
    severity: 'error',
    reportingController: 'flux-operator',
  });
  expect(sent.metadata).toEqual({ revision: 'sha256:abc', commit: 'the-real-one', username: 'ann' });
  // The operator stores its own.
  expect(await cluster.events(web)).toEqual([]);
});

test("an event about one of Fairlead's kinds, without the object's UID or from a team's Pod is refused", async ({
  cluster,
  controller,
}) => {
  const url = controller.urls.events;
  const [set, own] = (await cluster.apply(resourceSet('web'), kustomization('web', { suspend: true }))) as [
    KubeObject,
    KubeObject,
  ];
  const guessed = { ...set, metadata: { ...set.metadata, uid: 'guessed' } };
  const bodies = [
    eventAbout(own),
    eventAbout(guessed),
    '{',
    eventAbout(set, { severity: 7 }),
    'x'.repeat(2 ** 20 + 1),
  ];
  expect(await Promise.all(bodies.map((body) => post(url, body)))).toEqual([403, 403, 400, 400, 413]);

  const team = await cluster.addNamespace('team');
  const pod = manifest(
    'v1',
    'Pod',
    'sender',
    { spec: { containers: [{ name: 'app', image: 'app:pending' }] } },
    { namespace: team },
  );
  await cluster.apply(serviceAccount('default', { namespace: team }), pod);
  const moveTo = (ip: string) =>
    cluster.patch(pod, { status: { podIP: ip, podIPs: [{ ip }] } }, { subresource: 'status' });
  await moveTo('127.0.0.2');
  expect(await post(url, eventAbout(set))).toBe(202);
  // As a standby replica passes it on.
  expect(await post(url, eventAbout(set), { 'fairlead-forwarded': '::ffff:127.0.0.2' })).toBe(403);
  await moveTo('127.0.0.1');
  expect(await post(url, eventAbout(set))).toBe(403);

  const rules = [
    { apiGroups: ['fluxcd.controlplane.io'], resources: ['resourcesets/status'], verbs: ['patch'] },
  ];
  await cluster.apply(
    manifest(`${RBAC}/v1`, 'Role', 'operator', { rules }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'operator', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'operator' },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: team }],
    }),
  );
  await expect.poll(() => post(url, eventAbout(set))).toBe(202);
  await cluster.delete(pod);
});

test("another namespace's Alert hears of a ResourceSet under a Grant", async ({ cluster, controller }) => {
  const server = await standInServer();
  const team = await cluster.addNamespace('team');
  const [set] = (await cluster.apply(resourceSet('web'))) as [KubeObject];
  const theirs = inNamespace(
    alert('out', [{ kind: 'ResourceSet', name: 'web', namespace: cluster.namespace }]),
    team,
  );
  await cluster.apply(provider('out', 'generic', { address: server.url }, { namespace: team }), theirs);
  await cluster.untilEvent(theirs, 'AccessDenied');
  const spec = {
    to: { namespaces: [team] },
    resources: [{ kind: 'ResourceSet', name: 'web', access: 'status' }],
  };
  await cluster.apply(manifest('fairlead.dev/v1', 'Grant', 'events', { spec }));
  await expect
    .poll(async () => {
      await post(controller.urls.events, eventAbout(set, { message: 'quotes an input' }));
      return server.calls.length;
    })
    .toBe(1);
  expect(jsonIn(server.calls[0]).message).toMatch(/^ReconciliationSucceeded\. The details need read access/);
});

test("a Receiver triggers the operator's kinds, by name and by label", async ({ cluster, controller }) => {
  const inputs = (name: string, labels = {}) =>
    manifest(OPERATOR_API, 'ResourceSetInputProvider', name, {}, { labels });
  const objects = [inputs('pulls', { app: 'web' }), inputs('other'), resourceSet('web'), instanceOf()];
  const hook = receiver('hook', 'generic', [
    { apiVersion: OPERATOR_API, kind: 'ResourceSetInputProvider', name: '*', matchLabels: { app: 'web' } },
    { apiVersion: OPERATOR_API, kind: 'ResourceSet', name: 'web' },
    { kind: 'FluxInstance', name: 'flux' },
  ]);
  await cluster.apply(...objects, secret('token', { token: 'a-token' }), hook);
  const path = valueAt(await cluster.untilReady(hook), 'status', 'webhookPath');
  expect(await post(controller.urls.receiver + path, {})).toBe(200);
  const live = await Promise.all(objects.map((object) => cluster.get(object)));
  const requested = live.filter(({ metadata }) => metadata.annotations?.['reconcile.fluxcd.io/requestedAt']);
  expect(requested.map(({ metadata }) => metadata.name)).toEqual(['pulls', 'web', 'flux']);
});
