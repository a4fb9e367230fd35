import type { Kind, Resource } from '../../../api/define-kind.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { kindOf } from '../../../api/kinds.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, groupOf, type KubeObject, type ObjectName, refOf } from '../../../base/objects.ts';
import type { PreviewBuild } from '../../../engine/render/kustomize/build.ts';
import type { KustomizationToBuild } from '../../../engine/render/kustomize/build-request.ts';
import type { EntryPoint } from './entry-points.ts';
import type { SourceFiles } from './source-files.ts';

/** An object in a build's output. */
export interface DeclaredObject {
  object: KubeObject;
  /** The file of the checkout that declares it. */
  file: string | undefined;
  build: LocalBuild;
}

/** A declared object of a kind that Fairlead reconciles, with a valid spec. */
export interface ParsedObject<R> extends DeclaredObject {
  resource: R;
}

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
  encrypted: string[];
  /** Why objects of `postBuild.substituteFrom` and `decryption.secretRef` could not be read. */
  unreadable: { variables: Failure[]; keys: Failure[] };
}

export interface GroupKind {
  kind: string;
  /** '' for the core group. */
  group: string;
}

export function labelOfDeclared({ object }: DeclaredObject): string {
  return formatRef(refOf(object));
}

/** Objects by type, namespace and name. A later object replaces an earlier one with the same key. */
export class DeclaredObjectMap {
  readonly #byType = new Map<string, Map<string, DeclaredObject>>();

  put(declared: DeclaredObject): void {
    const { kind, apiVersion, metadata } = declared.object;
    const type = typeKey({ kind, group: groupOf(apiVersion) });
    this.#byType.set(type, (this.#byType.get(type) ?? new Map()).set(nameKey(metadata), declared));
  }

  find(type: GroupKind, name: ObjectName): DeclaredObject | undefined {
    return this.#byType.get(typeKey(type))?.get(nameKey(name));
  }

  /** One for each namespace and name, valid or not. */
  ofType(type: GroupKind): DeclaredObject[] {
    return [...(this.#byType.get(typeKey(type))?.values() ?? [])];
  }
}

const parsedObjects = new WeakMap<DeclaredObject, ParsedObject<Resource> | undefined>();

/** What one entry point would put into its cluster. */
export class DeclaredCluster extends DeclaredObjectMap {
  readonly entryPoint: EntryPoint;
  readonly builds: LocalBuild[] = [];
  readonly declared: DeclaredObject[] = [];
  /** Kustomizations that build files which the checkout doesn't hold. */
  readonly unbuilt: ParsedObject<Kustomization>[] = [];

  constructor(entryPoint: EntryPoint) {
    super();
    this.entryPoint = entryPoint;
  }

  add(build: LocalBuild): void {
    this.builds.push(build);
    if (build.outcome instanceof Failure) return;
    const { objects, files } = build.outcome;
    for (const [index, object] of objects.entries()) {
      const file = files[index];
      const declared = { object, build, file: file && build.source.checkoutPath(file) };
      this.declared.push(declared);
      this.put(declared);
    }
  }

  findSource(ref: ObjectName & { kind: string }): DeclaredObject | undefined {
    return this.find({ group: GitRepository.group, kind: ref.kind }, ref);
  }

  get<Spec, Status>(
    kind: Kind<Spec, Status>,
    name: ObjectName,
  ): ParsedObject<Resource<Spec, Status>> | undefined {
    const declared = this.find(kind, name);
    return declared && this.parse(kind, declared);
  }

  all<Spec, Status>(kind: Kind<Spec, Status>): ParsedObject<Resource<Spec, Status>>[] {
    return this.ofType(kind).flatMap((declared) => this.parse(kind, declared) ?? []);
  }

  /** Undefined if it is of another kind, or its spec is invalid. */
  parse<Spec, Status>(
    kind: Kind<Spec, Status>,
    declared: DeclaredObject,
  ): ParsedObject<Resource<Spec, Status>> | undefined {
    if (kindOf(declared.object) !== kind) return undefined;
    if (!parsedObjects.has(declared)) parsedObjects.set(declared, parseDeclared(kind, declared));
    return parsedObjects.get(declared) as ParsedObject<Resource<Spec, Status>> | undefined;
  }
}

function parseDeclared(kind: Kind, declared: DeclaredObject): ParsedObject<Resource> | undefined {
  try {
    return { ...declared, resource: parseResource(kind, declared.object) };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function typeKey({ group, kind }: GroupKind): string {
  return `${group}/${kind}`;
}

function nameKey({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/** Defaults a reference's namespace to the namespace of `from`. */
export function withDefaultNamespace<Ref extends ObjectName>(
  ref: Ref,
  from: { metadata: { namespace?: string } },
) {
  return { ...ref, namespace: ref.namespace || from.metadata.namespace || '' };
}
