import { expect, test } from 'vitest';
import { HelmRelease } from '../../src/api/helm-release.ts';
import { findKind, kindOf } from '../../src/api/kinds.ts';
import { Kustomization } from '../../src/api/kustomization.ts';

test('a kind is found by any of its names', () => {
  expect(['Kustomization', 'kustomizations', 'KS'].map(findKind)).toEqual([
    Kustomization,
    Kustomization,
    Kustomization,
  ]);
  expect(findKind('deployment')).toBeUndefined();
});

test("an object's kind is found by its group as well as its name", () => {
  expect(kindOf({ apiVersion: 'helm.toolkit.fluxcd.io/v2beta1', kind: 'HelmRelease' })).toBe(HelmRelease);
  expect(kindOf({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' })).toBeUndefined();
});
