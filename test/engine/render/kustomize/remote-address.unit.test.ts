import { expect, test } from 'vitest';
import { parseRepositoryAddress } from '../../../../src/engine/render/kustomize/remote-address.ts';

test.each([
  ['github.com/acme/shop/deploy/base?ref=v1', 'https://github.com/acme/shop', 'deploy/base', 'v1'],
  ['git::https://git.test/a/b/c.git/deploy?version=v2', 'https://git.test/a/b/c.git', 'deploy', 'v2'],
  ['https://git.test/a/b/c//deploy?ref=fix/x&timeout=9', 'https://git.test/a/b/c', 'deploy', 'fix/x'],
  [
    'https://git.test/org/project/_git/shop/deploy',
    'https://git.test/org/project/_git/shop',
    'deploy',
    undefined,
  ],
  ['https://git.test:8443/acme/shop', 'https://git.test:8443/acme/shop', '', undefined],
  ['git@git.test:acme/shop.git//deploy?ref=v1', 'git@git.test:acme/shop.git', 'deploy', 'v1'],
  ['git@github.com/acme/shop/deploy', 'git@github.com:acme/shop', 'deploy', undefined],
  ['git::ssh://git@git.test:2222/acme/shop/deploy', 'ssh://git@git.test:2222/acme/shop', 'deploy', undefined],
  ['git@git.test:v3/org/project/shop//deploy', 'git@git.test:v3/org/project/shop', 'deploy', undefined],
])('%s is split as kustomize splits it', (address, url, path, ref) => {
  expect(parseRepositoryAddress(address)).toEqual({ url, path, ref, submodules: true });
});
