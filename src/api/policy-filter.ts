import { inField } from '../base/failure.ts';
import { Patterns } from '../dialects/patterns.ts';
import { annotationOf } from './annotations.ts';
import type { ImageUpdateAutomation } from './image-update-automation.ts';
import { type LabelSelector, matchesSelector } from './selectors.ts';

export interface PolicyFilter {
  /** Whether markers for this namespace are the automation's to update. */
  follows(namespace: string): boolean;
  /** The followed namespaces. Undefined if they include a pattern. */
  namespaces: readonly string[] | undefined;
  selector: LabelSelector;
}

/** Which policies an automation follows, by its manifest alone. */
export function policyFilterOf(automation: Pick<ImageUpdateAutomation, 'metadata' | 'spec'>): PolicyFilter {
  const own = automation.metadata.namespace;
  const others = Patterns.parse(annotationOf(automation, 'policy-namespaces') ?? '');
  const selector = automation.spec.policySelector ?? {};
  inField(['spec', 'policySelector'], () => matchesSelector({}, selector), 'InvalidPolicySelector');
  return {
    follows: (namespace) => namespace === own || others.matches(namespace),
    namespaces: others.exactNames && [...new Set([own, ...others.exactNames])],
    selector,
  };
}
