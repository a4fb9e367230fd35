import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withReleaseLock } from '../../../src/controllers/helm/release/release-lock.ts';

/** A team's release "web", whose records are in the namespace "shop". */
function releaseOf(namespace: string, mayStore: boolean) {
  const kube = {
    resolve: async () => ({ plural: 'secrets' }),
    create: async () => ({ status: { allowed: mayStore } }),
  };
  const { signal } = new AbortController();
  return {
    ctx: { self: { namespace }, signal, memory: () => ({}), idle: (wait) => wait() },
    target: { cluster: '', serviceAccount: { namespace, name: 'deployer' }, kube },
    place: { name: 'web', namespace, storageNamespace: 'shop' },
  };
}

test.each([
  [false, ['shop', 'other']],
  [true, ['other', 'shop']],
])("another team holds up a release's records only if it may write them: %s", async (mayStore, expected) => {
  const finished: string[] = [];
  const slow = withReleaseLock(releaseOf('other', mayStore), async () => {
    for (let turns = 0; turns < 5; turns++) await nextTurn();
    finished.push('other');
  });
  await nextTurn();
  await Promise.all([slow, withReleaseLock(releaseOf('shop', true), async () => finished.push('shop'))]);
  expect(finished).toEqual(expected);
});
