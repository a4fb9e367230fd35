import type { Grant } from '../../api/grant.ts';
import { formatRef } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { expandNamespace } from '../../runtime/access/grants/grant.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { type Escalation, FUTURE_GRANTEE } from './escalations.ts';

/** The condition of a Grant, and its reason. It is never True. */
export const WRITES_CONFINED = 'WritesConfined';
export const APPLIED_WITH_MORE_RIGHTS = 'AppliedWithMoreRights';

type ReportedGrant = Pick<Grant, 'metadata' | 'spec'>;

export interface EscalationWords {
  message: string;
  fix: string;
}

/** Who can change what, and through which object. */
export function describeEscalation(escalation: Escalation, settings: TenancySettings): EscalationWords {
  const { grantees, path, repository, applier, identity } = escalation;
  const [only] = grantees.length === 1 ? grantees : [];
  const who = only === FUTURE_GRANTEE ? 'a namespace that spec.to matches' : shortList(grantees, 3);
  const account = `the service account ${applier.id.namespace}/${applier.serviceAccountName || settings.defaultServiceAccount}`;
  const rights = {
    fairlead: "with Fairlead's own rights",
    admin: `as ${account} of an admin namespace`,
    kubeconfig: `with a kubeconfig of ${applier.id.namespace}`,
    tenant: `as ${account}`,
  }[identity];
  const copy =
    formatRef(applier.source) === formatRef(repository) ? '' : ` from ${formatRef(applier.source)}`;
  const what = describePath(only ? expandNamespace(path, only) : path, formatRef(repository));
  return {
    message: `${who} can change ${what}, which ${formatRef(applier.id)} applies${copy} ${rights}`,
    fix:
      only === applier.id.namespace
        ? `Set spec.serviceAccountName in ${formatRef(applier.id)}`
        : fixFor(escalation),
  };
}

/** For a Grant whose owner may not look into other namespaces. */
export function describeToTenant(
  escalation: Escalation,
  { metadata, spec }: ReportedGrant,
  settings: TenancySettings,
): EscalationWords {
  const { grantees, path, repository, applier } = escalation;
  const listed = new Set(spec.to.namespaces);
  const known = grantees.every((name) => listed.has(name)) ? grantees : [FUTURE_GRANTEE];
  if ([applier.id, applier.source].every(({ namespace }) => namespace === metadata.namespace))
    return describeEscalation({ ...escalation, grantees: known }, settings);
  const what = describePath(path, formatRef(repository));
  return {
    message: `a grantee can change ${what}, which is applied with more rights through another namespace`,
    fix: fixFor(escalation),
  };
}

function describePath(path: string, repository: string): string {
  return `${path ? `${JSON.stringify(path)} in` : 'all of'} ${repository}`;
}

function fixFor({ rule, path }: Escalation): string {
  const field = `spec.resources[${rule}]`;
  const narrow = path ? `narrow ${field}.paths` : `set ${field}.paths`;
  return `Apply those files only from the grantee's own namespace, or ${narrow}, or let ${field}.branches name only a branch that is merged after review`;
}
