import { expect, test } from 'vitest';
import { validate } from '../../../src/controllers/helm/validate.ts';
import { releaseOf } from '../../engine/render/helm/support.ts';

test.each([
  ['HelmRepository', 'cosign', []],
  ['HelmRepository', 'notation', ['a notation signature is not supported']],
  ['GitRepository', 'cosign', ["a chart in a GitRepository can't have a cosign signature"]],
])('a chart in a %s that %s must have signed is judged without a cluster', (kind, provider, faults) => {
  const chart = { spec: { chart: 'web', sourceRef: { kind, name: 'web' }, verify: { provider } } };
  expect(validate(releaseOf({ chart })).map(({ failure }) => failure.message)).toEqual(faults);
});
