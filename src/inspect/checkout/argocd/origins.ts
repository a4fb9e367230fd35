/** Each way in which a checkout declares Applications. */
import { Application, ApplicationSet } from '../../../api/application.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure, orFailure, unlessInvalid } from '../../../base/failure.ts';
import { stringifyJson } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { normalizePath } from '../../../base/paths.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { type ArgoApp, type ArgoSource, parseApplication } from '../../../engine/argocd/application.ts';
import { parentOf } from '../../../engine/artifacts/memory-tree.ts';
import { renderSource } from '../../../engine/render/argocd/render-source.ts';
import { deploysNothing, resolveSource } from '../../../engine/render/argocd/resolve-source.ts';
import type { SourceFiles, SourceReader } from '../../../engine/render/argocd/source-files.ts';
import { itemsOf } from '../../../engine/render/helm/manifest.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { DeclaredCluster, type LocalBuild } from '../walk/cluster.ts';
import { declaredData } from '../walk/declared-data.ts';
import { filesReadBy } from '../walk/locate.ts';
import { wholeCheckout } from '../walk/source-files.ts';
import type { Walker } from '../walk/walker.ts';
import { expandApplicationSet } from './application-set/expand.ts';
import { type ArgoObject, asStored, hasUnknownPart, isRelevant, type Origin } from './argo-object.ts';
import { type ArgoSources, mayRenderInCluster } from './argo-sources.ts';
import type { OwnRepository } from './own-repository.ts';
import { mayDeclare, type Survey } from './survey.ts';

export interface OriginContext {
  checkout: Checkout;
  workingTree: SourceFiles;
  survey: Survey;
  repository: OwnRepository;
  sources: ArgoSources;
  walker: Walker;
  argoNamespace: string;
}

export class Origins {
  readonly #context: OriginContext;

  constructor(context: OriginContext) {
    this.#context = context;
  }

