import { expect, test } from 'vitest';
import { followSymlinks } from '../../../../src/engine/render/kustomize/symlinks.ts';

const links = new Map([
  ['latest', 'releases/v2'],
  ['releases/v2/shared', '../../common/'],
  ['loop', 'loop/again'],
  ['out', '../secret'],
  ['absolute', '/releases'],
  ['long', 'a/'.repeat(300)],
]);

test.each([
  ['releases/v2/a.yaml', 'releases/v2/a.yaml'],
  ['latest/a.yaml', 'releases/v2/a.yaml'],
  ['latest/shared/a.yaml', 'common/a.yaml'],
  ['loop', undefined],
  ['long', undefined],
  ['out', undefined],
  ['absolute/v2', undefined],
])('%s is %s', (path, real) => expect(followSymlinks(path, links)).toBe(real));
