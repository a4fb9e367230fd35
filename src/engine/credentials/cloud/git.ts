import type { Mirrors } from '../../../base/mirrors.ts';
import { DEVOPS_SCOPE } from '../../../clients/cloud/azure-services.ts';
import { codeCommitRegionOf, isAzureDevOps, isGoogleGit } from '../../../clients/cloud/hosts.ts';
import { type GitRemote, parseGitUrl } from '../../../clients/git/remote.ts';
import { proxyCanRead } from '../connection.ts';
import type { AzureSecret } from './logins.ts';
import type { CloudIdentities } from './on-demand.ts';

/** Google's is only for Argo CD's Secrets, whose `username` is the key's account. */
export type CloudGitLogin = { serviceAccountName?: string | undefined } & (
  | { provider: 'aws' }
  | { provider: 'azure'; secret?: AzureSecret }
  | { provider: 'gcp'; secret: string; username: string }
);

/** `remote` with the cloud's credentials in place of its own. */
export async function withCloudLogin(
  remote: GitRemote,
  login: CloudGitLogin,
  { identities, mirrors, signal }: { identities: CloudIdentities; mirrors: Mirrors; signal: AbortSignal },
): Promise<GitRemote> {
  const { url, guard, tls, proxy } = remote;
  const plain = { url, guard, tls, proxy };
  const requestFor = (isCloudHost: boolean) => ({
    serviceAccountName: login.serviceAccountName,
    proxy,
    exposed: !isCloudHost || proxyCanRead({ proxy, ca: tls?.ca }, mirrors),
  });
  if (login.provider === 'aws') {
    const repository = { region: codeCommitRegionOf(url), url: new URL(url) };
    const identity = await identities('aws', requestFor(true));
    const { codeCommitLogin } = await import('../../../clients/cloud/aws-services.ts');
    return { ...plain, ...(await codeCommitLogin(identity, repository, signal)), identity: identity.key };
  }
  // As in Flux, a token is of no use there, and the Secret's key signs in.
  if (parseGitUrl(url).transport === 'ssh') return remote;
  if (login.provider === 'azure') {
    const identity = await identities('azure', { ...requestFor(isAzureDevOps(url)), secret: login.secret });
    return { ...plain, bearerToken: await identity.token(DEVOPS_SCOPE, signal), identity: identity.key };
  }
  const identity = await identities('gcp', { ...requestFor(isGoogleGit(url)), secret: login.secret });
  return {
    ...plain,
    username: login.username,
    password: await identity.token(signal),
    identity: identity.key,
  };
}
