import { clampTimerMs, withAbort } from '../../base/concurrency.ts';
import { Failure, usageError } from '../../base/failure.ts';
import { isDnsLabel, type KubeObject, type ObjectRef } from '../../base/objects.ts';
import { attendedMs } from '../../clients/exec/terminal.ts';
import { KubeClient } from '../../clients/kube/client.ts';
import { loadClusterConfig } from '../../clients/kube/config.ts';
import { hasStatus, unlessForbidden } from '../../clients/kube/errors.ts';
import { formatDuration } from '../../dialects/duration.ts';
import { notFound } from '../../inspect/cluster/actions.ts';
import { describeForbidden } from '../../inspect/cluster/load.ts';
import type { ListCoverage } from '../../inspect/cluster/snapshot.ts';
import { clusterLookup } from '../../inspect/local-reader.ts';
import type { SessionFlags } from '../flags.ts';
import { interruptible, printNote } from '../terminal.ts';

const FLUX_NAMESPACE = 'flux-system';

/** One command's connection to the cluster, as the user. */
export interface ClusterSession {
  kube: KubeClient;
  namespace: string;
}

/** Runs `task` until it ends, `--timeout` passes or Ctrl-C is pressed. 0 means no timeout. A person's sign-in doesn't count. */
export function withTimeout<T>(
  { timeout }: SessionFlags,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const timedOut = () =>
    new Failure('Timeout', `gave up after ${formatDuration(timeout)}`, { fix: 'Raise --timeout' });
  return interruptible((interrupted) =>
    withAbort(interrupted, async (signal, abort) => {
      let credited = attendedMs();
      const expire = () => {
        const owed = attendedMs() - credited;
        credited += owed;
        if (owed > 0) timer = setTimeout(expire, owed);
        else abort(timedOut());
      };
      let timer = setTimeout(expire, clampTimerMs(timeout || Infinity));
      try {
        return await task(signal);
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        clearTimeout(timer);
      }
    }),
  );
}

export async function withSession<T>(
  flags: SessionFlags,
  task: (session: ClusterSession) => Promise<T>,
): Promise<T> {
  if (flags.namespace !== undefined && !isDnsLabel(flags.namespace))
    throw usageError(
      `${JSON.stringify(flags.namespace)} is not the name of a namespace`,
      'Correct --namespace',
    );
  return withTimeout(flags, async (signal) => {
    const kube = KubeClient.connect(await loadClusterConfig(flags), signal);
    try {
      return await task({ kube, namespace: flags.namespace ?? (await defaultNamespace(kube)) });
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      throw new Failure('Unauthorized', `${kube.config.server.origin} doesn't accept your credentials`, {
        fix: 'Sign in again, or choose another --context',
      });
    } finally {
      kube.destroy();
    }
  });
}

/** The context's namespace. If it has none, prefers flux-system, which is the default of the `flux` CLI. */
async function defaultNamespace(kube: KubeClient): Promise<string> {
  const { namespace, namespaceIsGiven } = kube.config;
  if (namespaceIsGiven) return namespace;
  const flux = await unlessForbidden(kube.get({ apiVersion: 'v1', kind: 'Namespace', name: FLUX_NAMESPACE }));
  return flux ? FLUX_NAMESPACE : namespace;
}

export async function requireObject(
  kube: KubeClient,
  ref: ObjectRef,
  lookup = clusterLookup(kube),
): Promise<KubeObject> {
  const object = await lookup(ref);
  if (object) return object;
  throw notFound(ref);
}

export function printCoverageGaps(coverage: ListCoverage): void {
  printNote(...describeForbidden(coverage));
}

export function listForbidden(coverage: ListCoverage, prefix = ''): Failure {
  return new Failure('Forbidden', prefix + describeForbidden(coverage).join('; '), {
    fix: 'Name a namespace of yours with -n',
  });
}
