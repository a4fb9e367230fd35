import { describe, expect, test } from 'vitest';
import {
  deletionLosesData,
  holdsData,
  leadsToCleanUp,
} from '../../../src/engine/apply/deletion/data-loss.ts';
import { blockersFor, decideDeletion } from '../../../src/engine/apply/deletion/decide.ts';
import type { Blocker } from '../../../src/engine/apply/ownership/blocker.ts';
import { decideInputWait } from '../../../src/engine/apply/ownership/input-wait.ts';

const MINUTE = 60_000;
const now = 100 * MINUTE;
const ago = (minutes: number) => now - minutes * MINUTE;

const ref = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  namespace: 'apps',
  name: 'blog',
};
const settings = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'apps', name: 'settings' };
const working = { ref, cause: 'working' };
const failing = (minutes: number) => ({ ref, cause: 'failure', since: ago(minutes) });
const suspended = { ref, cause: 'suspended', since: -Infinity };
const successor = (facts = {}) => ({
  owner: ref,
  applied: false,
  declared: true,
  listed: false,
  current: true,
  ...facts,
});

function decision(facts: object): string {
  const deletion = decideDeletion({
    ...{ cause: 'prune', holdsData: false, owned: true, protected: false, forced: false, preexisting: false },
    ...{ claimants: [], inputBlockers: [], peerBlockers: [], since: now, now },
    ...facts,
  });
  if (deletion.action !== 'keep') return deletion.action;
  return `keep ${deletion.reason}${deletion.listed ? ', listed' : ''}`;
}

describe('an object that its owner no longer wants', () => {
  test.for([
    ['no one else declares it', {}, 'delete'],
    ['it holds data that no one else declares', { holdsData: true }, 'delete'],
    ['its labels name another', { owned: false }, 'keep foreign'],
    ['it has prune: disabled', { protected: true, peerBlockers: [working] }, 'keep protected'],
    [
      'another has applied it',
      { claimants: [successor({ applied: true })], peerBlockers: [working] },
      'keep moved',
    ],
    [
      'another has applied it, but may be about to drop it too',
      { claimants: [successor({ applied: true, current: false })], peerBlockers: [working] },
      'wait',
    ],
    [
      'a suspended owner lists it',
      { claimants: [successor({ declared: false, listed: true })] },
      'keep moved',
    ],
    ['another has built it, but not applied it', { claimants: [successor()] }, 'wait'],
    [
      'another has built it, and has not applied it for ten minutes',
      { claimants: [successor()], since: ago(10) },
      'keep moved, listed',
    ],
    [
      'another lists it, and has not written it for ten minutes',
      { claimants: [successor({ listed: true })], since: ago(10) },
      'keep moved',
    ],
    ['a sibling has not built the commit', { peerBlockers: [working] }, 'wait'],
    ['a sibling fails to build the commit', { peerBlockers: [failing(9)], since: ago(9) }, 'wait'],
    [
      'a sibling has failed to build for ten minutes',
      { peerBlockers: [failing(10)], since: ago(10) },
      'delete',
    ],
    [
      'it holds data, and a sibling has failed to build for ten minutes',
      { peerBlockers: [failing(10)], since: ago(10), holdsData: true },
      'keep unknown, listed',
    ],
    [
      'it holds data, and a sibling has been reconciling for an hour',
      { peerBlockers: [working], since: ago(60), holdsData: true },
      'keep unknown, listed',
    ],
    [
      'a sibling was broken long before the commit',
      { peerBlockers: [failing(60)], holdsData: true },
      'delete',
    ],
    [
      'one sibling was broken long before, and another fails now',
      { peerBlockers: [failing(60), failing(0)] },
      'wait',
    ],
    ['its variables may be of another commit', { inputBlockers: [failing(1)] }, 'wait'],
    [
      'it holds data, and its variables have been stale for an hour',
      { inputBlockers: [failing(60)], holdsData: true },
      'keep unknown, listed',
    ],
    ['a suspended parent is behind', { inputBlockers: [suspended] }, 'delete'],
    [
      'it holds data, and a suspended parent is behind',
      { inputBlockers: [suspended], holdsData: true },
      'keep unknown, listed',
    ],
    ['it is the namespace of what the owner keeps', { contains: { ref: settings } }, 'keep contains'],
    [
      'it is the namespace of what another wants',
      { contains: { ref: settings, owner: ref } },
      'keep contains, listed',
    ],
  ] as const)('%s', ([, facts, expected]) => expect(decision(facts)).toBe(expected));
});

