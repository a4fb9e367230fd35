import type { Kind, Resource } from '../../../api/kind.ts';
import { kindOf } from '../../../api/kinds.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { groupOf, type KubeObject, labelOf, type ObjectName, refOf } from '../../../base/objects.ts';
import type { BuildRequest, PreviewBuild } from '../../../engine/render/kustomize/build.ts';
import type { EntryPoint } from './entry-points.ts';
import type { SourceFiles } from './source-files.ts';

/** An object that a build gives. */
export interface Declared {
  object: KubeObject;
  /** The file of the checkout that declares it. */
  file: string | undefined;
  build: LocalBuild;
}

/** One of our own kinds, with a valid spec. */
export interface Parsed<R> extends Declared {
  resource: R;
}

/** A build of files that the checkout holds. */
export interface LocalBuild {
  /** Absent for an entry point that no Kustomization in the checkout describes. */
  owner: Parsed<Kustomization> | undefined;
  source: SourceFiles;
  request: BuildRequest;
  outcome: PreviewBuild | Failure;
  /** What it went without. */
  gaps: { variables: string[]; remotes: string[]; encrypted: string[] };
}

export interface TypeName {
  kind: string;
  /** '' for the core group. */
  group: string;
}

export function labelOfDeclared({ object }: Declared): string {
  return labelOf(refOf(object));
}

/** Objects by type, namespace and name. The last one that is added under a name stands. */
export class Catalogue {
  readonly #byType = new Map<string, Map<string, Declared>>();

  put(declared: Declared): void {
    const { kind, apiVersion, metadata } = declared.object;
    const type = typeKey({ kind, group: groupOf(apiVersion) });
    this.#byType.set(type, (this.#byType.get(type) ?? new Map()).set(nameKey(metadata), declared));
  }

  find(type: TypeName, name: ObjectName): Declared | undefined {
    return this.#byType.get(typeKey(type))?.get(nameKey(name));
  }

  /** One for each namespace and name, valid or not. */
  named(type: TypeName): Declared[] {
    return [...(this.#byType.get(typeKey(type))?.values() ?? [])];
  }
}

const parsedObjects = new WeakMap<Declared, Parsed<Resource> | undefined>();

/** What one entry point would put into its cluster. */
export class Cluster extends Catalogue {
  readonly entryPoint: EntryPoint;
  readonly builds: LocalBuild[] = [];
  readonly declared: Declared[] = [];
  /** Kustomizations that build files which the checkout doesn't hold. */
  readonly foreign: Parsed<Kustomization>[] = [];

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

  get<Spec, Status>(kind: Kind<Spec, Status>, name: ObjectName): Parsed<Resource<Spec, Status>> | undefined {
    const declared = this.find(kind, name);
    return declared && this.parse(kind, declared);
  }

  all<Spec, Status>(kind: Kind<Spec, Status>): Parsed<Resource<Spec, Status>>[] {
    return this.named(kind).flatMap((declared) => this.parse(kind, declared) ?? []);
  }

  /** Undefined if it is of another kind, or its spec is invalid. */
  parse<Spec, Status>(
    kind: Kind<Spec, Status>,
    declared: Declared,
  ): Parsed<Resource<Spec, Status>> | undefined {
    if (kindOf(declared.object) !== kind) return undefined;
    if (!parsedObjects.has(declared)) parsedObjects.set(declared, parseDeclared(kind, declared));
    return parsedObjects.get(declared) as Parsed<Resource<Spec, Status>> | undefined;
  }
}

function parseDeclared(kind: Kind, declared: Declared): Parsed<Resource> | undefined {
  try {
    return { ...declared, resource: parseResource(kind, declared.object) };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function typeKey({ group, kind }: TypeName): string {
  return `${group}/${kind}`;
}

function nameKey({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/** The object that a reference in `from`'s spec names. */
export function referent<Ref extends ObjectName>(ref: Ref, from: { metadata: { namespace?: string } }) {
  return { ...ref, namespace: ref.namespace || from.metadata.namespace || '' };
}
