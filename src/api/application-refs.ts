import { Failure } from '../base/failure.ts';
import { isDnsLabel, type ObjectMeta } from '../base/objects.ts';
import { matchesPattern, Patterns } from '../dialects/patterns.ts';
import { annotationOf } from './annotations.ts';
import type { ApplicationRef, ImageUpdater } from './image-updater.ts';
import { matchesSelector } from './selectors.ts';

export type SelectableApp = Pick<ObjectMeta, 'name' | 'namespace' | 'labels'>;

export function otherNamespacesOf(updater: ImageUpdater): Patterns {
  return Patterns.parse(annotationOf(updater, 'application-namespaces') ?? '');
}

/** `spec.namespace` takes the place of the ImageUpdater's own namespace, and never adds to it. */
export function targetNamespaceOf({ metadata, spec }: ImageUpdater): string {
  if (!spec.namespace) return metadata.namespace;
  if (isDnsLabel(spec.namespace)) return spec.namespace;
  throw new Failure('InvalidSpec', `spec.namespace ${JSON.stringify(spec.namespace)} is not a name`, {
    fix: 'Name one namespace, and list any others in the annotation fairlead.dev/application-namespaces',
    terminal: true,
  });
}

/** The most specific entry that selects the Application, whether or not access is granted. */
export function matchingApplicationRef(
  updater: ImageUpdater,
  { name, namespace = '', labels }: SelectableApp,
): ApplicationRef | undefined {
  if (namespace !== targetNamespaceOf(updater) && !otherNamespacesOf(updater).matches(namespace))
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
