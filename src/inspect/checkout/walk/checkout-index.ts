import type { Kind, Resource } from '../../../api/define-kind.ts';
import { Grant } from '../../../api/grant.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { Failure } from '../../../base/failure.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { isWithin, type PathScope } from '../../../base/paths.ts';
import { refusalOf } from '../../../runtime/access/access-denied.ts';
import { type AccessReader, type AccessRequest, decideAccess } from '../../../runtime/access/decide.ts';
import { type GrantRules, grantRulesOf, type Labels } from '../../../runtime/access/grants/grant.ts';
import { type TenancySettings, tenancySettings } from '../../../runtime/access/settings.ts';
import {
  asKind,
  type DeclaredCluster,
  type DeclaredObject,
  DeclaredObjectMap,
  type GroupKind,
} from './cluster.ts';
import type { ControllerFlags } from './installation/flags.ts';
import { effectiveFlags, type Installation } from './installation/installation.ts';
import { hasUnknownValue, isKnownNamespace } from './placeholders.ts';
import type { SourceResolver } from './sources.ts';

/**
 * The objects that one entry point's objects can refer to. Guessed entry points may be parts of one
 * cluster, so a lookup in one of them falls back to the others.
 */
export class CheckoutIndex implements AccessReader {
  readonly cluster: DeclaredCluster;
  readonly sources: SourceResolver;
  readonly installation: Installation;
  /** The user's flags. */
  readonly given: ControllerFlags;
  /** Those of the installation, under the user's. */
  readonly flags: ControllerFlags;
  readonly settings: TenancySettings;
  /** `cluster` and the other guessed ones. Indexes that see each other share this array. */
  clusters: readonly DeclaredCluster[];
  #shared = new DeclaredObjectMap();

  constructor(
    cluster: DeclaredCluster,
    sources: SourceResolver,
    installation: Installation,
    given: ControllerFlags,
  ) {
    this.cluster = cluster;
    this.sources = sources;
    this.installation = installation;
    this.given = given;
    this.flags = effectiveFlags(installation, given);
    this.settings = tenancySettings(this.flags);
    this.clusters = [cluster];
  }

  /** Whether a flag that the checkout doesn't set is really off. */
  get knowsFlags(): boolean {
    const { flux, fairlead } = this.installation;
    return fairlead !== undefined || (flux.length > 0 && flux.every(({ unread }) => !unread));
  }

  /** Lets each of the guessed entry points see the objects of the others. */
  static linkGuessed(indexes: readonly CheckoutIndex[]): void {
    const guessed = indexes.filter(({ cluster }) => !cluster.entryPoint.bootstrapped);
    const clusters = guessed.map(({ cluster }) => cluster);
    const shared = new DeclaredObjectMap();
    for (const cluster of clusters.toReversed())
      for (const declared of cluster.declared) shared.put(declared);
    for (const index of guessed) {
      index.clusters = clusters;
      index.#shared = shared;
    }
  }

  /** An object without a namespace matches any, since a Kustomization declared elsewhere will set it. */
  find(type: GroupKind, name: ObjectName): DeclaredObject | undefined {
    for (const namespace of [name.namespace, '']) {
      const key = { name: name.name, namespace };
      const declared = this.cluster.find(type, key) ?? this.#shared.find(type, key);
      if (declared) return declared;
    }
    return name.namespace ? undefined : this.ofType(type).find(({ id }) => id.name === name.name);
  }

  get<Spec, Status>(kind: Kind<Spec, Status>, name: ObjectName): Resource<Spec, Status> | undefined {
    return asKind(kind, this.find(kind, name))?.resource;
  }

  /** One for each namespace and name. */
  ofType(type: GroupKind): DeclaredObject[] {
    const own = this.cluster.ofType(type);
    const hidden = new Set(own.map(({ id }) => this.#shared.find(type, id)));
    return [...own, ...this.#shared.ofType(type).filter((declared) => !hidden.has(declared))];
  }

  /** Undefined if the target's name or either namespace can't be determined from the checkout. */
  allowedPathsFor(request: AccessRequest): PathScope | 'denied' | undefined {
    const { from, to } = request;
    if (![from.namespace, to.namespace].every(isKnownNamespace) || hasUnknownValue(to.name)) return undefined;
    const decision = decideAccess(request, this.settings, this);
    return decision.allowed ? decision.paths : 'denied';
  }

  /** For a request that is denied. */
  refusalOf(request: AccessRequest): Failure {
    const decision = decideAccess(request, this.settings, this);
    return refusalOf(request, this.settings, { ...decision, allowed: false });
  }

  grantsIn(namespace: string): GrantRules[] {
    return this.ofType(Grant).flatMap(
      ({ object }) => (object.metadata.namespace === namespace && grantRulesOf(object)) || [],
    );
  }

  /** The API server gives every Namespace a label with its name. */
  labelsOf(name: string): Labels {
    const labels = this.find({ group: '', kind: 'Namespace' }, { name })?.object.metadata.labels;
    return { ...labels, 'kubernetes.io/metadata.name': name };
  }

  accessFromOf(imageRepository: ObjectName) {
    return this.get(ImageRepository, imageRepository)?.spec.accessFrom;
  }
}

/** Returns a test for whether a file is read by a build, or lies below an entry point. */
export function builtFileFilter(indexes: readonly CheckoutIndex[]): (file: string) => boolean {
  const read = new Set(
    indexes
      .flatMap(({ cluster }) => cluster.builds)
      .flatMap(({ outcome, source }) =>
        outcome instanceof Failure ? [] : [...outcome.inputs.reads.entries.keys()].map(source.checkoutPath),
      ),
  );
  return (file) => read.has(file) || indexes.some(({ cluster }) => isWithin(file, cluster.entryPoint.path));
}
