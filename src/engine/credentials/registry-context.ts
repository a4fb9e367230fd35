import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { RunContext } from '../../runtime/context.ts';
import { coreKinds, pullSecretNamesOf } from '../../runtime/core-kinds.ts';
import { identitiesOf } from './cloud/on-demand.ts';
import type { RegistryContext } from './registry.ts';

/** The context for `openRepository` in a reconcile. `owner` is the object whose spec names the credentials. */
export function registryContext(
  ctx: RunContext,
  mirrors: Mirrors,
  owner: { namespace: string } = ctx.self,
): RegistryContext {
  const { namespace } = owner;
  const identities = identitiesOf(ctx, owner);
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
    async cloudLogin(request) {
      const { cloudRegistryLogin } = await import('./cloud/registries.ts');
      return cloudRegistryLogin(request.provider, request, { mirrors, identities, signal: ctx.signal });
    },
  };
}
