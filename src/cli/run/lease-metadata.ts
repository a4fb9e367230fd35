/** What a leader writes on its Lease for other processes to read. */

export const LEASE = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
export const LEASE_LABELS = { 'app.kubernetes.io/name': 'fairlead' };

/** A `Share`, as JSON. */
export const SHARE = 'fairlead.dev/share';

/** The `host:port` of one of the leader's listeners. */
export const addressKey = (listener: string) => `fairlead.dev/${listener}-addr`;
