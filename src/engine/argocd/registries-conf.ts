import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { groupBy } from '../../base/collections.ts';
import { Failure, withSubject } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { isRecord } from '../../base/json.ts';
import { canonicalImageName, canonicalRegistry, DOCKER_HUB, type ImageName } from '../../clients/oci/name.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import { isCertificate } from '../credentials/connection.ts';
import { parseCredentialSource } from './credential-source.ts';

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
  return withSubject(`--registries-conf-path ${path}`, 'InvalidUsage', () => {
    const { data, error } = configuration.safeParse(parseYaml(readFileSync(path)));
    const issues = error?.issues.map((issue) => `${formatFieldPath(issue.path)}: ${issue.message}`);
    if (issues) throw invalid(issues.join('; '));
    const endpoints = (data?.registries ?? []).map((fields) =>
      withSubject(fields.name, 'InvalidUsage', () => endpointOf(fields)),
    );
    for (const [prefix, sharing] of groupBy(endpoints, (endpoint) => endpoint.prefix))
      if (prefix && sharing.length > 1) throw invalid(`two registries have the prefix ${prefix}`);
    if (endpoints.filter(({ isDefault }) => isDefault).length > 1)
      throw invalid('two registries are the default, or have no prefix');
    return endpoints;
  });
}

function invalid(problem: string): Failure {
  return new Failure('InvalidUsage', problem, { fix: 'Correct the file; docs/argocd.md lists its keys' });
}

function endpointOf(fields: z.infer<typeof entry>) {
  const [host = '', ...path] = (fields.prefix ?? '').replace(/\/+$/, '').split('/');
  const authorities = [fields.ca_data, fields.ca_file && readFileSync(fields.ca_file, 'utf8')];
  if (authorities.some((pem) => pem && !isCertificate(pem)))
    throw invalid('ca_data or ca_file holds no certificate in PEM');
  return {
    url: new URL(fields.api_url),
    /** `host[/path]`, or '' for an entry that serves only names without a host. */
    prefix: [canonicalRegistry(host), ...path].join('/'),
    isDefault: fields.default || !host,
    defaultNamespace: fields.defaultns,
    credentials: fields.credentials ? parseCredentialSource(fields.credentials) : undefined,
    credentialsTtlMs: (fields.credsexpire && parseDuration(fields.credsexpire)) || undefined,
    skipVerify: fields.insecure || undefined,
    ca: authorities.filter(Boolean).join('\n') || undefined,
    requestsPerSecond: fields.limit && fields.limit > 0 ? fields.limit : undefined,
    order: fields.tagsortmode === 'none' ? undefined : fields.tagsortmode || undefined,
  };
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
