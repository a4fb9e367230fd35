import type { GrantedNamespace, NamespaceGrant } from '../../../api/namespace-grant.ts';
import { Failure, inField, unlessInvalid } from '../../../base/failure.ts';
import { pluralize } from '../../../base/text.ts';
import { Patterns } from '../../../dialects/patterns.ts';
import { compileGrantees, expandNamespace, type Labels } from './grant.ts';

/** What a decision needs of a NamespaceGrant. Only its author and Fairlead can write these fields. */
export interface NamespaceGrantRules {
  name: string;
  spec: NamespaceGrant['spec'];
  namespaces: readonly GrantedNamespace[];
}

export interface NamespaceRequest {
  name: string;
  /** The original requester: a request from a granted namespace counts against the one that requested it. */
  requester: string;
  /** The labels of the requester's Namespace. */
  labels: Labels | undefined;
}

export function checkNamespaceGrant({ to, names }: NamespaceGrant['spec']) {
  const matches = inField(['spec', 'to'], () => compileGrantees(to), 'InvalidGrant');
  inField(['spec', 'names'], () => namesFor(names, 'a'), 'InvalidGrant');
  return matches;
}

function namesFor(names: readonly string[], requester: string): Patterns {
  return new Patterns(names.map((pattern) => expandNamespace(pattern, requester)));
}

export function isBelowLimit(
  { spec, namespaces }: NamespaceGrantRules,
  { name, requester }: NamespaceRequest,
): boolean {
  const held = namespaces.filter((record) => record.requester === requester && record.name !== name);
  return held.length < (spec.limit ?? Infinity);
}

/** The grants that cover a request, including any that have reached their limit. */
export function coveringGrants<T extends NamespaceGrantRules>(
  grants: readonly T[],
  request: NamespaceRequest,
): T[] {
  const { name, requester, labels } = request;
  return grants.filter(
    ({ spec }) =>
      unlessInvalid(() => checkNamespaceGrant(spec))?.(requester, labels) &&
      namesFor(spec.names, requester).matches(name),
  );
}

/** `full` is a grant that covers the request but has reached its limit. */
export function namespaceDenied({ name, requester }: NamespaceRequest, full?: NamespaceGrantRules): Failure {
  const denied = `the namespace ${requester} may not create the namespace ${name}`;
  if (full) {
    const limit = pluralize(full.spec.limit ?? 0, 'namespace');
    return new Failure('AccessDenied', `${denied}: NamespaceGrant/${full.name} limits it to ${limit}`, {
      fix: 'Delete one, or ask an administrator to raise the limit',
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
