import { expect, test } from 'vitest';
import { parseFirstDocument } from '../../../src/dialects/yaml-values.ts';
import { jsonNodeAt } from '../../../src/engine/yaml-edit/json-path.ts';
import { getValue, setSharedValue, setValue } from '../../../src/engine/yaml-edit/set-value.ts';
import { bytesOf, type PathStep, readYamlFile } from '../../../src/engine/yaml-edit/yaml-file.ts';
import { savedAs } from './saved-as.ts';

const tag = ['image', 'tag'];
const newTag = ['images', { key: 'name', value: 'cart' }, 'newTag'];
const asHelmReads = (text: string) => parseFirstDocument(Buffer.from(text), 'values.yaml');
const read = (text: string) => readYamlFile(Buffer.from(text));

// In each text, OLD is the one value that changes, and a line with NEW is added.
test.each<[string, PathStep[], string]>([
  ['an alias of a value', tag, 'release: &r "OLD" # why\nimage:\n  tag: *r\n'],
  ['an alias of a map', tag, 'base: &b\n  tag: OLD\nimage: *b\n'],
  ['an alias in an aliased map', tag, 'r: &r OLD\nbase: &b {tag: *r}\nimage: *b\n'],
  ['the anchor itself', tag, 'image:\n  tag: &r OLD\nlabel: *r\n'],
  ['the nearest anchor of that name', tag, 'a: &r v0\nb: &r OLD\nimage: {tag: *r}\nc: &r v0\n'],
  ['a key that an aliased map lacks', tag, 'base: &b\n  name: cart\n  tag: NEW\nimage: *b\n'],
  ['a merged value', tag, 'base: &b {tag: v1}\nimage:\n  <<: *b\n  tag: NEW\n'],
  ['a value in a merged map', tag, 'base: &b\n  image: {name: cart, tag: OLD}\n<<: *b\n'],
  [
    'the first of two merged maps',
    tag,
    'a: &a {image: {tag: OLD}}\nb: &b {image: {tag: v0}}\n<<: [*a, *b]\n',
  ],
  ['a merge in a merge', tag, 'a: &a {image: {tag: OLD}}\nb: &b {<<: *a}\n<<: *b\n'],
  ['a key below its merge', tag, 'b: &b {tag: v0}\nimage:\n  <<: *b\n  tag: OLD\n'],
  ['a key that a later merge replaces', tag, 'b: &b {tag: OLD}\nimage:\n  tag: v0\n  <<: *b\n'],
  ['a map that no merge has', tag, 'b: &b {port: 1}\n<<: *b\nimage: # NEW\n  tag: NEW\n'],
  [
    'a tag that two entries share',
    newTag,
    'images:\n- {name: web, newTag: &r OLD}\n- {name: cart, newTag: *r}\n',
  ],
  ['an aliased entry', newTag, 'x: &e {name: cart, newTag: OLD}\nimages: [*e]\n'],
  ['an entry with an aliased name', newTag, 'n: &n cart\nimages:\n- name: *n\n  newTag: OLD\n'],
  ['an entry with a merged name', newTag, 'x: &e {name: cart}\nimages:\n- <<: *e\n  newTag: NEW\n'],
  ['an item of an aliased list', ['images', 1], 'x: &l [a, OLD]\nimages: *l\n'],
])('%s', async (_, path, text) => {
  const before = text.replace(/^.*NEW\n/gm, '').replace('OLD', 'v1');
  const after = text.replace(' # NEW', '').replace(/OLD|NEW/, 'v2');
  expect(getValue(await read(before), path)).toBe(jsonNodeAt(asHelmReads(before), path));
  expect(jsonNodeAt(asHelmReads(after), path)).toBe('v2');
  for (const save of Object.values(savedAs)) {
    const edited = await setSharedValue(await readYamlFile(save(before)), { path, value: 'v2' });
    expect(bytesOf(edited).toString('latin1')).toBe(save(after).toString('latin1'));
  }
});

test('a merged value that is right already gets no key of its own', async () => {
  const file = await read('base: &b {tag: v1}\nimage: {<<: *b}\n');
  expect(await setSharedValue(file, { path: tag, value: 'v1' })).toBe(file);
});

test('an alias without an anchor is named by its line', async () => {
  const file = await read('image:\n  tag: *r\nlater: &r v1\n');
  await expect(setSharedValue(file, { path: tag, value: 'v2' })).rejects.toThrow('the alias on line 2');
});

test('merges in a circle, or many times over, end', async () => {
  const levels = Array.from({ length: 60 }, (_, n) => `m${n + 1}: &m${n + 1} {<<: [*m${n}, *m${n}]}\n`);
  const file = await read(`m0: &m0 {<<: *m0}\n${levels.join('')}image: *m60\n`);
  expect(getValue(file, tag)).toBeUndefined();
});

test('setValue leaves an anchor alone', async () => {
  const file = await read('release: &r v1\nimage:\n  tag: *r\n');
  await expect(setValue(file, { path: tag, value: 'v2' })).rejects.toThrow('is an alias');
});
