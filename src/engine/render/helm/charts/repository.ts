import { defaultChartLimits } from '../../../../api/flux-flags/flags.ts';
import type { HelmRepository } from '../../../../api/helm-repository.ts';
import { Failure } from '../../../../base/failure.ts';
import { basicAuth, type HttpRequest, httpRequest, httpRequestOk } from '../../../../clients/http/client.ts';
import { statusFailure } from '../../../../clients/http/response.ts';
import { parseRepository } from '../../../../clients/oci/name.ts';
import type { RegistryRepository } from '../../../../clients/oci/repository.ts';
import { parseDuration } from '../../../../dialects/duration.ts';
import { isRange, parseStrictVersion, parseTagVersion } from '../../../../dialects/semver.ts';
import { computeDigest } from '../../../artifacts/digest.ts';
import { CHART_LAYER } from '../../../artifacts/oci.ts';
import { connectionFrom } from '../../../credentials/connection.ts';
import { openRepository, type RegistryContext } from '../../../credentials/registry.ts';
import { type ChartVersion, chartVersionsOf, chooseChartVersion, condenseIndex } from './chart-index.ts';

const CHART_LAYERS = [CHART_LAYER, 'application/tar+gzip'];

/** A dependency that no HelmRepository describes has only a URL. */
export type ChartRepositorySpec = Pick<HelmRepository['spec'], 'url'> & Partial<HelmRepository['spec']>;

export interface FoundChart {
  version: string;
  /** Where it is, if the repository is a registry. */
  image?: { repository: RegistryRepository; tag: string };
  /** `manifest` is the digest to download in place of the image's tag. */
  download(manifest?: string): Promise<Buffer>;
}

export interface ChartRepository {
  /** The chart's best version for a range. */
  find(chart: string, range: string): Promise<FoundChart>;
}

interface RepositoryOptions {
  /** For a caller that holds the index already. */
  versionsInIndex?: (chart: string) => Promise<ChartVersion[]>;
  /** Hears of a download that doesn't have the digest which the index lists. */
  onStaleDigest?(message: string): void;
}

export function openChartRepository(
  spec: ChartRepositorySpec,
  context: RegistryContext,
  { versionsInIndex, onStaleDigest }: RepositoryOptions = {},
): ChartRepository {
  if (spec.url.startsWith('oci://')) return registryRepository(spec, context);
  let index: Promise<Buffer> | undefined;
  const fetchVersions = async (chart: string) => {
    index ??= fetchIndex(spec, context).then(({ body }) => condenseIndex(body));
    return chartVersionsOf(await index, chart);
  };
  return {
    async find(chart, range) {
      const entry = await choose(await (versionsInIndex ?? fetchVersions)(chart), chart, range, spec);
      const download = async () => {
        const [url = ''] = entry.urls;
        if (url.startsWith('oci://')) return downloadListedImage(url, entry, spec, context);
        const archive = await downloadListed(url, spec, context);
        const stale = await staleDigestNotice(archive, chart, entry);
        if (stale) onStaleDigest?.(stale);
        return archive;
      };
      return { version: entry.version, download };
    },
  };
}

function limitsOf({ chartLimits = defaultChartLimits }: RegistryContext) {
  return chartLimits;
}

/** The URL without credentials or trailing slashes. */
export function sanitizedUrl(url: string): string {
  return url.replace(/(?<=:\/\/)[^/]*@/, '').replace(/(?<!\/)\/+$/, '');
}

async function choose(versions: ChartVersion[], chart: string, range: string, { url }: ChartRepositorySpec) {
  const entry = await chooseChartVersion(versions, range);
  if (entry) return entry;
  const [problem, fix] =
    versions.length === 0
      ? [`no chart named ${JSON.stringify(chart)}`, "Correct the chart's name"]
      : [
          `no version of ${chart} in ${JSON.stringify(range)}`,
          'Publish one, or change the range of versions',
        ];
  throw new Failure('InvalidChartReference', `${sanitizedUrl(url)} has ${problem}`, { fix });
}

/** With the `etag` of an earlier answer, the status may be 304. */
export async function fetchIndex(spec: ChartRepositorySpec, context: RegistryContext, etag?: string) {
  const response = await httpRequest({
    ...(await requestFor('index.yaml', spec, context)),
    headers: etag ? { 'if-none-match': etag } : undefined,
    maxBytes: limitsOf(context).indexBytes,
  });
  if (response.ok || (etag && response.status === 304)) return response;
  throw statusFailure(response);
}

async function downloadListed(url: string, spec: ChartRepositorySpec, context: RegistryContext) {
  const { body } = await httpRequestOk({
    ...(await requestFor(url, spec, context)),
    maxBytes: limitsOf(context).archiveBytes,
  });
  return body;
}

