import { expect, test } from 'vitest';
import { idOf, inventoryOf, refsIn } from '../../../src/engine/apply/inventory.ts';

test("inventory entries are spelled as Flux's", () => {
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'system:shop_admin' };
  const odd = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name: 'a__b' };
  expect(idOf(role)).toBe('_system__shop_admin_rbac.authorization.k8s.io_ClusterRole');
  expect(refsIn(inventoryOf([role, odd]))).toEqual([role, odd]);
});

test('an inventory entry that names no object is dropped', () => {
  const entries = ['', 'shop_cart', 'shop_..__Secret', 'shop_a/b__Secret'].map((id) => ({ id, v: 'v1' }));
  expect(refsIn({ entries })).toEqual([]);
});
