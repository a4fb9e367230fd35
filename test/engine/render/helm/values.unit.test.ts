import { expect, test } from 'vitest';
import type { ValuesRef } from '../../../../src/api/helm-release.ts';
import { sha256 } from '../../../../src/base/digest.ts';
import { describeError } from '../../../../src/base/failure.ts';
import { releaseDigest, valuesDigest } from '../../../../src/controllers/helm/digests.ts';
import { decodeRecord } from '../../../../src/controllers/helm/release/record.ts';
import { composeValues, concealValues } from '../../../../src/engine/render/helm/values/compose.ts';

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
  ['a', '42', { a: 42 }],
  ['a', '007', { a: '007' }],
  ['a', 'TRUE', { a: true }],
  ['a', '"1234567"', { a: '1234567' }],
  ['a', '{x,1}', { a: ['x', 1] }],
  ['a', 'x\\,y,b=2', { a: 'x,y', b: 2 }],
  ['a[1].b', '', { a: [null, { b: '' }] }],
  ['a\\.b', 'line\n', { 'a.b': 'line\n' }],
] as const)('targetPath %s takes %j as helm --set does', async ([targetPath, text, expected]) => {
  expect(await compose([[{ targetPath }, text]])).toEqual(expected);
});

test('a literal stays whole, and a path wins over inline values where it does in Flux', async () => {
  const text = '{"a": [1, 2], "b": "\\n"}';
  expect(await compose([[{ targetPath: 'a', literal: true }, text]])).toEqual({ a: text });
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
  [{ targetPath: 'a' }, '123456789012', 'seven or more digits'],
] as const)('a fault in %j is told without the value', async ([ref, text, message]) => {
  const told = await compose([[ref, text]]).then(() => 'no fault', describeError);
  expect(told).toContain(message);
  expect(told).not.toMatch(/hunter2|123456789012/);
});

test("digests are of the texts that Flux's encoders write", async () => {
  const digest = (text: string) => `sha256:${sha256(text)}`;
  expect(valuesDigest({})).toBe(digest(''));
  expect(valuesDigest({ b: [{ y: 1, x: '1' }], a10: null, a9: {} })).toBe(
    digest('a10: null\na9: {}\nb:\n- x: "1"\n  "y": 1\n'),
  );

  const writtenByHelm3 = {
    name: 'web',
    info: { first_deployed: '2031-03-09T10:00:00.5Z', deleted: '', status: 'deployed' },
    chart: { metadata: { name: 'web', version: '1.0.0' }, templates: [] },
    config: { 10: '<', 9: true },
    manifest: 'a: b',
    hooks: [
      { name: 'check', events: ['test'] },
      { name: 'seed', events: ['post-install'], last_run: { started_at: '', phase: '' } },
    ],
    version: 2,
    namespace: 'shop',
  };
  const record = await decodeRecord(btoa(btoa(JSON.stringify(writtenByHelm3))));
  expect(releaseDigest(record, 'sha256:ab')).toBe(
    digest(
      '{"name":"web","version":2,"info":{"first_deployed":"2031-03-09T10:00:00.5Z","status":"deployed"},' +
        '"chartMetadata":{"name":"web","version":"1.0.0"},"config":{"10":"\\u003c","9":true},"manifest":"a: b",' +
        '"hooks":[{"name":"seed","events":["post-install"],"last_run":{"phase":""}}],"namespace":"shop","ociDigest":"sha256:ab"}\n',
    ),
  );
});
