import type { HelmRelease } from '../../api/helm-release.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';

export type HelmContext = ReconcileContext<HelmRelease['status']>;
