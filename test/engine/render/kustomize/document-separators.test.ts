import { expect, test } from 'vitest';
import { stringifyYaml } from '../../../../src/dialects/yaml.ts';
import { build, configMap, namesOf, refusalOf } from './support.ts';

const [a, b] = ['a', 'b'].map((name) => stringifyYaml(configMap(name, { text: 'één\ntwee\n' })));
const both = `${a}---\n${b}`;
const json = (name: string) => `${JSON.stringify(configMap(name))}\n`;
const indented = (text: string) => text.replaceAll(/^(?=.)/gm, '  ');
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for([
  ['UTF-16, as PowerShell writes it', utf16(both.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', utf16(both).swap16()],
  ['carriage returns alone', both.replaceAll('\n', '\r')],
  ['one stray carriage return', `${a}\r---\n${b}`.replace('\n\r', '\r')],
  ['end markers', `${a}...\n---\n${b}...\n`],
  ['a directive', `${a}...\n%YAML 1.1\n---\n${b}`],
  ['indented documents', `---\n${indented(a)}# between\n---\n${indented(b)}`],
])('every object of a file is built: %s', async ([, file]) => {
  const objects = await build({ 'all.yaml': file });
  expect(objects).toEqual(['a', 'b'].map((name) => configMap(name, { text: 'één\ntwee\n' })));
});

test.for([
  ['only an end marker between them', `${a}...\n${b}`, /all.yaml:3: .*only the first.*Put a line with ---/],
  ['a line separator before the dashes', `${a.trimEnd()}\u2028---\n${b}`, /all.yaml:3: .*only the first/],
  ['a JSON object on each line', json('a') + json('b'), /all.yaml:5: invalid YAML/],
  ['JSON after JSON with an anchor', `&x ${json('a')}${json('b')}`, /all.yaml:5: invalid YAML/],
  ['YAML after JSON', json('a') + b, /all.yaml:5: invalid YAML/],
  ['a second object that is indented less', indented(a) + b, /all.yaml:12: invalid YAML/],
])('objects that kustomize would drop in silence fail the build: %s', async ([, text, refusal]) => {
  expect(await refusalOf(build({ 'all.yaml': `# header\n\n---\n${text}` }))).toMatch(refusal);
});

test('an object after one that shares a line with the first dashes fails the build', async () => {
  expect(await refusalOf(build({ 'all.yaml': `--- ${json('a')}${b}` }))).toMatch('all.yaml:2: invalid YAML');
});

test("every patch of a file is applied, and a generator's file stays as it is", async () => {
  const patches = ['a', 'b'].map((name) => stringifyYaml(configMap(name, { patched: 'yes' }))).join('---\n');
  const objects = await build({
    'kustomization.yaml': {
      resources: ['all.yaml'],
      patches: [{ path: 'patches.yaml' }],
      configMapGenerator: [{ name: 'c', files: ['old.txt'], options: { disableNameSuffixHash: true } }],
    },
    'all.yaml': both,
    'patches.yaml': utf16(patches),
    'old.txt': 'one\rtwo\r',
  });
  expect(namesOf(objects)).toEqual(['a', 'b', 'c']);
  expect(objects.map(({ data }) => data.patched ?? data['old.txt'])).toEqual(['yes', 'yes', 'one\rtwo\r']);
});
