import { setMaxListeners } from 'node:events';
import { Kustomization } from '../../../api/kustomization.ts';
import { parseQualifiedName } from '../../../api/spec-references.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { keyOf } from '../../../base/objects.ts';
import { Builder, type BuildRequest, type PreviewOptions } from '../../../engine/render/kustomize/build.ts';
import {
  buildRequest,
  type KustomizationToBuild,
  rebuildWithOwnVariables,
} from '../../../engine/render/kustomize/build-request.ts';
import type { PlaceholderProvider } from '../../../engine/render/kustomize/post-build.ts';
import type { RemoteFetcher } from '../../../engine/render/kustomize/remote-address.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { DeclaredCluster, LocalBuild, MissingInputs, ParsedObject } from './cluster.ts';
import type { SourceFiles } from './source-files.ts';

/** A Kustomization that builds a renamed copy of itself would otherwise never end. */
const MAX_NESTING = 32;
const MAX_BUILDS = 20_000;
export const PARALLEL_BUILDS = 8;

type DeclaredKustomization = ParsedObject<Kustomization>;
type Buildable = { owner: DeclaredKustomization; source: SourceFiles };

export interface WalkerOptions {
  /** `skip` builds without remote bases. Undefined makes one an error, as `--no-remote-bases` does. */
  remotes: RemoteFetcher | 'skip' | undefined;
  /** The value of a variable that an unreadable ConfigMap or Secret may define. */
  placeholder: PlaceholderProvider;
  laxSubstitution?: boolean;
  signal: AbortSignal;
}

/** The options that the controller's flags decide. */
export type BuildSettings = Pick<WalkerOptions, 'remotes' | 'laxSubstitution'>;

/** Where a build's ConfigMaps and Secrets come from: the checkout, or a cluster too. */
export interface DataReader {
  /**
   * For an object that it can't read in full, a function calls `onUnreadable` and returns the keys that it
   * knows. Without `secret`, nothing is decrypted.
   */
  dataIn(
    namespace: string,
    onUnreadable: (why: Failure) => void,
  ): Pick<RunContext, 'sharedData'> & Partial<Pick<RunContext, 'secret' | 'conceal'>>;
}

/** Which of the declared Kustomizations a walk builds, and from what. */
export interface WalkScope {
  data: DataReader;
  /** Undefined leaves the Kustomization unbuilt. It is asked again after the next builds. */
  filesOf(owner: DeclaredKustomization): Promise<SourceFiles | undefined>;
  /** Whether what a Kustomization with `spec.kubeConfig` builds counts as declared in this cluster. */
  followsKubeConfig: boolean;
  /**
   * Declares what another controller would make from the objects so far, and says whether it did anything.
   * `isStuck` means that no build is left which could declare more.
   */
  generate?(isStuck: boolean): Promise<boolean>;
}

/** Builds Kustomizations on the user's machine, by the controller's rules. */
export class Walker {
  readonly #options: WalkerOptions;
  readonly #builder: Builder;

  constructor(options: WalkerOptions, builder?: Builder) {
    // Each running build listens to the signal, and Node takes more than ten listeners for a leak.
    setMaxListeners(0, options.signal);
    this.#options = options;
    this.#builder =
      builder ?? new Builder({ remotes: options.remotes === 'skip' ? undefined : options.remotes });
  }

