import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { type ForgeName, locateRepository } from '../../../clients/forge/pull-requests.ts';
import { basicAuth } from '../../../clients/http/client.ts';
import type { HttpResponse } from '../../../clients/http/response.ts';
import { githubAppToken } from '../../../engine/credentials/github-app.ts';
import {
  type CloudLogin,
  type Headers,
  invalidProvider,
  type ProviderEndpoint,
  type SendNotification,
} from './endpoint.ts';

/** Calls a path below a repository in its forge's API, as `ProviderEndpoint.call` does. */
export type CallRepository = (path: string, body?: object, method?: 'PUT' | 'PATCH') => Promise<HttpResponse>;

const logins: Record<ForgeName, (token: string) => Headers> = {
  github: (token) => ({ authorization: `Bearer ${token}`, 'x-github-api-version': '2022-11-28' }),
  gitlab: (token) => ({ 'private-token': token }),
  gitea: (token) => ({ authorization: `token ${token}` }),
};

/** The ID of Azure DevOps in every directory. */
const AZURE_DEVOPS_SCOPE = '499b84ac-1321-427f-aa17-267ca6975798/.default';

const namesNoRepository = (example: string) =>
  invalidProvider('has an address that names no repository', `Write it as ${example}`);

function locate(forge: ForgeName, { address }: ProviderEndpoint) {
  const repository = unlessInvalid(() => locateRepository(forge, address));
  if (repository) return repository;
  // The parser's own message would quote the address.
  throw new Failure('URLInvalid', "the Provider's address is not the URL of a Git repository", {
    fix: 'Write it as https://host/owner/repository',
    terminal: true,
  });
}

/** `user` asks whose token it is. A GitHub App has no such account. */
export function forgeApi(forge: ForgeName, endpoint: ProviderEndpoint) {
  const { secret, connection, mirrors, ctx } = endpoint;
  const { parts, apiRoot, path } = locate(forge, endpoint);
  if (parts.length < (forge === 'gitlab' ? 1 : 2)) throw namesNoRepository('https://host/owner/repository');
  const token = endpoint.secretValue('token') ?? endpoint.secretValue('password');
  const isApp = !token && forge === 'github' && secret.githubAppID !== undefined;
  const ownToken = isApp ? undefined : (token ?? endpoint.token());
  const below =
    (root: string): CallRepository =>
    async (subpath, body, method) => {
      const signIn = { connection, mirrors, guard: ctx.addressGuard(), signal: ctx.signal };
      const login = ownToken ?? (await githubAppToken(secret, signIn)).token;
      ctx.conceal(login);
      return endpoint.call(root + subpath, logins[forge](login), body, method);
    };
  return { call: below(apiRoot + path), user: isApp ? undefined : () => below(apiRoot)('/user') };
}

/** Bitbucket Cloud has one API, so only the path of the address counts. */
export function bitbucketApi(endpoint: ProviderEndpoint): CallRepository {
  const { parts } = locate('gitlab', endpoint);
  if (parts.length !== 2) throw namesNoRepository('https://bitbucket.org/workspace/repository');
  const [, username, password] = /^([^:]+):(.+)$/.exec(endpoint.token()) ?? [];
  if (!username || !password)
    throw invalidProvider('has a token with no user name', 'Write "token" as <user>:<API token>');
  const headers = { authorization: basicAuth(username, password) };
  const root = `https://api.bitbucket.org/2.0/repositories/${parts.map(encodeURIComponent).join('/')}`;
  return (path, body) => endpoint.call(root + path, headers, body);
}

export function bitbucketServerApi(endpoint: ProviderEndpoint): CallRepository {
  const { origin, pathname } = endpoint.url();
  const [, context, project, repository] = /^(.*)\/scm\/([^/]+)\/([^/]+?)(?:\.git)?$/.exec(pathname) ?? [];
  if (!repository) throw namesNoRepository('https://host/scm/project/repository.git');
  const login = endpoint.secretValue('token') ? undefined : endpoint.basic();
  const headers = {
    ...(login ?? { authorization: `Bearer ${endpoint.token()}` }),
    // Without these, Bitbucket takes the request for a forged form.
    'x-atlassian-token': 'no-check',
    'x-requested-with': 'XMLHttpRequest',
  };
  const root = `${origin}${context}/rest/api/latest/projects/${project}/repos/${repository}`;
  return (path, body) => endpoint.call(root + path, headers, body);
}

export function azureDevOpsApi(endpoint: ProviderEndpoint): CallRepository {
  const { origin, pathname } = endpoint.url();
  const [, project, repository] = /^(.+)\/_git\/([^/]+?)(?:\.git)?$/.exec(pathname) ?? [];
  if (!repository) throw namesNoRepository('https://host/organization/project/_git/repository');
  const headers = {
    accept: 'application/json;api-version=6.0',
    // Without this, a wrong token gets the login page, with a status that reads as success.
    'x-tfs-fedauthredirect': 'Suppress',
  };
  const root = `${origin}${project}/_apis/git/repositories/${repository}`;
  const token = endpoint.secretValue('token');
  return async (path, body) => {
    const login = token ? { authorization: basicAuth('', token) } : await endpoint.cloudToken();
    return endpoint.call(root + path, { ...headers, ...login }, body);
  };
}

export function azureDevOpsLogin(endpoint: ProviderEndpoint): CloudLogin | undefined {
  if (endpoint.secretValue('token')) return undefined;
  const isVendors = /^https:\/\/(?:dev\.azure\.com|[\w-]+\.visualstudio\.com)$/.test(endpoint.url().origin);
  return { cloud: 'azure', scope: AZURE_DEVOPS_SCOPE, isVendors };
}

export function githubDispatch(endpoint: ProviderEndpoint): SendNotification {
  const { call } = forgeApi('github', endpoint);
  return async (notification) => {
    const { kind, name, namespace } = notification.involvedObject;
    await call('/dispatches', { event_type: `${kind}/${name}.${namespace}`, client_payload: notification });
  };
}
