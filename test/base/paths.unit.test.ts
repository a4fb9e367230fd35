import { expect, test } from 'vitest';
import { clampPath, confinePath } from '../../src/base/paths.ts';

test('a path stays under its root and out of .git', () => {
  expect(confinePath('../base/./app.yaml', 'apps/shop')).toBe('apps/base/app.yaml');
  for (const path of ['../../..', '/etc', 'a/.GIT/config', 'a\0b'])
    expect(() => confinePath(path, 'apps/shop')).toThrow('the path');
  expect(['../apps', '/apps/', './', '//apps'].map(clampPath)).toEqual(['apps', 'apps', '', 'apps']);
});
