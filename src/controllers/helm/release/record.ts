/** One revision of a release, as Helm keeps it in a Secret. */
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { errorCode, Failure } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { checkJsonValueLimit } from '../../../base/json-size.ts';

const MAX_RECORD_BYTES = 64 * 1024 * 1024;
const SIZE_FIX = 'Delete it, and split the chart into several releases';

const text = z.string().default('');
const texts = z.array(z.string()).catch([]);
const anyMap = z.custom<Record<string, unknown>>(isRecord);

const hook = z.object({
  name: text,
  kind: text,
  path: text,
  manifest: text,
  events: texts,
  last_run: z.object({ started_at: text, completed_at: text, phase: text }).prefault({}),
  weight: z.number().default(0),
  delete_policies: texts,
  output_log_policies: texts,
});
type HelmHook = z.infer<typeof hook>;

const storedRelease = z.object({
  name: z.string(),
  namespace: text,
  version: z.int(),
  info: z.object({
    first_deployed: text,
    last_deployed: text,
    deleted: text,
    description: text,
    status: z.string(),
    notes: text,
  }),
  // The metadata stays as it is: its order is part of the release's digest.
  chart: z.object({ metadata: anyMap }),
  config: anyMap.default({}),
  manifest: text,
  hooks: z.array(hook).default([]),
  apply_method: text,
});
export type StoredRelease = z.infer<typeof storedRelease>;

type TestSpec = HelmRelease['spec']['test'];

export function isTestHook({ events }: HelmHook): boolean {
  return events.includes('test');
}

/** The tests that `filters` select. */
export function testsOf({ hooks }: StoredRelease, test: TestSpec): HelmHook[] {
  const named = (exclude: boolean) =>
    (test?.filters ?? []).filter((filter) => (filter.exclude ?? false) === exclude).map(({ name }) => name);
  const [included, excluded] = [named(false), named(true)];
  return hooks
    .filter((hook) => isTestHook(hook) && !excluded.includes(hook.name))
    .filter(({ name }) => included.length === 0 || included.includes(name));
}

/** The names of the tests that `filters` leave out. */
export function skippedTestsOf(record: StoredRelease, test: TestSpec): string[] {
  const chosen = new Set(testsOf(record, test));
  return record.hooks.filter((hook) => isTestHook(hook) && !chosen.has(hook)).map(({ name }) => name);
}

export function preDeleteHooksOf({ hooks }: StoredRelease): HelmHook[] {
  return hooks.filter(({ events }) => events.includes('pre-delete'));
}

/**
 * The status is not enough: Helm stores `uninstalling` when it starts the first `pre-delete` hook. Only hook
 * runs since the latest uninstall began count, because that uninstall may have had hooks disabled.
 */
export function isBlockedByHook(record: StoredRelease): boolean {
  const { status, deleted } = record.info;
  const blocks = ({ last_run: run }: HelmHook) =>
    run.phase !== 'Succeeded' && Date.parse(run.started_at) >= Date.parse(deleted);
  return status === 'uninstalling' && preDeleteHooksOf(record).some(blocks);
}

/** Clears the result of each hook that has not run again since `before`. */
export function withRunsSince(before: StoredRelease, record: StoredRelease): StoredRelease {
  const earlier = new Set(before.hooks.map(runOf));
  const never = { started_at: '', completed_at: '', phase: '' };
  const hooks = record.hooks.map((hook) => (earlier.has(runOf(hook)) ? { ...hook, last_run: never } : hook));
  return { ...record, hooks };
}

function runOf({ kind, name, last_run: run }: HelmHook): string {
  return `${kind} ${name} ${run.started_at}`;
}

/** `data` is the Secret's `data.release`, which is in base64 twice. */
export async function decodeRecord(data: string): Promise<StoredRelease> {
  return storedRelease.parse(await decode(data));
}

/** The same record with another status, and all else untouched. */
export async function withRecordStatus(data: string, status: string, description: string): Promise<string> {
  const release = anyMap.parse(await decode(data));
  const info = { ...anyMap.parse(valueAt(release, 'info')), status, description };
  return encode({ ...release, info });
}

/** The same record, in which no hook runs on `event`. */
export async function withoutHookEvent(data: string, event: string): Promise<string> {
  const release = anyMap.parse(await decode(data));
  const hooks = z
    .array(anyMap)
    .parse(release.hooks)
    .map((hook) => ({ ...hook, events: texts.parse(hook.events).filter((name) => name !== event) }));
  return encode({ ...release, hooks });
}

async function encode(release: Record<string, unknown>): Promise<string> {
  const zipped = await promisify(gzip)(JSON.stringify(release));
  return Buffer.from(zipped.toString('base64')).toString('base64');
}

async function decode(data: string): Promise<unknown> {
  const bytes = Buffer.from(Buffer.from(data, 'base64').toString(), 'base64');
  const json = bytes[0] === 0x1f ? await unzip(bytes) : bytes;
  checkJsonValueLimit(json, 'the record', SIZE_FIX);
  return JSON.parse(json.toString());
}

async function unzip(bytes: Buffer): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: MAX_RECORD_BYTES });
  } catch (error) {
    if (errorCode(error) !== 'ERR_BUFFER_TOO_LARGE') throw error;
    throw new Failure('LimitExceeded', `the record unpacks to more than ${MAX_RECORD_BYTES / 2 ** 20} MiB`, {
      fix: SIZE_FIX,
    });
  }
}
