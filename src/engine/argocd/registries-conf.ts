import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { groupBy } from '../../base/collections.ts';
import { Failure, withSubject } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { isRecord } from '../../base/json.ts';
import { ecrRegionOf, isAzureRegistry, isGoogleRegistry } from '../../clients/cloud/hosts.ts';
import { canonicalImageName, canonicalRegistry, DOCKER_HUB, type ImageName } from '../../clients/oci/name.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import type { CloudProvider } from '../credentials/cloud/logins.ts';
import { isCertificate } from '../credentials/connection.ts';
import { parseCredentialSource } from './credential-source.ts';

const patterns = z.union([z.string(), z.array(z.string())]).optional();

const keys = z.strictObject({
  name: z.string().min(1),
  api_url: z.url({ protocol: /^https?$/ }),
  prefix: z
    .string()
    .refine((text) => !text.includes('://'), 'is the start of an image name, with no scheme')
    .optional(),
  default: z.boolean().optional(),
  defaultns: z.string().optional(),
  credentials: z.string().optional(),
  provider: z.enum(['aws', 'azure', 'gcp']).optional(),
  namespaces: patterns,
  projects: patterns,
  credsexpire: z.string().optional(),
  insecure: z.boolean().optional(),
  ca_file: z.string().optional(),
  ca_data: z.string().optional(),
  limit: z.number().optional(),
  tagsortmode: z.enum(['', 'none', 'latest-first', 'latest-last']).optional(),
  /** Has no effect: the first request finds out how the registry authenticates. */
  ping: z.boolean().optional(),
});
/** Charts that write this file leave keys without a value. */
const entry = z.preprocess(
  (given) =>
    isRecord(given) ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) : given,
  keys,
);
const configuration = z.strictObject({ registries: z.array(entry).nullish() }).nullable();

/** One entry of registries.conf. */
export type RegistryEndpoint = ReturnType<typeof endpointOf>;

/** Read once, at start-up, so that an invalid file stops the process before anything is updated. */
export function readRegistriesConf(path: string): RegistryEndpoint[] {
  return withSubject(`--registries-conf-path ${path}`, 'InvalidUsage', () =>
    parseRegistriesConf(readFileSync(path), (file) => readFileSync(file, 'utf8')),
  );
}

type ReadCaFile = (path: string) => string | undefined;

export function parseRegistriesConf(content: Buffer, readCaFile: ReadCaFile): RegistryEndpoint[] {
  const { data, error } = configuration.safeParse(parseYaml(content));
  const issues = error?.issues.map((issue) => `${formatFieldPath(issue.path)}: ${issue.message}`);
  if (issues) throw invalid(issues.join('; '));
  const endpoints = (data?.registries ?? []).map((fields) =>
    withSubject(fields.name, 'InvalidUsage', () => endpointOf(fields, readCaFile)),
  );
  for (const [prefix, sharing] of groupBy(endpoints, (endpoint) => endpoint.prefix))
    if (prefix && sharing.length > 1) throw invalid(`two registries have the prefix ${prefix}`);
  if (endpoints.filter(({ isDefault }) => isDefault).length > 1)
    throw invalid('two registries are the default, or have no prefix');
  return endpoints;
}

function invalid(problem: string): Failure {
  return new Failure('InvalidUsage', problem, { fix: 'Correct the file; docs/argocd.md lists its keys' });
}

function endpointOf(fields: z.infer<typeof entry>, readCaFile: ReadCaFile) {
  const [host = '', ...path] = (fields.prefix ?? '').replace(/\/+$/, '').split('/');
  const authorities = [fields.ca_data, fields.ca_file && readCaFile(fields.ca_file)];
  if (authorities.some((pem) => pem && !isCertificate(pem)))
    throw invalid('ca_data or ca_file holds no certificate in PEM');
  if (fields.provider) checkProvider(fields.provider, fields);
  return {
    url: new URL(fields.api_url),
    /** `host[/path]`, or '' for an entry that serves only names without a host. */
    prefix: [canonicalRegistry(host), ...path].join('/'),
    isDefault: fields.default || !host,
    defaultNamespace: fields.defaultns,
    credentials: fields.credentials ? parseCredentialSource(fields.credentials) : undefined,
    provider: fields.provider,
    namespaces: patternsOf(fields.namespaces),
    projects: fields.projects === undefined ? undefined : patternsOf(fields.projects),
    credentialsTtlMs: (fields.credsexpire && parseDuration(fields.credsexpire)) || undefined,
    skipVerify: fields.insecure || undefined,
    ca: authorities.filter(Boolean).join('\n') || undefined,
    requestsPerSecond: fields.limit && fields.limit > 0 ? fields.limit : undefined,
    order: fields.tagsortmode === 'none' ? undefined : fields.tagsortmode || undefined,
  };
}

