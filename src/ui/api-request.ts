import type { KubeClient } from '../clients/kube/client.ts';
import type { LiveCluster } from './live-cluster.ts';

/** A request from a browser that has a session. */
export interface ApiRequest {
  /** Its signal aborts when the browser leaves. */
  kube: KubeClient;
  cluster: LiveCluster;
  /** The object that the request is about, if any. */
  id: string;
}
