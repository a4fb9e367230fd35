/** A tenant chooses part of a granted namespace's name, so that name alone must earn it nothing. */

import type { Grant } from '../../../api/grant.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { grantsTo } from './grant.ts';
import type { Ownership } from './granted-namespace.ts';

/**
 * Whether a Grant that matches a namespace was meant for it. `from` is who owns that namespace, and `home` who owns
 * the Grant's namespace. Each is undefined for an ordinary namespace.
 */
export function isMeantFor(
  grant: { spec: Grant['spec']; namespace: string },
  from: Ownership | undefined,
  home: Ownership | undefined,
): boolean {
  // Its author is gone, and the names that it lists may be someone else's by now.
  if (home?.state === 'orphaned') return false;
  if (!from) return true;
  const { namespaces = [], namespaceSelector } = grant.spec.to;
  const { namespace, requester } = from;
  if (namespaces.includes(namespace.name)) return true;
  if (namespaceSelector && matchesSelector(namespace.labels, namespaceSelector)) return true;
  if (!requester) return false;
  const isOwnGrant = (home?.requester.name ?? grant.namespace) === requester.name;
  return isOwnGrant || grantsTo(grant.spec, requester.name, requester.labels);
}
