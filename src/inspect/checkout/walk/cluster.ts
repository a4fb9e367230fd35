import type { Kind, Resource } from '../../../api/define-kind.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { findKind, kindOf } from '../../../api/kinds.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { groupOf, type KubeObject, keyOf, type ObjectName } from '../../../base/objects.ts';
import type { PreviewBuild } from '../../../engine/render/kustomize/build.ts';
import type { KustomizationToBuild } from '../../../engine/render/kustomize/build-request.ts';
import type { MissingObject } from '../../../engine/render/kustomize/failures.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import type { EntryPoint } from './entry-points.ts';
import type { RenderCost } from './operator/template.ts';
import type { SourceFiles } from './source-files.ts';

/** An object in a build's output. */
export interface DeclaredObject {
  id: ObjectId;
  object: KubeObject;
  /** Undefined unless Fairlead reconciles its kind, and its spec is valid. */
  resource: Resource | undefined;
  /** The file of the checkout that declares it. */
  file: string | undefined;
  /** The build that declares it, or its generator. */
  build: LocalBuild;
  generator?: GeneratedBy;
}

/** The ResourceSet or FluxInstance from which the Flux Operator makes an object. */
export interface GeneratedBy {
  declared: DeclaredObject;
  /** The field that the object comes from. */
  at: FieldPath;
}

export type ParsedObject<R> = Omit<DeclaredObject, 'resource'> & { resource: R };

/** A build of files that the checkout holds. */
export interface LocalBuild {
  self: KustomizationToBuild;
  /** Absent for the first build of a walk, unless it declares its own Kustomization. */
  owner: ParsedObject<Kustomization> | undefined;
  source: SourceFiles;
  outcome: PreviewBuild | Failure;
  missing: MissingInputs;
}

/** The inputs that were not available to a build. */
export interface MissingInputs {
  /** The variables that got a placeholder. */
  variables: string[];
  remotes: string[];
  /** The objects that the remotes must have, since the build's patches and the like are for them. */
  remoteObjects: MissingObject[];
  encrypted: string[];
  /** Why objects of `postBuild.substituteFrom` and `decryption.secretRef` could not be read. */
  unreadable: { variables: Failure[]; keys: Failure[] };
}

/** What became of one ResourceSet. */
export interface Expansion {
  set: DeclaredObject;
  /** The `Kind/namespace/name` of each provider whose inputs were replaced by placeholders. */
  dynamicProviders: string[];
  /** Why it gave no objects. Unless `isCertain`, the operator may succeed with what only the cluster has. */
  fault?: { failure: Failure; isCertain: boolean };
}

/** `group` is '' for the core group. */
export type GroupKind = Pick<Kind, 'group' | 'kind'>;

/** Undefined if it is of another kind, or its spec is invalid. */
export function asKind<Spec, Status>(kind: Kind<Spec, Status>, declared: DeclaredObject | undefined) {
  return declared?.resource?.kind === kind.kind
    ? (declared as ParsedObject<Resource<Spec, Status>>)
    : undefined;
}

/** Objects by type, namespace and name. A later object replaces an earlier one with the same key. */
export class DeclaredObjectMap {
  readonly #byType = new Map<string, Map<string, DeclaredObject>>();

  put(declared: DeclaredObject): void {
    const { kind, apiVersion, metadata } = declared.object;
    const type = typeKey({ kind, group: groupOf(apiVersion) });
    getOrInsert(this.#byType, type, () => new Map()).set(keyOf(metadata), declared);
  }

  find(type: GroupKind, name: ObjectName): DeclaredObject | undefined {
    return this.#byType.get(typeKey(type))?.get(keyOf(name));
  }

  /** One for each namespace and name, valid or not. */
  ofType(type: GroupKind): DeclaredObject[] {
    return [...(this.#byType.get(typeKey(type))?.values() ?? [])];
  }
}

/** What one entry point would put into its cluster. */
export class DeclaredCluster extends DeclaredObjectMap {
  readonly entryPoint: EntryPoint;
  readonly builds: LocalBuild[] = [];
  readonly declared: DeclaredObject[] = [];
  /** Kustomizations that build files which the checkout doesn't hold. */
  readonly unbuilt: ParsedObject<Kustomization>[] = [];
  readonly expansions: Expansion[] = [];
  readonly renderCost: RenderCost = { steps: 0, characters: 0 };

  constructor(entryPoint: EntryPoint) {
    super();
    this.entryPoint = entryPoint;
  }

  /** Whether a build or a ResourceSet failed, or a patch shows that a remote base holds Flux objects. */
  get hasUnseenObjects(): boolean {
    return (
      this.builds.some(
        ({ outcome, missing }) =>
          outcome instanceof Failure || missing.remoteObjects.some(({ kind }) => findKind(kind)),
      ) || this.expansions.some(({ fault }) => fault)
    );
  }

  add(build: LocalBuild): void {
    this.builds.push(build);
    if (build.outcome instanceof Failure) return;
    const { objects, files } = build.outcome;
    for (const [index, object] of objects.entries()) {
      const file = files[index] && build.source.checkoutPath(files[index]);
      this.declare({ ...identify(object), file, build });
    }
  }

  declare(declared: DeclaredObject): void {
    this.declared.push(declared);
    this.put(declared);
  }

  findSource(id: ObjectId): DeclaredObject | undefined {
    return this.find({ group: GitRepository.group, kind: id.kind }, id);
  }

  /** Only the valid ones. */
  all<Spec, Status>(kind: Kind<Spec, Status>): ParsedObject<Resource<Spec, Status>>[] {
    return this.ofType(kind).flatMap((declared) => asKind(kind, declared) ?? []);
  }
}

export function generatedObject(object: KubeObject, generator: GeneratedBy): DeclaredObject {
  const { file, build } = generator.declared;
  return { ...identify(object), file, build, generator };
}

function identify(object: KubeObject): Pick<DeclaredObject, 'id' | 'object' | 'resource'> {
  const kind = kindOf(object);
  return { id: objectIdOf(object), object, resource: kind && tryParse(kind, object) };
}

function typeKey({ group, kind }: GroupKind): string {
  return `${group}/${kind}`;
}

/** Defaults a reference's namespace to the namespace of `from`. */
export function withDefaultNamespace<Ref extends ObjectName>(ref: Ref, from: Pick<Resource, 'metadata'>) {
  return { ...ref, namespace: ref.namespace || from.metadata.namespace };
}

export function sourceIdOf(user: Kustomization | ImageUpdateAutomation): ObjectId {
  return withDefaultNamespace(user.spec.sourceRef, user);
}
