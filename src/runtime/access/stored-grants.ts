/**
 * Reads the Grants that a status suggests. Whoever may write that status can put anything there, so each is built
 * again from the one request that it names, and is never more than a refusal could have suggested.
 */
import { z } from 'zod';
import { parentReleaseOf } from '../../api/generated-chart.ts';
import { Grant } from '../../api/grant.ts';
import { NamespaceGrant } from '../../api/namespace-grant.ts';
import { unlessThrows } from '../../base/failure.ts';
import { isDnsLabel, type KubeObject } from '../../base/objects.ts';
import { GRANT_SUGGESTED, storedCondition } from '../status.ts';
import type { AccessRequest, ObjectId } from './decide.ts';
import { suggestedName } from './grants/decide-namespace.ts';
import { suggestedGrant } from './suggested-grant.ts';

/** They check the rights of the policies and Applications that they act for. */
const kindsThatActForOthers = new Set(['ImageUpdateAutomation', 'ImageUpdater']);

const grantText = z.object({
  apiVersion: z.literal(Grant.apiVersion),
  kind: z.literal(Grant.kind),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
  spec: z.unknown(),
});

const oneNamespace = z.tuple([z.string().refine(isDnsLabel)]);

/** Its terms can be checked only against the cluster's NamespaceGrants. */
const namespaceGrantText = z
  .object({
    apiVersion: z.literal(NamespaceGrant.apiVersion),
    kind: z.literal(NamespaceGrant.kind),
    metadata: z.object({ name: z.string(), annotations: z.record(z.string(), z.string()).optional() }),
    spec: z.looseObject({ to: z.object({ namespaces: oneNamespace }), names: oneNamespace }),
  })
  .refine(({ metadata, spec }) => metadata.name === suggestedName(spec.names[0], spec.to.namespaces[0]));

/** `forReady` is for the refusal in Ready, and `others` are for those that didn't stop the object. */
export function storedGrants(object: KubeObject): {
  forReady?: KubeObject | undefined;
  others: KubeObject[];
} {
  const { message, reason } = storedCondition(object, GRANT_SUGGESTED) ?? {};
  const grants = (message?.split('\n') ?? []).map((line) =>
    rebuilt(
      unlessThrows(() => JSON.parse(line)),
      object,
    ),
  );
  const forReady = reason === 'AccessDenied' ? grants.shift() : undefined;
  return { forReady, others: grants.filter((grant) => grant !== undefined) };
}

function rebuilt(json: unknown, { kind, metadata }: KubeObject): KubeObject | undefined {
  const grant = grantText.safeParse(json).data;
  if (!grant) return namespaceGrantText.safeParse(json).data;
  const { name, namespace = '' } = metadata;
  // A Grant that the owner of any namespace may apply has no namespace.
  const home = grant.metadata.namespace;
  const placed = { ...grant, metadata: { name, namespace: home ?? namespace } };
  const request = requestOf(placed, { kind, namespace, name });
  const grantee = (kind === 'HelmChart' && parentReleaseOf(metadata)?.namespace) || namespace;
  if (!request || (request.from.namespace !== grantee && !kindsThatActForOthers.has(kind))) return undefined;
  const least = suggestedGrant(request);
  return least && !home ? { ...least, metadata: { name: least.metadata.name } } : least;
}

/** The request that a suggested Grant allows. Undefined for a NamespaceGrant, and for a Grant with no namespace. */
export function requestOf({ kind, metadata, spec }: KubeObject, from: ObjectId): AccessRequest | undefined {
  const rules = kind === Grant.kind ? Grant.spec.safeParse(spec).data : undefined;
  const [resource] = rules?.resources ?? [];
  if (!resource || !metadata.namespace) return undefined;
  return {
    from: { ...from, namespace: rules?.to.namespaces?.[0] ?? from.namespace },
    to: { kind: resource.kind, namespace: metadata.namespace, name: resource.name },
    use: resource.access,
    paths: resource.paths ?? [''],
    branch: resource.branches?.[0],
  };
}
