import { annotationKey } from '../../../api/annotations.ts';
import { describeError } from '../../../base/failure.ts';
import { pluralize, shortList } from '../../../base/text.ts';
import type { MarkerProblem } from '../../../engine/images/fields/policy-claims.ts';
import type { InactiveReferences } from '../../../engine/images/fields/policy-index.ts';
import { withGrantHint } from '../../../runtime/access/access-denied.ts';

export function describeMarkerProblem({ file, line, failure }: MarkerProblem): string {
  return `${file}:${line}: ${describeError(withGrantHint(failure))}`;
}

/** Sentences about the references that have no effect, possibly on purpose. */
export function describeInactive(
  { unfollowed, excluded, undecided }: InactiveReferences,
  followed = '',
): string[] {
  const namespaces = [...unfollowed.keys()].sort();
  const markers = [...unfollowed.values()].reduce((sum, amount) => sum + amount, 0);
  const annotation = JSON.stringify([followed, ...namespaces.slice(0, 20)].filter(Boolean).join(', '));
  const listed = (policies: ReadonlySet<string>) => shortList([...policies].sort());
  return [
    markers > 0 &&
      `${pluralize(markers, 'marker names', 'markers name')} a namespace that is not followed (${shortList(namespaces)}): to follow, set ${annotationKey('policy-namespaces')}: ${annotation}`,
    excluded.size > 0 && `spec.policySelector leaves out ${listed(excluded)}`,
    undecided.size > 0 && `no tag is chosen yet for ${listed(undecided)}`,
  ].filter((sentence) => sentence !== false);
}
