import { Alert } from '../../api/alert.ts';
import { findKind } from '../../api/kinds.ts';
import { Provider } from '../../api/provider.ts';
import { Receiver } from '../../api/receiver.ts';
import { unlessInvalid, unsupported } from '../../base/failure.ts';
import { compileRegex } from '../../dialects/regex.ts';
import { allOf, rulesFor } from '../../runtime/validation.ts';
import { compileStatusExpr } from './providers/forges.ts';
import { notifierFor } from './providers/notifiers.ts';
import { senderOf } from './receiver/senders.ts';
import { compileFilter, parseTarget } from './receiver/targets.ts';

export const validate = allOf(
  rulesFor(Provider, ({ spec }, check) => {
    check([spec.serviceAccountName ? 'serviceAccountName' : 'type'], () => notifierFor(spec));
    // Only the types that set a commit status read the expression.
    if (unlessInvalid(() => notifierFor(spec))?.setsState)
      check(['commitStatusExpr'], () => compileStatusExpr(spec));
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

function checkEventSource(kind: string): void {
  if (!findKind(kind))
    throw unsupported(
      `an event source of the kind ${kind}`,
      'Remove it from spec.eventSources; the other sources work',
    );
}