/** As in Helm, such a chart is used: the index's digest goes stale when a version is uploaded again. */
async function staleDigestNotice(archive: Buffer, chart: string, { version, digest = '' }: ChartVersion) {
  const [, listed] = /^(?:sha256:)?([\da-f]{64})$/.exec(digest.toLowerCase()) ?? [];
  const actual = await computeDigest(archive);
  if (!listed || actual === `sha256:${listed}`) return undefined;
  return `the chart ${chart} ${version} has the digest ${actual}, but the index lists sha256:${listed}. It is used anyway, as by Helm. Ask the repository's owner to regenerate the index`;
}

/** An index may point to an OCI registry, which gets the repository's password only with `passCredentials`. */
async function downloadListedImage(
  url: string,
  entry: ChartVersion,
  spec: ChartRepositorySpec,
  context: RegistryContext,
) {
  const [, folder = '', chart = '', tag] = /^(.*)\/([^/:]+)(?::([^/]+))?$/.exec(url) ?? [];
  const { timeout, passCredentials, secretRef } = spec;
  const registrySpec = { url: folder, timeout, ...(passCredentials && { secretRef }) };
  const registry = registryRepository(registrySpec, context);
  return (await registry.find(chart, tag?.replaceAll('_', '+') ?? entry.version)).download();
}

async function requestFor(
  address: string,
  spec: ChartRepositorySpec,
  context: RegistryContext,
): Promise<HttpRequest> {
  const url = resolve(address, spec.url);
  const secret = spec.secretRef && (await context.secret(spec.secretRef.name));
  const [username, password] = [secret?.username?.toString(), secret?.password?.toString()];
  if (!username !== !password) {
    const message = 'the Secret of secretRef has only one of username and password';
    throw new Failure('AuthenticationFailed', message, { fix: 'Give it both' });
  }
  // Flux still reads certificates from secretRef where there is no certSecretRef.
  const legacyCert = secret?.caFile || secret?.certFile ? secret : undefined;
  const cert = spec.certSecretRef ? await context.secret(spec.certSecretRef.name) : legacyCert;
  const trusted = spec.passCredentials || url.origin === new URL(spec.url).origin;
  return {
    ...context.mirrors.routeListed(url.href, resolve('index.yaml', spec.url).href, context.guard),
    credentials:
      trusted && username && password ? { authorization: basicAuth(username, password) } : undefined,
    connection: connectionFrom({ cert }),
    timeoutMs: timeoutOf(spec),
    signal: context.signal,
  };
}

/** As in Helm, the repository's URL is treated as a folder, and relative URLs inherit its query. */
function resolve(address: string, repositoryUrl: string): URL {
  if (!address || !URL.canParse(address, repositoryUrl)) {
    const message = `${JSON.stringify(address)} in ${sanitizedUrl(repositoryUrl)} is not a URL`;
    throw new Failure('URLInvalid', message, { fix: "Correct the repository's URL, or its index" });
  }
  if (URL.canParse(address)) return new URL(address);
  const base = new URL(repositoryUrl);
  base.pathname = base.pathname.replace(/\/*$/, '/');
  const url = new URL(address, base);
  if (url.origin === base.origin) url.search ||= base.search;
  return url;
}

function registryRepository(spec: ChartRepositorySpec, context: RegistryContext): ChartRepository {
  const { signal } = context;
  return {
    async find(chart, range) {
      const image = parseRepository(`${sanitizedUrl(spec.url).slice('oci://'.length)}/${chart}`);
      const repository = await openRepository(image, spec, context, timeoutOf(spec));
      const version = parseTagVersion(range)
        ? range
        : await chooseTag(await repository.tags(signal), chart, range, spec);
      const tag = version.replaceAll('+', '_');
      const download = async (manifest = tag) => {
        const { layers } = await repository.manifest(manifest, signal);
        const layer = layers.find(({ mediaType }) => CHART_LAYERS.includes(mediaType));
        if (layer) return repository.blob(layer, signal, limitsOf(context).archiveBytes);
        throw new Failure('ChartPullError', `${image.name}:${version} is not a chart`, {
          fix: 'Push it with helm push',
        });
      };
      return { version, image: { repository, tag }, download };
    },
  };
}

/**
 * Flux sees only the tags that Helm lists, so one such as `v1.2.0` is taken only where Flux would find none. Of equal
 * versions, Flux takes a registry's first and an index's last, so the order is reversed.
 */
async function chooseTag(tags: readonly string[], chart: string, range: string, spec: ChartRepositorySpec) {
  if (tags.includes(range) && !isRange(range)) return range;
  // A tag can't hold a plus, so Helm pushes build metadata after an underscore.
  const all = tags.map((tag) => ({ version: tag.replaceAll('_', '+'), urls: [] })).reverse();
  const listed = all.filter(({ version }) => parseStrictVersion(version));
  return ((await chooseChartVersion(listed, range)) ?? (await choose(all, chart, range, spec))).version;
}

function timeoutOf({ timeout = '60s' }: ChartRepositorySpec): number {
  return parseDuration(timeout);
}
