import { expect, test } from 'vitest';
import { isFluxItself, lockdownFailure } from '../../../src/engine/apply/flux-installation.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import { controllerOfFlux, K, partOfFlux } from '../../controllers/kustomize/support.ts';
import { deployment, helmRelease, manifest, ociRepository } from '../../support/builders.ts';

test("Flux's own objects are recognised, but not look-alikes or Fairlead's CRDs", () => {
  const crd = (meta = {}) =>
    manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `kustomizations.${K}`, {}, meta);
  const byRef = helmRelease('operator', { chartRef: { kind: 'OCIRepository', name: 'chart' } });
  const withheld = ['flux2', 'influx2', 'flux-operator', 'flux-instance'].filter((chart) =>
    isFluxItself(byRef, [ociRepository('chart', `registry.test/charts/${chart}`)]),
  );
  expect(withheld).toEqual(['flux2']);
  expect([crd(partOfFlux), crd()].map((object) => isFluxItself(object))).toEqual([true, false]);
  expect(isFluxItself(deployment('helm-controller', 'rancher/helm-controller:1'))).toBe(false);
});

test("only a flag of Flux's that is stricter than Fairlead's is a lockdown failure", () => {
  const lost = (object: ReturnType<typeof manifest>, flags = {}) =>
    lockdownFailure([object], tenancySettings(flags))?.message;
  const instance = manifest('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
    spec: { cluster: { multitenant: true } },
  });
  expect(lost(instance, { noCrossNamespaceRefs: true })).toMatch(
    'with --no-remote-bases --default-service-account=default',
  );
  expect(lost(instance, { multiTenant: true })).toBeUndefined();
  expect(lost(controllerOfFlux('helm-controller', '--default-service-account', 'team'))).toMatch('team');
  expect(
    lost(
      controllerOfFlux('helm-controller', '--no-cross-namespace-refs=false', '--default-service-account='),
    ),
  ).toBeUndefined();
  const source = controllerOfFlux('source-controller', '--default-service-account=cloud');
  expect(lost(source, { defaultServiceAccount: 'cloud' })).toMatch('--default-cloud-service-account=cloud');
  expect(lost(source, { defaultCloudServiceAccount: 'cloud' })).toBeUndefined();
});
