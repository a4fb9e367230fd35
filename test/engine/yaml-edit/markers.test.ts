import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseYamlDocuments } from '../../../src/dialects/yaml.ts';
import { scanMarkers } from '../../../src/engine/yaml-edit/markers.ts';
import { replaceValues } from '../../../src/engine/yaml-edit/replace.ts';
import { bytesOf, readYamlFile } from '../../../src/engine/yaml-edit/yaml-file.ts';
import { seeded } from '../../support/seeded.ts';
import { savedAs } from './saved-as.ts';

const MARK = '# {"$imagepolicy": "shop:cart:tag"}';
const scan = (text: string) => scanMarkers(Buffer.from(text));

async function setMarked(bytes: Buffer, value: string): Promise<Buffer> {
  const { markers, broken } = await scanMarkers(bytes);
  expect(broken).toEqual([]);
  const file = await readYamlFile(bytes);
  const marked = file.leaves.filter((_, index) => markers.some(({ leaf }) => leaf === index));
  return bytesOf(await replaceValues(file, new Map(marked.map((leaf) => [leaf, value]))));
}

const edit = async (text: string, value: string) => (await setMarked(Buffer.from(text), value)).toString();

function asKubernetesReads(bytes: Buffer): unknown[] | undefined {
  try {
    return parseYamlDocuments(bytes);
  } catch {
    return undefined;
  }
}

