/** Whether an object that `force` would delete could then be created again. Nothing here writes. */

import { z } from 'zod';
import { Failure } from '../../../base/failure.ts';
import { formatRef, groupKindOf, type KubeObject, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, KubeError, unlessForbidden } from '../../../clients/kube/errors.ts';

const SERVICE = 'Service';
const BINDINGS = ['RoleBinding', 'ClusterRoleBinding'].map((kind) => `rbac.authorization.k8s.io/${kind}`);
/** Quotas measure more than the count of these kinds, so a replacement may need more than deleting frees. */
const SIZED_QUOTA_KINDS = [SERVICE, 'Pod', 'PersistentVolumeClaim', 'resource.k8s.io/ResourceClaim'];
const DEFAULT_NODE_PORTS = { first: 30000, last: 32767 };

const serviceSpec = z.looseObject({
  type: z.string().nullish(),
  externalTrafficPolicy: z.string().nullish(),
  clusterIP: z.string().nullish(),
  clusterIPs: z.array(z.string()).nullish(),
  healthCheckNodePort: z.number().nullish(),
  ports: z.array(z.looseObject({ port: z.number().nullish(), nodePort: z.number().nullish() })).nullish(),
});
const subjects = z
  .array(z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() }))
  .catch([]);

/** Throws unless a dry run suggests that the API server would accept `replacement` once `live` is gone. */
export async function checkReplacement(
  replacement: KubeObject,
  live: KubeObject,
  kube: KubeClient,
  fieldManager: string,
): Promise<void> {
  const isService = groupKindOf(live) === SERVICE;
  try {
    const trial = isService ? withoutHeldPorts(replacement, live) : replacement;
    await kube.create(trial, { fieldManager, dryRun: true, fieldValidation: 'Strict' });
  } catch (error) {
    // The server checks the quota and then the name last, so either error means that the rest is valid.
    if (hasStatus(error, 403) && error.message.includes('exceeded quota')) checkQuota(error.message, live);
    else if (!hasStatus(error, 409) || error.reason !== 'AlreadyExists') throw error;
  }
  if (isService) {
    checkPortRange(replacement, live);
    await checkAddresses(replacement, live, kube);
  }
  if (BINDINGS.includes(groupKindOf(live))) checkKeepsRights(live, kube);
}

/** Whether the manifest would be accepted for a new object. Any refusal counts as no. */
export async function isValidAsNew(...replacement: Parameters<typeof checkReplacement>): Promise<boolean> {
  try {
    await checkReplacement(...replacement);
    return true;
  } catch (error) {
    if (error instanceof KubeError || error instanceof Failure) return false;
    throw error;
  }
}

function notRecreated(live: KubeObject, why: string, fix: string): Failure {
  const message = `${formatRef(refOf(live))} was not deleted to be recreated: ${why}`;
  return new Failure('ReconciliationFailed', message, { fix });
}

function checkQuota(refusal: string, live: KubeObject): void {
  const [, used, limited] = /, used: (\S+), limited: (\S+)$/.exec(refusal) ?? [];
  const isJustFull = used !== undefined && used === limited;
  if (isJustFull && !SIZED_QUOTA_KINDS.includes(groupKindOf(live))) return;
  throw notRecreated(
    live,
    `its replacement may not fit (${refusal})`,
    'Raise the quota, or delete the object yourself',
  );
}

function specOf({ spec }: KubeObject) {
  return serviceSpec.parse(spec ?? {});
}

function nodePortsOf(service: KubeObject): number[] {
  const { ports, healthCheckNodePort } = specOf(service);
  return [...(ports ?? []).map(({ nodePort }) => nodePort), healthCheckNodePort].flatMap(
    (port) => port || [],
  );
}

function addressesOf(service: KubeObject): string[] {
  const { clusterIP, clusterIPs } = specOf(service);
  return [clusterIP, ...(clusterIPs ?? [])].flatMap((address) =>
    address && address !== 'None' ? address : [],
  );
}

/** Ports are allocated before validation, so a clash with the old Service's port would hide other errors. */
function withoutHeldPorts(replacement: KubeObject, live: KubeObject): KubeObject {
  const spec = specOf(replacement);
  if (spec.type !== 'NodePort' && spec.type !== 'LoadBalancer') return replacement;
  const held = nodePortsOf(live);
  const ports = spec.ports?.map((entry, _, all) => {
    const { nodePort, ...rest } = entry;
    // Only the protocols of one port may share a node port.
    const isShared = all.some((other) => other.nodePort === nodePort && other.port !== entry.port);
    return nodePort && held.includes(nodePort) && !isShared ? rest : entry;
  });
  const check = spec.healthCheckNodePort;
  const inheritsCheck =
    spec.type === 'LoadBalancer' &&
    spec.externalTrafficPolicy === 'Local' &&
    held.some((port) => port === check) &&
    !spec.ports?.some(({ nodePort }) => nodePort === check);
  return { ...replacement, spec: { ...spec, ports, healthCheckNodePort: inheritsCheck ? undefined : check } };
}

/** A dry run detects a node port that is taken, but not one outside the range, which no API exposes. */
function checkPortRange(replacement: KubeObject, live: KubeObject): void {
  const { first, last } = DEFAULT_NODE_PORTS;
  const held = nodePortsOf(live);
  const outOfRange = nodePortsOf(replacement).find(
    (port) => !held.includes(port) && (port < first || port > last),
  );
  if (outOfRange === undefined) return;
  throw notRecreated(
    live,
    `the node port ${outOfRange} is outside ${first}-${last}, so the cluster may refuse it`,
    'Correct the port, or set it in a change of its own',
  );
}

/** A dry run doesn't notice an address that is taken. */
async function checkAddresses(replacement: KubeObject, live: KubeObject, kube: KubeClient): Promise<void> {
  const held = addressesOf(live);
  const wanted = addressesOf(replacement).filter((address) => !held.includes(address));
  if (wanted.length === 0) return;
  // Listed with the controller's rights, so the error must not name the other Service to the tenant.
  const services = await unlessForbidden(kube.as(undefined).list({ apiVersion: 'v1', kind: 'Service' }));
  if (!services) {
    throw notRecreated(
      live,
      `without the right to list Services in all namespaces, there is no telling whether ${wanted[0]} is free`,
      'Check that it is, and delete the Service yourself',
    );
  }
  const taken = services.flatMap(addressesOf).find((address) => wanted.includes(address));
  if (taken)
    throw notRecreated(live, `another Service has the address ${taken}`, 'Choose a free spec.clusterIP');
}

/** The dry run passed with the rights that this binding gives, but the real create would lack them. */
function checkKeepsRights(live: KubeObject, { impersonation }: KubeClient): void {
  const users = subjects
    .parse(live.subjects)
    .map(({ kind, name, namespace = live.metadata.namespace }) =>
      kind === 'ServiceAccount' ? `system:serviceaccount:${namespace}:${name}` : name,
    );
  if (!impersonation || !users.includes(impersonation.user)) return;
  throw notRecreated(
    live,
    'it binds the service account that applies it, which may then lack the right to create it',
    'Give the binding a new name along with its new roleRef',
  );
}
