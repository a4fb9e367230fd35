import { Alert } from '../../api/alert.ts';
import { findKind } from '../../api/kinds.ts';
import { Provider } from '../../api/provider.ts';
import { Receiver } from '../../api/receiver.ts';
import { unlessInvalid, unsupported } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { ProviderEndpoint } from './providers/endpoint.ts';
import { compileStatusExpr } from './providers/forges.ts';
import { notifierFor } from './providers/notifiers.ts';
import { senderOf } from './receiver/senders.ts';
import { compileFilter, parseTarget } from './receiver/targets.ts';

export const validate = allOf(
  rulesFor(Provider, (provider, check) => {
    const { spec } = provider;
    check([spec.serviceAccountName ? 'serviceAccountName' : 'type'], () => notifierFor(spec));
    const notifier = unlessInvalid(() => notifierFor(spec));
    // Only the types that set a commit status read the expression.
    if (notifier?.setsState) check(['commitStatusExpr'], () => compileStatusExpr(spec));
    // A Secret may hold the address and the token.
    if (!spec.secretRef) check(['address'], () => notifier?.open(endpointWithoutSecrets(provider)));
  }),
  rulesFor(Alert, ({ spec }, check) => {
    for (const list of ['inclusionList', 'exclusionList'] as const)
      spec[list]?.forEach((pattern, index) => void check([list, index], () => compileRegex(pattern)));
    for (const [index, { kind }] of spec.eventSources.entries())
      check(['eventSources', index, 'kind'], () => checkEventSource(kind), { blocking: false });
  }),
  rulesFor(Receiver, (receiver, check) => {
    const { spec } = receiver;
    check(['type'], () => senderOf(spec));
    check(['resourceFilter'], () => spec.resourceFilter && compileFilter(spec.resourceFilter));
    const withoutFilter = { ...receiver, spec: { ...spec, resourceFilter: undefined } };
    for (const [index, entry] of spec.resources.entries())
      check(['resources', index], () => parseTarget(entry, index, withoutFilter));
  }),
);

function endpointWithoutSecrets(provider: Provider): ProviderEndpoint {
  const ctx = { conceal: () => {}, signal: AbortSignal.abort() };
  return new ProviderEndpoint({ provider, secret: {}, connection: {}, mirrors: new Mirrors(), ctx });
}

function checkEventSource(kind: string): void {
  if (!findKind(kind))
    throw unsupported(
      `an event source of the kind ${kind}`,
      'Remove it from spec.eventSources; the other sources work',
    );
}
