/** Finds a checkout's Applications: in what is applied by hand or by Flux, then in what those deploy, and so on. */
import { posix } from 'node:path';
import { Application, ApplicationSet } from '../../../api/application.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure, orFailure, unlessInvalid } from '../../../base/failure.ts';
import { inNamespace, type KubeObject } from '../../../base/objects.ts';
import { isWithin } from '../../../base/paths.ts';
import { parseApplication } from '../../../engine/argocd/application.ts';
import { parentOf } from '../../../engine/artifacts/memory-tree.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { isKustomizationFile } from '../walk/entry-points.ts';
import { PARALLEL_BUILDS } from '../walk/walker.ts';
import {
  type ArgoObject,
  asStored,
  imageListFieldOf,
  isOfType,
  isRelevant,
  type Origin,
  type OriginFault,
} from './argo-object.ts';
import { mayRenderInCluster } from './argo-sources.ts';
import { type OriginContext, Origins } from './origins.ts';
import { gitReferencesIn } from './own-repository.ts';
import { hasImageListKey } from './survey.ts';

/** A chart that deploys a renamed copy of its own Application would otherwise never end. */
const MAX_NESTING = 16;
const MAX_OBJECTS = 20_000;

export interface Discovered {
  /** One for each declaration, even if several roots lead to it. */
  objects: ArgoObject[];
  faults: OriginFault[];
  /** Whether an object is declared in one of these folders, or by something that is. */
  filterWithin(folders: readonly string[]): (declared: Pick<ArgoObject, 'origin'>) => boolean;
}

export async function discover(
  context: OriginContext,
  indexes: readonly CheckoutIndex[],
): Promise<Discovered> {
  const discovery = new Discovery(context);
  const origins = new Origins(context);
  const { files, kustomizations, charts } = context.survey.roots();
  for (const [origin, objects] of origins.ofFlux(indexes)) await discovery.declare(origin, objects);
  // What an Application deploys is no root, so each kind of root waits for the Applications of the one before.
  await discovery.visit(files.map((file) => origins.ofFile(file)));
  await discovery.visit(kustomizations.map((folder) => origins.ofKustomization(folder)));
  await discovery.visit(charts.map((folder) => origins.ofChart(folder)));
  return discovery.result();
}

/** Equal for the same declaration, whichever way it was found. */
function identityOf({ object: { kind, metadata, spec } }: ArgoObject): string {
  return canonicalJson([
    kind,
    metadata.namespace,
    metadata.name,
    metadata.labels,
    metadata.annotations,
    spec,
  ]);
}

class Discovery {
  readonly #context: OriginContext;
  readonly #origins: Origins;
  readonly #objects: ArgoObject[] = [];
  readonly #faults: OriginFault[] = [];
  readonly #visited = new Set<string>();
  /** The files and folders whose objects a parent or Flux applies. */
  readonly #applied = new Set<string>();

  constructor(context: OriginContext) {
    this.#context = context;
    this.#origins = new Origins(context);
  }

