import { expect, test } from 'vitest';
import { maskSecrets } from '../../../src/inspect/checkout/diff/mask.ts';
import { configMap, secret } from '../../support/builders.ts';

test('a masked value shows that it changed, and nothing else', () => {
  const secrets = new Set(['new-password']);
  const dataOf = (pair: readonly unknown[]) => pair.map((side) => Object(side).data);
  expect(
    dataOf(
      maskSecrets(
        secret('a', { same: 'x', other: 'x', gone: 'x' }),
        secret('a', { same: 'x', other: 'y' }),
        secrets,
      ),
    ),
  ).toEqual([
    { same: '***', other: '*** (before)', gone: '***' },
    { same: '***', other: '*** (after)' },
  ]);
  const before = configMap('a', { url: 'db://old-password', size: '1' });
  expect(
    dataOf(maskSecrets(before, configMap('a', { url: 'db://new-password', size: '2' }), secrets)),
  ).toEqual([
    { url: '*** (before)', size: '1' },
    { url: '*** (after)', size: '2' },
  ]);
});
