import { Alert } from '../../api/alert.ts';
import { Provider } from '../../api/provider.ts';
import { Receiver } from '../../api/receiver.ts';
import { asFailure, unlessInvalid } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { compileStatusExpr } from './providers/commit-status.ts';
import { ProviderEndpoint } from './providers/endpoint.ts';
import { notifierFor } from './providers/notifiers.ts';
import { compileTokenRules } from './receiver/oidc.ts';
import { senderOf } from './receiver/senders.ts';
import { checkSelection, compileFilter } from './receiver/targets.ts';

export const validate = allOf(
  rulesFor(Provider, (provider, check) => {
    const { spec } = provider;
    check([spec.serviceAccountName ? 'serviceAccountName' : 'type'], () => notifierFor(spec));
    const notifier = unlessInvalid(() => notifierFor(spec));
    check(['commitStatusExpr'], () => compileStatusExpr(spec));
    // A Secret may hold the address and the token.
    if (!spec.secretRef) check(['address'], () => notifier?.open(endpointWithoutSecrets(provider)));
  }),
  rulesFor(Alert, ({ spec }, check) => {
    for (const list of ['inclusionList', 'exclusionList'] as const)
      for (const [index, pattern] of (spec[list] ?? []).entries())
        check([list, index], () => checkPattern(pattern), { blocking: false });
  }),
  rulesFor(Receiver, ({ spec }, check) => {
    check(['type'], () => senderOf(spec));
    check(['resourceFilter'], () => compileFilter(spec.resourceFilter, spec));
    for (const [index, entry] of spec.resources.entries()) {
      check(['resources', index, 'filter'], () => compileFilter(entry.filter, spec));
      check(['resources', index], () => checkSelection(entry), { blocking: false });
    }
    for (const [index, provider] of (spec.oidcProviders ?? []).entries())
      check(['oidcProviders', index], () => compileTokenRules(provider));
  }),
);

function checkPattern(pattern: string): void {
  try {
    compileRegex(pattern);
  } catch (error) {
    throw asFailure(error, 'InvalidConfig').wrap('a pattern is skipped', 'InvalidConfig');
  }
}

function endpointWithoutSecrets(provider: Provider): ProviderEndpoint {
  const ctx = { addressGuard: () => ({ allowed: '' }), conceal: () => {}, signal: AbortSignal.abort() };
  return new ProviderEndpoint({ provider, secret: {}, connection: {}, mirrors: new Mirrors(), ctx });
}
