import { expect, test } from 'vitest';
import { refOf } from '../../../src/base/objects.ts';
import { KubeError } from '../../../src/clients/kube/errors.ts';
import { idOf, inventoryOf, refsIn } from '../../../src/engine/apply/inventory.ts';
import { withObjectErrors } from '../../../src/engine/apply/ssa/errors.ts';
import { ignoredPaths, preserveIgnoredFields } from '../../../src/engine/apply/ssa/ignore.ts';
import { manifest, secret } from '../../support/builders.ts';

test("inventory entries are spelled as Flux's, and one that names no object is dropped", () => {
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'system:shop_admin' };
  const odd = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name: 'a__b' };
  expect(idOf(role)).toBe('_system__shop_admin_rbac.authorization.k8s.io_ClusterRole');
  expect(refsIn(inventoryOf([role, odd]))).toEqual([role, odd]);
  const entries = ['', 'shop_cart', 'shop_..__Secret', 'shop_a/b__Secret'].map((id) => ({ id, v: 'v1' }));
  expect(refsIn({ entries })).toEqual([]);
});

test('an ignored field keeps its live value, or is left out if another applier holds it', () => {
  const pod = (fields: object, meta = {}) => manifest('v1', 'Pod', 'web', { spec: fields }, meta);
  const desired = pod({ priority: 1, hostname: 'a', containers: [{ name: 'web', image: 'web:1' }] });
  const fieldsV1 = { 'f:spec': { 'f:containers': { 'k:{"name":"web"}': { 'f:image': {} } } } };
  const managedFields = [{ manager: 'rollout', operation: 'Apply', fieldsV1 }];
  const live = pod({ priority: 5, containers: [{ name: 'web', image: 'web:2' }] }, { managedFields });
  const paths = ignoredPaths(desired, [
    { paths: ['/spec/priority', '/spec/hostname', '/spec/containers/0/image'] },
    { paths: ['/spec/containers'], target: { name: 'we' } },
  ]);
  expect(preserveIgnoredFields(desired, live, paths, 'us').spec).toEqual({
    priority: 5,
    containers: [{ name: 'web' }],
  });
  expect(() => ignoredPaths(desired, [{ paths: ['spec.replicas'] }])).toThrow(
    /ignore\[0\].*not a JSON pointer/,
  );
});

test("an error about a Secret doesn't repeat its values", async () => {
  const login = secret('login', { password: 'correct horse' });
  const refusal = new KubeError(422, { message: 'denied: "correct horse" is weak, got &{pin}' });
  await expect(withObjectErrors(refOf(login), () => Promise.reject(refusal), login)).rejects.toThrow(
    /^Secret\/login: denied: "\*\*\*" is weak$/,
  );
});
