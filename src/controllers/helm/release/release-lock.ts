/** An in-process lock for each release. Waiting for it doesn't occupy a worker. */
import { KeyedMutex } from '../../../base/concurrency.ts';
import { impersonationOf } from '../../../engine/credentials/cluster.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { canStoreReleaseIn } from '../release-claims.ts';
import type { Release } from './release.ts';

const locks = new KeyedMutex();
const lastAllowed = defineMemory<{ objects?: string; records?: string }>(() => ({}));

/** Runs `task` with exclusive access, within this process, to the release's objects and records. */
export async function withReleaseLock<T>(release: Release, task: () => Promise<T>): Promise<T> {
  const { ctx, target, place } = release;
  const namespaces = { objects: place.namespace, records: place.storageNamespace };
  const parts = ['objects', 'records'] as const;
  const keys = parts.map((part) => `${part} ${namespaces[part]} as ${impersonationOf(target)?.user}`);
  // Needs RBAC there. Otherwise a tenant could name another's release and block it while its own chart waits.
  for (const part of parts)
    if (await hasAccess(release, part, namespaces[part])) keys.push(`${part} ${namespaces[part]}`);
  let onLocked = () => {};
  const locked = new Promise<void>((resolve) => {
    onLocked = resolve;
  });
  const withLocks = ([key, ...rest]: readonly string[]): Promise<T> => {
    if (key) return locks.run(`${key} ${place.name} ${target.cluster}`, () => withLocks(rest), ctx.signal);
    onLocked();
    return task();
  };
  const done = withLocks(keys);
  await ctx.idle(() => Promise.race([locked, done]));
  return done;
}

async function hasAccess({ ctx, target }: Release, part: 'objects' | 'records', namespace: string) {
  if (target.cluster || !target.serviceAccount || namespace === ctx.self.namespace) return true;
  const memory = ctx.memory(lastAllowed);
  const accessKey = `${target.serviceAccount.name} ${namespace}`;
  if (memory[part] === accessKey) return true;
  const allowed = await canStoreReleaseIn(namespace, target.kube);
  if (allowed) memory[part] = accessKey;
  return allowed;
}
