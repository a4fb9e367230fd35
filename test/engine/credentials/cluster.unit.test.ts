import { expect, test } from 'vitest';
import { impersonationOf, isSameTenant, tenantIdentityOf } from '../../../src/engine/credentials/cluster.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';

test("naming a kubeconfig Secret's default key makes no other tenant, but another key does", () => {
  const using = (key?: string) =>
    tenantIdentityOf({ kubeConfig: { secretRef: { name: 'remote', key } } }, 'shop', tenancySettings());
  expect(['value', 'staging'].map((key) => isSameTenant(using(), using(key)))).toEqual([true, false]);
});

test.each([
  ['deployer', 'deployer'],
  ['two\nlines ж', 'two?lines??'],
  ['x'.repeat(100_000), 'x'.repeat(254)],
  [{ toString: 'no' }, 'default'],
])('any serviceAccountName gives a user that a header can carry (%#)', (serviceAccountName, account) => {
  const identity = tenantIdentityOf({ serviceAccountName }, 'shop', tenancySettings({ multiTenant: true }));
  expect(impersonationOf(identity)).toEqual({ user: `system:serviceaccount:shop:${account}` });
});

test('a ConfigMap and a Secret of one name are two clusters', () => {
  const using = (ref: string) =>
    tenantIdentityOf({ kubeConfig: { [ref]: { name: 'remote' } } }, 'shop', tenancySettings());
  expect(['configMapRef', 'secretRef'].map((ref) => isSameTenant(using('configMapRef'), using(ref)))).toEqual(
    [true, false],
  );
});