function patternsOf(given: z.infer<typeof patterns> = '*'): Patterns {
  return typeof given === 'string' ? Patterns.parse(given) : new Patterns(given);
}

const isRegistryOf = {
  aws: (host) => ecrRegionOf(host) !== undefined,
  // A private cloud's suffix is in that file, which is read with the first login. The host is checked then.
  azure: (host) => isAzureRegistry(host) || !!process.env.AZURE_ENVIRONMENT_FILEPATH,
  gcp: isGoogleRegistry,
} satisfies Record<CloudProvider, (host: string) => boolean>;

/** Fairlead's identity may open a whole account, so it goes only to that cloud, and only for those who are named. */
function checkProvider(provider: CloudProvider, fields: z.infer<typeof entry>): void {
  const { protocol, host } = new URL(fields.api_url);
  const refuse = (problem: string, fix: string) => new Failure('InvalidUsage', problem, { fix });
  if (fields.credentials) throw refuse('it has both provider and credentials', 'Remove one of them');
  if (!isRegistryOf[provider](host))
    throw refuse(
      `${host} is not a registry of the provider ${provider}`,
      'Correct api_url, or use credentials',
    );
  if (protocol !== 'https:' || fields.insecure)
    throw refuse(
      "Fairlead's identity is sent only over verified TLS",
      'Use https:// in api_url, and remove insecure',
    );
  if ((fields.default || fields.prefix?.startsWith('/')) && /\/[^/]/.test(fields.prefix ?? ''))
    throw refuse(
      "as the default, it would also serve names outside its prefix's path",
      'Remove default, or that path',
    );
  if (fields.namespaces === undefined) {
    throw refuse(
      "provider lends Fairlead's identity, and the entry doesn't say to whom",
      'List the namespaces of the Applications that may use it, as in namespaces: [argocd]',
    );
  }
}

/** The entry that serves an image, and the image's name on that entry's server. */
export function resolveEndpoint(
  endpoints: readonly RegistryEndpoint[],
  image: ImageName,
): { endpoint?: RegistryEndpoint; image: ImageName } {
  const [first = '', ...rest] = image.name.split('/');
  const hasHost = rest.length > 0 && canonicalRegistry(first) === image.registry;
  const byPrefix = endpoints
    .filter(({ prefix }) => prefix && `${canonicalImageName(image)}/`.startsWith(`${prefix}/`))
    .sort((a, b) => b.prefix.length - a.prefix.length)[0];
  const endpoint = (hasHost ? undefined : endpoints.find(({ isDefault }) => isDefault)) ?? byPrefix;
  if (!endpoint) return { image };
  const registry = canonicalRegistry(endpoint.url.host);
  const path = hasHost ? rest.join('/') : image.name;
  const namespace =
    endpoint.defaultNamespace ?? ([registry, endpoint.prefix].includes(DOCKER_HUB) ? 'library' : undefined);
  const repository = namespace && !path.includes('/') ? `${namespace}/${path}` : path;
  return { endpoint, image: { name: image.name, registry, repository } };
}

/** How to connect to an entry's server. */
export function repositoryOptionsOf(endpoint: RegistryEndpoint | undefined) {
  return {
    insecure: endpoint?.url.protocol === 'http:',
    basePath: endpoint?.url.pathname.replace(/(?:\/v2)?\/*$/, ''),
    connection: { ca: endpoint?.ca, skipVerify: endpoint?.skipVerify },
    requestsPerSecond: endpoint?.requestsPerSecond,
  };
}
