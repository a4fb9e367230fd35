import { expect, test } from 'vitest';
import { releasePlace } from '../../../../src/engine/render/helm/release-place.ts';
import { releaseOf } from './support.ts';

test('the release name and namespaces are known without a cluster', () => {
  expect(releasePlace(releaseOf({}))).toEqual({ name: 'web', namespace: 'admin', storageNamespace: 'admin' });
  const long = releasePlace(releaseOf({ targetNamespace: 'team1' }, 'a'.repeat(50)));
  expect(long.name).toMatch(/^team1-a{34}-[\da-f]{12}$/);
  expect(() => releasePlace(releaseOf({ releaseName: '--debug' }))).toThrow('is not valid');
});
