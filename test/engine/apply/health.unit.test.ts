import { expect, test } from 'vitest';

import { healthEvaluator } from '../../../src/engine/apply/health/health.ts';
import { kstatusOf } from '../../../src/engine/apply/health/kstatus.ts';
import { manifest } from '../../support/builders.ts';

const is = (type: string, status = 'True', reason = '') => ({ type, status, reason });
const counts = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
const rolledOut = {
  ...counts,
  conditions: [is('Available'), is('Progressing', 'True', 'NewReplicaSetAvailable')],
};
const two = { replicas: 2, progressDeadlineSeconds: 600 };
const partitioned = { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } };

test.for([
  ['apps/v1 Deployment', two, rolledOut, 'Current'],
  ['apps/v1 Deployment', two, { ...rolledOut, observedGeneration: 1 }, 'InProgress'],
  ['apps/v1 Deployment', two, { ...rolledOut, replicas: 3 }, 'InProgress'],
  ['apps/v1 Deployment', { replicas: 0 }, {}, 'InProgress'],
  [
    'apps/v1 Deployment',
    two,
    { conditions: [is('Progressing', 'False', 'ProgressDeadlineExceeded')] },
    'Failed',
  ],
  ['apps/v1 StatefulSet', partitioned, { ...counts, updatedReplicas: 1 }, 'Current'],
  [
    'apps/v1 StatefulSet',
    two,
    { ...counts, currentReplicas: 2, currentRevision: 'a', updateRevision: 'b' },
    'InProgress',
  ],
  ['apps/v1 DaemonSet', {}, { desiredNumberScheduled: 0 }, 'InProgress'],
  ['apps/v1 DaemonSet', {}, { desiredNumberScheduled: 0, observedGeneration: 2 }, 'Current'],
  ['batch/v1 Job', {}, { startTime: 'now' }, 'InProgress'],
  ['v1 PersistentVolumeClaim', {}, { phase: 'Pending' }, 'InProgress'],
  [
    'v1 Pod',
    {},
    { phase: 'Running', containerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
    'Failed',
  ],
  ['example.com/v1 Job', {}, undefined, 'Current'],
  ['example.com/v1 Widget', {}, { conditions: [is('Ready', 'False')] }, 'InProgress'],
  ['example.com/v1 Widget', {}, { conditions: [is('Ready', 'False'), is('Stalled')] }, 'Failed'],
  ['example.com/v1 Widget', {}, { conditions: 'odd', observedGeneration: 'abc' }, 'Current'],
] as const)('%s with %j and the status %j is %s', ([type, spec, status, health]) => {
  const [apiVersion = '', kind = ''] = type.split(' ');
  expect(kstatusOf(manifest(apiVersion, kind, 'a', { spec, status }, { generation: 2 })).status).toBe(health);
});

test('expressions are tried in order, for their kind or else their whole group', () => {
  const judge = healthEvaluator([
    { apiVersion: 'example.com/v1', current: 'true' },
    {
      apiVersion: 'example.com/v1',
      kind: 'Widget',
      inProgress: 'status.busy',
      failed: 'status.broken',
      current: 'true',
    },
  ]);
  const healthOf = (kind: string, status: object) =>
    judge(manifest('example.com/v2', kind, 'a', { status })).status;
  expect(healthOf('Widget', { busy: true, broken: true })).toBe('InProgress');
  expect(healthOf('Widget', { busy: false, broken: true })).toBe('Failed');
  expect(healthOf('Gadget', { conditions: [is('Stalled')] })).toBe('Current');
});
