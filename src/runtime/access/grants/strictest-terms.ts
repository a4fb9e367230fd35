/** The terms of a suggested NamespaceGrant, which give no more than any of those that the requester has. */

import type { CopyEntry } from '../../../api/namespace-grant.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { expandNamespace } from './grant.ts';
import { expandCopy, type NamespaceGrantSpec } from './namespace-grant.ts';

type NamespaceTerms = Omit<NamespaceGrantSpec, 'to' | 'names'>;

/** `admin` could bind further people, and a lower level could loosen the cluster's own default. */
const FIRST_TERMS: NamespaceTerms = {
  clusterRole: 'edit',
  labels: { 'pod-security.kubernetes.io/enforce': 'restricted' },
};

/** Each from the strictest. Undefined stands for a grant that leaves the term out. */
const ROLES = [undefined, 'view', 'edit', 'admin', 'cluster-admin'];
const POD_SECURITY_LEVELS = ['restricted', 'baseline', undefined, 'privileged'];
const POD_SECURITY_LABEL = /^pod-security\.kubernetes\.io\/(?:enforce|audit|warn)$/;

/** Undefined if the grants differ in a way that can't be ranked, such as two custom roles. */
export function strictestTerms(
  all: readonly NamespaceTerms[],
  requester: string,
): NamespaceTerms | undefined {
  if (all.length === 0) return FIRST_TERMS;
  const roles = all.map(({ clusterRole }) => clusterRole);
  const role = strictestOf(roles, ROLES);
  const labels = strictestLabels(all);
  const copy = strictestCopies(all, requester);
  if (!role || !labels || !copy) return undefined;
  const subjects = sharedBy(
    all.map((terms) => terms.subjects ?? []),
    ({ kind, name }) => `${kind} ${expandNamespace(name, requester)}`,
  );
  const limit = Math.min(...all.map((terms) => terms.limit ?? Infinity));
  return {
    ...(limit < Infinity && { limit }),
    ...(role.value && { clusterRole: role.value }),
    ...(subjects.length > 0 && { subjects }),
    ...(Object.keys(labels).length > 0 && { labels }),
    ...(copy.length > 0 && { copy }),
    ...(all.every(({ cleanup }) => cleanup === 'Always') && { cleanup: 'Always' }),
  };
}

/** Undefined if the values differ, and one of them has no rank. */
function strictestOf(values: ReadonlyArray<string | undefined>, ranks: ReadonlyArray<string | undefined>) {
  if (new Set(values).size === 1) return { value: values[0] };
  if (!values.every((value) => ranks.includes(value))) return undefined;
  return { value: ranks.find((rank) => values.includes(rank)) };
}

/** Any label but Pod Security's may either give or restrict, as selectors use it. So those must all agree. */
function strictestLabels(all: readonly NamespaceTerms[]): Record<string, string> | undefined {
  const strictest: Record<string, string> = {};
  for (const key of new Set(all.flatMap(({ labels = {} }) => Object.keys(labels)))) {
    const values = all.map(({ labels }) => labels?.[key]);
    const label = strictestOf(values, POD_SECURITY_LABEL.test(key) ? POD_SECURITY_LEVELS : []);
    if (!label) return undefined;
    if (label.value !== undefined) strictest[key] = label.value;
  }
  return strictest;
}

/** The Secrets that all grants give, and the restrictions that any of them sets. */
function strictestCopies(all: readonly NamespaceTerms[], requester: string): CopyEntry[] | undefined {
  const keyOf = (entry: CopyEntry) => canonicalJson(expandCopy(entry, requester));
  const lists = all.map(({ copy = [] }) => copy);
  const secrets = sharedBy(lists, keyOf).map(keyOf);
  const entries = lists.flat().filter((entry) => entry.kind !== 'Secret' || secrets.includes(keyOf(entry)));
  const copies = [...new Map(entries.map((entry) => [keyOf(entry), entry])).values()];
  const names = new Set(copies.map(({ kind, name }) => `${kind} ${expandNamespace(name, requester)}`));
  // NetworkPolicies add up to what they allow, so two different sets are wider together than either is.
  const policies = lists.map((list) => list.filter(({ kind }) => kind === 'NetworkPolicy').map(keyOf));
  const policySets = new Set(policies.map((keys) => keys.sort().join()).filter(Boolean));
  return names.size === copies.length && policySets.size <= 1 ? copies : undefined;
}

function sharedBy<T>([first = [], ...rest]: ReadonlyArray<readonly T[]>, keyOf: (item: T) => string): T[] {
  return first.filter((item) => rest.every((list) => list.some((other) => keyOf(other) === keyOf(item))));
}
