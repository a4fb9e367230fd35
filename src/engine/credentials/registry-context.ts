import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { isTenant } from '../../runtime/access/settings.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds, pullSecretNamesOf } from '../../runtime/core-kinds.ts';
import type { RegistryContext } from './registry.ts';

/** The context for `openRepository` in a reconcile. `owner` is the object whose spec names the credentials. */
export function registryContext(
  ctx: RunContext,
  mirrors: Mirrors,
  owner: { namespace: string } = ctx.self,
): RegistryContext {
  const { namespace } = owner;
  return {
    signal: ctx.signal,
    mirrors,
    chartLimits: ctx.settings.chartLimits,
    guard: ctx.addressGuard(owner),
    secret: (name) => ctx.secret(name, owner),
    async pullSecretsOf(name) {
      const account = await ctx.observations.live(coreKinds.ServiceAccount, { name, namespace });
      if (account) return pullSecretNamesOf(account);
      throw new Failure('AuthenticationFailed', `the ServiceAccount ${namespace}/${name} doesn't exist`, {
        fix: 'Create it, or correct spec.serviceAccountName',
      });
    },
    requireCloudIdentityAccess() {
      // Here the identity would be the user's own, and the spec chooses the proxy and the CA that see its token.
      if (ctx.dryRun) {
        const message = "it needs the controller's cloud identity, and a dry run doesn't use yours";
        throw new Failure('NotSimulated', message, { terminal: true });
      }
      if (!isTenant(ctx.tenancy, namespace)) return;
      const message = `the namespace ${namespace} may not use Fairlead's own cloud identity`;
      throw new Failure('AccessDenied', message, {
        fix: 'Use a pull Secret with provider generic, or ask an administrator to share such a source through a Grant',
        terminal: true,
      });
    },
  };
}
