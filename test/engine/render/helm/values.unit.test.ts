import { expect, test } from 'vitest';
import type { ValuesRef } from '../../../../src/api/helm-release.ts';
import { describeError } from '../../../../src/base/failure.ts';
import { composeValues, concealValues } from '../../../../src/engine/render/helm/values/compose.ts';
import { integerFlags } from '../../../../src/engine/render/helm/values/integers.ts';

/** Each reference names a Secret whose one key holds the text beside it. */
async function compose(
  refs: Array<[Partial<ValuesRef>, string | undefined]>,
  values = {},
  concealed: string[] = [],
) {
  const valuesFrom = refs.map(([ref], index) => ({ kind: 'Secret' as const, name: String(index), ...ref }));
  const sharedData = async (_kind: string, name: string) => {
    const text = refs[Number(name)]?.[1];
    return text === undefined ? undefined : { 'values.yaml': Buffer.from(text) };
  };
  return composeValues(
    { values, valuesFrom },
    { sharedData, conceal: (...texts) => concealed.push(...texts) },
  );
}

test('a secret is concealed also when a reference before it is gone', async () => {
  const concealed: string[] = [];
  const valuesFrom = ['gone', 'db'].map((name) => ({ kind: 'Secret' as const, name }));
  const sharedData = async (_kind: string, name: string) =>
    name === 'db' ? { 'values.yaml': Buffer.from('password: horse') } : undefined;
  await concealValues({ valuesFrom }, { sharedData, conceal: (...texts) => concealed.push(...texts) });
  expect(concealed).toEqual(['horse']);
});

test('later references win, inline values win over all, and each secret line is concealed', async () => {
  const concealed: string[] = [];
  const values = await compose(
    [
      [{}, 'a: {b: first, c: first, list: [1, 2]}\nkey: "one\\ntwo"'],
      [{ optional: true }, undefined],
      [{ optional: true, valuesKey: 'other' }, 'a: 1'],
      [{}, 'a: {c: second, list: [3]}'],
    ],
    { a: { b: 'inline' } },
    concealed,
  );
  expect(values).toEqual({ a: { b: 'inline', c: 'second', list: [3] }, key: 'one\ntwo' });
  expect(concealed).toEqual(expect.arrayContaining(['first', 'second', 'one', 'two']));
});

test.for([
  ['a.b', 'text', { a: { b: 'text' } }],
  ['a', '42', { a: 42n }],
  ['a', '007', { a: '007' }],
  ['a', 'TRUE', { a: true }],
  ['a', '"1234567"', { a: '1234567' }],
  ['a', '{x,1}', { a: ['x', 1n] }],
  ['a', 'x\\,y,b=2', { a: 'x,y', b: 2n }],
  ['a[1].b', 'x', { a: [null, { b: 'x' }] }],
  ['a', '1234567890123456789', { a: 1234567890123456789n }],
  ['a\\.b', 'line\n', { 'a.b': 'line\n' }],
] as const)('targetPath %s takes %j as helm --set does', async ([targetPath, text, expected]) => {
  expect(await compose([[{ targetPath }, text]])).toEqual(expected);
});

test('only integers go into flags, and only so many', async () => {
  const values = await compose([[{ targetPath: 'a\\.b[1].c' }, '-7,text=hunter2,k\\=\\,={1}']], {
    double: 1,
  });
  expect(integerFlags(values)).toEqual(['--set=a\\.b[1].c=-7', '--set=k\\=\\,[0]=1']);
  expect(() => integerFlags({ list: Array(5000).fill(1n) })).toThrow('more than 64 KiB');
  expect(integerFlags({ '\0': 1n })).toEqual([]);
  expect(() => integerFlags({ '\0': Array(6000).fill(1n) })).toThrow('more than 64 KiB');
});

test('each value that a targetPath takes from a Secret is concealed', async () => {
  const concealed: string[] = [];
  await compose([[{ targetPath: 'a' }, '{one,2},b=three']], {}, concealed);
  expect(concealed).toEqual(['one', '2', 'three']);
});

test('inline values are kept although one holds a control character', async () => {
  expect(await compose([], { size: 'large', text: '\x7f' })).toEqual({ size: 'large', text: '\x7f' });
});

test('a literal value stays whole', async () => {
  const text = '{"a": [1, 2], "b": "\\n"}';
  expect(await compose([[{ targetPath: 'a', literal: true }, text]])).toEqual({ a: text });
});

test('a targetPath wins over inline values where it does in Flux', async () => {
  const inline = { top: 'inline', map: { key: 'inline' } };
  const paths: Parameters<typeof compose>[0] = [
    [{ targetPath: 'map.key' }, 'path'],
    [{ targetPath: 'top' }, 'path'],
    [{ targetPath: '__proto__.polluted' }, 'path'],
  ];
  expect(await compose(paths, inline)).toMatchObject({ top: 'inline', map: { key: 'path' } });
  expect(inline.map.key).toBe('inline');
  expect({}).not.toHaveProperty('polluted');
});

test.for([
  [{}, undefined, "the Secret 0 doesn't exist"],
  [{ valuesKey: 'other' }, '', 'has no key other'],
  [{}, 'a: *hunter2', 'values.yaml:1: invalid YAML'],
  [{}, 'hunter2', 'other than a map'],
  [{ targetPath: 'a' }, 'x,hunter2', 'set literal: true'],
  [{}, 'a: b\nc: hunter2\x7f', 'values.yaml:2: invalid YAML: it has a control character'],
] as const)('a fault in %j is reported without the value', async ([ref, text, message]) => {
  const reported = await compose([[ref, text]]).then(() => 'no fault', describeError);
  expect(reported).toContain(message);
  expect(reported).not.toMatch(/hunter2/);
});
