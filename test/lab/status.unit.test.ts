import { expect, test } from 'vitest';
import { kustomization } from '../support/builders.ts';
import { brokenInvariants } from '../support/status.ts';

/** An object at generation 2, with conditions given as `Type=Status`. */
function withStatus(observedGeneration: number, ...states: string[]) {
  const conditions = states.map((state) => {
    const [type = '', status] = state.split('=') as [string, 'True' | 'False'];
    return { type, status, reason: 'Reason', message: 'Why', lastTransitionTime: '', observedGeneration: 2 };
  });
  return { ...kustomization('app', {}, { generation: 2 }), status: { observedGeneration, conditions } };
}

test('the checker accepts the states that Flux leaves', () => {
  expect(brokenInvariants(withStatus(2, 'Ready=True'))).toEqual([]);
  expect(brokenInvariants(withStatus(1, 'Ready=False', 'Reconciling=True'))).toEqual([]);
  expect(brokenInvariants(withStatus(2, 'Ready=False', 'Stalled=True'))).toEqual([]);
});

test.each([
  ['Ready is present', withStatus(2, 'Reconciling=True')],
  ['appears twice', withStatus(2, 'Ready=True', 'Ready=True')],
  ['no abnormal condition', withStatus(2, 'Ready=True', 'Reconciling=True')],
  ['not set to False', withStatus(2, 'Ready=True', 'Stalled=False')],
  ['exclude each other', withStatus(2, 'Ready=False', 'Reconciling=True', 'Stalled=True')],
  ['has Ready=False', withStatus(2, 'Ready=Unknown', 'Stalled=True')],
  ['has observed the generation', withStatus(1, 'Ready=True')],
  ['future generation', withStatus(3, 'Ready=False')],
])('the checker finds a status that breaks "%s"', (rule, object) => {
  expect(brokenInvariants(object)).toEqual([expect.stringContaining(rule)]);
});
