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
])('%s is split as kustomize splits it', (address, url, path, ref) => {
  expect(parseRepositoryAddress(address)).toEqual({ url, path, ref });
});
