import { matchesSelector, parseSelector } from '../../api/selectors.ts';
import type { KubeObject } from '../../base/objects.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { type ControllerName, controllerNames, type RunFlags } from './options.ts';

/** Which objects one instance handles, as its flags give it. */
export interface InstanceScope {
  controllers: readonly string[];
  namespaces: string;
  selector: string;
}

export function instanceScope(flags: RunFlags, ownNamespace: string): InstanceScope {
  return {
    controllers: flags.controllers,
    namespaces: watchedNamespaces(flags, ownNamespace),
    selector: flags.watchLabelSelector ?? '',
  };
}

/** The patterns of the namespaces that an instance watches. Flux's controllers have only the second flag. */
export function watchedNamespaces(
  flags: { watchNamespaces?: string; watchAllNamespaces?: string },
  ownNamespace: string,
): string {
  return flags.watchNamespaces || (flags.watchAllNamespaces === 'false' ? ownNamespace : '*');
}

/** Undefined for Grants, since every instance writes the same status to those. */
export function controllerOf(apiVersion: string): ControllerName | undefined {
  return apiVersion.startsWith('argo')
    ? 'argocd'
    : controllerNames.find((name) => apiVersion.startsWith(`${name}.`));
}

export function scopeMatcher(scope: InstanceScope): (object: KubeObject) => boolean {
  const [namespaces, selector] = [Patterns.parse(scope.namespaces), parseSelector(scope.selector)];
  return ({ apiVersion, metadata }) =>
    scope.controllers.includes(controllerOf(apiVersion) ?? '') &&
    namespaces.matches(metadata.namespace ?? '') &&
    matchesSelector(metadata.labels, selector);
}
