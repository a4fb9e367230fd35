import { expect, test } from 'vitest';
import { isPathTaken, pathOf } from '../../../src/controllers/notification/receiver/path.ts';

const receiver = (namespace, name, type, year) => ({
  metadata: { namespace, name, uid: `${namespace}/${name}`, creationTimestamp: `${year}-01-01T00:00:00Z` },
  spec: { type },
});
const none = Buffer.alloc(0);
const owner = receiver('preprod', 'hook', 'generic-oidc', 2021);

test.for([
  ['a younger generic-oidc Receiver', receiver('prod', 'hookpre', 'generic-oidc', 2022), none],
  ['an older Receiver with a token', receiver('prod', 'pre', 'generic', 2020), Buffer.from('hook')],
])("%s doesn't get the path of a generic-oidc Receiver", ([, other, token]) => {
  expect(pathOf(other, token)).toBe(pathOf(owner, none));
  expect(isPathTaken(other, token, [owner, other])).toBe(true);
  expect(isPathTaken(owner, none, [owner, other])).toBe(false);
});
