import { expect, test } from 'vitest';
import type { KubeObject } from '../../../src/base/objects.ts';
import { predictionFor } from '../../../src/cli/install/preview/changes.ts';
import { configMap, kustomization, secret } from '../../support/builders.ts';

const owner = kustomization('apps', {}, { namespace: 'shop' });
const page = (data: Record<string, string>, meta = {}) => configMap('page', data, { uid: '1', ...meta });

function predict(original?: KubeObject, current?: KubeObject) {
  const prediction = predictionFor(
    { original, current, metadataPatches: [] },
    owner,
    new Set(['correct-horse']),
  );
  return prediction && `${prediction.action}: ${prediction.reason}`;
}

test('writes that leave an object as it was are no change', () => {
  expect(predict(page({ a: '1' }), page({ a: '1' }, { resourceVersion: '9', labels: {} }))).toBeUndefined();
  expect(predict(undefined, undefined)).toBeUndefined();
});

test("a change names fields, but no value, no Secret's key, and no key that came from a Secret", () => {
  const differsIn = (fields: string) =>
    `change: it differs in ${fields} from what Kustomization/shop/apps declares`;
  expect(predict(page({ a: 'old' }), page({ a: 'new', 'user-correct-horse': '' }))).toBe(
    differsIn('data.a, data.user-***'),
  );
  expect(predict(secret('login', { ann: 'old' }), secret('login', { bob: 'new' }))).toBe(differsIn('data'));
});

test('an object that is already being deleted is not pruned by a later write', () => {
  const deleting = { deletionTimestamp: '2030-01-01T00:00:00Z' };
  expect(predict(page({}), page({}, deleting))).toBe('prune: Kustomization/shop/apps no longer declares it');
  expect(predict(page({}, deleting), page({}, deleting))).toBeUndefined();
  expect(predict(page({}, deleting), undefined)).toBe('prune: its deletion has already begun');
});
