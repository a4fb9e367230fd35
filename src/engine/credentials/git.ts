import type { GitRepository } from '../../api/git-repository.ts';
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { withoutFinalNewline } from '../../base/text.ts';
import { codeCommitRegionOf } from '../../clients/cloud/hosts.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import type { RunContext, SecretData } from '../../runtime/context.ts';
import { type CloudIdentities, identitiesOf } from './cloud/on-demand.ts';
import { connectionFrom } from './connection.ts';
import { githubAppToken } from './github-app.ts';

interface GitAuthOptions {
  mirrors: Mirrors;
  guard: AddressGuard;
  signal: AbortSignal;
}

/** What a GitRepository may use. */
export interface GitContext extends GitAuthOptions {
  /** Reads from the object's own namespace, and throws if it can't. */
  secret(name: string): Promise<SecretData>;
  identities: CloudIdentities;
}

type GitAuthSpec = Pick<
  GitRepository['spec'],
  'url' | 'provider' | 'secretRef' | 'proxySecretRef' | 'serviceAccountName'
>;

/** The context in a reconcile. `owner` is the GitRepository. */
export function gitContext(
  ctx: RunContext,
  mirrors: Mirrors,
  owner: { namespace: string } = ctx.self,
): GitContext {
  return {
    mirrors,
    guard: ctx.addressGuard(owner),
    signal: ctx.signal,
    secret: (name) => ctx.secret(name, owner),
    identities: identitiesOf(ctx, owner),
  };
}

export function checkGitProvider({ provider, url }: GitAuthSpec): void {
  if (provider === 'aws') codeCommitRegionOf(url);
}

export function checkGitHubAppSecret(spec: GitAuthSpec, data: SecretData): void {
  const { provider } = spec;
  if ((provider === 'github') !== 'githubAppID' in data) {
    throw new Failure(
      'InvalidProviderConfiguration',
      provider === 'github'
        ? 'spec.provider is github, but spec.secretRef names no Secret with githubAppID'
        : 'the Secret describes a GitHub App, but spec.provider is not github',
      {
        fix: 'Set spec.provider to github exactly when the Secret describes a GitHub App',
        terminal: !spec.secretRef,
      },
    );
  }
}

export async function remoteOfRepository(spec: GitAuthSpec, context: GitContext): Promise<GitRemote> {
  const { secret } = context;
  const data = spec.secretRef ? await secret(spec.secretRef.name) : {};
  checkGitHubAppSecret(spec, data);
  const proxy = spec.proxySecretRef && (await secret(spec.proxySecretRef.name));
  const remote = await remoteFromSecret(spec.url, data, { ...context, proxy });
  const { provider, serviceAccountName } = spec;
  if (provider !== 'aws' && provider !== 'azure') return remote;
  const { withCloudLogin } = await import('./cloud/git.ts');
  return withCloudLogin(remote, { provider, serviceAccountName }, context);
}

/** How to reach `url` with a Secret that has Flux's keys. */
export async function remoteFromSecret(
  url: string,
  data: SecretData,
  options: GitAuthOptions & { proxy?: SecretData },
): Promise<GitRemote> {
  const hasTls = ['ca.crt', 'caFile', 'tls.crt', 'tls.key'].some((key) => data[key]?.length);
  const connection = connectionFrom({ cert: hasTls ? data : undefined, proxy: options.proxy }, 'secretRef');
  const { ca, cert, key, proxy } = connection;
  const remote = { url, guard: options.guard, proxy, tls: hasTls ? { ca, cert, key } : undefined };
  if ('githubAppID' in data) {
    const { token, identity } = await githubAppToken(data, { ...options, connection });
    return { ...remote, username: 'x-access-token', password: token, identity };
  }

  const read = (name: string) => withoutFinalNewline(data[name]?.toString() ?? '') || undefined;
  const [username, password, privateKey] = [read('username'), read('password'), read('identity')];
  if (!privateKey || /^https?:/.test(url)) {
    return { ...remote, username, password, bearerToken: read('bearerToken') };
  }
  const ssh = { privateKey, knownHosts: read('known_hosts') ?? '', passphrase: password };
  return { ...remote, username, ssh };
}
