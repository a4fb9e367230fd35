/** ECR, ACR and Artifact Registry. They check the login, and a registry of the lab serves the images. */
import { randomName } from '../keys.ts';
import type { LabCloud } from './cloud.ts';
import { basicOf, formOf, forward, Refusal } from './server.ts';

export const registryHosts = {
  aws: '123456789012.dkr.ecr.eu-west-1.amazonaws.com',
  awsPublic: 'public.ecr.aws',
  azure: 'shop.azurecr.io',
  gcp: 'europe-docker.pkg.dev',
};

const ACR_USER = '00000000-0000-0000-0000-000000000000';

/** `backend` is the URL of an open registry. `mayRead` is asked with a principal and a repository's name. */
export function serveRegistries(
  { server, aws, azure, google }: LabCloud,
  backend: string,
  mayRead: (principal: string, repository: string) => boolean,
): void {
  /** By `host user:password`. */
  const principals = new Map<string, string>();
  const ecrAnswer = (host: string, principal: string) => {
    const login = `AWS:${randomName(24)}`;
    principals.set(`${host} ${login}`, principal);
    return { authorizationToken: btoa(login), expiresAt: Date.now() / 1000 + 12 * 3600 };
  };
  server.serve(/^api\.ecr\.eu-west-1\.amazonaws\.com$/, (request) => {
    if (request.headers['x-amz-target'] !== 'AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken')
      return;
    return { body: { authorizationData: [ecrAnswer(registryHosts.aws, aws.principalOf(request, 'ecr'))] } };
  });
  server.serve(/^api\.ecr-public\.us-east-1\.amazonaws\.com$/, (request) => {
    if (request.headers['x-amz-target'] !== 'SpencerFrontendService.GetAuthorizationToken') return;
    const principal = aws.principalOf(request, 'ecr-public');
    return { body: { authorizationData: ecrAnswer(registryHosts.awsPublic, principal) } };
  });

  const hosts = new RegExp(`^(?:${Object.values(registryHosts).join('|')})$`);
  server.serve(hosts, (request) => {
    const { hostname, pathname } = request.url;
    if (hostname === registryHosts.azure && pathname === '/oauth2/exchange') {
      const { grant_type: grant, service, access_token: token = '' } = formOf(request);
      if (grant !== 'access_token' || service !== hostname) return { status: 400 };
      const claims = Buffer.from(JSON.stringify({ exp: Date.now() / 1000 + 3 * 3600 })).toString('base64url');
      const refreshToken = `e30.${claims}.${randomName(24)}`;
      const principal = azure.principalOf(token, 'https://containerregistry.azure.net');
      principals.set(`${hostname} ${ACR_USER}:${refreshToken}`, principal);
      return { body: { refresh_token: refreshToken } };
    }
    const { username, password } = basicOf(request);
    const isGoogle = hostname === registryHosts.gcp && username === 'oauth2accesstoken';
    const principal = isGoogle
      ? google.principalOf(password)
      : principals.get(`${hostname} ${username}:${password}`);
    if (!principal) throw new Refusal(401, '', { 'www-authenticate': 'Basic realm="cloud"' });
    const repository = /^\/v2\/(.+)\/(?:tags|manifests|blobs)\//.exec(pathname)?.[1];
    if (repository && !mayRead(principal, repository))
      throw new Refusal(403, { errors: [{ code: 'DENIED', message: `${principal} may not pull` }] });
    return forward(request, { url: backend + pathname });
  });
}
