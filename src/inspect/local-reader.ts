import { join } from 'node:path';
import { defaultGates, type FeatureGates } from '../api/flux-flags/gates.ts';
import type { GitRepository } from '../api/git-repository.ts';
import type { OCIRepository } from '../api/oci-repository.ts';
import { parseQualifiedName } from '../api/spec-references.ts';
import { UNGUARDED } from '../base/address-guard.ts';
import { getOrInsert } from '../base/collections.ts';
import { canonicalJson } from '../base/digest.ts';
import { Failure, orFailure } from '../base/failure.ts';
import type { FileTree } from '../base/file-tree.ts';
import type { Mirrors } from '../base/mirrors.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../base/objects.ts';
import { withTempDir } from '../base/temp-dir.ts';
import { GitCache } from '../clients/git/cache.ts';
import { fetchRef, type RefSelector, resolveRef } from '../clients/git/refs.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { hasStatus } from '../clients/kube/errors.ts';
import type { ImageName } from '../clients/oci/name.ts';
import type { RegistryRepository } from '../clients/oci/repository.ts';
import { checkoutCommit, openLocalCommit } from '../engine/artifacts/checkout.ts';
import { imageOf, pullLayer, resolveOciRef } from '../engine/artifacts/oci.ts';
import { userIdentities } from '../engine/credentials/cloud/on-demand.ts';
import { remoteOfRepository } from '../engine/credentials/git.ts';
import {
  openRepository,
  openRepositoryAsUser,
  type RegistryContext,
  type RegistrySpec,
  userLogin,
} from '../engine/credentials/registry.ts';
import { NetworkRemoteFetcher } from '../engine/render/kustomize/network-fetcher.ts';
import { lacksCredentials } from '../engine/tenancy/shared-object.ts';
import type { ObjectId } from '../runtime/access/decide.ts';
import type { SecretData } from '../runtime/context.ts';
import { type DataOptions, dataOf, pullSecretNamesOf, secretNotFound } from '../runtime/core-kinds.ts';

/** Undefined if there is no such object. Throws `UnreadableError` if its existence is unknown. */
export type ObjectLookup = (ref: ObjectRef) => Promise<KubeObject | undefined>;

/** The object may exist, but can't be read from here. */
export class UnreadableError extends Failure {}

/** Its fix is for the user, where that of any other failed fetch is for the controller. */
export class CredentialsWithheld extends Failure {}

export function clusterLookup(kube: KubeClient): ObjectLookup {
  return (ref) =>
    kube.get(ref).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      const role = ref.namespace ? `a Role in ${ref.namespace}` : 'a ClusterRole';
      throw new UnreadableError('Forbidden', `you may not read ${formatRef(ref)}`, {
        fix: `Ask for the right to get it: ${role} with the verb get and only its name in resourceNames`,
      });
    });
}

export function unlessUnreadable(error: unknown): undefined {
  if (error instanceof UnreadableError) return undefined;
  throw error;
}

/** A copy from a TenantReport has no credentials, so advice to correct them would mislead. */
export function fetchOf<T>(
  source: Pick<KubeObject, 'apiVersion' | 'kind' | 'metadata'>,
  fetching: Promise<T>,
  fix: string,
): Promise<T> {
  return fetching.catch((error: unknown) => {
    if (!(error instanceof Failure) || error.reason === 'AccessDenied' || !lacksCredentials(source))
      throw error;
    const message = `a Grant doesn't share the credentials of ${formatRef(refOf(source))}, and without them: ${error.message}`;
    throw new CredentialsWithheld(error.reason, message, { fix });
  });
}

export interface LocalReaderOptions {
  lookup: ObjectLookup;
  /** Throws if an object in `namespace` may not use this ConfigMap or Secret. */
  checkAccess?(namespace: string, to: ObjectId): Promise<void>;
  mirrors: Mirrors;
  /** Those of the controller. */
  gates?: FeatureGates | undefined;
  signal: AbortSignal;
  /** For each request to Git or a registry. Default: one minute. */
  timeoutMs?: number;
  /** The root of the user's clone. It may hold the commits of a repository whose credentials they lack. */
  clone?: string | undefined;
}

/**
 * Reads the controller's inputs from the user's machine, with the user's permissions. If a Secret is
 * unreadable it continues without credentials, which works for public repositories.
 */
export class LocalReader {
  readonly signal: AbortSignal;
  readonly lookup: ObjectLookup;
  readonly mirrors: Mirrors;
  readonly gates: FeatureGates;
  /** The values of the Secrets that were read, to redact from output. */
  readonly secrets: Set<string>;
  readonly #options: LocalReaderOptions;
  readonly #git: GitCache;
  readonly #trees = new Map<string, Promise<FileTree>>();

  /** Fetched files are removed when `task` ends. */
  static with<T>(options: LocalReaderOptions, task: (reader: LocalReader) => Promise<T>): Promise<T> {
    return withTempDir('reach', (folder) =>
      task(new LocalReader(options, new GitCache(join(folder, 'git'), options.mirrors))),
    );
  }

  private constructor(options: LocalReaderOptions, git: GitCache, secrets = new Set<string>()) {
    this.signal = options.signal;
    this.lookup = options.lookup;
    this.mirrors = options.mirrors;
    this.gates = options.gates ?? defaultGates;
    this.secrets = secrets;
    this.#options = options;
    this.#git = git;
  }