  /** For a Walker that fetches nothing. The two share what kustomize has built. */
  with(settings: BuildSettings): Walker {
    return new Walker({ ...this.#options, ...settings }, this.#builder);
  }

  /** Builds each Kustomization that `cluster` declares and hasn't built, then those that they declare, and so on. */
  async descend(cluster: DeclaredCluster, scope: WalkScope): Promise<void> {
    const done = new Set(cluster.builds.map(({ self }) => keyOf(self.metadata)));
    const pending = () => cluster.all(Kustomization).filter(({ id }) => !done.has(keyOf(id)));
    const buildOne = async ({ owner, source }: Buildable): Promise<LocalBuild> => {
      const outcome = limitFailure(nestingOf(owner), done.size);
      if (outcome) return { self: owner.resource, owner, source, outcome, missing: nothingMissing() };
      return { ...(await this.build(owner.resource, source, scope.data)), owner };
    };
    for (;;) {
      while (await scope.generate?.(false));
      const batch = await nextBatch(pending(), cluster, scope);
      if (batch.length === 0 && !(await scope.generate?.(true))) break;
      for (const { owner } of batch) done.add(keyOf(owner.id));
      for (const build of await mapLimited(batch, PARALLEL_BUILDS, buildOne)) {
        if (build.self.spec.kubeConfig && !scope.followsKubeConfig) cluster.builds.push(build);
        else cluster.add(build);
      }
    }
    cluster.unbuilt.push(...pending());
  }

  /** A build that fails has its Failure as the outcome, so that a walk can go on. */
  async build(self: KustomizationToBuild, source: SourceFiles, reader: DataReader): Promise<LocalBuild> {
    const unreadable: MissingInputs['unreadable'] = { variables: [], keys: [] };
    const { namespace } = self.metadata;
    const { tree } = source;
    const { sharedData, conceal } = reader.dataIn(namespace, (why) => unreadable.variables.push(why));
    const { secret } = reader.dataIn(namespace, (why) => unreadable.keys.push(why));
    const data = { sharedData, secret: secret ?? (async () => ({})) };
    let missing = nothingMissing();
    const render = async (request: BuildRequest) => {
      missing = { ...nothingMissing(), unreadable };
      return {
        ...(await this.#render(
          { ...request, laxSubstitution: this.#options.laxSubstitution },
          missing,
          secret !== undefined,
        )),
        missing,
      };
    };
    try {
      const request = await buildRequest(self.spec, tree, data);
      const first = await render(request);
      const built = self.spec.kubeConfig
        ? first
        : await rebuildWithOwnVariables(first, self, request, { ...data, concealContent: conceal }, render);
      // The first build stands in for a second one that fails, but not for one that was cut short.
      this.#options.signal.throwIfAborted();
      return { self, owner: undefined, source, outcome: built, missing: built.missing };
    } catch (error) {
      // A missing program is no fault of one build, so it ends the walk.
      if (!(error instanceof Failure) || error.reason === 'MissingTool') throw error;
      return { self, owner: undefined, source, outcome: error, missing };
    }
  }

  async #render(request: BuildRequest, missing: MissingInputs, hasKeys: boolean) {
    const { remotes, placeholder, signal } = this.#options;
    const { variables, keys } = missing.unreadable;
    if (hasKeys && remotes !== 'skip' && variables.length + keys.length === 0) {
      const built = await orFailure(() => this.#builder.build(request, signal));
      if (!(built instanceof Failure)) return { ...built, files: [] };
      if (built.code !== 'KeysElsewhere') throw built;
      keys.push(built);
    }

    const skip = async (url: string) => void missing.remotes.push(url);
    const unknown = (name: string) => {
      missing.variables.push(name);
      return placeholder(name);
    };
    const preview: PreviewOptions = {
      placeholder: variables.length > 0 ? unknown : undefined,
      remotes: remotes === 'skip' ? { file: skip, repository: ({ url }) => skip(url) } : remotes,
      onEncrypted: (file) => void missing.encrypted.push(file),
      onEditLeftOut: remotes === 'skip' ? (object) => void missing.remoteObjects.push(object) : undefined,
    };
    return this.#builder.preview(request, preview, signal);
  }
}

function nothingMissing(): MissingInputs {
  return {
    variables: [],
    remotes: [],
    remoteObjects: [],
    encrypted: [],
    unreadable: { variables: [], keys: [] },
  };
}

function limitFailure(nesting: number, buildCount: number): Failure | undefined {
  const fix = 'Look for one that builds the folder it is declared in, under a new name';
  if (nesting > MAX_NESTING)
    return new Failure('BuildFailed', `there are over ${MAX_NESTING} levels of Kustomizations`, { fix });
  if (buildCount <= MAX_BUILDS) return undefined;
  return new Failure('BuildFailed', `one entry point leads to over ${MAX_BUILDS} Kustomizations`, {
    fix: `${fix}, or give entry points further down with --path`,
  });
}

function nestingOf({ build }: DeclaredKustomization): number {
  return build.owner ? nestingOf(build.owner) + 1 : 1;
}

/** Kustomizations with all their inputs go first, since they may declare the inputs of the rest. */
async function nextBatch(
  pending: readonly DeclaredKustomization[],
  cluster: DeclaredCluster,
  scope: WalkScope,
) {
  const buildable: Buildable[] = [];
  for (const owner of pending) {
    const source = await scope.filesOf(owner);
    if (source) buildable.push({ owner, source });
  }
  const complete = buildable.filter(({ owner }) => !awaitsConfigMap(owner.resource, cluster));
  if (complete.length > 0) return complete;
  const names = new Set(buildable.map(({ owner }) => owner.id.name));
  const independent = buildable.filter(
    ({ owner }) => !owner.resource.spec.dependsOn?.some(({ name }) => names.has(name)),
  );
  return independent.length > 0 ? independent : buildable;
}

function awaitsConfigMap({ metadata, spec }: Kustomization, cluster: DeclaredCluster): boolean {
  return (spec.postBuild?.substituteFrom ?? []).some(
    ({ kind, name }) =>
      kind === 'ConfigMap' &&
      !cluster.find({ group: '', kind }, parseQualifiedName(name, metadata.namespace)),
  );
}
