import { Gauge } from 'prom-client';
import { abortable } from '../../base/concurrency.ts';
import { shortList } from '../../base/text.ts';
import { KubeClient } from '../../clients/kube/client.ts';
import { watchRunningFlux } from '../../inspect/cluster/flux-watch.ts';
import type { FluxController, RunningFlux } from '../../inspect/cluster/running-flux.ts';
import { type Environment, isInScope } from '../../runtime/environment.ts';
import type { Loop } from '../../runtime/loop.ts';

/** Keeps `settings.standby` in step with Flux's Leases. Resolves once it knows which controllers run. */
export async function standByForFlux(env: Environment, stopping: AbortSignal): Promise<void> {
  const { log, settings } = env;
  // Separate connections, so that the news of Flux never queues behind the writes that it must stop.
  const kube = KubeClient.connect(env.kube.config, env.kube.signal);
  const namespaces = [kube.config.namespace, ...(settings.namespaces.exactNames ?? [])];
  const readings = watchRunningFlux(kube, namespaces, log);

  let before: readonly FluxController[] = [];
  const follow = ({ controllers }: RunningFlux) => {
    const rivals = controllers.filter(
      ({ namespace }) => !namespace || settings.namespaces.matches(namespace),
    );
    const said = new Set(before.map(({ message }) => message));
    const held = new Set(rivals.map(({ lease }) => lease));
    const started = rivals.filter(({ message }) => !said.has(message));
    const ended = before.filter(({ lease }) => !held.has(lease));
    before = rivals;
    if (started.length + ended.length > 0) settings.standby.replace(rivals);
    for (const { lease, message } of started) log.warn({ lease }, message);
    for (const { lease, kinds } of ended)
      log.info({ lease, kinds }, `Flux no longer holds the Lease ${lease}, so Fairlead stops standing by`);
  };

  const first = await abortable(readings.next(), stopping);
  if (first.done) return;
  follow(first.value);
  if (first.value.forbidden.length > 0) {
    const where = shortList(first.value.forbidden);
    log.warn({}, `A Flux that runs in ${where} would go unnoticed: we may not list Leases there`);
  }
  void (async () => {
    for await (const flux of readings) follow(flux);
  })();
}

export function registerStandbyMetric({ caches, settings }: Environment, loops: () => readonly Loop[]): void {
  new Gauge({
    name: 'fairlead_standby_objects',
    help: 'Objects that are left to a running Flux or Argo CD Image Updater, by kind.',
    labelNames: ['kind'],
    collect() {
      for (const { type } of loops().flatMap(({ definition }) => (definition.unsharded ? [] : definition))) {
        const covered = caches
          .of(type)
          .list()
          .filter((one) => settings.standby.covers(one));
        this.set({ kind: type.kind }, covered.filter((one) => isInScope(one, settings)).length);
      }
    },
  });
}
