import { type KubeObject, refOf } from '../base/objects.ts';
import { Superseded } from './context.ts';
import type { Environment } from './environment.ts';
import type { LoopDefinition } from './loop.ts';

/**
 * Makes a loop follow `settings.standby`. An object that goes to a rival leaves this instance as it would
 * leave a shard, except that its run is aborted: the rival starts at once, and would undo a Helm upgrade
 * that it finds under way.
 */
export function withStandby(definition: LoopDefinition, env: Environment): LoopDefinition {
  if (definition.unsharded) return definition;
  const { standby } = env.settings;
  const runs = new Map<AbortController, KubeObject>();
  standby.subscribe((coveredBefore) => {
    for (const [run, object] of runs) if (standby.covers(object)) run.abort(new Superseded());
    for (const object of env.caches.of(definition.type).list()) {
      const [was, is] = [coveredBefore(object), standby.covers(object)];
      if (was !== is || (is && definition.reportsStandby)) env.queues.wake(refOf(object));
    }
  });
  env.kube.signal.addEventListener('abort', () => {
    for (const run of runs.keys()) run.abort(env.kube.signal.reason);
  });

  return {
    ...definition,
    async run(parts) {
      // It isn't aborted when the run ends, since a Receiver goes on using its last run's context.
      const run = new AbortController();
      runs.set(run, parts.object);
      try {
        return await definition.run({ ...parts, env: { ...env, kube: env.kube.withSignal(run.signal) } });
      } catch (error) {
        throw run.signal.aborted ? run.signal.reason : error;
      } finally {
        runs.delete(run);
      }
    },
  };
}
