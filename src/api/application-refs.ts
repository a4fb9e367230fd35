import type { ObjectMeta } from '../base/objects.ts';
import { matchesPattern, Patterns } from '../dialects/patterns.ts';
import { annotationOf } from './annotations.ts';
import type { ApplicationRef, ImageUpdater } from './image-updater.ts';
import { matchesSelector } from './selectors.ts';

export type SelectableApp = Pick<ObjectMeta, 'name' | 'namespace' | 'labels'>;

export function otherNamespacesOf(updater: ImageUpdater): Patterns {
  return Patterns.parse(annotationOf(updater, 'application-namespaces') ?? '');
}

/** The most specific entry that selects the Application, whether or not access is granted. */
export function matchingApplicationRef(
  updater: ImageUpdater,
  { name, namespace = '', labels }: SelectableApp,
): ApplicationRef | undefined {
  if (namespace !== updater.metadata.namespace && !otherNamespacesOf(updater).matches(namespace))
    return undefined;
  return updater.spec.applicationRefs
    .filter(
      (entry) =>
        matchesPattern(entry.namePattern, name) && matchesSelector(labels, entry.labelSelectors ?? {}),
    )
    .sort((a, b) => specificityOf(b) - specificityOf(a))[0];
}

/** Ranks by exact name, then by having a selector and its number of terms, then by literal characters. */
export function specificityOf({
  namePattern,
  labelSelectors,
}: Pick<ApplicationRef, 'namePattern' | 'labelSelectors'>): number {
  const literal = namePattern.replace(/\[[^\]]*\]|[*?]/g, '');
  const tests =
    Object.keys(labelSelectors?.matchLabels ?? {}).length + (labelSelectors?.matchExpressions?.length ?? 0);
  return (literal === namePattern ? 1e6 : 0) + (labelSelectors ? 1e4 + 100 * tests : 0) + literal.length;
}