/** `old`, but with `value` wherever `now` has that in place of a scalar. A block scalar keeps its white space. */
function withNewValues(old: unknown, now: unknown, value: string): unknown {
  if (typeof old !== 'object' || old === null) return String(now).trim() === value ? now : old;
  const entries = Object.entries(old).map(([key, item]) => [
    key,
    withNewValues(item, Object(now)[key], value),
  ]);
  return Array.isArray(old) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

describe('finding markers', () => {
  test('each of the four forms is found with its line, value and object', async () => {
    const { markers } = await scan(`plain: 1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
image: hub.test/cart:1 # {"$imagepolicy": "shop:cart"}
name: 'hub.test/cart' #{"$imagepolicy":"shop:cart:name"}
tag: 1.10   ## { "$imagepolicy" : "shop:cart:tag" }
digest: "" # {"$imagepolicy": "shop:cart:digest"}
`);
    expect(markers.map(({ line, setter, value }) => [line, setter.field, value])).toEqual([
      [6, 'image', 'hub.test/cart:1'],
      [7, 'name', 'hub.test/cart'],
      [8, 'tag', '1.10'],
      [9, 'digest', ''],
    ]);
    expect(markers[0]).toMatchObject({
      setter: { namespace: 'shop', name: 'cart' },
      object: { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'cart' },
    });
  });

  test.each([
    `# tag: v1 ${MARK}\n`,
    `# {tag: v1} ${MARK}\n`,
    `tag: v1 # ${MARK}\n`,
    `patch: |\n  tag: v1 ${MARK}\n`,
    `patch: >-\n  ${MARK}\n  text\n`,
    `|\n${MARK}\n`,
    `note: 'tag: v1 ${MARK}'\n`,
    'tag: v1 # see the $imagepolicy docs\n',
    `{{ not yaml\n  # tag: v1 ${MARK}\n`,
  ])('a marker that is not a comment on a value is inert: %j', async (text) => {
    expect(await scan(text)).toEqual({ markers: [], broken: [] });
  });

  test.each([
    [`a: 1\ntag: v1 # {"$imagepolicy": "shop:cart:tags"}\n`, 'malformed'],
    [`a: 1\ntag: v1 # {"$imagepolicy": "cart"}\n`, 'malformed'],
    [`a: 1\ntag: v1 # {'$imagepolicy': 'shop:cart'}\n`, 'malformed'],
    [`a: 1\ntag: v1 ${MARK} pinned\n`, 'malformed'],
    [`a: 1\ntag: v1 # pinned ${MARK}\n`, 'malformed'],
    [`a: 1\nimage: ${MARK}\n  tag: v1\n`, 'follows no value'],
    [`a: 1\n${MARK}\ntag: v1\n`, 'follows no value'],
    [`a: 1\nimage: {tag: v1} ${MARK}\n`, 'follows no value'],
    [`a: &v 1\ntag: *v ${MARK}\n`, 'alias'],
    [`a: 1\ntag: !!int 1 ${MARK}\n`, '!!str'],
    [`a: 1\ntag: | ${MARK}\n  two\n  lines\n`, 'more than one word'],
    [`{{- if .Values.hunter2 }}\ntag: v1 ${MARK}\n{{- end }}\n`, 'not valid YAML (line 1'],
    [`a: ${'['.repeat(5000)}\ntag: v1 ${MARK}\n`, 'nests over'],
  ])('a marker that cannot work says why, with its line (%#)', async (text, why) => {
    const { markers, broken } = await scan(text);
    expect(markers).toEqual([]);
    expect(broken).toMatchObject([{ line: 2, message: expect.stringContaining(why) }]);
    expect(broken[0]?.message).not.toContain('hunter2');
  });

  test('no text crashes the scan, and an edit of what it finds reads back and changes nothing else', async () => {
    const pieces = [
      MARK,
      ` ${MARK}\n`,
      ` ${MARK}\n`,
      '\n',
      '\n  ',
      '\r',
      'a: ',
      'b:',
      '- ',
      '? ',
      'v1',
      'v1',
      ' ',
      '\t',
    ]
      .concat([
        '"',
        "'",
        '[',
        ']',
        '{',
        '}',
        ',',
        '|',
        '>-',
        '&x ',
        '*x',
        '!!str ',
        '---\n',
        '#',
        '$imagepolicy',
        '\0',
      ])
      .map((piece) => fc.constant(piece));
    let edited = 0;
    const property = fc.asyncProperty(
      fc.array(fc.oneof(...pieces), { maxLength: 12, size: 'max' }),
      async (parts) => {
        const bytes = Buffer.from(parts.join(''));
        const { markers, broken } = await scanMarkers(bytes);
        if (markers.length === 0 || broken.length > 0) return;
        const after = await setMarked(bytes, '1.10').catch((error) => {
          expect(error).toMatchObject({ reason: 'UpdateFailed' });
        });
        if (!after) return;
        edited += 1;
        expect((await scanMarkers(after)).markers.map(({ value }) => value)).toEqual(
          markers.map(() => '1.10'),
        );
        const [old, now] = [bytes, after].map(asKubernetesReads);
        const fillsEmptyDocument =
          markers.some(({ path }) => path.length === 0) && now?.length !== old?.length;
        if (old && !fillsEmptyDocument)
          expect(now, after.toString()).toEqual(withNewValues(old, now, '1.10'));
      },
    );
    await fc.assert(property, seeded(5000));
    expect(edited).toBeGreaterThan(50);
  });
});

describe('replacing a marked value', () => {
  const untidy = (tag: string) => `---
# café
defaults: &defaults
  script: |
    echo one   

  about: >-
    folded
    text
web:   
    <<: *defaults
    tag:   ${tag}    ${MARK}  
    list: [ a,b ]
`;

  test.each(Object.entries(savedAs))(
    'only the bytes of the tag change in a file saved as %s',
    async (_, save) => {
      expect(await setMarked(save(untidy('v1')), 'v2.0.0')).toEqual(save(untidy('v2.0.0')));
    },
  );

  test.each([
    '2031-03-09',
    '1.10',
    '007',
    '12e3',
    'true',
    'on',
    'N',
    '0x1f',
    '1_000',
    '12:30',
    '.inf',
    'null',
    '',
  ])('the tag %j gains quotes', async (tag) => {
    expect(await edit(`tag: v1 ${MARK}\n`, tag)).toBe(`tag: "${tag}" ${MARK}\n`);
  });

  test.each(['3.2.1', 'hub.test:8443/shop/cart:3.2.1', 'sha256:0123', '2031-03-09-rc1', '1e3f'])(
    '%j needs no quotes',
    async (value) => {
      expect(await edit(`tag: v1 ${MARK}\n`, value)).toBe(`tag: ${value} ${MARK}\n`);
    },
  );

  test.each([
    [`tag: ${MARK}\n`, `tag: v2 ${MARK}\n`],
    [`tag: ${MARK}\n  v1\n`, `tag: ${MARK}\n  v2\n`],
    [`tag: >- ${MARK}\n  v1\nnext: v1\n`, `tag: >- ${MARK}\n  v2\nnext: v1\n`],
    [`- v1\n${MARK}\n- v1\n`, `- v1\n${MARK}\n- v2\n`],
    [`v1 ${MARK}`, `v2 ${MARK}`],
    [`a: &t !!str v1 ${MARK}\nb: *t\n`, `a: &t !!str v2 ${MARK}\nb: *t\n`],
  ])('any scalar can be marked: %j', async (before, after) => {
    expect(await edit(before, 'v2')).toBe(after);
  });

  test.each([
    'pod:\n  args: [\n  a, # first\n  b\n  ]\n',
    'pod:\n  env: {\n"a": [\n 1]\n}\n',
    'pod:\n  note: "one\n  two"\n',
    "pod:\n  note: 'one\ntwo'\n",
    'args: [apply, -f, -]\n',
    'args: [a,\n\tb]\n',
    'pod:\n  note:\n  |\n    one\n',
  ])('YAML that is looser than the standard, which Kubernetes reads, is edited too: %j', async (loose) => {
    const file = (tag: string) =>
      `tag: ${tag} ${MARK}\n${loose}more:\n  images: [\n  ${tag}, ${MARK}\n  ]\n  tag: "${tag}" ${MARK}\n`;
    for (const save of Object.values(savedAs)) {
      expect(await setMarked(save(file('v1')), 'v2.0.0')).toEqual(save(file('v2.0.0')));
    }
    expect((await scan(file('v1'))).markers.at(-1)?.line).toBe(file('v1').split('\n').length - 1);
  });

  test('a file that only reads with an escape removed is reported, and not edited in the wrong place', async () => {
    expect(await scan(`note: "it\\'s"\nargs: [a,\nb]\ntag: v1 ${MARK}\n`)).toMatchObject({
      markers: [],
      broken: [{ line: 4 }],
    });
  });

  test('for any file, tag and way of saving, only the value changes and it reads back as that string', async () => {
    const neighbour = fc.constantFrom(
      '',
      '# café\n',
      '\n\n',
      `text#: |+\n  tag: v0 ${MARK}\n\n`,
      'folded#: >\n  one\n\n  two\n',
      'flow#: {a: [1, "2"], b: ~}   \n',
      'base#: &base {x: v0}\ncopy#: *base\n',
      `# tag: v0 ${MARK}\n`,
      'list#:\n- v0\n-   k: "v0"\n',
    );
    const places = [
      { around: (value: string) => `it: ${value} ${MARK}\n`, path: ['it'] },
      { around: (value: string) => `it:\n    deep:\t${value}\t${MARK}\n`, path: ['it', 'deep'] },
      { around: (value: string) => `it:\n- x\n- &a ${value}  ${MARK}\n`, path: ['it', 1] },
      { around: (value: string) => `it: [\n  ${value}, ${MARK}\n  x]\n`, path: ['it', 0] },
      { around: (value: string) => `it: {a: b,\n  c: ${value} ${MARK}\n  }\n`, path: ['it', 'c'] },
    ];
    const tag = fc.oneof(
      fc.stringMatching(/^[0-9_][0-9._exob:+-]{0,7}$/),
      fc.stringMatching(/^\w[\w.-]{0,20}$/),
      fc.stringMatching(/^\d{4}-\d\d?-\d\d?$|^(?:[yYnN]|[oO](?:n|ff)|NO|Yes|NULL|False|e\d)$/),
      fc.string({ unit: 'binary', maxLength: 6 }),
      fc.string({ maxLength: 6 }),
    );
    const lines = (prefix: string) =>
      fc
        .array(neighbour, { maxLength: 4 })
        .map((parts) => parts.map((part, n) => part.replace(/(?<=\w)#/g, `${prefix}${n}`)).join(''));
    const files = fc.record({
      head: lines('h'),
      tail: lines('t'),
      place: fc.constantFrom(...places),
      old: fc.constantFrom('v0', '"v0"', "'v0'", '1.10', '""'),
      save: fc.constantFrom(...Object.values(savedAs)),
    });

    const property = fc.asyncProperty(files, tag, async ({ head, tail, place, old, save }, value) => {
      const [before = '', after = ''] = `${head}${place.around('\0')}${tail}`.split('\0');
      const edited = await edit(before + old + after, value);
      expect([edited.slice(0, before.length), edited.slice(-after.length)]).toEqual([before, after]);
      for (const version of ['1.1', '1.2'] as const) {
        expect(place.path.reduce((data, step) => data[step], parse(edited, { version }))).toBe(value);
      }
      expect(await setMarked(save(before + old + after), value)).toEqual(save(edited));
    });
    await fc.assert(property, seeded(400));
  });
});
