import { kubeconfigOf } from '../../../../lab/kube-client.ts';
import { clusterActions } from '../actions/cluster.ts';
import { ageKey, encrypt } from '../actions/sops.ts';
import type { Area } from './area.ts';

export const kustomize: Area = {
  actions: { ...clusterActions, encrypt },
  placeholders: {
    kubeconfig: ({ stage }) => kubeconfigOf(stage.cluster),
    'age-key': ageKey,
  },
  phrases: [
    /^Dependencies do not meet/,
    /^Reconciliation finished/,
    /^Health check passed/,
    /^health check failed/,
    /^Applied revision/,
    /^dependency '\S+' (?:not found|is not ready|revision is not up to date)/,
    /^Source artifact not found/,
    /^(?:kustomization path not found|kustomize build failed|post build failed|decryption failed)/,
    / dry-run failed(?: \(\w+\))?/,
    / is SOPS encrypted/,
    // Not in Helm's messages, whose objects and statuses depend on how far its wait got.
    // A timeout that lists a failed object lists another too, and Flux's order is random.
    /(?<!^(?:Helm|Release|Upgrade|Rollback) .*)(?:timeout waiting for: \[(?=.* status: 'Failed')|(?:timeout waiting for|failed early due to stalled resources): \[\S+ status: '\w+')/,
    /^\S+\/\S+ (?:created|configured|deleted|skipped)(?:\n\S+ (?:created|configured|deleted|skipped))*/,
  ],
  leftOut: [
    /^Kustomization\/\S+ status\.history\.\d+\.(digest|totalReconciliations|lastReconciledDuration)$/,
    /^Service\/\S+ spec\.(ports\.\d+\.nodePort|healthCheckNodePort)$/,
  ],
};