describe('an object whose owner is being deleted', () => {
  test.for([
    ['no one else declares it', { holdsData: true }, 'delete'],
    ['its successor has not built the commit', { peerBlockers: [working] }, 'wait'],
    ['its successor has not applied it', { claimants: [successor()] }, 'wait'],
    [
      'its successor has not applied it for ten minutes',
      { claimants: [successor()], since: ago(10) },
      'keep moved',
    ],
    [
      'its successor never builds, and it holds data',
      { peerBlockers: [failing(10)], since: ago(10), holdsData: true },
      'keep unknown',
    ],
  ] as const)('%s', ([, facts, expected]) =>
    expect(decision({ cause: 'finalize', ...facts })).toBe(expected),
  );
});

describe('an object that is still wanted', () => {
  test.for([
    ['force recreates it', { cause: 'recreate' }, 'delete'],
    ['force keeps it if it holds data', { cause: 'recreate', holdsData: true }, 'keep data, listed'],
    [
      'force recreates one with data that has force: enabled',
      { cause: 'recreate', holdsData: true, forced: true },
      'delete',
    ],
    [
      'force keeps it if it has prune: disabled',
      { cause: 'recreate', forced: true, protected: true },
      'keep protected, listed',
    ],
    [
      'force waits while its inputs may be of two commits',
      { cause: 'recreate', inputBlockers: [failing(0)] },
      'wait',
    ],
    ['a reinstall deletes it', { cause: 'reinstall' }, 'delete'],
    ['a reinstall keeps it if it holds data', { cause: 'reinstall', holdsData: true }, 'keep data, listed'],
    ['remediation deletes what the failed action made', { cause: 'remediate', holdsData: true }, 'delete'],
    [
      'remediation keeps what the failed action took over',
      { cause: 'remediate', preexisting: true },
      'keep preexisting, listed',
    ],
    [
      'remediation keeps what another owner has built',
      { cause: 'remediate', claimants: [successor()] },
      'keep moved, listed',
    ],
  ] as const)('%s', ([, facts, expected]) => expect(decision(facts)).toBe(expected));
});

