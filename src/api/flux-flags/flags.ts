/** The flags of Flux 2.9's controllers. Loaded for `--help`: avoid heavy imports. */
import { APPLIERS, allExcept, type Controllers, fluxControllers, KUSTOMIZE } from './controllers.ts';

/** How the values that several controllers have become the one that Fairlead gets. */
export type Merge =
  /** It changes what a controller does, so a controller that lacks it disagrees. */
  | 'equal'
  /** A controller that lacks it loses nothing by getting it. */
  | 'equalIfGiven'
  /** Tuning. It is adopted if all that give it agree, and otherwise Fairlead's default applies. */
  | 'tuning'
  /** The largest value is adopted if it is above Fairlead's default. */
  | { raises: number }
  | 'selector'
  | 'namespace'
  | 'managers';

export interface FlagRow {
  /** Flux's name for the flag. */
  name: string;
  /** The controllers in which it has this meaning. */
  on: Controllers;
  merge: Merge;
  /** Fairlead's name, if it is another. */
  as?: string;
  /** `list` collects repeated values, and `local` names an object in the controller's own namespace. */
  type?: 'list' | 'local';
}

export const DEFAULT_CONCURRENCY = 16;

/** The largest downloads from a chart repository. */
export const defaultChartLimits = { indexBytes: 128 * 2 ** 20, archiveBytes: 32 * 2 ** 20 };
export type ChartLimits = Readonly<typeof defaultChartLimits>;

const SOURCE: Controllers = ['source-controller'];
const GIT_CLIENTS: Controllers = [...SOURCE, 'image-automation-controller'];

/** The flags that Fairlead adopts. */
export const flagRows: readonly FlagRow[] = [
  { name: 'no-cross-namespace-refs', on: allExcept(SOURCE), merge: 'equal' },
  { name: 'no-remote-bases', on: KUSTOMIZE, merge: 'equal' },
  { name: 'default-service-account', on: APPLIERS, merge: 'equal' },
  {
    name: 'default-service-account',
    on: allExcept([...APPLIERS, 'source-watcher']),
    merge: 'equalIfGiven',
    as: 'default-cloud-service-account',
  },
  { name: 'default-decryption-service-account', on: KUSTOMIZE, merge: 'equal' },
  { name: 'default-kubeconfig-service-account', on: APPLIERS, merge: 'equalIfGiven' },
  { name: 'watch-all-namespaces', on: fluxControllers, merge: 'namespace', as: 'watch-namespaces' },
  // notification-controller has no shards.
  { name: 'watch-label-selector', on: allExcept(['notification-controller']), merge: 'selector' },
  { name: 'override-manager', on: APPLIERS, merge: 'managers', type: 'list' },
  { name: 'custom-apply-stage-kinds', on: KUSTOMIZE, merge: 'equal' },
  { name: 'sops-age-secret', on: KUSTOMIZE, merge: 'equal', type: 'local' },
  { name: 'sops-vault-configmap', on: KUSTOMIZE, merge: 'equal', type: 'local' },
  { name: 'insecure-kubeconfig-exec', on: APPLIERS, merge: 'equal' },
  { name: 'insecure-kubeconfig-tls', on: APPLIERS, merge: 'equal' },
  { name: 'ssh-hostkey-algos', on: GIT_CLIENTS, merge: 'equalIfGiven', type: 'list' },
  { name: 'ssh-kex-algos', on: GIT_CLIENTS, merge: 'equalIfGiven', type: 'list' },
  { name: 'helm-index-max-size', on: SOURCE, merge: { raises: defaultChartLimits.indexBytes } },
  { name: 'helm-chart-max-size', on: SOURCE, merge: { raises: defaultChartLimits.archiveBytes } },
  { name: 'concurrent', on: fluxControllers, merge: { raises: DEFAULT_CONCURRENCY } },
  { name: 'min-retry-delay', on: fluxControllers, merge: 'tuning' },
  { name: 'max-retry-delay', on: fluxControllers, merge: 'tuning' },
  { name: 'rate-limit-interval', on: ['notification-controller'], merge: 'tuning' },
];

/** These tune something that Fairlead lacks or decides itself. `run` accepts them and logs a notice. */
export const flagsWithoutEffect: readonly string[] = [
  'artifact-digest-algo',
  'artifact-retention-records',
  'artifact-retention-ttl',
  'concurrent-ssa',
  'export-http-path-metrics',
  'gc-interval',
  'helm-cache-max-size',
  'helm-cache-purge-interval',
  'helm-cache-ttl',
  'helm-chart-file-max-size',
  'http-retry',
  'http-timeout',
  'interval-jitter-percentage',
  'kube-api-burst',
  'kube-api-qps',
  'leader-election-release-on-cancel',
  'log-encoding',
  'oom-watch-current-memory-path',
  'oom-watch-interval',
  'oom-watch-max-memory-path',
  'oom-watch-memory-threshold',
  'reconciliation-timeout',
  'requeue-dependency',
  'snapshot-digest-algo',
  'storage-compression-threshold',
  'storage-value-log-file-size',
  'token-cache-max-duration',
  'token-cache-max-size',
  'watch-configs-label-selector',
];

/** These describe Flux's own Pods and how they reach each other. Fairlead's Deployment has its own. */
export const plumbingFlags: readonly string[] = [
  'enable-leader-election',
  'events-addr',
  'graceful-shutdown-timeout',
  'health-addr',
  'leader-election-lease-duration',
  'leader-election-release-on-cancel',
  'leader-election-renew-deadline',
  'leader-election-retry-period',
  'log-encoding',
  'log-level',
  'metrics-addr',
  'receiverAddr',
  'storage-addr',
  'storage-adv-addr',
  'storage-path',
];

/** These never take the next argument as their value. */
export const booleanFlags: readonly string[] = [
  'enable-leader-election',
  'export-http-path-metrics',
  'insecure-kubeconfig-exec',
  'insecure-kubeconfig-tls',
  'leader-election-release-on-cancel',
  'no-cross-namespace-refs',
  'no-remote-bases',
  'watch-all-namespaces',
];
