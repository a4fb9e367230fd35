import { kubeconfigOf } from '../../../../lab/kube-client.ts';
import { clusterActions } from '../actions/cluster.ts';
import type { Area } from './area.ts';

export const kustomize: Area = {
  actions: clusterActions,
  placeholders: {
    kubeconfig: ({ stage }) => kubeconfigOf(stage.cluster),
  },
  phrases: [
    /^Dependencies do not meet/,
    /^Reconciliation finished/,
    /^Health check passed/,
    /^health check failed/,
    /^Applied revision/,
    /^dependency '/,
  ],
  leftOut: [
    /^Kustomization\/\S+ status\.history\.\d+\.(digest|totalReconciliations|lastReconciledDuration)$/,
    /^Service\/\S+ spec\.(ports\.\d+\.nodePort|healthCheckNodePort)$/,
  ],
};
