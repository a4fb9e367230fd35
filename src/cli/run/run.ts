import { once, setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { destination, pino, stdTimeFunctions } from 'pino';
import { describeError } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { removeStaleTempDirs } from '../../base/temp-dir.ts';
import { useLauncher } from '../../clients/exec/run.ts';
import { KubeClient } from '../../clients/kube/client.ts';
import { loadClusterConfig } from '../../clients/kube/config.ts';
import { Caches } from '../../runtime/caches.ts';
import type { Environment } from '../../runtime/environment.ts';
import { EventRecorder } from '../../runtime/events.ts';
import { Manager } from '../../runtime/manager.ts';
import { Queues } from '../../runtime/queues.ts';
import { loopDefinitions } from '../controllers.ts';
import { checkLiveLockdown } from './flux-lockdown.ts';
import { registerStandbyMetric, standByForFlux } from './flux-standby.ts';
import { standByForImageUpdater } from './image-updater-standby.ts';
import { LeaderElection } from './leader-election.ts';
import { createMetrics } from './metrics.ts';
import { logStartupNotices } from './notices.ts';
import type { ControllerName, RunFlags } from './options.ts';
import { healthHandler, Listener, type ListenerName } from './servers.ts';
import {
  checkDryRun,
  checkIdentityFlags,
  checkLeaseTimes,
  parseTenancyFlags,
  runtimeSettings,
} from './settings.ts';

/** `fairlead run`: works until SIGTERM or SIGINT, then drains and exits. */
export async function runControllers(flags: RunFlags): Promise<never> {
  // Every run and request listens on the same few signals, by design.
  setMaxListeners(0);
  // On a node with much memory, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  // Each commit replaces a little of every object's cached state, which fragments the heap unless compacted.
  setFlagsFromString('--optimize-for-size');
  checkLeaseTimes(flags);
  checkIdentityFlags(flags);
  checkDryRun(flags);
  const mirrors = new Mirrors(flags.mirror);
  const tenancy = parseTenancyFlags(flags);
  useLauncher();
  await removeStaleTempDirs();
  const config = await loadClusterConfig({ ...flags, forController: true });
  const settings = runtimeSettings(flags, config.namespace);
  const log = createLogger(flags.logLevel);
  const stopping = stopOnSignals(log);

  const working = new AbortController();
  const kube = KubeClient.connect(config, working.signal);
  const metrics = createMetrics({ loops: () => manager.loops, election: () => election });
  const caches = new Caches(kube, settings.namespaces, log);
  const events = new EventRecorder(kube, log);
  const env: Environment = {
    kube,
    caches,
    queues: new Queues(),
    events,
    log,
    settings,
    tenancy,
    onRun: metrics.onRun,
  };
  const manager = new Manager(env, working);
  registerStandbyMetric(env, () => manager.loops);

  const runs = (name: ControllerName) => flags.controllers.includes(name);
  const listen = (name: ListenerName) =>
    Listener.open(name, flags[`${name}Addr`] || undefined, config.inCluster);
  const listeners = {
    health: await listen('health'),
    metrics: await listen('metrics'),
    storage: runs('source') ? await listen('storage') : undefined,
    receiver: runs('notification') ? await listen('receiver') : undefined,
    // Outside a cluster, no other controller would find the default port.
    events:
      runs('notification') && (flags.eventsAddr || config.inCluster) ? await listen('events') : undefined,
    webhook: flags.enableWebhook
      ? await (await import('./webhook-listener.ts')).openWebhookListener(flags, config.inCluster, log)
      : undefined,
  };
  const { storage, receiver, webhook } = listeners;
  const election = flags.enableLeaderElection
    ? new LeaderElection(flags, env, { storage, receiver, webhook, events: listeners.events })
    : undefined;
  listeners.health.handler = healthHandler(() => (election?.isStandingBy ? undefined : manager.whyNotReady));
  listeners.metrics.handler = metrics.handler;
  const addresses = Object.entries(listeners).map(([name, open]) => [name, open?.address]);
  log.info(Object.fromEntries(addresses), 'Listening');

  logStartupNotices(flags, log);

  try {
    if (!flags.ignoreFluxLockdown) await checkLiveLockdown(kube, tenancy, log);
    await standByForFlux(env, stopping);
    await election?.acquire(stopping, () => manager.loops);
    if (runs('argocd') && !flags.dryRun) standByForImageUpdater(env, flags.argocdNamespace);
    const storagePath = storageFolder(flags.storagePath);
    const host = {
      flags,
      env,
      mirrors,
      storagePath,
      storageListener: storage,
      receiverListener: receiver,
      eventsListener: listeners.events,
      webhookListener: webhook,
    };
    await manager.start(loopDefinitions(host), stopping);
    log.info({ server: config.server.origin, controllers: flags.controllers }, 'Started');
    if (!stopping.aborted) await once(stopping, 'abort');
  } catch (error) {
    if (!stopping.aborted) {
      log.error({}, describeError(error));
      process.exit(1);
    }
  }
  await manager.stop(flags.gracefulShutdownTimeout);
  await election?.release();
  process.exit(0);
}

function createLogger(level: string): Logger {
  const options = {
    level,
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino(options, destination({ fd: 2, sync: true }));
}

function stopOnSignals(log: Logger): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (stopping.signal.aborted) process.exit(1);
      log.info({ signal }, 'Finishing the work under way; a second signal ends it at once');
      stopping.abort();
    });
  }
  // An unhandled rejection from one object's reconcile must not crash the process for all objects.
  process.on('unhandledRejection', (error) =>
    log.error({ error: describeError(error) }, 'Unhandled rejection'),
  );
  return stopping.signal;
}

function storageFolder(given: string | undefined): string {
  if (given) {
    mkdirSync(given, { recursive: true, mode: 0o700 });
    return resolve(given);
  }
  const folder = mkdtempSync(join(tmpdir(), 'fairlead-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
