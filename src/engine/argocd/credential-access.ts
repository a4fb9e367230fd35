import { Failure } from '../../base/failure.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { refusalOf } from '../../runtime/access/access-denied.ts';
import type { AccessDecision, AccessRequest, ObjectId } from '../../runtime/access/decide.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { AccessOptions, RunContext } from '../../runtime/context.ts';
import type { ArgoApp } from './application.ts';
import { credentialSourceName, type RegistryCredentialSource } from './credential-source.ts';
import type { UpdaterClaim } from './updater-claims.ts';

/** An Application, and what decides its rights in a cluster or in a checkout. */
export interface CredentialUser {
  app: Pick<ArgoApp, 'namespace'>;
  claim: UpdaterClaim | undefined;
  settings: { namespace: string; multiTenant: boolean; allowedCredentials: Patterns };
  ctx: Pick<RunContext, 'decide'> & {
    access(...request: Parameters<RunContext['access']>): Promise<unknown>;
  };
}

/** What decides an Application's rights where no controller runs. */
export interface CredentialRules {
  argoNamespace: string;
  flags: { argocdAllowCredentials?: string | undefined };
  tenancy: TenancySettings;
  decide(request: AccessRequest): AccessDecision | Promise<AccessDecision>;
}

export function credentialUserOf(
  app: ObjectId,
  claim: UpdaterClaim | undefined,
  rules: CredentialRules,
): CredentialUser {
  const { argoNamespace, flags, tenancy } = rules;
  const requestOf = (
    to: { kind: string; name: string; namespace?: string },
    options: AccessOptions = {},
  ): AccessRequest => ({
    from: app,
    use: 'read',
    ...options,
    to: { ...to, namespace: to.namespace ?? app.namespace },
  });
  return {
    app,
    claim,
    settings: {
      namespace: argoNamespace,
      multiTenant: tenancy.multiTenant,
      allowedCredentials: Patterns.parse(flags.argocdAllowCredentials ?? ''),
    },
    ctx: {
      decide: async (to, options) => rules.decide(requestOf(to, options)),
      async access(to, options) {
        const request = requestOf(to, options);
        const decision = await rules.decide(request);
        if (!decision.allowed) throw refusalOf(request, tenancy, decision);
      },
    },
  };
}

/**
 * Throws unless the Application may use these credentials for a server at `host`.
 * `shared` means that they aren't the tenant's own.
 */
export async function authorizeCredentials(
  source: RegistryCredentialSource,
  host: string,
  user: CredentialUser,
): Promise<{ shared: boolean }> {
  const { app, claim, settings, ctx } = user;
  if (source.type === 'secret') {
    const secret = { kind: 'Secret', namespace: source.namespace, name: source.name };
    // The ImageUpdater and the Application both need access: each affects where the credentials are sent.
    if (claim) await ctx.access(secret, { from: claim.updater });
    await ctx.access(secret);
    const decision = await ctx.decide(secret);
    const asAdmin = decision.allowed && decision.by === 'admin namespace';
    // Any tenant may have made an Application in Argo CD's namespace, so being there proves nothing.
    const needsAllowList = app.namespace === settings.namespace && (settings.multiTenant || asAdmin);
    if (!needsAllowList) return { shared: source.namespace !== app.namespace };
  }
  const name = credentialSourceName(source);
  if ([name, `${host}=${name}`].some((entry) => settings.allowedCredentials.matches(entry)))
    return { shared: true };
  // The entry is the tenant's text, and the flag would read other characters as a pattern or as a second entry.
  const entry = `${host}=${name}`;
  const question = /^[\w.:-]+=[\w.:/-]+$/.test(entry)
    ? `to add ${entry} to --argocd-allow-credentials`
    : 'which sources --argocd-allow-credentials lists';
  const ask = app.namespace === settings.namespace ? 'Ask' : `Name a Secret in ${app.namespace}, or ask`;
  throw new Failure('AccessDenied', `an Application may not use ${name} for ${host}`, {
    fix: `${ask} the administrator ${question}`,
    terminal: true,
  });
}
