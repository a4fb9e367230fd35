import { Alert, annotatedSourcesOf, namespacePatternOf } from '../../api/alert.ts';
import { Provider } from '../../api/provider.ts';
import { Receiver } from '../../api/receiver.ts';
import { asFailure } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { compileStatusExpr } from './providers/commit-status.ts';
import { ProviderEndpoint } from './providers/endpoint.ts';
import { notifiers } from './providers/notifiers.ts';
import { compileTokenRules } from './receiver/oidc.ts';
import { checkSelection, compileFilter } from './receiver/targets.ts';

export const validate = allOf(
  rulesFor(Provider, (provider, check) => {
    const { spec } = provider;
    check(['commitStatusExpr'], () => compileStatusExpr(spec));
    // A Secret may hold the address and the token.
    if (!spec.secretRef)
      check(['address'], () => notifiers[spec.type].open(endpointWithoutSecrets(provider)));
  }),
  rulesFor(Alert, ({ metadata, spec }, check) => {
    for (const list of ['inclusionList', 'exclusionList'] as const)
      for (const [index, pattern] of (spec[list] ?? []).entries())
        check([list, index], () => checkPattern(pattern), { blocking: false });
    for (const [index, pattern = 'any'] of spec.eventSources.map(namespacePatternOf).entries())
      check(['eventSources', index, 'namespace'], () => matchesPattern(pattern, ''), { blocking: false });
    check([], () => annotatedSourcesOf({ metadata }), { blocking: false });
  }),
  rulesFor(Receiver, ({ spec }, check) => {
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
