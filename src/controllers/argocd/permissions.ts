import { Failure } from '../../base/failure.ts';
import { type CredentialSource, nameOfSource } from './credential-source.ts';
import type { AppRun } from './run.ts';

/**
 * Throws unless the Application may use credentials that its instructions name, for a server at `host`.
 * Tells whether they are shared, that is, not its tenant's own.
 */
export async function permit(
  source: CredentialSource,
  host: string,
  run: AppRun,
): Promise<{ shared: boolean }> {
  const { app, author, settings, ctx } = run;
  if (source.type === 'secret') {
    const secret = { kind: 'Secret', namespace: source.namespace, name: source.name };
    // Both need the right, since each has a say in where the credentials are sent.
    if (author) await ctx.access(secret, { from: author });
    await ctx.access(secret);
    const decision = await ctx.decide(secret);
    const asAdmin = decision.allowed && decision.by === 'admin namespace';
    // Any tenant may have made an Application in Argo CD's namespace, so being there proves nothing.
    const unproven = app.namespace === settings.namespace && (settings.multiTenant || asAdmin);
    if (!unproven) return { shared: source.namespace !== app.namespace };
  }
  const name = nameOfSource(source);
  if ([name, `${host}=${name}`].some((entry) => settings.allowedCredentials.matches(entry)))
    return { shared: true };
  throw new Failure('AccessDenied', `an Application may not use ${name} for ${host}`, {
    fix: `Ask the administrator to add ${host}=${name} to --argocd-allow-credentials`,
    terminal: true,
  });
}
