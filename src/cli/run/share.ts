import { matchesSelector, parseSelector } from '../../api/selectors.ts';
import type { KubeObject } from '../../base/objects.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { type ControllerName, controllerNames, type RunFlags } from './options.ts';

/** The objects that one instance handles, in the words of its flags. */
export interface Share {
  controllers: readonly string[];
  namespaces: string;
  selector: string;
}

export function shareOf(flags: RunFlags, ownNamespace: string): Share {
  return {
    controllers: flags.controllers,
    namespaces: flags.watchNamespaces || (flags.watchAllNamespaces === 'false' ? ownNamespace : '*'),
    selector: flags.watchLabelSelector ?? '',
  };
}

/** Undefined for Grants, on which every instance reports alike. */
export function controllerOf(apiVersion: string): ControllerName | undefined {
  return apiVersion.startsWith('argo')
    ? 'argocd'
    : controllerNames.find((name) => apiVersion.startsWith(`${name}.`));
}

export function membershipOf(share: Share): (object: KubeObject) => boolean {
  const [namespaces, selector] = [Patterns.parse(share.namespaces), parseSelector(share.selector)];
  return ({ apiVersion, metadata }) =>
    share.controllers.includes(controllerOf(apiVersion) ?? '') &&
    namespaces.matches(metadata.namespace ?? '') &&
    matchesSelector(metadata.labels, selector);
}
