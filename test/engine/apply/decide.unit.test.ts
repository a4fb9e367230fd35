import { describe, expect, test } from 'vitest';
import type { Blocker } from '../../../src/engine/apply/ownership/blocker.ts';
import { deletionLosesData, holdsData } from '../../../src/engine/apply/ownership/data-loss.ts';
import { blockersFor, decideDeletion, decideInputWait } from '../../../src/engine/apply/ownership/decide.ts';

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
const heir = (facts = {}) => ({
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
    ['it is marked to stay', { protected: true, peerBlockers: [working] }, 'keep protected'],
    [
      'another has applied it',
      { claimants: [heir({ applied: true })], peerBlockers: [working] },
      'keep moved',
    ],
    [
      'that one may be about to drop it too',
      { claimants: [heir({ applied: true, current: false })], peerBlockers: [working] },
      'wait',
    ],
    ['a suspended owner lists it', { claimants: [heir({ declared: false, listed: true })] }, 'keep moved'],
    ['another has built it, but not applied it', { claimants: [heir()] }, 'wait'],
    ['that one never applies it', { claimants: [heir()], since: ago(10) }, 'keep moved, listed'],
    [
      'that one lists it, and never writes it',
      { claimants: [heir({ listed: true })], since: ago(10) },
      'keep moved',
    ],
    ['a sibling has not built the commit', { peerBlockers: [working] }, 'wait'],
    ['a sibling fails to build the commit', { peerBlockers: [failing(9)], since: ago(9) }, 'wait'],
    ['that goes on for ten minutes', { peerBlockers: [failing(10)], since: ago(10) }, 'delete'],
    [
      'the same, and it holds data',
      { peerBlockers: [failing(10)], since: ago(10), holdsData: true },
      'keep unknown, listed',
    ],
    [
      'a sibling stays at work, and it holds data',
      { peerBlockers: [working], since: ago(60), holdsData: true },
      'keep unknown, listed',
    ],
    [
      'a sibling was broken long before the commit',
      { peerBlockers: [failing(60)], holdsData: true },
      'delete',
    ],
    ['a new sibling fails beside that one', { peerBlockers: [failing(60), failing(0)] }, 'wait'],
    ['its variables may be of another commit', { inputBlockers: [failing(1)] }, 'wait'],
    [
      'they have been for long, and it holds data',
      { inputBlockers: [failing(60)], holdsData: true },
      'keep unknown, listed',
    ],
    ['a suspended parent is behind', { inputBlockers: [suspended] }, 'delete'],
    ['the same, and it holds data', { inputBlockers: [suspended], holdsData: true }, 'keep unknown, listed'],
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
    ['its heir has not built the commit', { peerBlockers: [working] }, 'wait'],
    ['its heir has not applied it', { claimants: [heir()] }, 'wait'],
    ['its heir never does', { claimants: [heir()], since: ago(10) }, 'keep moved'],
    [
      'its heir never builds, and it holds data',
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
    ['not if it holds data', { cause: 'recreate', holdsData: true }, 'keep data, listed'],
    ['unless it asks for that itself', { cause: 'recreate', holdsData: true, forced: true }, 'delete'],
    [
      'and never if it is marked to stay',
      { cause: 'recreate', forced: true, protected: true },
      'keep protected, listed',
    ],
    ['nor on inputs that may be of two commits', { cause: 'recreate', inputBlockers: [failing(0)] }, 'wait'],
    ['a reinstall deletes it', { cause: 'reinstall' }, 'delete'],
    ['not if it holds data', { cause: 'reinstall', holdsData: true }, 'keep data, listed'],
    ['a remedy deletes what the failed action made', { cause: 'remediate', holdsData: true }, 'delete'],
    ['not what it took over', { cause: 'remediate', preexisting: true }, 'keep preexisting, listed'],
    ['nor what another has built', { cause: 'remediate', claimants: [heir()] }, 'keep moved, listed'],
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
    ['its child lists a claim', owner({ prune }, child('db')), true],
    ['its child applies only itself', owner({ prune }, child('self')), false],
    ["its child can't be seen", owner({ prune }, child('unwatched')), true],
  ] as const)('%s', ([, live, expected]) =>
    expect(deletionLosesData(ref, registryWith(live))).toBe(expected),
  );

  test('in another cluster, an owner may list anything', () => {
    expect([ref, settings].map((one) => deletionLosesData(one, undefined))).toEqual([true, false]);
  });
});

describe('an owner that is about to apply', () => {
  const outage = { ref, cause: 'outage', since: ago(1) };
  const unapplied = { ...failing(60), pending: settings };
  test.for([
    ['its suppliers are through the commit', { blockers: [] }, false],
    ['its parent is at work', { blockers: [working] }, true],
    ['its parent stays at work', { blockers: [working], since: ago(10) }, false],
    [
      'only drift is to be corrected, and its parent is slow',
      { blockers: [working], unchanged: true, since: ago(1) },
      false,
    ],
    ['its parent meets an outage', { blockers: [outage] }, true],
    ['the same, with only drift to correct', { blockers: [outage], unchanged: true }, false],
    ['its parent fails to apply its new values', { blockers: [unapplied] }, true],
    ['that goes on for ten minutes', { blockers: [unapplied], since: ago(10) }, false],
    ['its parent fails to build', { blockers: [failing(1)] }, false],
    ['the same, and its own build drops an object', { blockers: [failing(1)], dropsObjects: true }, true],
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
