/** Which NamespaceGrant a new namespace is created under, or else why none, and what would help. */

import { annotationKey } from '../../../api/annotations.ts';
import { NamespaceGrant } from '../../../api/namespace-grant.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure, type FailureOptions, unlessInvalid } from '../../../base/failure.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { pluralize, shortList } from '../../../base/text.ts';
import { HASH_LENGTH } from '../suggested-grant.ts';
import { compileGrantees, expandNamespace } from './grant.ts';
import {
  allowsName,
  checkNamespaceGrant,
  isFull,
  isReservedForOther,
  limitingGrant,
  type NamespaceGrantRules,
  type NamespaceRequest,
} from './namespace-grant.ts';
import { strictestTerms } from './strictest-terms.ts';

export function decideNamespace(
  request: NamespaceRequest,
  grants: readonly NamespaceGrantRules[],
): NamespaceGrantRules | Failure {
  const { name, requester } = request;
  const covering = grants.filter((grant) => allowsName(grant, requester, name));
  const own = grants.filter(
    ({ spec, isDeleted }) =>
      !isDeleted && unlessInvalid(() => compileGrantees(spec.to))?.(requester.name, requester.labels),
  );
  if (isReservedForOther(grants, request)) {
    const fix = covering.length === 0 && own.length > 0 ? namesAdvice(own, request) : 'Choose another name';
    return denied(request, 'the name is reserved for another namespace', { fix });
  }
  const roomy = covering.find((grant) => !limitingGrant(grant, grants, request));
  if (roomy) return roomy;
  const full = covering[0] && limitingGrant(covering[0], grants, request);
  if (!full) return notCovered(request, own, grants);
  return denied(request, limitOf(full), { fix: 'Delete one, or ask an administrator to raise the limit' });
}

/** `own` are the grants that name the requester. */
function notCovered(
  request: NamespaceRequest,
  own: readonly NamespaceGrantRules[],
  grants: readonly NamespaceGrantRules[],
): Failure {
  const invalid = own.find(({ spec }) => !unlessInvalid(() => checkNamespaceGrant(spec)));
  if (invalid) {
    return denied(request, `NamespaceGrant/${invalid.name} is invalid`, {
      fix: 'Ask an administrator to correct it',
    });
  }
  // A further grant would be a way round the limit.
  const full = own.find((grant) => isFull(grant, grants, request));
  if (full) {
    return denied(request, `no NamespaceGrant has that name, and ${limitOf(full)}`, {
      fix: namesAdvice(own, request),
    });
  }
  const grant = suggestedNamespaceGrant(request, own);
  const ask = grant
    ? 'an administrator for a NamespaceGrant'
    : `an administrator to add the name to one of ${shortList(own.map(({ name }) => `NamespaceGrant/${name}`))}`;
  return denied(request, undefined, {
    fix: own.length > 0 ? `${namesAdvice(own, request)}, or ask ${ask}` : `Ask ${ask}`,
    grant,
  });
}

/** The terms don't depend on the name, so that the requester can't choose between its grants with it. */
function suggestedNamespaceGrant(
  { name, requester }: NamespaceRequest,
  own: readonly NamespaceGrantRules[],
): KubeObject | undefined {
  const specs = own.map(({ spec }) => spec);
  const terms = strictestTerms(specs, requester.name);
  if (!terms) return undefined;
  const limited = own.filter(({ spec, countsTowards }) => spec.limit !== undefined && !countsTowards[0]);
  const countsTowards = limited.map((grant) => grant.name).join(', ');
  return {
    apiVersion: NamespaceGrant.apiVersion,
    kind: NamespaceGrant.kind,
    metadata: {
      name: suggestedName(name, requester.name),
      ...(countsTowards && { annotations: { [annotationKey('counts-towards')]: countsTowards } }),
    },
    spec: { to: { namespaces: [requester.name] }, names: [name], ...terms },
  };
}

/** The hash keeps one suggestion from overwriting another, or a grant that someone wrote. */
export function suggestedName(namespace: string, requester: string): string {
  return `${namespace}-for-${requester}-${fingerprint([namespace, requester]).slice(0, HASH_LENGTH)}`;
}

/** A name that misses is usually a typo, so this comes first. */
function namesAdvice(own: readonly NamespaceGrantRules[], { requester }: NamespaceRequest): string {
  const lists = own.map(({ spec }) => expandNamespace(spec.names.join(', '), requester.name));
  return `Use a name that matches ${shortList([...new Set(lists)], 5, ' or ')}`;
}

function limitOf({ name, spec }: NamespaceGrantRules): string {
  return `NamespaceGrant/${name} limits it to ${pluralize(spec.limit ?? 0, 'namespace')}`;
}

function denied(request: NamespaceRequest, why: string | undefined, options: FailureOptions): Failure {
  const refusal = `the namespace ${request.requester.name} may not create the namespace ${request.name}`;
  return new Failure('AccessDenied', why ? `${refusal}: ${why}` : refusal, { ...options, terminal: true });
}
