import { expect, test } from 'vitest';
import { parseWriteBackMethod } from '../../../src/engine/argocd/write-back-method.ts';

test.each([
  [undefined, { type: 'argocd' }],
  [' argocd\n', { type: 'argocd' }],
  [' git ', { type: 'git' }],
  ['git:repocreds', { type: 'git' }],
  ['git:secret:push\n', { type: 'git', secret: { name: 'push' } }],
  ['git:secret:shop/push', { type: 'git', secret: { namespace: 'shop', name: 'push' } }],
])('the method %j is read, whatever space surrounds it', (text, method) => {
  expect(parseWriteBackMethod(text)).toEqual(method);
});

test.each(['', 'github', 'git:', 'git:secret:', 'git:secret:a/b/c'])('%j is refused', (text) => {
  expect(() => parseWriteBackMethod(text)).toThrow('is not a write-back method');
});
