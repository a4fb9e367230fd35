import { shortList } from '../../../base/text.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { FindingCollector } from './findings.ts';

/** Reports the ResourceSets that the Flux Operator would fail on, and says what is unknown about the others. */
export function checkResourceSets({ cluster }: CheckoutIndex, findings: FindingCollector): void {
  for (const { set, dynamicProviders, fault } of cluster.expansions) {
    if (fault) {
      const { failure, isCertain } = fault;
      const message = `what it makes was not checked, because ${failure.message}`;
      const field = failure.field ?? ['spec'];
      if (isCertain) findings.addAtField(set, field, 'error', failure);
      else findings.addAtField(set, field, 'note', { reason: 'NotExpanded', message });
    } else if (dynamicProviders.length > 0) {
      findings.addAtField(set, ['spec', 'inputsFrom'], 'note', {
        reason: 'UnknownInputs',
        message: `only the cluster has the inputs from ${shortList(dynamicProviders)}, so it was checked with one set of placeholders`,
      });
    }
  }
}
