import { expect, test } from 'vitest';
import { isSameTenant, tenantIdentityOf } from '../../../src/engine/credentials/cluster.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';

test("naming a kubeconfig Secret's default key makes no other tenant, but another key does", () => {
  const using = (key?: string) =>
    tenantIdentityOf({ kubeConfig: { secretRef: { name: 'remote', key } } }, 'shop', tenancySettings());
  expect(['value', 'staging'].map((key) => isSameTenant(using(), using(key)))).toEqual([true, false]);
});
