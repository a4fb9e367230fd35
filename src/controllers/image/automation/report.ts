import { annotationKey } from '../../../api/annotations.ts';
import { describe } from '../../../base/failure.ts';
import { count, some } from '../../../base/text.ts';
import type { Fault } from '../../../engine/images/fields/claims.ts';
import type { Idle } from '../../../engine/images/fields/policy-index.ts';

export function describeFault({ file, line, failure }: Fault): string {
  return `${file}:${line}: ${describe(failure)}`;
}

/** Sentences about the references that have no effect for a reason that may well be meant. */
export function describeIdle({ unfollowed, excluded, undecided }: Idle, followed = ''): string[] {
  const namespaces = [...unfollowed.keys()].sort();
  const markers = [...unfollowed.values()].reduce((sum, amount) => sum + amount, 0);
  const annotation = JSON.stringify([followed, ...namespaces.slice(0, 20)].filter(Boolean).join(', '));
  const listed = (policies: ReadonlySet<string>) => some([...policies].sort());
  return [
    markers > 0 &&
      `${count(markers, 'marker names', 'markers name')} a namespace that is not followed (${some(namespaces)}): to follow, set ${annotationKey('policy-namespaces')}: ${annotation}`,
    excluded.size > 0 && `spec.policySelector leaves out ${listed(excluded)}`,
    undecided.size > 0 && `no tag is chosen yet for ${listed(undecided)}`,
  ].filter((sentence) => sentence !== false);
}
