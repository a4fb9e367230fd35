import type { HelmRelease } from '../api/helm-release.ts';
import { isHopeless, reportLeftBehind } from '../apply/clean-up.ts';
import { refsIn } from '../apply/inventory.ts';
import { namespaceRef } from '../apply/namespace-records.ts';
import { requestedNamespaces } from '../apply/namespaces.ts';
import { asFailure, Failure } from '../base/failure.ts';
import { releaseLabels } from '../charts/generated.ts';
import { Superseded } from '../runtime/context.ts';
import { deleteGeneratedChart } from './generated-chart.ts';
import { checkedPlace, type ReleasePlace } from './place.ts';
import { Release, type Run, runAs } from './release/release.ts';
import { listRecords, readRecord } from './release/storage.ts';
import { releaseNamespaces } from './release/target-namespace.ts';
import { exclusively } from './release/turns.ts';
import { uninstall } from './release/uninstall.ts';
import { holderOf, recordedPlace } from './rivals.ts';
import type { Context, Services } from './services.ts';
import { concealValues } from './values/compose.ts';

/** Uninstalls the release of a deleted HelmRelease, or says what is left if its rights went first. */
export async function finalize(self: HelmRelease, ctx: Context, services: Services): Promise<undefined> {
  const { clusters, env } = services;
  const leave = (why: string) =>
    reportLeftBehind(
      [...refsIn(self.status.inventory), ...requestedNamespaces(self.status).map(namespaceRef)],
      why,
      ctx,
      env.events,
    );
  const target = await clusters.targetIfPresent(self.spec, ctx);
  if ('missing' in target) await leave(target.missing);
  else {
    const run = await runAs(target, ctx, services);
    await concealValues(self.spec, ctx);
    try {
      const place = await heldPlace(self, run);
      if (place) await retire(new Release(self, place, run));
      await releaseNamespaces(self, run);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = asFailure(error, 'UninstallFailed');
      if (!(await isHopeless(rootOf(failure), ctx))) throw failure;
      await leave(failure.message);
    }
  }
  await deleteGeneratedChart(self, ctx);
}

function rootOf(failure: Failure): Failure {
  return failure.cause instanceof Failure ? rootOf(failure.cause) : failure;
}

/** Where this HelmRelease has a release, which may not be where its spec now says. */
export async function heldPlace(self: HelmRelease, { target }: Run): Promise<ReleasePlace | undefined> {
  const { storageNamespace, inventory } = self.status;
  const recorded = recordedPlace(self);
  if (recorded || !storageNamespace || !inventory) return recorded && checkedPlace(recorded);
  // The first install was cut short. If Helm stored anything, it has our labels.
  const labels = Object.entries(releaseLabels(self.metadata)).map((pair) => pair.join('='));
  const [entry] = await listRecords(
    target.kube,
    storageNamespace,
    ['owner=helm', 'status!=uninstalled', ...labels].join(','),
  );
  if (!entry) return undefined;
  const { name, namespace } = await readRecord(target.kube, entry);
  return checkedPlace({ name, namespace, storageNamespace });
}

/** Gives a release up: it is uninstalled, unless another HelmRelease holds it. */
export function retire(release: Release): Promise<void> {
  const { self, place, target, ctx } = release;
  return exclusively(release, async () => {
    if (!(await holderOf(place, self, target, ctx))) {
      await uninstall(release);
      ctx.event(
        'Normal',
        'UninstallSucceeded',
        `Helm uninstall succeeded for release ${place.namespace}/${place.name}`,
      );
    }
    release.letGo();
  });
}
