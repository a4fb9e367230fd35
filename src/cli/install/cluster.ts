import { sleep, withDeadline } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { KubeClient } from '../../clients/kube/client.ts';
import { loadClusterConfig } from '../../clients/kube/config.ts';
import type { ClusterFlags } from '../flags.ts';

const MAX_WAIT_MS = 180_000;
const POLL_MS = 250;

/** `create` is for access reviews, which store nothing. */
export type ClusterReader = Pick<KubeClient, 'get' | 'list' | 'create'>;

export async function withCluster(
  flags: ClusterFlags,
  task: (kube: KubeClient) => Promise<void>,
): Promise<void> {
  const kube = KubeClient.connect(await loadClusterConfig(flags), new AbortController().signal);
  try {
    await task(kube);
  } finally {
    kube.close();
  }
}

export function waitUntil(what: string, fix: string, isDone: () => Promise<boolean>): Promise<void> {
  const timedOut = () =>
    new Failure('Timeout', `gave up after ${MAX_WAIT_MS / 60_000} minutes of waiting until ${what}`, {
      fix: `${fix}, then run this command again`,
    });
  return withDeadline(undefined, MAX_WAIT_MS, timedOut, async (signal) => {
    while (!(await isDone())) await sleep(POLL_MS, signal);
  });
}