describe('the blockers that count', () => {
  const blocker = (name: string, more: Partial<Blocker> = {}): Blocker => ({
    ref: { ...ref, name },
    cause: 'working',
    ...more,
  });
  const [awaited, parent, peer] = [blocker('awaited'), blocker('parent'), blocker('peer')];
  const source = blocker('source', {
    ref: { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', name: 'fleet' },
  });
  const suppliers = [parent, source, blocker('remover', { cause: 'removal' })];
  const lagging = { awaited: () => [awaited], suppliers: () => suppliers, peers: () => [peer] };

  test.each([
    ['a prune waits for suppliers and peers', 'prune', suppliers, [peer]],
    ['a finalizer waits for whoever may take its objects', 'finalize', [], [parent, peer]],
    ['force waits for its inputs, and not for peers', 'recreate', [awaited], []],
    ['a reinstall waits for its inputs, and not for peers', 'reinstall', [awaited], []],
    ['a remediation waits for nobody', 'remediate', [], []],
  ] as const)('%s', (_, cause, inputBlockers, peerBlockers) =>
    expect(blockersFor(cause, lagging)).toEqual({ inputBlockers, peerBlockers }),
  );
});

test('a wait ends ten minutes after the object left, or after its blocker became stuck', () => {
  const facts = { cause: 'prune', owned: true, claimants: [], inputBlockers: [], since: ago(1), now };
  expect(decideDeletion({ ...facts, peerBlockers: [working] })).toMatchObject({
    until: ago(-9),
    stuck: false,
  });
  expect(decideDeletion({ ...facts, peerBlockers: [working, failing(4)] })).toEqual({
    action: 'wait',
    why: 'Kustomization/apps/blog fails to build or apply',
    until: ago(-6),
    stuck: true,
  });
});

test.for([
  ['v1', 'PersistentVolumeClaim', true],
  ['v1', 'PersistentVolume', true],
  ['v1', 'Namespace', true],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', true],
  ['fairlead.dev/v1', 'NamespaceGrant', true],
  ['example.com/v1', 'Namespace', false],
  ['apps/v1', 'StatefulSet', false],
] as const)('%s %s holds data: %s', ([apiVersion, kind, expected]) =>
  expect(holdsData({ apiVersion, kind })).toBe(expected),
);

describe('deleting an owner', () => {
  const owner = (spec: object, ...ids: string[]) => ({
    ...{ apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name: 'blog', namespace: 'apps' }, spec },
    status: { inventory: { entries: ids.map((id) => ({ id, v: 'v1' })) } },
  });
  const [claim, page] = ['apps_data__PersistentVolumeClaim', 'apps_page__ConfigMap'];
  const child = (name: string) => `apps_${name}_kustomize.toolkit.fluxcd.io_Kustomization`;
  const prune = true;
  const conditions = [{ type: 'NamespacesRequested', message: 'preview' }];
  const requesting = (spec: object) => ({ ...owner(spec), status: { conditions } });
  const children = { db: owner({ prune }, claim), self: owner({ prune }, child('self')) };
  const registryWith = (blog: object) => ({
    get: ({ name }) => ({ ...children, blog })[name],
    covers: ({ name }) => name !== 'unwatched',
  });
  test.for([
    ['it lists a claim', owner({ prune }, page, claim), true],
    ['it lists none', owner({ prune }, page), false],
    ['it would orphan the claim', owner({ prune, deletionPolicy: 'Orphan' }, claim), false],
    ['it would delete it, though it never prunes', owner({ deletionPolicy: 'Delete' }, claim), true],
    ['it would clean up a namespace', requesting({ prune }), true],
    ['it would leave its namespace', requesting({ prune: false }), false],
    ['its child lists a claim', owner({ prune }, child('db')), true],
    ['its child applies only itself', owner({ prune }, child('self')), false],
    ["its child can't be seen", owner({ prune }, child('unwatched')), true],
  ] as const)('%s', ([, live, expected]) =>
    expect(deletionLosesData(ref, registryWith(live))).toBe(expected),
  );

  const cart = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'preview', name: 'cart' };
  test.for([
    ['nothing stays in its requested namespace', requesting({}), [{ ...cart, namespace: 'apps' }], true],
    ['another object stays there', requesting({}), [{ ...cart, name: 'page' }], false],
    ['the namespace is still the target', requesting({ targetNamespace: 'preview' }), [], false],
    ['the namespace was not requested', owner({}), [], false],
  ] as const)('pruning an object, when %s', ([, live, staying, expected]) =>
    expect(leadsToCleanUp(cart, live, staying)).toBe(expected),
  );

  test('in another cluster, an owner may list anything', () => {
    expect([ref, settings].map((one) => deletionLosesData(one, undefined))).toEqual([true, false]);
  });
});

describe('an owner that is about to apply', () => {
  const outage = { ref, cause: 'outage', since: ago(1) };
  const unapplied = { ...failing(60), pending: settings };
  test.for([
    ['the owners of its inputs have applied the commit', { blockers: [] }, false],
    ['its parent is reconciling', { blockers: [working] }, true],
    ['its parent has been reconciling for ten minutes', { blockers: [working], since: ago(10) }, false],
    [
      'only drift is to be corrected, and its parent is slow',
      { blockers: [working], unchanged: true, since: ago(1) },
      false,
    ],
    ['its parent meets an outage', { blockers: [outage] }, true],
    [
      'only drift is to be corrected, and its parent meets an outage',
      { blockers: [outage], unchanged: true },
      false,
    ],
    ['its parent fails to apply its new values', { blockers: [unapplied] }, true],
    [
      'its parent has failed to apply its new values for ten minutes',
      { blockers: [unapplied], since: ago(10) },
      false,
    ],
    ['its parent fails to build', { blockers: [failing(1)] }, false],
    [
      'its parent fails to build, and its own build drops an object',
      { blockers: [failing(1)], dropsObjects: true },
      true,
    ],
    ['its parent has long failed to build', { blockers: [failing(60)], dropsObjects: true }, false],
    [
      'its parent is about to delete it',
      { blockers: [{ ref, cause: 'removal', pending: settings }], unchanged: true },
      true,
    ],
  ] as const)('%s', ([, facts, waits]) => {
    const hold = decideInputWait({ unchanged: false, dropsObjects: false, since: now, now, ...facts });
    expect(hold !== undefined).toBe(waits);
  });
});
