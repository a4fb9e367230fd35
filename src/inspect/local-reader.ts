import { join } from 'node:path';
import type { GitRepository } from '../api/git-repository.ts';
import type { OCIRepository } from '../api/oci-repository.ts';
import { parseQualifiedName } from '../api/spec-references.ts';
import { UNGUARDED } from '../base/address-guard.ts';
import { getOrInsert } from '../base/collections.ts';
import { canonicalJson } from '../base/digest.ts';
import { Failure } from '../base/failure.ts';
import type { FileTree } from '../base/file-tree.ts';
import type { Mirrors } from '../base/mirrors.ts';
import { formatRef, type KubeObject, type ObjectRef } from '../base/objects.ts';
import { withTempDir } from '../base/temp-dir.ts';
import { GitCache } from '../clients/git/cache.ts';
import { fetchRef, resolveRef } from '../clients/git/refs.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { hasStatus } from '../clients/kube/errors.ts';
import type { ImageName } from '../clients/oci/name.ts';
import type { RegistryRepository } from '../clients/oci/repository.ts';
import { checkoutCommit } from '../engine/artifacts/checkout.ts';
import { imageOf, pullLayer, resolveOciRef } from '../engine/artifacts/oci.ts';
import { remoteOfRepository } from '../engine/credentials/git.ts';
import {
  openRepository,
  openRepositoryAsUser,
  type RegistryContext,
  type RegistrySpec,
} from '../engine/credentials/registry.ts';
import { NetworkRemoteFetcher } from '../engine/render/kustomize/network-fetcher.ts';
import type { SecretData } from '../runtime/context.ts';
import { type DataOptions, dataOf, pullSecretNamesOf, secretNotFound } from '../runtime/core-kinds.ts';

/** Undefined if there is no such object. Throws `UnreadableError` if its existence is unknown. */
export type ObjectLookup = (ref: ObjectRef) => Promise<KubeObject | undefined>;

/** The object may exist, but can't be read from here. */
export class UnreadableError extends Failure {}

export function clusterLookup(kube: KubeClient): ObjectLookup {
  return (ref) =>
    kube.get(ref).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      throw new UnreadableError('Forbidden', `you may not read ${formatRef(ref)}`, {
        fix: 'Ask for the right to get it',
      });
    });
}

export function unlessUnreadable(error: unknown): undefined {
  if (error instanceof UnreadableError) return undefined;
  throw error;
}

export interface LocalReaderOptions {
  lookup: ObjectLookup;
  mirrors: Mirrors;
  signal: AbortSignal;
  /** For each request to Git or a registry. Default: one minute. */
  timeoutMs?: number;
}

/**
 * Reads the controller's inputs from the user's machine, with the user's permissions. If a Secret is
 * unreadable it continues without credentials, which works for public repositories.
 */
export class LocalReader {
  readonly signal: AbortSignal;
  readonly lookup: ObjectLookup;
  readonly mirrors: Mirrors;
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
    this.secrets = secrets;
    this.#options = options;
    this.#git = git;
  }

  withLookup(lookup: ObjectLookup): LocalReader {
    return new LocalReader({ ...this.#options, lookup }, this.#git, this.secrets);
  }

  remotes(): NetworkRemoteFetcher {
    return new NetworkRemoteFetcher(this.#git, this.#options.mirrors);
  }

  /** The ConfigMaps and Secrets that an object in `namespace` names. With `onUnreadable`, an unreadable one is empty. */
  dataIn(namespace: string, onUnreadable?: (why: Failure) => void) {
    const sharedData = async (kind: 'ConfigMap' | 'Secret', qualifiedName: string, options?: DataOptions) => {
      const ref = { apiVersion: 'v1', kind, ...parseQualifiedName(qualifiedName, namespace) };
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
      // The identity here is the user's own, and with these fields a proxy of the spec's author could read its token.
      requireCloudIdentityAccess({ certSecretRef, insecure }) {
        if (!certSecretRef && !insecure) return;
        const field = insecure ? 'spec.insecure' : 'spec.certSecretRef';
        throw new UnreadableError('AccessDenied', `your cloud identity is not used with ${field}`, {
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
  gitTree({ metadata, spec }: GitRepository, ref = spec.ref ?? {}, ignore = spec.ignore): Promise<FileTree> {
    const { mirrors, signal, timeoutMs } = this.#options;
    const limits = { signal, timeoutMs };
    return getOrInsert(
      this.#trees,
      canonicalJson([metadata.namespace, metadata.name, ref, ignore]),
      async () => {
        const { secret } = this.dataIn(metadata.namespace);
        const own = await remoteOfRepository(spec, secret, { mirrors, guard: UNGUARDED, signal }).catch(
          unlessUnreadable,
        );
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
