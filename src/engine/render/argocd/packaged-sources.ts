/** The files of a source that is a chart in a Helm repository or a registry, or an OCI artifact. */
import { gzipSync } from 'node:zlib';
import type { AddressGuard } from '../../../base/address-guard.ts';
import { abortable } from '../../../base/concurrency.ts';
import { fingerprint, sha256 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { namesIn } from '../../../base/file-tree.ts';
import { clampPath } from '../../../base/paths.ts';
import { isDigest } from '../../../clients/oci/name.ts';
import { isRange, parseTagVersion, parseVersion } from '../../../dialects/semver.ts';
import type { SecretData } from '../../../runtime/context.ts';
import { unpackTarGz } from '../../artifacts/archive.ts';
import { copyTree, MemoryTree } from '../../artifacts/memory-tree.ts';
import { CHART_LAYER, imageOf, resolveOciRef } from '../../artifacts/oci.ts';
import { openRepository, type RegistryContext } from '../../credentials/registry.ts';
import { type ChartRepository, openChartRepository } from '../helm/charts/repository.ts';
import { MIB } from '../kustomize/limits.ts';
import { SharedReads } from './shared-reads.ts';
import type { SourceFiles } from './source-files.ts';

/** How to reach one repository. All of it is part of the key of what is cached. */
export interface RepositoryAccess {
  guard: AddressGuard;
  /** `username` and `password`. */
  login?: SecretData | undefined;
  /** `ca.crt`, `tls.crt` and `tls.key`. */
  certificates?: SecretData | undefined;
  /** Allows plain HTTP to a registry. */
  insecure?: boolean;
}

export type PackageContext = Pick<RegistryContext, 'signal' | 'mirrors' | 'chartLimits'>;

/** For each request. An update waits for it, and goes on without a render. */
const TIMEOUT_MS = 20_000;
/** Every run that has an update holds its sources, and a small archive can unpack to much. */
const MAX_UNPACKED_BYTES = 32 * MIB;
const CONTENT_LAYER = /(?:\.tar(?:\+gzip)?|\.tar\.gzip)$/;

/** Each holds an index, and Argo CD keeps one for longer. */
const repositories = new SharedReads<ChartRepository>({ ttlMs: 60_000, maxSize: 16 });
const charts = new SharedReads<{ version: string; archive: Buffer }>({
  ttlMs: 60_000,
  maxSize: 32 * MIB,
  sizeOf: ({ archive }) => archive.length,
});
const trees = new SharedReads<MemoryTree>({
  ttlMs: 60_000,
  maxSize: 4 * MAX_UNPACKED_BYTES,
  sizeOf: (tree) => tree.weight,
});

/** Argo CD names a registry of charts with no scheme. */
export function withScheme(url: string): string {
  return url.includes('://') ? url : `oci://${url}`;
}

export function chartRepositoryAt(
  url: string,
  access: RepositoryAccess,
  context: PackageContext,
): ChartRepository {
  const spec = {
    ...specOf(access),
    url: withScheme(url),
    timeout: `${TIMEOUT_MS}ms`,
  };
  const key = fingerprint([spec.url, access]);
  const fetch = async (name: string, range: string) => {
    // Shared by many callers, so none may cancel it. Each request has a timeout.
    const shared = contextOf(access, { ...context, signal: new AbortController().signal });
    const repository = await repositories.get(key, context, async () => openChartRepository(spec, shared));
    try {
      const { version, download } = await repository.find(name, range);
      return { version, archive: await download() };
    } catch (error) {
      // Its index may be what failed, or be older than the version. One that timed out fails the next chart at once.
      if (!(error instanceof Failure && error.code === 'TimedOut')) repositories.forget(key);
      throw error;
    }
  };
  return {
    async find(name, range) {
      if (name !== clampPath(name)) {
        throw new Failure('InvalidChartReference', `${JSON.stringify(name)} is not the name of a chart`, {
          fix: 'Name the chart as its repository lists it',
        });
      }
      const { version, archive } = await charts.get(fingerprint([key, name, range]), context, () =>
        abortable(fetch(name, range), context.signal),
      );
      return { version, download: async () => archive };
    },
  };
}

export async function readChartSource(
  repository: ChartRepository,
  { chart, targetRevision }: { chart: string; targetRevision?: string | undefined },
  signal: AbortSignal,
): Promise<SourceFiles> {
  const { version, download } = await repository.find(chart, targetRevision || '*');
  const archive = await download();
  const id = `chart ${sha256(archive)}`;
  return { id, revision: version, tree: await trees.get(id, { signal }, () => unpackChart(archive, signal)) };
}

/** A source whose `repoURL` starts with `oci://`. Its one layer holds files, or a chart. */
export async function readOciSource(
  { repoURL, targetRevision }: { repoURL: string; targetRevision?: string | undefined },
  access: RepositoryAccess,
  context: PackageContext,
): Promise<SourceFiles> {
  const { signal } = context;
  const repository = await openRepository(
    imageOf(repoURL),
    specOf(access),
    contextOf(access, context),
    TIMEOUT_MS,
  );
  const { digest } = await resolveOciRef(repository, { ref: ociRefOf(targetRevision || 'latest') }, signal);
  const tree = await trees.get(`${repository.key} ${digest}`, context, async () => {
    const { layers } = await repository.manifest(digest, signal);
    const [layer, other] = layers.filter(({ mediaType }) => CONTENT_LAYER.test(mediaType));
    if (!layer || other) {
      throw new Failure('InvalidArchive', `${repoURL}@${digest} doesn't have exactly one layer of files`, {
        fix: 'Push the manifests as one tar archive',
      });
    }
    const blob = await repository.blob(layer, signal, MAX_UNPACKED_BYTES);
    if (layer.mediaType === CHART_LAYER) return unpackChart(blob, signal);
    return unpack(layer.mediaType.endsWith('gzip') ? blob : gzipSync(blob, { level: 0 }), signal);
  });
  return { tree, id: `oci ${digest}`, revision: digest };
}

function ociRefOf(revision: string) {
  if (isDigest(revision)) return { digest: revision };
  const isConstraint = !parseVersion(revision) && !parseTagVersion(revision) && isRange(revision);
  return isConstraint ? { semver: revision } : { tag: revision.replaceAll('+', '_') };
}

async function unpack(archive: Buffer, signal: AbortSignal): Promise<MemoryTree> {
  const check = (size: number) => {
    if (size <= MAX_UNPACKED_BYTES) return;
    throw new Failure('LimitExceeded', `the source unpacks to more than ${MAX_UNPACKED_BYTES / MIB} MiB`, {
      fix: 'Leave large files out of it',
    });
  };
  let streamed = 0;
  const tree = await unpackTarGz(archive, signal, (bytes) => {
    streamed += bytes;
    check(streamed);
  });
  // A path can imply hundreds of folders, which cost memory and no bytes of the archive.
  check(tree.weight);
  return tree;
}

/** With Chart.yaml at the root. */
async function unpackChart(archive: Buffer, signal: AbortSignal): Promise<MemoryTree> {
  const unpacked = await unpack(archive, signal);
  const folder = namesIn(unpacked, '').find((name) => unpacked.entry(`${name}/Chart.yaml`));
  if (folder === undefined) return unpacked;
  const tree = new MemoryTree();
  await copyTree(unpacked, folder, tree, '');
  return tree;
}

/** Helm's and the registry's clients read a login from the Secrets that a spec names. */
function specOf({ login, certificates, insecure }: RepositoryAccess) {
  return {
    insecure,
    secretRef: login && { name: "of Argo CD's repository" },
    certSecretRef: certificates && { name: 'certificates' },
  };
}

function contextOf(
  { guard, login, certificates }: RepositoryAccess,
  context: PackageContext,
): RegistryContext {
  return {
    ...context,
    guard,
    secret: async (name) => (name === 'certificates' ? certificates : login) ?? {},
    pullSecretsOf: async () => [],
    cloudLogin: async () => ({}),
  };
}
