import type { AccessMode } from '../../api/spec-references.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import type { PathScope } from '../../base/paths.ts';
import { shortList } from '../../base/text.ts';
import { type AccessRequest, type Refusal, usesAccessFrom } from './decide.ts';
import type { TenancySettings } from './settings.ts';
import { neededPaths, suggestedGrant } from './suggested-grant.ts';

const HINT = ', which "fairlead access" prints';

const verbs: Record<AccessMode, string> = {
  status: 'see the status of',
  read: 'use',
  write: 'write to',
  adopt: 'adopt from',
  wait: 'wait for',
};

/**
 * Built from the request alone, so the message doesn't reveal whether the target exists.
 * `granted` are the paths that the requester has, if it lacks only others.
 */
export function accessDenied(
  request: AccessRequest,
  settings: TenancySettings,
  granted: PathScope = [],
): Failure {
  const needsAll = neededPaths(request)?.includes('') === true;
  const held = granted === 'all' ? [] : granted;
  // An owner who has shared a part has already declined to share the whole.
  const grant = needsAll && held.length > 0 ? undefined : suggestedGrant(request);
  const accessFrom = usesAccessFrom(request, settings) ? ' for spec.accessFrom or' : '';
  const remedies = [
    held.length > 0 && `keep to ${shortList(held)}`,
    held.length === 0 &&
      needsAll &&
      request.from.kind !== 'HelmRelease' &&
      'name only the folder that it needs',
    held.length === 0 && !grant && 'check the reference for typos',
    `ask the owner of ${request.to.namespace}${accessFrom} for a Grant`,
  ];
  const fix = remedies.filter(Boolean).join(', or ');
  const message = `the namespace ${request.from.namespace} may not ${describeUse(request)}`;
  return new Failure('AccessDenied', message, {
    fix: fix.charAt(0).toUpperCase() + fix.slice(1),
    grant,
    terminal: true,
  });
}

/** For a request that no Grant allows, although one may give some paths at another level or on another branch. */
export function refusalOf(
  request: AccessRequest,
  settings: TenancySettings,
  { otherPaths }: Refusal,
): Failure {
  return accessDenied(request, settings, neededPaths(request)?.includes('') ? otherPaths : []);
}

export function describeUse(request: AccessRequest): string {
  const { to, use } = request;
  const branch = request.push?.branch ?? request.branch;
  const paths = neededPaths(request);
  const quoted = paths?.map((path) => JSON.stringify(path));
  const part = !quoted ? '' : paths?.includes('') ? 'all of ' : `${shortList(quoted, 3)} in `;
  const where = branch ? ` on the branch ${branch}` : '';
  return `${verbs[use]} ${part}${formatRef(to)}${where}`;
}

/** A message is one line for tables and chats, so it only says where the Grant is. */
export function withGrantHint(failure: Failure): Failure {
  const { grant, fix } = failure;
  return grant && fix && !fix.endsWith(HINT) ? failure.with({ fix: fix + HINT }) : failure;
}
