/** Whose identity an object gets in a cloud. Pure, so that `check` can ask too. */
import { Failure } from '../../../base/failure.ts';
import { type IdentityUse, isTenant, type TenancySettings } from '../../../runtime/access/settings.ts';

export const GATE = 'ObjectLevelWorkloadIdentity';

export interface IdentityQuestion {
  use: IdentityUse;
  namespace: string;
  serviceAccountName?: string | undefined;
  /** The object chooses who sees the token: it names the server or its CA, or a proxy that can read the request. */
  exposed: boolean;
  /** The kind has no `serviceAccountName`, so Flux uses its own identity even where a default account is set. */
  lacksAccountField?: boolean;
}

export interface IdentityRules {
  tenancy: TenancySettings;
  /** Whether the feature gate is on. */
  objectLevel: boolean;
  /** Fairlead's namespace. Whoever writes there can already apply as Fairlead, except under `--multi-tenant`. */
  ownNamespace: string;
}

/** The name of the service account to use, or undefined for Fairlead's own identity. Throws if it gets neither. */
export function chooseAccount(question: IdentityQuestion, rules: IdentityRules): string | undefined {
  const keepsOwn = question.lacksAccountField && isTrusted(question.namespace, rules);
  const name = question.serviceAccountName || (keepsOwn ? '' : rules.tenancy.defaultIdentities[question.use]);
  if (!name) {
    checkOwnIdentity(question, rules);
    return undefined;
  }
  if (rules.objectLevel) return name;
  throw new Failure('FeatureGateDisabled', `a service account's identity needs the feature gate ${GATE}`, {
    code: 'IdentityUnavailable',
    fix: `Run Fairlead with --feature-gates=${GATE}=true, or remove serviceAccountName`,
    terminal: true,
  });
}

/** Throws unless the object may act as Fairlead, by whichever route it asks. */
export function checkOwnIdentity({ use, namespace, exposed }: IdentityQuestion, rules: IdentityRules): void {
  if (isTrusted(namespace, rules)) return;
  const { multiTenant, defaultIdentities, defaultServiceAccount, crossNamespaceRefsDisabled } = rules.tenancy;
  const fix =
    'Use a Secret with credentials, or a service account with an identity of its own; see docs/clouds.md';
  const refuse = (what: string) =>
    new Failure('AccessDenied', `the namespace ${namespace} may not ${what}`, {
      code: 'IdentityUnavailable',
      fix,
      terminal: true,
    });
  if (multiTenant || defaultIdentities[use]) throw refuse("use Fairlead's own cloud identity");
  // Flux's other lockdown flags leave its identity to everyone. But here one token opens all that Fairlead may do.
  const isLockedDown =
    defaultServiceAccount || crossNamespaceRefsDisabled || Object.values(defaultIdentities).some(Boolean);
  if (exposed && isLockedDown) throw refuse("have Fairlead's own token sent to a server of its choice");
}

/** For credentials that name a file or a URL to read, and a server to send it to. That may be our cluster token. */
export function checkOwnFiles({ namespace }: IdentityQuestion, rules: IdentityRules): void {
  if (isTrusted(namespace, rules)) return;
  throw new Failure(
    'AccessDenied',
    `the namespace ${namespace} may not use credentials that read Fairlead's files`,
    {
      fix: 'Use a key, or a service account with an identity of its own, or add the namespace to --admin-namespaces',
    },
  );
}

function isTrusted(namespace: string, { tenancy, ownNamespace }: IdentityRules): boolean {
  if (isTenant(tenancy, namespace)) return false;
  return namespace === ownNamespace || tenancy.adminNamespaces.matches(namespace);
}
