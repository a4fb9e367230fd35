import { expect, test } from 'vitest';
import { tagListCutoff } from '../../../src/controllers/argocd/tag-list-cutoff.ts';

const same = { requests: '', settings: 'a' };

test.each([
  ['a change of the status uses the tags of the first run', same, 90_000, 10_000],
  ['other settings use recent tags', { ...same, settings: 'b' }, 90_000, 80_000],
  ['so does the next interval', same, 120_005, 110_005],
  ['a reconcile request uses fresh tags', { ...same, requests: 'now' }, 90_000, 90_000],
])('%s', (_, inputs, now, expected) => {
  const state = { requestedAt: 0 };
  tagListCutoff(state, same, 120_000, { now: 20_000, date: 20_000 });
  expect(tagListCutoff(state, inputs, 120_000, { now, date: now })).toBe(expected);
});
