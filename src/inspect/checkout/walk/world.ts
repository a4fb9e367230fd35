import { Grant } from '../../../api/grant.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import type { Kind, Resource } from '../../../api/kind.ts';
import { Failure } from '../../../base/failure.ts';
import type { ObjectName } from '../../../base/objects.ts';
import { isWithin } from '../../../base/paths.ts';
import { type Decision, decide, type Reference } from '../../../runtime/access/decide.ts';
import type { TenancySettings } from '../../../runtime/access/settings.ts';
import { Catalogue, type Cluster, type Declared, type Parsed, type TypeName } from './cluster.ts';
import type { Sources } from './sources.ts';
import type { Walked } from './walk.ts';

/**
 * What one entry point's objects can refer to. Entry points that were only guessed may be parts of one
 * cluster, so each also sees the others, after its own.
 */
export class World {
  readonly cluster: Cluster;
  readonly sources: Sources;
  readonly settings: TenancySettings;
  /** Its own and its peers. All the peers hold the same list. */
  readonly clusters: readonly Cluster[];
  readonly #shared: Catalogue;

  static allOf(walked: readonly Walked[], settings: TenancySettings): World[] {
    const guessed = walked.map(({ cluster }) => cluster).filter(({ entryPoint }) => !entryPoint.bootstrapped);
    const shared = new Catalogue();
    for (const cluster of guessed.toReversed()) for (const declared of cluster.declared) shared.put(declared);
    return walked.map((own) =>
      own.cluster.entryPoint.bootstrapped
        ? new World(own, [own.cluster], new Catalogue(), settings)
        : new World(own, guessed, shared, settings),
    );
  }

  private constructor(
    own: Walked,
    clusters: readonly Cluster[],
    shared: Catalogue,
    settings: TenancySettings,
  ) {
    this.cluster = own.cluster;
    this.sources = own.sources;
    this.settings = settings;
    this.clusters = clusters;
    this.#shared = shared;
  }

  /** An object with no namespace gets one from a Kustomization that is declared elsewhere, so it may have any. */
  find(type: TypeName, name: ObjectName): Declared | undefined {
    for (const namespace of [name.namespace, '']) {
      const key = { name: name.name, namespace };
      const declared = this.cluster.find(type, key) ?? this.#shared.find(type, key);
      if (declared) return declared;
    }
    return name.namespace
      ? undefined
      : this.named(type).find(({ object }) => object.metadata.name === name.name);
  }

  get<Spec, Status>(kind: Kind<Spec, Status>, name: ObjectName): Parsed<Resource<Spec, Status>> | undefined {
    const declared = this.find(kind, name);
    return declared && this.cluster.parse(kind, declared);
  }

  /** One for each namespace and name. */
  named(type: TypeName): Declared[] {
    const own = this.cluster.named(type);
    const hidden = new Set(own.map(({ object }) => this.#shared.find(type, object.metadata)));
    return [...own, ...this.#shared.named(type).filter((declared) => !hidden.has(declared))];
  }

  /** The controller's own decision, on the Grants and labels that the checkout declares. */
  decide(reference: Reference): Decision {
    const { from, to } = reference;
    const grants = this.named(Grant)
      .filter(({ object }) => object.metadata.namespace === to.namespace)
      .flatMap((declared) => this.cluster.parse(Grant, declared)?.resource ?? [])
      .map(({ metadata, spec }) => ({ name: metadata.name, spec }));
    const namespace = this.find({ group: '', kind: 'Namespace' }, { name: from.namespace })?.object;
    return decide(reference, {
      settings: this.settings,
      grants,
      namespaceLabels: { ...namespace?.metadata.labels, 'kubernetes.io/metadata.name': from.namespace },
      accessFrom:
        to.kind === ImageRepository.kind
          ? this.get(ImageRepository, to)?.resource.spec.accessFrom
          : undefined,
    });
  }
}

/** Whether a build reads a file, or an entry point holds it. */
export function filesBuilt(worlds: readonly World[]): (file: string) => boolean {
  const read = new Set(
    worlds
      .flatMap(({ cluster }) => cluster.builds)
      .flatMap(({ outcome, source }) =>
        outcome instanceof Failure ? [] : [...outcome.inputs.reads.entries.keys()].map(source.checkoutPath),
      ),
  );
  return (file) => read.has(file) || worlds.some(({ cluster }) => isWithin(file, cluster.entryPoint.path));
}
