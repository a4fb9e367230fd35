import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { anyCaseObject } from '../../base/schemas.ts';
import { withoutFinalNewline } from '../../base/text.ts';
import type { RegistryCredentials } from '../../clients/oci/auth.ts';
import { canonicalRegistry, type RepositoryName } from '../../clients/oci/name.ts';
import type { SecretData } from '../../runtime/context.ts';

/** Credentials, and the registries they are for: `host[:port][/path]`, with `*` in the host, or '' for any. */
export interface RegistryLogin {
  scope: string;
  credentials: RegistryCredentials;
}

const text = z.string().nullish();
const entry = anyCaseObject({
  auth: text,
  username: text,
  password: text,
  identitytoken: text,
  registrytoken: text,
});
const entries = z.record(z.string(), entry.nullable());

/** The parts of a Docker config. Only those that a caller uses have to be valid. */
export const dockerConfigParts = anyCaseObject({
  auths: z.unknown().optional(),
  credHelpers: z.unknown().optional(),
  credsStore: z.unknown().optional(),
}).catch({});

/** The logins in a pull Secret: `.dockerconfigjson`, the older `.dockercfg`, or `username` and `password`. */
export function loginsInSecret(name: string, data: SecretData): RegistryLogin[] {
  const config = data['.dockerconfigjson'] ?? data['.dockercfg'];
  if (config) return loginsInConfig(`the Secret ${name}`, parseDockerConfig(`the Secret ${name}`, config));
  if (data.username && data.password) {
    const username = data.username.toString().trim();
    const password = withoutFinalNewline(data.password.toString());
    return [{ scope: '', credentials: { username, password } }];
  }
  throw invalidConfig(`the Secret ${name}`, 'has neither .dockerconfigjson nor username and password');
}

function invalidConfig(source: string, problem: string): Failure {
  return new Failure('AuthenticationFailed', `${source} ${problem}`, {
    fix: 'Make it again with "kubectl create secret docker-registry" or "docker login"',
  });
}

export function parseDockerConfig(source: string, json: Buffer): unknown {
  try {
    return JSON.parse(json.toString().replace(/^\uFEFF/, ''));
  } catch {
    // The parser's own message would quote the secret.
    throw invalidConfig(source, 'holds a Docker config that is not JSON');
  }
}

export function loginsInConfig(source: string, config: unknown): RegistryLogin[] {
  const parsed = entries.safeParse(dockerConfigParts.parse(config).auths ?? config);
  if (!parsed.success) throw invalidConfig(source, 'holds a Docker config with no valid "auths"');
  return Object.entries(parsed.data).flatMap(([address, fields]) => {
    const credentials = fields && credentialsIn(source, fields);
    const scope = address.replace(/^\w+:\/\//, '').replace(/^([^/]*)\/v[12](?=\/|$)/, '$1');
    return credentials && scope ? [{ scope, credentials }] : [];
  });
}

function credentialsIn(source: string, fields: z.infer<typeof entry>): RegistryCredentials | undefined {
  if (fields.registrytoken) return { registryToken: fields.registrytoken };
  if (fields.identitytoken) return { identityToken: fields.identitytoken };
  if (fields.auth) {
    const credentials = splitLogin(Buffer.from(fields.auth, 'base64').toString());
    if (credentials) return credentials;
    throw invalidConfig(source, 'has an "auth" that is not user:password in base64');
  }
  return fields.password ? { username: fields.username ?? '', password: fields.password } : undefined;
}

/** Parses `user:password`. The password may contain colons. */
export function splitLogin(pair: string): RegistryCredentials | undefined {
  const colon = pair.indexOf(':');
  if (colon < 0) return undefined;
  return { username: pair.slice(0, colon), password: withoutFinalNewline(pair.slice(colon + 1)) };
}

/** The most specific login for a repository, by the kubelet's rules. Among equals the first wins. */
export function loginFor(
  logins: readonly RegistryLogin[],
  target: RepositoryName,
): RegistryCredentials | undefined {
  const rank = ({ scope }: RegistryLogin) =>
    pathOf(scope).length * 4 + (scope === '' ? 0 : scope.includes('*') ? 1 : 2);
  return logins.filter(({ scope }) => matchesScope(scope, target)).sort((a, b) => rank(b) - rank(a))[0]
    ?.credentials;
}

function pathOf(scope: string): string[] {
  return scope.split('/').slice(1).filter(Boolean);
}

function matchesScope(scope: string, { registry, repository }: RepositoryName): boolean {
  if (scope === '') return true;
  const labels = (host: string) => host.replace(/:443$/, '').split(/\.|(?=:)/);
  const [wanted, actual] = [labels(canonicalRegistry(scope.split('/')[0] ?? '')), labels(registry)];
  const path = repository.split('/');
  return (
    wanted.length === actual.length &&
    wanted.every((label, index) => matchesLabel(label, actual[index] ?? '')) &&
    pathOf(scope).every((part, index) => part === path[index])
  );
}

function matchesLabel(pattern: string, label: string): boolean {
  const [start = '', end] = pattern.split(/\*(.*)/);
  if (end === undefined) return pattern === label;
  return !label.startsWith(':') && label.startsWith(start) && label.slice(start.length).endsWith(end);
}
