import { expect, onTestFinished, test, vi } from 'vitest';
import { ImagePolicy } from '../../src/api/image-policy.ts';
import { ImageUpdateAutomation } from '../../src/api/image-update-automation.ts';
import { parseResource } from '../../src/api/parse.ts';
import { policyFilterOf } from '../../src/api/policy-filter.ts';
import { debouncedPolicies } from '../../src/controllers/image/automation/followed-policies.ts';
import { editFile } from '../../src/engine/images/fields/edit-file.ts';
import { FileCache } from '../../src/engine/images/fields/file-cache.ts';
import type { PolicyChange } from '../../src/engine/images/fields/policy-claims.ts';
import { scanMarkers } from '../../src/engine/yaml-edit/markers.ts';
import { readYamlFile } from '../../src/engine/yaml-edit/yaml-file.ts';
import type { RunContext } from '../../src/runtime/context.ts';
import { imageUpdateAutomation, inNamespace } from '../support/builders.ts';
import { MIB, signal, testAtAndPast, testPast, times } from './support.ts';

async function scanned(size: number) {
  const tree = {
    entry: () => ({ type: 'file' as const, digest: '', size }),
    read: async () => Buffer.alloc(0),
  };
  const [result] = (
    await new FileCache(
      () => ({}),
      () => 0,
    ).getAll(tree, ['a.yaml'], signal)
  ).values();
  if (result instanceof Error) throw result;
}

testAtAndPast([
  ['a file under spec.update.path', 64 * MIB, scanned, 'larger than 64 MiB'],
  ['a file to edit', 16 * MIB, (n) => readYamlFile(Buffer.alloc(n, '#')), 'larger than 16 MiB'],
  [
    'nesting in a file to edit',
    200,
    (n) => readYamlFile(Buffer.from(`${'['.repeat(n - 1)}1${']'.repeat(n - 1)}`)),
    'over 200 levels',
  ],
]);

testPast([
  [
    'a dense file to edit',
    () => readYamlFile(Buffer.from(`[${'1,'.repeat(2 ** 18)}]`)),
    '262144 lines and values',
  ],
]);

test('of a file that is nothing but markers, the first 10,000 are reported', async () => {
  const { broken } = await scanMarkers(Buffer.from('a: [b] # {"$imagepolicy": "a:b"}\r\n'.repeat(140_000)));
  expect([broken.length, broken.at(-1)?.line]).toEqual([10_000, 10_000]);
});

test('a comment of over 4,096 characters is no marker', async () => {
  const scan = (length: number) =>
    scanMarkers(Buffer.from(`a: b #${'{"$imagepolicy": "a:b"}'.padStart(length)}`));
  expect((await scan(4096)).markers).toHaveLength(1);
  expect((await scan(4097)).broken).toMatchObject([{ message: expect.stringContaining('malformed') }]);
});

test('a marker in a file that is too large is reported', async () => {
  const { broken } = await scanMarkers(
    Buffer.from('tag: v1 # {"$imagepolicy": "a:b"}\n'.padEnd(16 * MIB + 1, '#')),
  );
  expect(broken).toMatchObject([{ line: 1, message: expect.stringContaining('larger than 16 MiB') }]);
});

test('one run adds 200 values to a file, and names the rest', async () => {
  const object = { apiVersion: '', kind: '', namespace: '', name: '' };
  const common = {
    file: 'a.yaml',
    document: 0,
    by: 'annotation' as const,
    object,
    policy: '',
    setter: '',
    current: '',
  };
  const changes = times(
    201,
    (line): PolicyChange => ({ ...common, line, path: ['tag'], wanted: `v${line}` }),
  );
  const { applied: made, faults } = await editFile(Buffer.from('a: 1\n'), changes, signal);
  expect(made).toHaveLength(200);
  expect(faults).toMatchObject([{ line: 200, failure: { message: expect.stringContaining('at most 200') } }]);
});

test('policies that never stop changing are waited for 10 seconds', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const automation = parseResource(
    ImageUpdateAutomation,
    inNamespace(imageUpdateAutomation('fleet'), 'shop'),
  );
  const policy = () => ({ namespace: 'shop', name: 'web', repository: {}, latest: { tag: `${Date.now()}` } });
  const ctx = {
    self: automation.metadata,
    tenancy: {},
    decide: async () => ({ allowed: true }),
    observeAll: async (kind: unknown) => (kind === ImagePolicy && Date.now() < 60_000 ? [policy()] : []),
    observe: async (_kind: unknown, _name: unknown, view: (object: unknown) => unknown) => view(automation),
    idle: async () => void vi.advanceTimersByTime(1000),
  };
  const settled = await debouncedPolicies(
    automation,
    policyFilterOf(automation),
    ctx as unknown as RunContext,
  );
  expect(settled).toMatchObject([{ latest: { tag: '10000' } }]);
});