  withLookup(lookup: ObjectLookup, checkAccess?: LocalReaderOptions['checkAccess']): LocalReader {
    return new LocalReader({ ...this.#options, lookup, checkAccess }, this.#git, this.secrets);
  }

  remotes(): NetworkRemoteFetcher {
    return new NetworkRemoteFetcher(this.#git, this.#options.mirrors);
  }

  /** The ConfigMaps and Secrets that an object in `namespace` names. With `onUnreadable`, an unreadable one is empty. */
  dataIn(namespace: string, onUnreadable?: (why: Failure) => void) {
    const sharedData = async (kind: 'ConfigMap' | 'Secret', qualifiedName: string, options?: DataOptions) => {
      const ref = { apiVersion: 'v1', kind, ...parseQualifiedName(qualifiedName, namespace) };
      await this.#options.checkAccess?.(namespace, ref);
      const data = await this.lookup(ref).then(
        (object) => object && dataOf(object, options),
        (error: unknown): SecretData => {
          if (!onUnreadable || !(error instanceof UnreadableError)) throw error;
          onUnreadable(error);
          return {};
        },
      );
      if (kind === 'Secret') conceal(...Object.values(data ?? {}).map(String));
      return data;
    };
    const secret = async (name: string): Promise<SecretData> => {
      const data = await sharedData('Secret', `${namespace}/${name}`);
      if (data) return data;
      throw secretNotFound(namespace, name);
    };
    const conceal = (...values: readonly string[]) => {
      for (const value of values) this.secrets.add(value);
    };
    return { sharedData, secret, conceal };
  }

  registryContext(namespace: string): RegistryContext {
    return {
      signal: this.signal,
      mirrors: this.#options.mirrors,
      guard: UNGUARDED,
      secret: this.dataIn(namespace).secret,
      pullSecretsOf: (name) =>
        this.lookup({ apiVersion: 'v1', kind: 'ServiceAccount', namespace, name }).then(pullSecretNamesOf),
      // The login here is the user's own, and with these fields a proxy of the spec's author could read it.
      cloudLogin: async ({ image, spec: { certSecretRef, insecure } }) => {
        if (!certSecretRef && !insecure) return userLogin(image, this);
        const field = insecure ? 'spec.insecure' : 'spec.certSecretRef';
        throw new UnreadableError('AccessDenied', `your Docker login is not used with ${field}`, {
          fix: `Remove ${field}, or name a pull Secret in spec.secretRef`,
        });
      },
    };
  }

  /** Uses the object's credentials if the user may read them, and otherwise the user's Docker login. */
  async repository(image: ImageName, spec: RegistrySpec, namespace: string): Promise<RegistryRepository> {
    const { timeoutMs } = this.#options;
    const context = this.registryContext(namespace);
    const hasCredentials = spec.secretRef || spec.serviceAccountName || spec.certSecretRef;
    const own =
      hasCredentials && (await openRepository(image, spec, context, timeoutMs).catch(unlessUnreadable));
    return own || openRepositoryAsUser(image, spec, context, timeoutMs);
  }

  /** `ref` and `ignore` default to the GitRepository's own. */
  async gitTree(
    repository: GitRepository,
    ref = repository.spec.ref ?? {},
    ignore = repository.spec.ignore,
  ): Promise<FileTree> {
    const { spec, status } = repository;
    const isOwnRef = canonicalJson(ref) === canonicalJson(spec.ref ?? {});
    const commit = ref.commit ?? (isOwnRef ? status.artifact?.revision.replace(/^.*:/, '') : undefined);
    // The user seldom has the cloud identity that the controller fetches with.
    const prefersClone = lacksCredentials(repository) || spec.provider === 'aws' || spec.provider === 'azure';
    const local = commit && prefersClone && (await this.#cloneAt(commit, ignore));
    const advice = `Run this in a clone that has ${commit ? `the commit ${commit.slice(0, 8)}` : 'its files'}`;
    return local || fetchOf(repository, this.#fetchGit(repository, ref, ignore), advice);
  }

  async #cloneAt(commit: string, ignore: string | undefined): Promise<FileTree | undefined> {
    const { clone, signal } = this.#options;
    // Only a full ID determines the files, whichever repository the clone is of.
    if (!clone || !/^[\da-f]{40,}$/.test(commit)) return undefined;
    const tree = await orFailure(async () => (await openLocalCommit(clone, commit, signal))({ ignore }));
    return tree instanceof Failure ? undefined : tree;
  }

  #fetchGit(
    { metadata, spec }: GitRepository,
    ref: RefSelector,
    ignore: string | undefined,
  ): Promise<FileTree> {
    const { mirrors, signal, timeoutMs } = this.#options;
    const limits = { signal, timeoutMs };
    return getOrInsert(
      this.#trees,
      canonicalJson([metadata.namespace, metadata.name, ref, ignore]),
      async () => {
        const { secret } = this.dataIn(metadata.namespace);
        const context = { mirrors, guard: UNGUARDED, signal, secret, identities: userIdentities } as const;
        const own = await remoteOfRepository(spec, context).catch(unlessUnreadable);
        const remote = own ?? { url: spec.url, guard: UNGUARDED };
        const resolved = await resolveRef(this.#git, remote, ref, limits);
        const { commit } = await this.#git.withClone(remote, limits, (clone) => fetchRef(clone, resolved));
        const { recurseSubmodules } = spec;
        return checkoutCommit(this.#git, remote, commit, { ...limits, ignore, recurseSubmodules });
      },
    );
  }

  /** The layer that an OCIRepository selects, at `digest` or else at its own reference. */
  async ociLayer({ metadata, spec }: OCIRepository, digest?: string) {
    const repository = await this.repository(imageOf(spec.url), spec, metadata.namespace);
    const resolved = await resolveOciRef(repository, digest ? { ref: { digest } } : spec, this.signal);
    return { ...resolved, ...(await pullLayer(repository, resolved.digest, spec, this.signal)) };
  }
}
