import { expect, test } from 'vitest';
import { parseYaml, parseYamlDocuments, stringifyYaml } from '../../src/dialects/yaml.ts';

test.each<[string, unknown]>([
  ['yes', true],
  ['N', false],
  ['oN', 'oN'],
  ['~', null],
  ['0644', 420],
  ['0o17', 15],
  ['08', 8],
  ['-0x1F', -31],
  ['1_000', 1000],
  ['12e3', 12000],
  ['1e999', '1e999'],
  ['1:30', '1:30'],
  ['2031-03-09', '2031-03-09'],
  ['9223372036854775807', 9223372036854775807n],
  ['!!str 5', '5'],
  ['!!binary aGk=', 'hi'],
  ['!custom 5', '5'],
  ['!custom {a: [1]}', { a: [1] }],
  ['{1: a, on: b, 1: c}', { 1: 'c', true: 'b' }],
  ['[\n1,\n\t2\n]', [1, 2]],
  ['"one\ntwo"', 'one two'],
  ['\n  - - a: [b\nc, {d:\n1}\n]', [[{ a: ['b c', { d: 1 }] }]]],
  ['[&a x, {*a: 1}, "*a: 2"]', ['x', { x: 1 }, '*a: 2']],
  ['"one"# note', 'one'],
  ['[-, -f, -]', ['-', '-f', '-']],
])('Kubernetes reads %j in its own way', (text, value) => {
  expect(parseYaml(`key: ${text}\n`)).toEqual({ key: value });
});

test('merged and aliased values are copies, and __proto__ is just a key', () => {
  const [document] = parseYamlDocuments('---\n---\n- &a {x: [1], __proto__: {w: 2}}\n- {<<: *a, z: 3}\n- *a');
  expect(JSON.stringify(document)).toBe(
    '[{"x":[1],"__proto__":{"w":2}},{"x":[1],"__proto__":{"w":2},"z":3},{"x":[1],"__proto__":{"w":2}}]',
  );
  expect(new Set(document as unknown[]).size).toBe(3);
});

test('a file reads the same however Windows saved it', () => {
  const text = '\uFEFF---\r\nname: é\r\nscript: |\r\n  a\r\n  b\r\n';
  const utf16 = () => Buffer.from(text, 'utf16le');
  for (const saved of [text, Buffer.from(text), utf16(), utf16().swap16()])
    expect(parseYaml(saved)).toEqual({ name: 'é', script: 'a\nb\n' });
  expect(() => parseYaml(Buffer.from('a: é', 'latin1'), 'a.yaml')).toThrow(/a.yaml.*neither UTF-8/);
});

test.each(['*hunter2', '!hunter2!x y', '!!int hunter2', '!hunter2^ x', 'hunter2: x', '"\\hunter2"', '.inf'])(
  'the error for %s gives file and line, never content',
  (value) => {
    expect(() => parseYaml(`a: 1\nb: ${value}\n`, 'app.yaml')).toThrow(/^app.yaml:2: (?!.*hunter2)/s);
  },
);

test('an unclosed quote does not swallow the next document', () => {
  expect(() => parseYamlDocuments('a: "one\n---\nb: two"\n')).toThrow('line 2');
});

test.each([
  ['```yaml\na: 1\n```\n', 'Markdown fence'],
  ['a:\u00A01\nb: 2\n', 'non-breaking space'],
])('pasted text %j gets the fix for its cause', (text, fix) => {
  expect(() => parseYaml(text)).toThrow(expect.objectContaining({ fix: expect.stringContaining(fix) }));
});

test('alias bombs, cycles and endless nesting are refused', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  expect(() => parseYaml(['a0: &a0 x', ...levels].join('\n'))).toThrow('aliases expand');
  expect(() => parseYaml(`- &a ${'x'.repeat(100_000)}\n${'- *a\n'.repeat(100)}`)).toThrow('aliases expand');
  expect(() => parseYaml('&a [*a]')).toThrow('nest deeper');
  expect(() => parseYaml('['.repeat(100_000))).toThrow('nests deeper');
});

test('a second document is refused where one is expected', () => {
  expect(() => parseYaml('a: 1\n---\nb: 2')).toThrow('more than one document');
});

test('a 64-bit integer is written exactly, and an undefined value not at all', () => {
  expect(stringifyYaml({ big: 2n ** 63n - 1n, absent: undefined })).toBe('big: 9223372036854775807\n');
});
