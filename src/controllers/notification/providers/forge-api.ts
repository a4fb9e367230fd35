import { Failure, unlessInvalid } from '../../../base/failure.ts';
import { type ForgeName, locateRepository } from '../../../clients/forge/pull-requests.ts';
import { basicAuth } from '../../../clients/http/client.ts';
import type { HttpResponse } from '../../../clients/http/response.ts';
import { githubAppToken } from '../../../engine/credentials/github-app.ts';
import { type Headers, invalidProvider, type ProviderEndpoint, type SendNotification } from './endpoint.ts';

/** Calls a path below a repository in its forge's API, as `ProviderEndpoint.call` does. */
export type CallRepository = (path: string, body?: object, method?: 'PUT' | 'PATCH') => Promise<HttpResponse>;

const logins: Record<ForgeName, (token: string) => Headers> = {
  github: (token) => ({ authorization: `Bearer ${token}`, 'x-github-api-version': '2022-11-28' }),
  gitlab: (token) => ({ 'private-token': token }),
  gitea: (token) => ({ authorization: `token ${token}` }),
};

const namesNoRepository = (example: string) =>
  invalidProvider('has an address that names no repository', `Write it as ${example}`);

function locate(forge: ForgeName, endpoint: ProviderEndpoint) {
  const repository = unlessInvalid(() => locateRepository(forge, endpoint.address));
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
    authorization: basicAuth('', endpoint.token()),
    accept: 'application/json;api-version=6.0',
    // Without this, a wrong token gets the login page, with a status that reads as success.
    'x-tfs-fedauthredirect': 'Suppress',
  };
  const root = `${origin}${project}/_apis/git/repositories/${repository}`;
  return (path, body) => endpoint.call(root + path, headers, body);
}

export function githubDispatch(endpoint: ProviderEndpoint): SendNotification {
  const { call } = forgeApi('github', endpoint);
  return async (notification) => {
    const { kind, name, namespace } = notification.involvedObject;
    await call('/dispatches', { event_type: `${kind}/${name}.${namespace}`, client_payload: notification });
  };
}
