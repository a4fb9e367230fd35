import { expect, test } from 'vitest';
import { validate } from '../../../src/controllers/helm/validate.ts';
import { releaseOf } from '../../engine/render/helm/support.ts';

test('an unsupported field is found without a cluster', () => {
  const chart = { spec: { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'web' }, verify: {} } };
  expect(validate(releaseOf({ chart })).map(({ failure }) => failure.message)).toEqual([
    'spec.chart.spec.verify (a cosign signature) is not supported',
  ]);
});
