import { expect, test } from 'vitest';
import { causeAndFix, Failure } from '../../src/base/failure.ts';
import { type Outcome, progressing, ready, waiting } from '../../src/runtime/outcome.ts';
import { failureReport, outcomeReport } from '../../src/runtime/report.ts';

function reportOf(result: Outcome | Failure, { stored = [] as string[], unfinished = {} } = {}) {
  const status = { conditions: stored.map((type) => ({ type })) };
  const redactInfo = (text: string) => text.replaceAll('hunter2', '***');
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
