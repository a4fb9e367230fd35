import { expect, test } from 'vitest';
import { countRequest, requestCounts } from '../../../src/clients/kube/request-counts.ts';

test('ever new hosts cannot grow the counts, nor push out a host that is in use', () => {
  const count = (host: string) => countRequest({ host, method: 'GET', code: '200' });
  for (let index = 0; index < 6000; index++) for (const host of [`${index}.test`, 'own.test']) count(host);
  count('a'.repeat(1000));
  const counts = new Map([...requestCounts()].map(({ labels, count }) => [labels.host, count]));
  expect([counts.size, counts.get('own.test'), counts.has('a'.repeat(1000))]).toEqual([5000, 6000, false]);
});
