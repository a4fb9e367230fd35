import { expect, test } from 'vitest';
import { findSelection } from '../../src/cli/cluster/kind-arguments.ts';

test.for([
  ['ks a b', 'Kustomization', 'a b'],
  ['kustomizations/a', 'Kustomization', 'a'],
  ['helmrelease a', 'HelmRelease', 'a'],
  ['sources git a', 'GitRepository', 'a'],
  ['source helm a', 'HelmRepository', 'a'],
  ['source chart a', 'HelmChart', 'a'],
  ['images all', 'ImageRepository ImagePolicy ImageUpdateAutomation', ''],
  ['image policies', 'ImagePolicy', ''],
  ['image update a', 'ImageUpdateAutomation', 'a'],
  ['alert-providers', 'Provider', ''],
  ['artifacts generators', 'ArtifactGenerator', ''],
] as const)('"%s" reads as it does for flux', ([line, kinds, names]) => {
  const selection = findSelection(line.split(' '));
  expect([selection?.types.map(({ kind }) => kind).join(' '), selection?.names.join(' ')]).toEqual([
    kinds,
    names,
  ]);
});
