import type { GrantedNamespace, NamespaceGrant } from '../../api/namespace-grant.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { count } from '../../base/text.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { admits, forNamespace, type Labels } from './grants.ts';

/** What a decision needs of a NamespaceGrant. Only its owner and Fairlead can write either part. */
export interface NamespaceRules {
  name: string;
  spec: NamespaceGrant['spec'];
  namespaces: readonly GrantedNamespace[];
}

export interface NamespaceRequest {
  name: string;
  /** The first requester: a request from inside a granted namespace counts as that of whom it was made for. */
  requester: string;
  /** Of the requester's Namespace. */
  labels: Labels | undefined;
}

/** Why a NamespaceGrant gives nothing. */
export function namespaceGrantFault({ to, names }: NamespaceGrant['spec']): Failure | undefined {
  let field = 'spec.to';
  try {
    admits({ namespaces: to.namespaces }, '', {});
    admits({ namespaceSelector: to.namespaceSelector }, '', {});
    field = 'spec.names';
    namesFor(names, 'a');
    return undefined;
  } catch (error) {
    return asFailure(error, 'InvalidGrant').within(field, 'InvalidGrant');
  }
}

function namesFor(names: readonly string[], requester: string): Patterns {
  return new Patterns(names.map((pattern) => forNamespace(pattern, requester)));
}

export function hasRoom(
  { spec, namespaces }: NamespaceRules,
  { name, requester }: NamespaceRequest,
): boolean {
  const held = namespaces.filter((record) => record.requester === requester && record.name !== name);
  return held.length < (spec.limit ?? Infinity);
}

/** The grants that cover a request, whether or not they have room for it. */
export function coveringGrants<T extends NamespaceRules>(
  grants: readonly T[],
  request: NamespaceRequest,
): T[] {
  const { name, requester, labels } = request;
  return grants.filter(
    ({ spec }) =>
      !namespaceGrantFault(spec) &&
      admits(spec.to, requester, labels) &&
      namesFor(spec.names, requester).matches(name),
  );
}

/** `full` is a grant that covers the request but has no room. */
export function namespaceRefusal({ name, requester }: NamespaceRequest, full?: NamespaceRules): Failure {
  const denied = `the namespace ${requester} may not create the namespace ${name}`;
  if (full) {
    const limit = count(full.spec.limit ?? 0, 'namespace');
    return new Failure('AccessDenied', `${denied}: NamespaceGrant/${full.name} limits it to ${limit}`, {
      fix: 'Give one up, or ask an administrator to raise the limit',
      terminal: true,
    });
  }
  const grant = {
    apiVersion: 'fairlead.dev/v1',
    kind: 'NamespaceGrant',
    metadata: { name: `${name}-for-${requester}` },
    spec: { to: { namespaces: [requester] }, names: [name], clusterRole: 'admin' },
  };
  return new Failure('AccessDenied', denied, {
    fix: `Ask an administrator to apply this NamespaceGrant: ${JSON.stringify(grant)}`,
    terminal: true,
  });
}
