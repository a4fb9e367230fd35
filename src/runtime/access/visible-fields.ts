/** What an expression may see of another namespace's object. */
import type { VisibleFields } from '../../dialects/cel/partial.ts';

/** Annotations and managed fields are left out, because they can repeat the spec. */
const metadata = {
  name: true,
  namespace: true,
  uid: true,
  generation: true,
  resourceVersion: true,
  creationTimestamp: true,
  deletionTimestamp: true,
  labels: true,
};

const conditions = { '*': true, message: false };

/** With `access: status`. */
export const STATUS_FIELDS: VisibleFields = {
  apiVersion: true,
  kind: true,
  metadata,
  status: {
    conditions,
    observedGeneration: true,
    lastHandledReconcileAt: true,
    lastAppliedRevision: true,
    lastAttemptedRevision: true,
    history: { version: true, status: true, chartVersion: true, firstDeployed: true, lastDeployed: true },
  },
};

/** With `access: read`, for a reader who may not read the object's messages. */
export const FIELDS_WITHOUT_MESSAGES: VisibleFields = { '*': true, status: { '*': true, conditions } };
