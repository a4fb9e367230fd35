import { expect, test } from 'vitest';
import { namerFor } from '../../../src/engine/apply/ownership/visible-names.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import { kustomization } from '../../support/builders.ts';

const K = 'kustomize.toolkit.fluxcd.io';
const multiTenant = tenancySettings({ multiTenant: true, adminNamespaces: 'flux-system' });
const spec = {
  sourceRef: { kind: 'GitRepository', name: 'fleet', namespace: 'flux-system' },
  dependsOn: [{ name: 'db', namespace: 'team-b' }],
};
const labels = { [`${K}/name`]: 'tenants', [`${K}/namespace`]: 'flux-system' };
const readerIn = (namespace: string) => kustomization('shop', spec, { namespace, labels });

test.each([
  ['Kustomization/team-a/blog', 'Kustomization/team-a/blog'],
  ['GitRepository/flux-system/fleet', 'GitRepository/flux-system/fleet'],
  ['Kustomization/team-b/db', 'Kustomization/team-b/db'],
  ['Kustomization/flux-system/tenants', 'Kustomization/flux-system/tenants'],
  ['Kustomization/flux-system/root', 'a Kustomization in flux-system'],
  ['HelmRelease/team-b/db', 'a HelmRelease in another namespace'],
  ['OCIRepository/team-b/merger', 'an OCIRepository in another namespace'],
])('to a tenant, %s is %s', (label, shown) => {
  const [kind, namespace, name] = label.split('/');
  const ref = { kind, namespace, name };
  expect(namerFor(readerIn('team-a'), multiTenant)(ref)).toBe(shown);
  expect(namerFor(readerIn('flux-system'), multiTenant)(ref)).toBe(label);
  expect(namerFor(readerIn('team-a'), tenancySettings())(ref)).toBe(label);
});
