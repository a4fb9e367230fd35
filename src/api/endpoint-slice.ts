/** What `install` and the controller agree on, to make Flux's webhook Services lead to Fairlead's Pods. */

export const ENDPOINT_SLICE = { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' };
export const SERVICE_NAME = 'kubernetes.io/service-name';

/** A label on every object of an instance. Kubernetes copies it from a Service to that Service's slices. */
export const INSTANCE_NAMESPACE = 'fairlead.dev/namespace';
/** A label that names the Service, in the instance's namespace, whose endpoints a slice repeats. */
export const MIRROR_OF = 'fairlead.dev/mirror-of';
