import type { SshAlgorithmFlags } from '../../clients/git/ssh-algorithms.ts';
import type { ArgoFlags, WebhookFlags } from '../../controllers/argocd/index.ts';
import type { KustomizeFlags } from '../../controllers/kustomize/index.ts';
import type { TenancyFlags } from '../../runtime/access/settings.ts';
import type { ClusterFlags, GateFlags, ListenAddress, MirrorFlags } from '../flags.ts';

export const controllerNames = ['source', 'kustomize', 'helm', 'image', 'argocd', 'notification'] as const;
export type ControllerName = (typeof controllerNames)[number];

/** Durations are in milliseconds. */
export interface RunFlags
  extends ClusterFlags,
    GateFlags,
    SshAlgorithmFlags,
    MirrorFlags,
    TenancyFlags,
    ArgoFlags,
    WebhookFlags,
    KustomizeFlags {
  controllers: readonly ControllerName[];
  watchNamespaces?: string;
  watchAllNamespaces: string;
  watchLabelSelector?: string;
  insecureKubeconfigExec?: boolean;
  insecureKubeconfigTls?: boolean;
  helmIndexMaxSize: number;
  helmChartMaxSize: number;
  concurrent: number;
  minRetryDelay: number;
  maxRetryDelay: number;
  rateLimitInterval: number;
  storagePath?: string;
  storageAddr?: ListenAddress;
  storageAdvAddr?: string;
  storageKeyFile?: string;
  storageOpen?: boolean;
  healthAddr?: ListenAddress;
  metricsAddr?: ListenAddress;
  receiverAddr?: ListenAddress;
  /** False for the URL that most of Flux's controllers take in this flag. */
  eventsAddr?: ListenAddress | false;
  enableWebhook?: boolean;
  webhookPort?: Partial<ListenAddress>;
  webhookTlsPath?: string;
  enableLeaderElection?: boolean;
  advertiseHost?: string;
  leaderElectionLeaseDuration: number;
  leaderElectionRenewDeadline: number;
  leaderElectionRetryPeriod: number;
  gracefulShutdownTimeout: number;
  logLevel: string;
  /** The Flux flags that were passed and have no effect. */
  withoutEffect?: string[];
}
