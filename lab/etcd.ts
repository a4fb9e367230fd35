import { join } from 'node:path';
import { z } from 'zod';
import { Daemon, freePort, respondsOk } from './daemon.ts';

const MAX_TXN_OPS = 100_000;

const rangeReply = z.object({
  header: z.object({ revision: z.string() }),
  kvs: z.array(z.object({ key: z.string(), value: z.string().optional() })).default([]),
});

export async function startEtcd(folder: string): Promise<{ url: string; daemon: Daemon }> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const daemon = new Daemon({
    program: 'etcd',
    args: [
      `--data-dir=${join(folder, 'etcd')}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      `--max-txn-ops=${MAX_TXN_OPS}`,
      '--unsafe-no-fsync',
      '--logger=zap',
      '--log-level=error',
    ],
    env: process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {},
    logFile: join(folder, 'etcd.log'),
    isReady: () => respondsOk(`${url}/health`),
  });
  await daemon.start();
  return { url, daemon };
}

/** Drops all history, so that reading an old resource version from etcd fails. */
export async function compactEtcd(url: string): Promise<void> {
  const { header } = rangeReply.parse(await call(url, 'range', { key: btoa('/') }));
  await call(url, 'compaction', { revision: header.revision, physical: true });
}

/**
 * Removes, in one transaction, every object whose name or namespace contains `prefix` as whole
 * words. Watchers see ordinary deletions, but no finalizer runs. Deleting a namespace through
 * the API costs a few hundred requests, and hangs once the finalizers' controller is gone.
 */
export async function eraseFromEtcd(url: string, prefix: string): Promise<void> {
  const everything = { key: btoa('/registry/'), range_end: btoa('/registry0'), keys_only: true };
  const { kvs } = rangeReply.parse(await call(url, 'range', everything));
  const isOurs = new RegExp(`\\b${prefix}\\b`);
  const toDelete = kvs.filter(({ key }) => isOurs.test(atob(key)));
  await call(url, 'txn', { success: toDelete.map(({ key }) => ({ request_delete_range: { key } })) });
}

/** Edits a stored object directly, bypassing the API server. `from` and `to` must have the same length. */
export async function editInEtcd(url: string, path: string, from: string, to: string): Promise<void> {
  const key = btoa(`/registry/${path}`);
  const [stored] = rangeReply.parse(await call(url, 'range', { key })).kvs;
  await call(url, 'put', { key, value: btoa(atob(stored?.value ?? '').replace(from, to)) });
}

/** Stores objects as they are, by their paths, in one transaction. The API server reads JSON for every kind. */
export async function putInEtcd(url: string, objects: ReadonlyMap<string, object>): Promise<void> {
  const success = [...objects].map(([path, object]) => ({
    request_put: {
      key: btoa(`/registry/${path}`),
      value: Buffer.from(JSON.stringify(object)).toString('base64'),
    },
  }));
  await call(url, 'txn', { success });
}

async function call(url: string, method: string, body: object): Promise<unknown> {
  const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
  return response.json();
}
