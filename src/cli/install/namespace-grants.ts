/** Flux doesn't know NamespaceGrants, so with Fairlead gone nothing would ever remove their finalizer. */
import { FINALIZER } from '../../api/annotations.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { Failure, unlessInvalid } from '../../base/failure.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { KubeError, unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import { namespacesWatchedBy } from './flux-findings.ts';
import type { InstallReport } from './report.ts';

/** Call it when the instance has stopped. Another instance that maintains the grants puts the finalizer back. */
export async function releaseNamespaceGrants(
  kube: KubeClient,
  deployment: KubeObject | undefined,
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  if (deployment && unlessInvalid(() => Patterns.parse(namespacesWatchedBy(deployment)).exactNames)) return;
  try {
    const grants = (await unlessForbidden(unlessUnknownKind(kube.list(NamespaceGrant)))) ?? [];
    for (const grant of grants.filter(withoutFinalizer)) {
      if (!dryRun) await guardedPatch(kube, grant, withoutFinalizer, { fieldManager: 'fairlead-install' });
      report.change(refOf(grant), dryRun ? 'would have its finalizer removed' : 'finalizer removed');
    }
  } catch (error) {
    // A refusal must not keep the instance's permissions from being removed.
    if (!(error instanceof KubeError)) throw error;
    const message = `NamespaceGrants may keep their finalizer, so that deleting one hangs: ${error.message}`;
    report.warning(new Failure('FinalizerKept', message, { fix: `Remove ${FINALIZER} from each` }));
  }
}

function withoutFinalizer({ metadata: { finalizers = [] } }: KubeObject) {
  return finalizers.includes(FINALIZER)
    ? { metadata: { finalizers: finalizers.filter((name) => name !== FINALIZER) } }
    : undefined;
}
