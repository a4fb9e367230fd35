import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/base/json.ts';
import { Mirrors } from '../../src/base/mirrors.ts';
import { clampPath, confinePath } from '../../src/base/paths.ts';
import { redact } from '../../src/base/redact.ts';
import { truncateMiddle } from '../../src/base/text.ts';

test('a path stays under its root and out of .git', () => {
  expect(confinePath('../base/./app.yaml', 'apps/shop')).toBe('apps/base/app.yaml');
  for (const path of ['../../..', '/etc', 'a/.GIT/config', 'a\0b'])
    expect(() => confinePath(path, 'apps/shop')).toThrow('the path');
  expect(['../apps', '/apps/', './', '//apps'].map(clampPath)).toEqual(['apps', 'apps', '', 'apps']);
});

test('a mirror rewrites the longest prefix, and only whole parts', () => {
  const mirrors = new Mirrors([
    'hub.test=lab/hub',
    'hub.test/shop/=lab/shop/',
    'https://git.test/fleet=http://lab/x',
  ]);
  const addresses = [
    'hub.test/shop/cart',
    'hub.test/shopping',
    'hub.testing/a',
    'https://git.test/fleet.git',
  ];
  expect(addresses.map((address) => mirrors.rewrite(address))).toEqual([
    'lab/shop/cart',
    'lab/hub/shopping',
    'hub.testing/a',
    'http://lab/x.git',
  ]);
  expect(() => new Mirrors(['hub.test'])).toThrow('not a mirror rule');
});

test('secrets leave a text in each of their spellings', () => {
  const text = `a "se\\"cret" ${btoa('se"cret')} https://me:p@ss@git.test/a https://token@git.test ssh://git@git.test Authorization: Bearer abc`;
  expect(redact(text, ['se"cret\n'])).toBe(
    'a "***" *** https://***@git.test/a https://***@git.test ssh://git@git.test Authorization: Bearer ***',
  );
});

test('JSON keeps 64-bit integers, and leaves long digits in strings alone', () => {
  const text = '{"big":9007199254740993,"text":"a:9007199254740993","list":[-9223372036854775808,1.5,7]}';
  expect(parseJson(text)).toEqual({
    big: 9007199254740993n,
    text: 'a:9007199254740993',
    list: [-9223372036854775808n, 1.5, 7],
  });
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test('a shortened text has no half of a character, which would not come back from a server as it was sent', () => {
  expect(truncateMiddle('🚀'.repeat(20), 9)).toBe('🚀 … 🚀');
});
