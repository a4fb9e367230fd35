/** CodeCommit, Azure Repos and Google's Secure Source Manager. They check the login, and Gitea does the rest. */
import { basicAuth } from '../../src/clients/http/client.ts';
import type { Credentials } from '../gitea.ts';
import { randomName } from '../keys.ts';
import type { LabCloud } from './cloud.ts';
import { basicOf, type CloudRequest, forward, Refusal } from './server.ts';
import { isRecent } from './sigv4.ts';

const folders = {
  aws: 'https://git-codecommit.eu-west-1.amazonaws.com/v1/repos',
  azure: 'https://dev.azure.com/shop/platform/_git',
  gcp: 'https://shop-123-git.europe-west1.sourcemanager.dev/lab',
};

/** Serves a repository of the lab from a cloud, to these principals alone. Returns its URL there. */
export function serveRepository(
  cloud: LabCloud,
  provider: keyof typeof folders,
  repository: { url: string; credentials: Credentials },
  principals: readonly string[],
): string {
  const address = new URL(`${folders[provider]}/${randomName()}`);
  const principalOf = {
    aws: (request: CloudRequest) => codeCommitSigner(cloud, request, address),
    azure: (request: CloudRequest) =>
      cloud.azure.principalOf(request, '499b84ac-1321-427f-aa17-267ca6975798'),
    gcp: (request: CloudRequest) => cloud.google.principalOf(basicOf(request).password),
  }[provider];
  cloud.server.serve(new RegExp(`^${address.hostname}$`), (request) => {
    const { pathname } = request.url;
    if (!pathname.startsWith(`${address.pathname}/`)) return undefined;
    if (!principals.includes(principalOf(request) ?? ''))
      throw new Refusal(403, 'no access to this repository');
    const headers = {
      authorization: basicAuth(repository.credentials.username, repository.credentials.password),
    };
    return forward(request, { url: repository.url + pathname.slice(address.pathname.length), headers });
  });
  return address.href;
}

/** The user is the key's ID with its session token, and the password a time with a signature of the path. */
function codeCommitSigner({ aws }: LabCloud, request: CloudRequest, { host, pathname }: URL) {
  const { username, password } = basicOf(request);
  const [accessKeyId = '', sessionToken = ''] = username.split('%');
  const [time = '', signature = ''] = password.split('Z');
  if (!isRecent(time)) return undefined;
  const scope = `${time.slice(0, 8)}/eu-west-1/codecommit/aws4_request`;
  const canonicalRequest = ['GIT', pathname, '', `host:${host}`, '', 'host', ''].join('\n');
  return aws.signerOf({ accessKeyId, sessionToken, time, scope, canonicalRequest, signature });
}
