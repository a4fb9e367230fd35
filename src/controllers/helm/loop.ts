import { HelmRelease } from '../../api/helm-release.ts';
import { HELM_CONTROLLER, helmConventions } from '../../engine/apply/conventions.ts';
import { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { AppliedWatches } from '../../engine/apply/watches.ts';
import { withGateDefaults } from '../../engine/render/helm/gate-defaults.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import type { HelmServices } from './helm-release.ts';
import { retryIntervalOf } from './release/state.ts';
import { validate } from './validate.ts';

/** The reconciler loads with the first HelmRelease, since some clusters have none. */
export function helmReleases(shared: Omit<HelmServices, 'watches'>): LoopDefinition {
  const { env, registry } = shared;
  const services = { ...shared, watches: new AppliedWatches(helmConventions, env.kube.signal, env.log) };
  return defineReconciler(HelmRelease, {
    controller: HELM_CONTROLLER,
    retryInterval(self) {
      const spec = withGateDefaults(self.spec, env.settings.gates);
      return retryIntervalOf(spec, 'upgrade') ?? retryIntervalOf(spec, 'install');
    },
    hasDeployed: ({ status }) => status.inventory !== undefined || status.history !== undefined,
    validate,
    whileInvalid: (_, ctx, failure) => OwnerRun.around(ctx, registry, () => Promise.reject(failure)),
    reconcile: (self, ctx) =>
      OwnerRun.around(ctx, registry, async (run) =>
        (await import('./helm-release.ts')).reconcile(self, ctx, run, services),
      ),
    finalize: (self, ctx) =>
      OwnerRun.around(ctx, registry, async (run) =>
        (await import('./finalize.ts')).finalizeHelmRelease(self, ctx, run, services),
      ),
  });
}
