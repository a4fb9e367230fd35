/** What a leader writes on its Lease for other processes to read. */

export const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
export const LEASE_LABELS = { 'app.kubernetes.io/name': 'fairlead' };

/** Its value is an `InstanceScope`, as JSON. */
export const SCOPE_ANNOTATION = 'fairlead.dev/share';

/** The `host:port` of one of the leader's listeners. */
export const addressAnnotation = (listener: string) => `fairlead.dev/${listener}-addr`;
