import type { Kind, Resource } from '../../../api/define-kind.ts';
import { Grant } from '../../../api/grant.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { Failure } from '../../../base/failure.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { isWithin } from '../../../base/paths.ts';
import type { AccessReader } from '../../../runtime/access/decide.ts';
import { type GrantRules, grantRulesOf, type Labels } from '../../../runtime/access/grants.ts';
import type { TenancySettings } from '../../../runtime/access/settings.ts';
import {
  type DeclaredCluster,
  type DeclaredObject,
  DeclaredObjectMap,
  type GroupKind,
  type ParsedObject,
} from './cluster.ts';
import type { SourceResolver } from './sources.ts';
import type { WalkResult } from './walk.ts';

/**
 * The objects that one entry point's objects can refer to. Guessed entry points may be parts of one
 * cluster, so a lookup in one of them falls back to the others.
 */
export class CheckoutIndex implements AccessReader {
  readonly cluster: DeclaredCluster;
  readonly sources: SourceResolver;
  readonly settings: TenancySettings;
  /** `cluster` and the other guessed ones. Indexes that see each other share this array. */
  readonly clusters: readonly DeclaredCluster[];
  readonly #shared: DeclaredObjectMap;

  static allOf(walked: readonly WalkResult[], settings: TenancySettings): CheckoutIndex[] {
    const guessed = walked.map(({ cluster }) => cluster).filter(({ entryPoint }) => !entryPoint.bootstrapped);
    const shared = new DeclaredObjectMap();
    for (const cluster of guessed.toReversed()) for (const declared of cluster.declared) shared.put(declared);
    return walked.map((own) =>
      own.cluster.entryPoint.bootstrapped
        ? new CheckoutIndex(own, [own.cluster], new DeclaredObjectMap(), settings)
        : new CheckoutIndex(own, guessed, shared, settings),
    );
  }

  private constructor(
    own: WalkResult,
    clusters: readonly DeclaredCluster[],
    shared: DeclaredObjectMap,
    settings: TenancySettings,
  ) {
    this.cluster = own.cluster;
    this.sources = own.sources;
    this.settings = settings;
    this.clusters = clusters;
    this.#shared = shared;
  }

  /** An object without a namespace matches any, since a Kustomization declared elsewhere will set it. */
  find(type: GroupKind, name: ObjectName): DeclaredObject | undefined {
    for (const namespace of [name.namespace, '']) {
      const key = { name: name.name, namespace };
      const declared = this.cluster.find(type, key) ?? this.#shared.find(type, key);
      if (declared) return declared;
    }
    return name.namespace
      ? undefined
      : this.ofType(type).find(({ object }) => object.metadata.name === name.name);
  }

  get<Spec, Status>(
    kind: Kind<Spec, Status>,
    name: ObjectName,
  ): ParsedObject<Resource<Spec, Status>> | undefined {
    const declared = this.find(kind, name);
    return declared && this.cluster.parse(kind, declared);
  }

  /** One for each namespace and name. */
  ofType(type: GroupKind): DeclaredObject[] {
    const own = this.cluster.ofType(type);
    const hidden = new Set(own.map(({ object }) => this.#shared.find(type, object.metadata)));
    return [...own, ...this.#shared.ofType(type).filter((declared) => !hidden.has(declared))];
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
    return this.get(ImageRepository, imageRepository)?.resource.spec.accessFrom;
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