  async visit(origins: readonly Origin[], nesting = 0): Promise<void> {
    const pending = origins.filter((origin) => !this.#isAppliedByOther(origin));
    const outcomes = await mapLimited(pending, PARALLEL_BUILDS, async (origin) => ({
      origin,
      objects: await orFailure(() => origin.produce(this.#context.workingTree)),
    }));
    // A source can be told to be this checkout only beside the sources of all the others.
    for (const { objects } of outcomes)
      if (!(objects instanceof Failure)) this.#context.repository.learn(objects.flatMap(gitReferencesIn));
    for (const { origin, objects } of outcomes) {
      if (!(objects instanceof Failure)) await this.declare(origin, objects, nesting);
      else if (objects.reason === 'MissingTool') throw objects;
      else this.#fail(origin, objects, !origin.isGuess && !mayRenderInCluster(objects));
    }
  }

  async declare(origin: Origin, objects: readonly KubeObject[], nesting = 0): Promise<void> {
    const declared = objects.filter(isRelevant).map((written) => {
      const object = inNamespace(asStored(written), this.#namespaceFor(written, origin));
      return { id: objectIdOf(object), object, written, origin };
    });
    this.#objects.push(...declared);
    await this.#recordApplied(origin, declared);
    this.#context.repository.learn(objects.flatMap(gitReferencesIn));
    const children: Origin[] = [];
    for (const parent of declared) {
      if (this.#visited.size === this.#visited.add(identityOf(parent)).size) continue;
      if (isOfType(parent.object, ApplicationSet)) children.push(this.#origins.ofApplicationSet(parent));
      else if (isOfType(parent.object, Application)) children.push(...this.#origins.ofSources(parent));
    }
    if (nesting < MAX_NESTING && this.#objects.length <= MAX_OBJECTS)
      return this.visit(children, nesting + 1);
    const message = `there are over ${MAX_NESTING} levels of Applications, or ${MAX_OBJECTS} in all`;
    const fix = 'Look for one that deploys a renamed copy of itself';
    for (const child of children) this.#fail(child, new Failure('BuildFailed', message, { fix }), true);
  }

  result(): Discovered {
    const isKept = (origin: Origin) => !this.#isAppliedByOther(origin);
    const distinct = new Map<string, ArgoObject>();
    for (const declared of this.#objects.filter(({ origin }) => isKept(origin))) {
      // Two clusters' folders may hold equal copies, and each is then a declaration of its own.
      const key = JSON.stringify([
        identityOf(declared),
        declared.origin.parent ? declared.origin.folder : declared.origin.files[0],
      ]);
      if (!distinct.has(key)) distinct.set(key, declared);
    }
    return {
      objects: [...distinct.values()],
      faults: [...this.#faults.filter(({ origin }) => isKept(origin)), ...this.#unusedImageLists()],
      filterWithin: (folders) => this.#filterWithin(folders),
    };
  }

  /** Something that isn't built here may make Applications from them, as Terraform or a HelmRelease can. */
  #unusedImageLists(): OriginFault[] {
    const users = this.#objects.filter(({ written }) => imageListFieldOf(written));
    const origins = new Set([...users, ...this.#faults].map(({ origin }) => origin));
    const used = new Set([...origins].flatMap(({ files }) => files));
    const failure = new Failure('NotRendered', 'nothing that is built here has its image-list');
    return [...this.#context.survey.declaring]
      .filter(([file, text]) => !used.has(file) && hasImageListKey(text))
      .map(([file]) => ({ origin: this.#origins.ofFile(file), failure, isCertain: false }));
  }

  #filterWithin(folders: readonly string[]): (declared: Pick<ArgoObject, 'origin'>) => boolean {
    const isInside = ({ folder, files, parent }: Origin) =>
      folders.some((path) => isWithin(folder, path) || (!parent && files[0] === path));
    const reached = new Set<string>();
    const isReached = ({ origin }: Pick<ArgoObject, 'origin'>) =>
      isInside(origin) || (origin.parent !== undefined && reached.has(identityOf(origin.parent)));
    for (let size = -1; size < reached.size; ) {
      size = reached.size;
      for (const declared of this.#objects) if (isReached(declared)) reached.add(identityOf(declared));
    }
    return isReached;
  }

  #namespaceFor({ kind }: KubeObject, { parent }: Origin): string | undefined {
    if (kind === 'Namespace') return undefined;
    const app = parent && unlessInvalid(() => parseApplication(parent.object));
    return app?.destination?.namespace || this.#context.argoNamespace;
  }

  /** A folder's source may read only some of its files, so a file counts only if one of its objects came out. */
  async #recordApplied({ builds = [] }: Origin, declared: readonly ArgoObject[]): Promise<void> {
    const { checkout, survey } = this.#context;
    const names = new Set(declared.map(({ id }) => `${id.kind}/${id.name}`));
    for (const file of builds) {
      if (isKustomizationFile(file) || posix.basename(file) === 'Chart.yaml')
        this.#applied.add(parentOf(file));
      const documents = survey.declaring.has(file)
        ? (await checkout.documentsOf(file)).filter(isRelevant)
        : [];
      if (documents.some(({ kind, metadata }) => names.has(`${kind}/${metadata.name}`)))
        this.#applied.add(file);
    }
  }

  #isAppliedByOther({ root }: Origin): boolean {
    return root !== undefined && this.#applied.has(root);
  }

  #fail(origin: Origin, failure: Failure, isCertain: boolean): void {
    this.#faults.push({ origin, failure, isCertain });
  }
}
