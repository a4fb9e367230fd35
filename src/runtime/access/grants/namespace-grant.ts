import { annotationOf } from '../../../api/annotations.ts';
import {
  type CopyEntry,
  type GrantedNamespace,
  type GrantSubject,
  NamespaceGrant,
} from '../../../api/namespace-grant.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { inField, unlessInvalid } from '../../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject } from '../../../base/objects.ts';
import { Patterns } from '../../../dialects/patterns.ts';
import { tryParse } from '../../observations.ts';
import { compileGrantees, expandNamespace, invalidGrant, type Labels } from './grant.ts';

export type NamespaceGrantSpec = NamespaceGrant['spec'];

/** What a decision needs of a NamespaceGrant. Only its author and Fairlead can write these fields. */
export interface NamespaceGrantRules {
  name: string;
  spec: NamespaceGrantSpec;
  namespaces: readonly GrantedNamespace[];
  /** The other grants whose limits its namespaces count towards. */
  countsTowards: readonly string[];
  /** It is being deleted, so it allows nothing, although its records still say who owns what. */
  isDeleted: boolean;
}

export interface Requester {
  name: string;
  uid?: string | undefined;
  labels?: Labels | undefined;
}

export interface NamespaceRequest {
  name: string;
  /** The original requester: a request from a granted namespace counts against the one that requested it. */
  requester: Requester;
  /** Other possible requesters, of which only those whose names are part of `name` matter. */
  others: readonly Requester[];
}

/** Undefined for one that doesn't parse. */
export function namespaceGrantRulesOf(object: KubeObject): NamespaceGrantRules | undefined {
  const grant = tryParse(NamespaceGrant, object);
  return (
    grant && {
      name: grant.metadata.name,
      spec: grant.spec,
      namespaces: grant.status.namespaces ?? [],
      countsTowards: annotationOf(grant, 'counts-towards')?.match(/[^\s,]+/g) ?? [],
      isDeleted: grant.metadata.deletionTimestamp !== undefined,
    }
  );
}

/** One error voids the whole grant, since the bad part might be a restriction. */
export function checkNamespaceGrant(spec: NamespaceGrantSpec) {
  const matches = inField(['spec', 'to'], () => compileGrantees(spec.to), 'InvalidGrant');
  inField(['spec', 'names'], () => namesFor(spec.names, 'a'), 'InvalidGrant');
  for (const [index, subject] of (spec.subjects ?? []).entries())
    inField(['spec', 'subjects', index], () => checkSubject(subject, spec));
  for (const [index, entry] of (spec.copy ?? []).entries())
    inField(['spec', 'copy', index], () => checkCopy(entry, spec.copy?.slice(0, index) ?? []));
  return matches;
}

function checkSubject({ name }: GrantSubject, { clusterRole }: NamespaceGrantSpec): void {
  if (!clusterRole) throw invalidGrant('there is no role to bind it to', 'Set spec.clusterRole');
  if (/[{}]/.test(expandNamespace(name, 'a')))
    throw invalidGrant(`the name ${JSON.stringify(name)} has an unknown placeholder`, 'Use only {namespace}');
}

function checkCopy(entry: CopyEntry, earlier: readonly CopyEntry[]): void {
  const { kind, namespace, name } = expandCopy(entry, 'a');
  if (!isDnsLabel(namespace) || !isDnsSubdomain(name)) {
    throw invalidGrant(
      `${JSON.stringify(`${entry.namespace}/${entry.name}`)} is not the name of an object`,
      'Name one object; only {namespace} is replaced',
    );
  }
  if (earlier.some((other) => other.kind === kind && other.name === entry.name))
    throw invalidGrant(`two copies would be the ${kind} ${entry.name}`, 'Remove one, or rename its original');
}

export function expandCopy({ kind, namespace, name }: CopyEntry, requester: string): CopyEntry {
  return { kind, namespace: expandNamespace(namespace, requester), name: expandNamespace(name, requester) };
}

export function namesFor(names: readonly string[], requester: string): Patterns {
  return new Patterns(names.map((pattern) => expandNamespace(pattern, requester)));
}

const compiled = new WeakMap<NamespaceGrantSpec, ReturnType<typeof compileGrantees>>();

/** Whether a valid grant lets the requester have this name, whatever its limit. */
export function allowsName({ spec, isDeleted }: NamespaceGrantRules, requester: Requester, name: string) {
  const compile = () => unlessInvalid(() => checkNamespaceGrant(spec)) ?? (() => false);
  return (
    !isDeleted &&
    getOrInsert(compiled, spec, compile)(requester.name, requester.labels) &&
    unlessInvalid(() => namesFor(spec.names, requester.name).matches(name)) === true
  );
}

/** Whether the requester has no room left under the limit of `grant`. */
export function isFull(
  grant: NamespaceGrantRules,
  grants: readonly NamespaceGrantRules[],
  { name, requester }: NamespaceRequest,
): boolean {
  const held = [grant, ...grants.filter(({ countsTowards }) => countsTowards.includes(grant.name))]
    .flatMap(({ namespaces }) => namespaces)
    .filter((record) => record.name !== name && record.requester === requester.name)
    .filter(({ requesterUid = requester.uid }) => requesterUid === requester.uid);
  return new Set(held.map((record) => record.name)).size >= (grant.spec.limit ?? Infinity);
}

/** The grant whose limit keeps `grant` from serving the request: itself, or one that it counts towards. */
export function limitingGrant(
  grant: NamespaceGrantRules,
  grants: readonly NamespaceGrantRules[],
  request: NamespaceRequest,
): NamespaceGrantRules | undefined {
  return [grant, ...grants.filter(({ name }) => grant.countsTowards.includes(name))].find((limited) =>
    isFull(limited, grants, request),
  );
}

/** Whether the name is another requester's, as `team-a-b-x` is `team-a-b`'s under `{namespace}-*`. */
export function isReservedForOther(
  grants: readonly NamespaceGrantRules[],
  { name, requester, others }: NamespaceRequest,
): boolean {
  const claimOf = (claimant: Requester) => {
    const patterns = grants
      .filter((grant) => allowsName(grant, claimant, name))
      .flatMap(({ spec }) => spec.names.filter((pattern) => !pattern.startsWith('!')));
    const isOwn = (pattern: string) =>
      pattern.includes('{namespace}') && namesFor([pattern], claimant.name).matches(name);
    return { isListed: patterns.includes(name), length: patterns.some(isOwn) ? claimant.name.length : 0 };
  };
  const own = claimOf(requester);
  return !own.isListed && others.some((other) => claimOf(other).length > own.length);
}
