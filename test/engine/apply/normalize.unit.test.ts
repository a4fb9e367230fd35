import { expect, test } from 'vitest';
import { normalizeManifest } from '../../../src/engine/apply/ssa/normalize/normalize.ts';
import { configMap, manifest } from '../../support/builders.ts';

test.for([
  ['a value of the wrong type', configMap('a', { port: 80 } as never)],
  ['an object that is still encrypted', { ...configMap('a'), sops: { mac: 'ENC[]' } }],
  [
    "a Role's unknown field, which may be a misspelt limit",
    manifest('rbac.authorization.k8s.io/v1', 'Role', 'a', { rules: [{ resourceName: ['a'] }] }),
  ],
  [
    "a custom resource's blanks",
    manifest('example.com/v1', 'Widget', 'a', { spec: { size: 0, name: '', parts: [], owner: null } }),
  ],
] as const)('%s is left for the API server to judge', ([, object]) => {
  expect(normalizeManifest(object)).toEqual({ object, dropped: [] });
});
