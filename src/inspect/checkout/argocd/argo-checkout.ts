import { Grant } from '../../../api/grant.ts';
import type { ObjectType } from '../../../base/objects.ts';
import { Patterns } from '../../../dialects/patterns.ts';
import type { SourceFiles } from '../../../engine/render/argocd/source-files.ts';
import {
  type AccessDecision,
  type AccessReader,
  type AccessRequest,
  decideAccess,
} from '../../../runtime/access/decide.ts';
import { grantRulesOf } from '../../../runtime/access/grants/grant.ts';
import { type TenancySettings, tenancySettings } from '../../../runtime/access/settings.ts';
import { type ControllerFlags, flagsOf } from '../walk/installation/flags.ts';
import { argsOf } from '../walk/installation/installation.ts';
import {
  type ArgoObject,
  Deployment,
  isFairlead,
  isOfType,
  Namespace,
  type OriginFault,
} from './argo-object.ts';
import type { ArgoSources } from './argo-sources.ts';
import type { Discovered } from './discovery.ts';
import type { OriginContext } from './origins.ts';

/** A checkout's Applications, and all that decides how they are updated. */
export class ArgoCheckout implements AccessReader {
  readonly workingTree: SourceFiles;
  readonly sources: ArgoSources;
  readonly argoNamespace: string;
  readonly objects: readonly ArgoObject[];
  /** Those of `objects` that the user's paths lead to. */
  readonly selected: readonly ArgoObject[];
  readonly faults: readonly OriginFault[];
  /** Those of the Fairlead that the checkout installs for Argo CD, under the user's. */
  readonly flags: ControllerFlags;
  /** Whether a flag that is not set is really off. */
  readonly knowsFlags: boolean;
  readonly tenancy: TenancySettings;
  readonly hasGlobalIgnoreRules: boolean;

  constructor(context: OriginContext, found: Discovered, paths: readonly string[], given: ControllerFlags) {
    const isSelected = paths.length > 0 ? found.filterWithin(paths) : () => true;
    this.workingTree = context.workingTree;
    this.sources = context.sources;
    this.argoNamespace = context.argoNamespace;
    this.objects = found.objects;
    this.selected = found.objects.filter(isSelected);
    this.hasGlobalIgnoreRules = context.survey.hasGlobalIgnoreRules;
    this.faults = found.faults.filter(isSelected);
    const installed = installedFlags(this.ofType(Deployment));
    const set = Object.entries(given).filter(([, value]) => value !== undefined);
    this.flags = { ...installed, ...Object.fromEntries(set) };
    this.knowsFlags = installed !== undefined;
    this.tenancy = tenancySettings(this.flags);
  }

  /** With paths, those that they lead to, unless they lead to none of this type. */
  ofType(type: ObjectType): ArgoObject[] {
    const isWanted = ({ object }: ArgoObject) => isOfType(object, type);
    const selected = this.selected.filter(isWanted);
    return selected.length > 0 ? selected : this.objects.filter(isWanted);
  }

  /** Undefined if the flags are unknown. */
  followsAnnotationsIn(namespace: string): boolean | undefined {
    const { applicationNamespaces } = this.flags;
    if (applicationNamespaces !== undefined) return Patterns.parse(applicationNamespaces).matches(namespace);
    return namespace === this.argoNamespace || (this.knowsFlags ? false : undefined);
  }

  decide(request: AccessRequest): AccessDecision {
    return decideAccess(request, this.tenancy, this);
  }

  /** A Grant is declared by the owner of its namespace, so it counts wherever it is. */
  grantsIn(namespace: string) {
    const grants = this.objects.filter(
      ({ id, object }) => id.namespace === namespace && isOfType(object, Grant),
    );
    return grants.flatMap(({ object }) => grantRulesOf(object) ?? []);
  }

  labelsOf(name: string) {
    const declared = this.objects.find(({ id, object }) => id.name === name && isOfType(object, Namespace));
    return { ...declared?.object.metadata.labels, 'kubernetes.io/metadata.name': name };
  }

  accessFromOf(): undefined {}
}

/** Undefined unless the checkout has exactly one way to run the controller for Argo CD. */
export function installedFlags(
  deployments: readonly Pick<ArgoObject, 'object'>[],
): ControllerFlags | undefined {
  const distinct = new Map(
    deployments
      .filter(({ object }) => isFairlead(object))
      .map(({ object }) => [argsOf(object).join(' '), argsOf(object)]),
  );
  const instances = [...distinct.values()]
    .filter((args) => args.length > 0)
    .map(flagsOf)
    .filter(({ controllers }) => controllers?.split(',').includes('argocd') ?? true);
  return instances.length === 1 ? instances[0] : undefined;
}
