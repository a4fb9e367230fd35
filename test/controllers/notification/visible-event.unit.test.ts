import { expect, test } from 'vitest';
import { Grant } from '../../../src/api/grant.ts';
import { visibleEvent } from '../../../src/controllers/notification/alert/visible-event.ts';
import type { TimedEvent } from '../../../src/controllers/notification/notification.ts';
import { decideAccess } from '../../../src/runtime/access/decide.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import type { RunContext } from '../../../src/runtime/context.ts';

const sourceRef = { kind: 'GitRepository', name: 'fleet' };
const specs: Record<string, object> = {
  Kustomization: { interval: '1h', prune: true, sourceRef },
  HelmRelease: { interval: '1h', chart: { spec: { chart: 'web', sourceRef } } },
  ImageUpdateAutomation: { interval: '1h', sourceRef },
  ArtifactGenerator: {
    sources: [{ alias: 'a', ...sourceRef }],
    artifacts: [{ name: 'a', copy: [{ from: '@a/**', to: '@artifact/' }] }],
  },
};

const eventOf = (kind: string, fields: Partial<TimedEvent> = {}): TimedEvent => ({
  object: {
    apiVersion: 'v1',
    kind,
    name: 'fleet',
    namespace: 'platform',
    annotations: { 'event.toolkit.fluxcd.io/author': 'hidden' },
  },
  spec: specs[kind],
  type: 'Warning',
  reason: 'BuildFailed',
  message: 'hidden',
  metadata: { revision: 'main@sha1:abc', originRevision: 'hidden', 'a-later-key': 'hidden' },
  controller: 'controller',
  timestamp: '',
  ...fields,
});

function seenBy(namespace: string, resources: object[], event: TimedEvent) {
  const named = resources.map((resource) => ({ name: 'fleet', ...resource }));
  const grants = [
    { name: 'teams', spec: Grant.spec.parse({ to: { namespaces: ['team'] }, resources: named }) },
  ];
  const reader = { grantsIn: () => grants, labelsOf: () => ({}), accessFromOf: () => undefined };
  const settings = tenancySettings({ multiTenant: true, adminNamespaces: 'admin' });
  const from = { kind: 'Alert', namespace, name: 'chat' };
  const decide: RunContext['decide'] = async (to, { use = 'read' } = {}) =>
    decideAccess({ from, to: { ...to, namespace: to.namespace ?? namespace }, use }, settings, reader);
  return visibleEvent(event, { decide });
}

async function shareOf(...args: Parameters<typeof seenBy>) {
  const seen = await seenBy(...args);
  if (!seen) return 'nothing';
  return JSON.stringify(seen).includes('hidden') ? 'all' : 'a summary';
}

const git = (fields = {}) => ({ kind: 'GitRepository', ...fields });

test.each([
  ['GitRepository', [{ kind: 'Kustomization' }], 'nothing'],
  ['GitRepository', [git({ access: 'status' })], 'a summary'],
  ['GitRepository', [git({ access: 'write', paths: ['ours'] })], 'a summary'],
  ['GitRepository', [git()], 'all'],
  ['OCIRepository', [{ kind: 'OCIRepository', paths: ['ours'] }], 'a summary'],
  ['ImagePolicy', [{ kind: 'ImagePolicy', access: 'status' }], 'all'],
  ...Object.keys(specs).flatMap(
    (kind): Array<[string, object[], string]> => [
      [kind, [{ kind }], 'a summary'],
      [kind, [{ kind }, git({ paths: ['ours'] })], 'a summary'],
      [kind, [{ kind, access: 'status' }, git()], 'a summary'],
      [kind, [{ kind }, git()], 'all'],
    ],
  ),
])('of an event of a %s, the holder of %j sees %s', async (kind, resources, share) => {
  expect(await shareOf('team', resources, eventOf(kind))).toBe(share);
});

test("an event that doesn't say what its object reads is summarized, except in its own and the admin namespaces", async () => {
  const event = eventOf('Kustomization', { spec: undefined });
  const shares = ['team', 'platform', 'admin'].map((one) =>
    shareOf(one, [{ kind: 'Kustomization' }, git()], event),
  );
  expect(await Promise.all(shares)).toEqual(['a summary', 'all', 'all']);
});

test('a summary has the reason and the revision, or the words that the event offers', async () => {
  const seen = (fields = {}) => seenBy('team', [git({ access: 'status' })], eventOf('GitRepository', fields));
  expect(await seen()).toMatchObject({
    message: expect.stringMatching(/^BuildFailed at revision main@sha1:abc/),
    metadata: { revision: 'main@sha1:abc' },
  });
  expect((await seen({ summary: 'no such branch' }))?.message).toBe('no such branch');
});

test('a summary keeps the commit that a commit status is set on, and none of the text around it', async () => {
  const [origin, annotated] = ['a', 'b'].map((digit) => digit.repeat(40));
  const event = eventOf('Kustomization', {
    metadata: { revision: `sha256:${'c'.repeat(64)}`, originRevision: `hidden@sha1:${origin}` },
  });
  event.object.annotations = { 'event.toolkit.fluxcd.io/commit': `hidden/${annotated}` };
  const seen = await seenBy('team', [{ kind: 'Kustomization', access: 'status' }], event);
  expect(seen?.metadata.originRevision).toBe(origin);
  expect(seen?.object.annotations).toEqual({ 'event.toolkit.fluxcd.io/commit': annotated });
  expect(JSON.stringify(seen)).not.toContain('hidden');
});