  ofFile(file: string): Origin {
    return {
      root: file,
      folder: parentOf(file),
      files: [file],
      isGuess: isTemplate(this.#context.survey.declaring.get(file) ?? ''),
      produce: async ({ tree }) =>
        parseYamlDocuments(await tree.read(file), file)
          .flatMap(itemsOf)
          .filter(isRelevant),
    };
  }

  ofKustomization(folder: string): Origin {
    const origin = this.#ofFolder(folder, { kustomize: {} });
    if (!this.#context.survey.leadsToFlux(folder)) return origin;
    // Flux lets a kustomization read more files than Argo CD does, and its own walk reports a failure.
    return { ...origin, isGuess: true, produce: (checkout) => this.#kustomize(folder, checkout) };
  }

  /** Whatever installs it may give it other values. */
  ofChart(folder: string): Origin {
    return { ...this.#ofFolder(folder, { helm: {} }), isGuess: true };
  }

  #ofFolder(folder: string, block: object): Origin {
    const { survey, argoNamespace } = this.#context;
    const app = parseApplication({
      ...Application,
      metadata: { name: 'release', namespace: argoNamespace },
      spec: { source: { path: folder, ...block }, destination: { namespace: argoNamespace } },
    });
    const [source] = app.sources;
    return {
      root: folder,
      folder,
      files: survey.filesOf(folder),
      produce: async (checkout) => (source ? this.#render(app, source, checkout, async () => checkout) : []),
    };
  }

  /** The sources that may hold Applications: by their files in this checkout, or by the values that they are given. */
  ofSources(parent: ArgoObject): Origin[] {
    const { survey, sources } = this.#context;
    const app = unlessInvalid(() => parseApplication(parent.object));
    return (app?.sources ?? []).flatMap((source) => {
      if (!app || deploysNothing(source) || hasUnknownPart(source.path)) return [];
      const isLocal = sources.isLocal(source);
      const folder = isLocal ? normalizePath(source.path ?? '') : undefined;
      const own = folder === undefined ? [] : survey.filesOf(folder);
      const files = [...new Set([...this.#valueFilesOf(app, source), ...own])];
      const hasInline = mayDeclare(stringifyJson(source.helm ?? {}));
      if (!hasInline && !files.some((file) => survey.declaring.has(file))) return [];
      return {
        folder: folder ?? parent.origin.folder,
        files: hasInline ? [...files, ...parent.origin.files] : files,
        parent,
        builds: own,
        at: source.at,
        isGuess: hasUnknownPart(source),
        produce: (checkout: SourceFiles) => this.#render(app, source, checkout, sources.readerOf(checkout)),
      };
    });
  }

  async #render(
    app: ArgoApp,
    source: ArgoSource,
    checkout: SourceFiles,
    read: SourceReader,
  ): Promise<KubeObject[]> {
    const target = this.#context.sources.targetOf(app);
    const objects = await orFailure(() => renderSource(target, source, read));
    if (!(objects instanceof Failure)) return objects;
    // Argo CD's own folder usually has its manifests as a remote base, beside the first Applications.
    const hasOptions = Object.keys(source.kustomize ?? {}).length > 0;
    if (hasOptions || !mayRenderInCluster(objects)) throw objects;
    const { type, folder } = await resolveSource(target, source, read);
    const partial = type === 'Kustomize' && (await orFailure(() => this.#kustomize(folder, checkout)));
    if (!partial || partial instanceof Failure) throw objects;
    return partial;
  }

  ofApplicationSet(parent: ArgoObject): Origin {
    const { repository } = this.#context;
    const origin: Origin = {
      folder: parent.origin.folder,
      files: [...parent.origin.files],
      parent,
      at: ['spec', 'generators'],
      // Fairlead lacks some of the functions of Argo CD's templates.
      isGuess: true,
      async produce(checkout) {
        const written = await parent.origin.produce(checkout);
        const isSet = ({ kind, metadata }: KubeObject) =>
          kind === parent.id.kind && metadata.name === parent.id.name;
        const set = {
          ...parent.object,
          spec: asStored(written.filter(isRelevant).find(isSet) ?? parent.object).spec,
        };
        const { applications, files } = await expandApplicationSet(set, (url, revision) =>
          repository.holds(url, revision) ? checkout.tree : undefined,
        );
        origin.files = [...new Set([...origin.files, ...files])];
        return applications;
      },
    };
    return origin;
  }

  /** With the objects that the walk has built already. A guessed folder that no Kustomization applies is left out. */
  *ofFlux(indexes: readonly CheckoutIndex[]): Generator<[Origin, KubeObject[]]> {
    for (const { cluster } of indexes) {
      for (const [build, declared] of groupBy(cluster.declared, (one) => one.build)) {
        const objects = declared.map(({ object }) => object).filter(isRelevant);
        if (!build.owner || objects.length === 0) continue;
        const produce = (checkout: SourceFiles) => this.#build(build.self, checkout, cluster);
        const folder = cluster.entryPoint.path;
        const files = filesReadBy(build);
        yield [{ folder, files, builds: files, kustomization: build.owner, produce }, objects];
      }
    }
  }

  /** Unlike Argo CD's render, this goes on without remote bases. */
  #kustomize(path: string, checkout: SourceFiles): Promise<KubeObject[]> {
    const self = {
      metadata: { name: '', namespace: '' },
      spec: { path, decryption: { provider: 'sops' as const } },
    };
    return this.#build(self, checkout, new DeclaredCluster({ path, bootstrapped: false }));
  }

  async #build(self: LocalBuild['self'], { tree }: SourceFiles, cluster: DeclaredCluster) {
    const { outcome } = await this.#context.walker.build(self, wholeCheckout(tree), declaredData(cluster));
    if (!(outcome instanceof Failure)) return [...outcome.objects];
    throw outcome;
  }

  /** Only to tell what a source may read, so globs and variables are left as they are. */
  #valueFilesOf(app: ArgoApp, source: ArgoSource): string[] {
    const { helm, path } = source;
    const { sources } = this.#context;
    return (helm?.valueFiles ?? []).flatMap((entry) => {
      const [, ref, file = entry] = /^\$([^/]+)(\/.*)$/.exec(entry) ?? [];
      const isHere = ref
        ? app.sources.some((one) => one.ref === ref && sources.isLocal(one))
        : sources.isLocal(source);
      const resolved = normalizePath(file, file.startsWith('/') ? '' : path);
      return isHere && this.#context.checkout.yamlFiles.entry(resolved)?.type === 'file' ? resolved : [];
    });
  }
}

/** Whether a file that is no YAML may be meant for another tool. An ApplicationSet's own braces need quotes. */
function isTemplate(text: string): boolean {
  return (
    /^\s*(?:\{[{%]|[%$]\{)/m.test(text) || (/[:-] +\{\{/.test(text) && !text.includes(ApplicationSet.kind))
  );
}
