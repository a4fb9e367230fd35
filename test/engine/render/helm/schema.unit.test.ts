import { afterAll, beforeAll, expect, test } from 'vitest';
import { ChartServer, chartArchive } from '../../../../lab/charts.ts';
import { UNGUARDED } from '../../../../src/base/address-guard.ts';
import { Mirrors } from '../../../../src/base/mirrors.ts';
import { httpRequestOk } from '../../../../src/clients/http/client.ts';
import { type Chart, ChartReader } from '../../../../src/engine/render/helm/charts/chart.ts';
import { withValuesSchemas } from '../../../../src/engine/render/helm/schema.ts';

const { signal } = new AbortController();
let server: ChartServer;

beforeAll(async () => {
  server = await ChartServer.start();
});
afterAll(() => server.stop());

const serve = (path: string, document: object) =>
  server.files.set(path, Buffer.from(JSON.stringify(document)));
const schemaIn = ({ files }: Chart) => JSON.parse(String(files.get('values.schema.json')?.content));
const load = async (url: string) =>
  JSON.parse((await httpRequestOk({ guard: UNGUARDED, url, signal })).body.toString());

/** `task` stands in for Helm, and gets the schema that Helm would. */
async function withSchema<T>(
  schema: object,
  task: (schema: { $ref: string }) => Promise<T>,
  mirrors = new Mirrors(),
) {
  const files = { 'values.schema.json': JSON.stringify(schema) };
  const chart = await new ChartReader(signal).readArchive(
    await chartArchive({ name: 'web', version: '1.0.0', files }),
  );
  return withValuesSchemas(chart, { mirrors, guard: UNGUARDED, signal }, (given) => task(schemaIn(given)));
}

test('a schema that needs no other document stays as it is', async () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $id: 'own.json',
    $ref: '#/definitions/a',
  };
  expect(await withSchema(schema, async (given) => given)).toEqual(schema);
});

test('a document is fetched from its mirror, once, and only when Helm asks for it', async () => {
  serve('/mirror/a.json', { type: 'object' });
  const mirrors = new Mirrors([`${server.url}/origin=${server.url}/mirror`]);
  const schema = { $ref: `${server.url}/origin/a.json`, examples: [{ $ref: `${server.url}/origin/b.json` }] };
  const loaded = await withSchema(schema, ({ $ref }) => Promise.all([load($ref), load($ref)]), mirrors);
  expect(loaded).toEqual([{ type: 'object' }, { type: 'object' }]);
  expect(server.requests.filter((request) => /mirror|origin/.test(request))).toEqual(['/mirror/a.json 200']);
});

test('a fetched document can name no file either', async () => {
  serve('/to-file.json', { $ref: import.meta.url });
  const loading = withSchema({ $ref: `${server.url}/to-file.json` }, async ({ $ref }) =>
    load((await load($ref)).$ref),
  );
  await expect(loading).rejects.toThrow(/needs file:.*only HTTP and HTTPS URLs/);
});

test('the relay serves only what a schema has named, and only during the run', async () => {
  serve('/named.json', {});
  const address = await withSchema({ $ref: `${server.url}/named.json` }, async ({ $ref }) => {
    await expect(load(`${$ref}1`)).rejects.toThrow('404');
    await expect(load(new URL('/0', $ref).href)).rejects.toThrow('404');
    expect(await load($ref)).toEqual({});
    return $ref;
  });
  await expect(load(address)).rejects.toThrow();
});

test.each([
  ['more than 100 documents', ''],
  ['more than 16 MiB', 'x'.repeat(2 ** 20)],
])('a chain of documents ends at %s', async (limit, description) => {
  for (let index = 0; index <= 100; index++)
    serve(`/chain/${index}`, { $ref: String(index + 1), description });
  const follow = async ({ $ref }: { $ref: string }): Promise<never> => follow(await load($ref));
  await expect(withSchema({ $ref: `${server.url}/chain/0` }, follow)).rejects.toThrow(limit);
});

test.each([
  ['longer than 2048 characters', 3000],
  ['more than 16 MiB', 2000],
])("references that repeat a long base can't fill the memory: %s", async (limit, length) => {
  const allOf = Array.from({ length: 10_000 }, (_, index) => ({ $ref: String(index) }));
  const schema = { $id: `${server.url}/${'a'.repeat(length)}/`, allOf };
  await expect(withSchema(schema, async () => 'no fault')).rejects.toThrow(limit);
});

test("an error names the real URL instead of the relay's, without its password and query", async () => {
  const $ref = `${server.url.replace('//', '//user:hunter2@')}/a.json?token=hunter2`;
  const failing = withSchema({ $ref }, (given) => Promise.reject(new Error(`${given.$ref} is wrong`)));
  await expect(failing).rejects.toThrow(`${server.url}/a.json is wrong`);
});
