import { expect, test } from 'vitest';
import { sha256 } from '../../../src/base/digest.ts';
import { releaseDigest, valuesDigest } from '../../../src/controllers/helm/digests.ts';
import { decodeRecord } from '../../../src/controllers/helm/release/record.ts';

const digest = (text: string) => `sha256:${sha256(text)}`;

test('the digest of values is of the YAML that Flux writes', () => {
  expect(valuesDigest({})).toBe(digest(''));
  expect(valuesDigest({ b: [{ y: 1, x: '1' }], a10: null, a9: {} })).toBe(
    digest('a10: null\na9: {}\nb:\n- x: "1"\n  "y": 1\n'),
  );
});

test('the digest of a release is of the JSON that Flux writes', async () => {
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
