import { expect, test } from 'vitest';
import type { ObjectType } from '../../../src/base/objects.ts';
import { KubeError } from '../../../src/clients/kube/errors.ts';
import { loadSnapshot, workloadTypes } from '../../../src/inspect/cluster/load.ts';

test('forbidden lists are reported in the order of the requests, though the last is answered first', async () => {
  const answers: Array<() => void> = [];
  const list = ({ kind }: ObjectType) =>
    new Promise((resolve, reject) => {
      answers.unshift(() => (kind === 'StatefulSet' ? resolve([]) : reject(new KubeError(403, {}))));
      if (answers.length === 6) for (const answer of answers) answer();
    });

  const request = { types: workloadTypes.slice(0, 3), namespaces: ['shop', 'bank'] };
  const { coverage } = await loadSnapshot(Object({ list }), request);

  expect(coverage.forbidden).toEqual([
    { kind: 'Deployment', namespace: 'shop' },
    { kind: 'Deployment', namespace: 'bank' },
    { kind: 'DaemonSet', namespace: 'shop' },
    { kind: 'DaemonSet', namespace: 'bank' },
  ]);
});
