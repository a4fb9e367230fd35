/** Whether an object that `force` would delete could then be created again. Nothing here writes. */
import { z } from 'zod';
import { Failure } from '../../../base/failure.ts';
import { type KubeObject, labelOf, refOf } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { hasStatus, KubeError, unlessForbidden } from '../../../clients/kube/errors.ts';
import { groupKindOf } from '../order.ts';

const SERVICE = 'Service';
const BINDINGS = ['RoleBinding', 'ClusterRoleBinding'].map((kind) => `rbac.authorization.k8s.io/${kind}`);
/** A quota counts more of these than their number, so a successor may need more than its predecessor frees. */
const WEIGHED = [SERVICE, 'Pod', 'PersistentVolumeClaim', 'resource.k8s.io/ResourceClaim'];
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

/** Throws unless the API server would accept `successor` once `live` is gone, as far as it can tell. */
export async function checkSuccessor(
  successor: KubeObject,
  live: KubeObject,
  kube: KubeClient,
  fieldManager: string,
): Promise<void> {
  const isService = groupKindOf(live) === SERVICE;
  try {
    const trial = isService ? withoutHeldPorts(successor, live) : successor;
    await kube.create(trial, { fieldManager, dryRun: true, fieldValidation: 'Strict' });
  } catch (error) {
    // The name is the last thing that the server checks, and the quota the last but one.
    if (hasStatus(error, 403) && error.message.includes('exceeded quota')) checkQuota(error.message, live);
    else if (!hasStatus(error, 409) || error.reason !== 'AlreadyExists') throw error;
  }
  if (isService) {
    checkPortRange(successor, live);
    await checkAddresses(successor, live, kube);
  }
  if (BINDINGS.includes(groupKindOf(live))) checkKeepsRights(live, kube);
}

/** Whether the manifest would be accepted for a new object. A refusal of any kind counts as no. */
export async function isValidAlone(...successor: Parameters<typeof checkSuccessor>): Promise<boolean> {
  try {
    await checkSuccessor(...successor);
    return true;
  } catch (error) {
    if (error instanceof KubeError || error instanceof Failure) return false;
    throw error;
  }
}

function kept(live: KubeObject, why: string, fix: string): Failure {
  return new Failure(
    'ReconciliationFailed',
    `${labelOf(refOf(live))} was not deleted to be recreated: ${why}`,
    {
      fix,
    },
  );
}

function checkQuota(refusal: string, live: KubeObject): void {
  const [, used, limited] = /, used: (\S+), limited: (\S+)$/.exec(refusal) ?? [];
  const isJustFull = used !== undefined && used === limited;
  if (isJustFull && !WEIGHED.includes(groupKindOf(live))) return;
  throw kept(
    live,
    `its successor may not fit (${refusal})`,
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

/** Ports are allocated before validation, so a refusal of one that the predecessor will free hides every other fault. */
function withoutHeldPorts(successor: KubeObject, live: KubeObject): KubeObject {
  const spec = specOf(successor);
  if (spec.type !== 'NodePort' && spec.type !== 'LoadBalancer') return successor;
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
  return { ...successor, spec: { ...spec, ports, healthCheckNodePort: inheritsCheck ? undefined : check } };
}

/** A dry run notices a node port that is taken, but not one outside the cluster's range, which no API tells. */
function checkPortRange(successor: KubeObject, live: KubeObject): void {
  const { first, last } = DEFAULT_NODE_PORTS;
  const held = nodePortsOf(live);
  const odd = nodePortsOf(successor).find((port) => !held.includes(port) && (port < first || port > last));
  if (odd === undefined) return;
  throw kept(
    live,
    `the node port ${odd} is outside ${first}-${last}, so the cluster may refuse it`,
    'Correct the port, or set it in a change of its own',
  );
}

/** A dry run doesn't notice an address that is taken. */
async function checkAddresses(successor: KubeObject, live: KubeObject, kube: KubeClient): Promise<void> {
  const held = addressesOf(live);
  const wanted = addressesOf(successor).filter((address) => !held.includes(address));
  if (wanted.length === 0) return;
  // As ourselves: a tenant learns only what creating the Service would tell it, so the holder is not named.
  const services = await unlessForbidden(kube.as(undefined).list({ apiVersion: 'v1', kind: 'Service' }));
  if (!services) {
    throw kept(
      live,
      `without the right to list Services in all namespaces, there is no telling whether ${wanted[0]} is free`,
      'Check that it is, and delete the Service yourself',
    );
  }
  const taken = services.flatMap(addressesOf).find((address) => wanted.includes(address));
  if (taken) throw kept(live, `another Service has the address ${taken}`, 'Choose a free spec.clusterIP');
}

/** The dry run passed with the rights that this binding gives, and the real request would come without them. */
function checkKeepsRights(live: KubeObject, { impersonation }: KubeClient): void {
  const users = subjects
    .parse(live.subjects)
    .map(({ kind, name, namespace = live.metadata.namespace }) =>
      kind === 'ServiceAccount' ? `system:serviceaccount:${namespace}:${name}` : name,
    );
  if (!impersonation || !users.includes(impersonation.user)) return;
  throw kept(
    live,
    'it binds the service account that applies it, which may then lack the right to create it',
    'Give the binding a new name along with its new roleRef',
  );
}
