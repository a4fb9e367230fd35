import type { GitRepository } from '../../api/git-repository.ts';
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure, unsupported } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { withoutFinalNewline } from '../../base/text.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import type { SecretData } from '../../runtime/context.ts';
import { connectionFrom } from './connection.ts';
import { githubAppToken } from './github-app.ts';

interface GitAuthOptions {
  mirrors: Mirrors;
  guard: AddressGuard;
  signal: AbortSignal;
}

type GitAuthSpec = Pick<GitRepository['spec'], 'url' | 'provider' | 'secretRef' | 'proxySecretRef'>;

export function checkGitProvider({ provider }: GitAuthSpec): void {
  if (provider === 'aws' || provider === 'azure') {
    throw unsupported(
      `spec.provider: ${provider}`,
      'Remove spec.provider, and name credentials in spec.secretRef',
    );
  }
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

/** How to reach a GitRepository. `readSecret` reads from that object's own namespace, and throws if it can't. */
export async function remoteOfRepository(
  spec: GitAuthSpec,
  readSecret: (name: string) => Promise<SecretData>,
  options: GitAuthOptions,
): Promise<GitRemote> {
  checkGitProvider(spec);
  const data = spec.secretRef ? await readSecret(spec.secretRef.name) : {};
  checkGitHubAppSecret(spec, data);
  const proxy = spec.proxySecretRef && (await readSecret(spec.proxySecretRef.name));
  return remoteFromSecret(spec.url, data, { ...options, proxy });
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
