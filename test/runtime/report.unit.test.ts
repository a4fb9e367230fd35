import { expect, test } from 'vitest';
import { causeAndFix, Failure } from '../../src/base/failure.ts';
import { SecretRedactor } from '../../src/base/secret-redactor.ts';
import { accessDenied } from '../../src/runtime/access/access-denied.ts';
import { tenancySettings } from '../../src/runtime/access/settings.ts';
import { type Outcome, progressing, ready, waiting } from '../../src/runtime/outcome.ts';
import { failureReport, outcomeReport } from '../../src/runtime/report.ts';

function reportOf(
  result: Outcome | Failure,
  { stored = [] as string[], unfinished = {}, content = '' } = {},
) {
  const status = { conditions: stored.map((type) => ({ type })) };
  const secrets = new SecretRedactor();
  secrets.addCredential('hunter2');
  if (content) secrets.addContent(content);
  const redactInfo = (text: string) => secrets.clean(text);
  const ctx = {
    object: { apiVersion: 'v1', kind: 'Widget', metadata: { name: 'cart' }, status },
    unfinished,
    suggestedGrants: [],
    redactInfo,
    describe: (error: unknown) => redactInfo(causeAndFix(error)),
  };
  return 'state' in result ? outcomeReport(result, ctx) : failureReport(result, ctx);
}

const RETRY = 'ProgressingWithRetry';
const early = waiting('Early', '', { beforeWork: true });

test.each([
  ['success', ready(''), 'True', undefined, true, 'Normal'],
  ['work elsewhere', progressing(''), 'Unknown', 'Progressing', false, undefined],
  ['a wait', waiting('Late', '', { eventType: 'Trace' }), 'False', RETRY, false, 'Trace'],
  ['a wait before any work', early, 'False', undefined, false, 'Normal'],
  ['a final wait', waiting('Late', '', { final: true }), 'False', undefined, true, 'Normal'],
  ['a failure', new Failure('Broken', ''), 'False', RETRY, false, 'Warning'],
  ['a quiet failure', new Failure('Broken', '', { quiet: true }), 'False', RETRY, false, undefined],
  ['a terminal failure', new Failure('Broken', '', { terminal: true }), 'False', undefined, true, 'Warning'],
])('the Ready, Reconciling, observed generation and event of %s', (_, result, ...expected) => {
  const { ready, reconciling, observed, event } = reportOf(result) ?? {};
  expect([ready?.status, reconciling?.reason, observed, event?.type]).toEqual(expected);
});

test('a wait before any work keeps the Reconciling that a failure left, in the words of the run', () => {
  const report = reportOf(early, { stored: ['Reconciling'], unfinished: { message: 'building' } });
  expect(report?.reconciling).toEqual({ status: 'True', reason: RETRY, message: 'building' });
});

test('only a terminal failure stalls, and no part of its report shows a secret', () => {
  const failure = new Failure('Broken', 'hunter2 is wrong', {
    fix: 'Replace hunter2',
    stalledReason: 'Spent',
  });
  expect(reportOf(failure)?.stalled).toBeUndefined();
  const report = reportOf(failure.with({ terminal: true }));
  expect(report).toMatchObject({
    ready: { reason: 'Broken' },
    stalled: { reason: 'Spent', message: report?.ready.message },
    fixSuggested: { message: 'Replace ***' },
  });
  expect(JSON.stringify(report)).not.toContain('hunter2');
});

test("a Secret that has the team's name in it doesn't turn that name into a pattern in a suggested Grant", () => {
  const from = { kind: 'Kustomization', namespace: 'team-a', name: 'shop' };
  const to = { kind: 'GitRepository', namespace: 'platform', name: 'fleet' };
  const refusal = accessDenied({ from, to, use: 'read', paths: ['base'] }, tenancySettings());
  const report = reportOf(refusal, { content: 'postgres://db.team-a.svc/orders' });
  expect(report?.grantSuggested?.message).toContain('"namespaces":["team-a"]');
  expect(JSON.parse(report?.grantSuggested?.message ?? '')).toEqual(refusal.grant);
});
