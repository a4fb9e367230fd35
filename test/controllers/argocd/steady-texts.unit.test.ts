import { expect, test } from 'vitest';
import type { ReportStatus } from '../../../src/api/application-report.ts';
import { explainGitError } from '../../../src/clients/git/failures.ts';
import { withSteadyTexts } from '../../../src/controllers/argocd/steady-texts.ts';

function status(message: string, reason = 'RequestFailed', chosen = '1.1.0'): ReportStatus {
  const faults = [{ reason, message, step: 'Choose' as const }];
  return { faults, images: [{ name: 'cart', image: 'cart', phase: 'Failed', chosen, message, faults }] };
}

test.each([
  ['timed out after 30001 milliseconds', 'timed out after 30002 milliseconds'],
  ['try again in 1m4.5s', 'try again in 59s'],
  ['read tcp 10.0.0.7:51234->10.0.0.9:8081: reset', 'read tcp 10.0.0.7:40022->10.0.0.8:8081: reset'],
  ['closed by 10.0.0.9 port 22', 'closed by [fd00::9]:22'],
  ['the token expired at 2026-12-31T23:59:01.5Z', 'the token expired at 2027-01-01T00:04:01Z'],
  ['request 0f8fad5b-d9cb-469f-a165-70867728950e', 'request 7c9e6679-7425-40de-944b-e07fc1f90ae7'],
])('"%s" stands for "%s"', (before, now) => {
  expect(withSteadyTexts(status(now), status(before))).toEqual(status(before));
});

test.each([
  ['answered 502', 'answered 503'],
  ['Pods still have 1.2.3.4', 'Pods still have 1.2.3.5'],
  ['opened pull request 7', 'opened pull request 8'],
  ['commit 12345ab is not signed', 'commit 12346ab is not signed'],
])('"%s" gives way to "%s"', (before, now) => {
  expect(withSteadyTexts(status(now), status(before))).toEqual(status(now));
});

test('the words about another version or another reason are not kept', () => {
  const [version, reason] = [status('after 2s', 'RequestFailed', '1.2.0'), status('after 2s', 'NotFound')];
  expect(withSteadyTexts(version, status('after 1s')).images).toEqual(version.images);
  expect(withSteadyTexts(reason, status('after 1s')).faults).toEqual(reason.faults);
});

test('a rate limit is one fault, whether the registry or the client refuses', () => {
  const answered = status('hub.test answered 429', 'RateLimited');
  const waiting = status('hub.test has asked us to slow down', 'RateLimited');
  expect(withSteadyTexts(waiting, answered).images?.[0]?.faults).toEqual(answered.faults);
});

test("git's error doesn't say how long it took to fail", () => {
  const url = 'http://127.0.0.1:1/shop';
  const stderr = `fatal: unable to access '${url}/': Failed to connect to 127.0.0.1 port 1 after 12 ms: Couldn't connect to server`;
  expect(explainGitError('fetch', url, stderr, []).message).toContain("port 1: Couldn't connect");
});
