import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseDottedPath } from '../../../src/engine/yaml-edit/dotted-path.ts';
import { type Assignment, setValue } from '../../../src/engine/yaml-edit/set-value.ts';
import { bytesOf, type PathStep, readYamlFile } from '../../../src/engine/yaml-edit/yaml-file.ts';
import { seeded } from '../../support/seeded.ts';
import { savedAs } from './saved-as.ts';

async function set(bytes: Buffer, assignment: Assignment): Promise<Buffer> {
  return bytesOf(await setValue(await readYamlFile(bytes), assignment));
}

const tag = ['image', 'tag'];
const newTag = ['images', { key: 'name', value: 'cart' }, 'newTag'];

test.each<[string, PathStep[], string, string]>([
  ['an existing value keeps its quotes', tag, "image:\n  tag: 'v1' # why\n", "image:\n  tag: 'v2' # why\n"],
  ['an empty value is filled', tag, 'image:\n  tag:\nnext: 1\n', 'image:\n  tag: v2\nnext: 1\n'],
  [
    'a key joins its map, above the comment on what follows',
    tag,
    'image:\n    name: cart # ours\n\n# ports\nport: 1\n',
    'image:\n    name: cart # ours\n    tag: v2\n\n# ports\nport: 1\n',
  ],
  ['new maps take the indent of the file', tag, 'a:\n    b: 1\n', 'a:\n    b: 1\nimage:\n    tag: v2\n'],
  ['a key follows an empty value', tag, 'image:\n  name:\n\nb: 1\n', 'image:\n  name:\n  tag: v2\n\nb: 1\n'],
  [
    'a key follows a block',
    tag,
    'image:\n  a: |\n    x\n\nb: 1\n',
    'image:\n  a: |\n    x\n  tag: v2\n\nb: 1\n',
  ],
  ['a null becomes a map', tag, 'image: ~ # none\nb: 1\n', 'image: # none\n  tag: v2\nb: 1\n'],
  ['a bare key becomes a map', tag, 'image:\nb: 1\n', 'image:\n  tag: v2\nb: 1\n'],
  ['a flow map stays one', tag, 'image: { name: cart }\n', 'image: { name: cart, tag: v2 }\n'],
  ['JSON stays JSON', tag, '{"a": {}}\n', '{"a": {}, "image": {"tag": "v2"}}\n'],
  ['an empty list grows', newTag, 'images: []\nb: 1\n', 'images:\n  - name: cart\n    newTag: v2\nb: 1\n'],
  [
    'a new list is indented like the others',
    newTag,
    'resources:\n- a.yaml\n',
    'resources:\n- a.yaml\nimages:\n- name: cart\n  newTag: v2\n',
  ],
  [
    'an entry is found by its name',
    newTag,
    'images:\n  - name: cart\n  - name: web\n',
    'images:\n  - name: cart\n    newTag: v2\n  - name: web\n',
  ],
  [
    'an entry is appended',
    newTag,
    'images:\n - name: web\n',
    'images:\n - name: web\n - name: cart\n   newTag: v2\n',
  ],
  ['a string is appended', ['images', 1], 'images:\n- v1\n', 'images:\n- v1\n- v2\n'],
])('%s', async (_, path, before, after) => {
  for (const save of Object.values(savedAs)) {
    if (before.split('\n').length === 2 && save === savedAs.notepad) continue; // It has no line break to copy.
    expect((await set(save(before), { path, value: 'v2' })).toString('latin1')).toBe(
      save(after).toString('latin1'),
    );
  }
});

test.each(['', '# notes\n', '# notes', '---\n', '{}\n'])(
  'a file with nothing in it is filled: %j',
  async (text) => {
    const edited = (await set(Buffer.from(text), { path: tag, value: '1.10' })).toString();
    expect(edited.trimEnd()).toBe(`${text.replace('{}', '').trim()}\nimage:\n  tag: "1.10"`.trimStart());
  },
);

test('only the named document changes, and a boolean stays one', async () => {
  const edited = await set(Buffer.from('a: 1\n---\na: 1\n---\na: 1\n'), {
    document: 1,
    path: ['b'],
    value: true,
  });
  expect(edited.toString()).toBe('a: 1\n---\na: 1\nb: true\n---\na: 1\n');
});

test.each([
  ['base: &b {tag: v1}\nimage: *b\n', 'image is an alias'],
  ['base: &b {image: {name: x}}\n<<: *b\n', 'merges another map'],
  ['image: cart:v1\n', 'image is not a map'],
  ['image:\n  tag:\n    major: 1\n', 'image.tag is a map or a list'],
  ['text: |\n  no final line break', 'ends in the middle of a block'],
])('an edit that would reach further is refused: %j', async (text, why) => {
  await expect(set(Buffer.from(text), { path: tag, value: 'v2' })).rejects.toThrow(why);
});

test('a dotted path names nested keys and positions, and leaves no gap in a list', async () => {
  expect(parseDottedPath('a\\.b.c[0][12].d')).toEqual(['a.b', 'c', 0, 12, 'd']);
  for (const text of ['', 'a..b', 'a[x]', '[0]'])
    expect(() => parseDottedPath(text)).toThrow('is not a path');
  await expect(set(Buffer.from('a: [x]'), { path: ['a', 2], value: 'v2' })).rejects.toThrow('too short');
});

test('in any document, a new key adds lines, removes none and changes no other value', async () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd.e', 'on');
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('x', 1, null, 'two\nlines\n', 'kept\n\n', 'long '.repeat(30).trim(), [], {}),
      tie('map'),
      fc.array(tie('value'), { minLength: 1, maxLength: 2 }),
    ),
  }));
  const style = fc.record({ indent: fc.integer({ min: 2, max: 5 }), indentSeq: fc.boolean() });
  const property = fc.asyncProperty(map, style, async (data, options) => {
    const before = stringify({ top: data, after: 1 }, { ...options, aliasDuplicateObjects: false });
    const path = ['top', 'new', { key: 'name', value: 'y' }, 'tag'];
    const after = (await set(Buffer.from(before), { path, value: '007' })).toString();
    expect(parse(after)).toEqual({ top: { ...data, new: [{ name: 'y', tag: '007' }] }, after: 1 });
    expect(after.replace(/^ *new:\n.*\n.*\n/m, '')).toBe(before);
  });
  await fc.assert(property, seeded(300));
});
