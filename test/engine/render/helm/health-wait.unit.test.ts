import { expect, test } from 'vitest';
import { HealthWait } from '../../../../src/engine/render/helm/runner/health-wait.ts';

const job = (name: string) => ({ apiVersion: 'batch/v1', kind: 'Job', namespace: 'shop', name });

test.each([
  ['an apply on the server', 'POST record, PATCH app, WATCH', true],
  ['an apply on the client', 'POST record, POST app, WATCH', true],
  ['an apply that changes nothing and drops an object', 'POST record, GET app, DELETE old, WATCH', true],
  ['an apply after a hook', 'PUT record, PATCH hook, WATCH, DELETE hook, WATCH, PATCH app, WATCH', true],
  ['an apply that has not ended', 'PUT record, PATCH hook, WATCH, PATCH app', false],
  ['a hook before the apply', 'GET app, POST record, PUT record, PATCH hook, WATCH', false],
  ['a hook with the name of an object', 'POST record, PUT record, PATCH both, WATCH', false],
  ['the deletion of an old hook after the wait', 'PATCH app, WATCH, DELETE hook, WATCH', false],
  ['a hook after the wait', 'PATCH app, WATCH, PUT record, POST hook, WATCH', false],
])('whether Helm waits for health after %s', (_, requests, isUnderWay) => {
  const wait = new HealthWait();
  wait.expect(['app', 'both'].map(job), ['hook', 'both'].map(job));
  for (const [method = '', name] of requests.split(', ').map((one) => one.split(' '))) {
    const watch = method === 'WATCH';
    const target = {
      group: 'batch',
      namespace: 'shop',
      plural: 'jobs',
      name: method === 'POST' ? undefined : name,
    };
    const route = { target: name === 'record' ? undefined : target, watch };
    wait.noteRequest(watch ? 'GET' : method, route, Buffer.from(JSON.stringify({ metadata: { name } })));
  }
  expect(wait.isUnderWay).toBe(isUnderWay);
});
