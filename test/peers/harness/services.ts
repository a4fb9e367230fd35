import { generateKeyPairSync, sign } from 'node:crypto';
import { createServer } from 'node:http';
import { getOrInsert } from '../../../src/base/collections.ts';
import { hostOf } from './fronts.ts';
import type { World } from './world.ts';

const ACCOUNT = { login: 'robot', username: 'robot' };

/** How Azure DevOps tells its client where commit statuses are. */
const STATUSES_LOCATION = {
  id: '428dd4fb-fda5-4722-af02-9313b80305da',
  area: 'git',
  resourceName: 'statuses',
  routeTemplate: '{project}/_apis/{area}/repositories/{repositoryId}/commits/{commitId}/{resource}',
  resourceVersion: 1,
  minVersion: '2.1',
  maxVersion: '7.0',
  releasedVersion: '7.0',
};

/** Keeps the statuses of each commit and the comments of each pull request, as all the forges do. */
function forge(): (method: string, path: string, body: string) => unknown {
  const lists = new Map<string, object[]>();
  return (method, path, body) => {
    if (path.endsWith('/version')) return { version: '1.24.0' };
    if (path.endsWith('/user')) return ACCOUNT;
    if (method === 'OPTIONS') return { count: 1, value: [STATUSES_LOCATION] };
    const [, commit, request] = /\/([\da-f]{40})\b|\/(\d+)\/(?:comments|notes)$/.exec(path) ?? [];
    if (!commit && !request) return {};
    const list = getOrInsert(lists, `${/^\/api\/v\d/.exec(path)} ${commit ?? request}`, () => []);
    if (method === 'POST') {
      const { state, ...posted } = JSON.parse(body);
      const stored = { id: list.length + 1, sha: commit, user: ACCOUNT, author: ACCOUNT };
      list.unshift({ ...posted, ...stored, state, status: state });
      return list[0];
    }
    if (path.endsWith('/builds')) return list[0] ?? {};
    return path.includes('/_apis/') ? { count: list.length, value: list } : list;
  };
}

/** A server of the scenario's own, for Providers that choose the path themselves. It refuses paths with `/refused`. */
export async function serviceHost(world: World): Promise<string> {
  return hostOf(world, 'service', () => {
    const answer = forge();
    return createServer(async (request, response) => {
      const { method = '', url: path = '', headers } = request;
      const bytes = Buffer.concat(await request.toArray().catch(() => []));
      const body = bytes.toString(headers['content-type']?.includes('protobuf') ? 'latin1' : 'utf8');
      // How a client looks things up is its own matter.
      if (!['GET', 'OPTIONS'].includes(method))
        world.stage.sink.deliveriesTo(world.namespace).push({ method, path, headers, body });
      response.writeHead(path.includes('/refused') ? 400 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(answer(method, path.replace(/\?.*/, ''), body)));
    });
  });
}

const newKey = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const signingKeys = { issuer: newKey(), stranger: newKey() };

/** An OpenID provider. */
export async function issuerUrl(world: World): Promise<string> {
  const host = await hostOf(world, 'issuer', () =>
    createServer(({ headers, url }, response) => {
      const issuer = `http://${headers.host}`;
      const keys = [{ ...signingKeys.issuer.publicKey.export({ format: 'jwk' }), kid: 'one' }];
      const discovery = {
        issuer,
        jwks_uri: `${issuer}/keys`,
        id_token_signing_alg_values_supported: ['ES256'],
      };
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(url === '/keys' ? { keys } : discovery));
    }),
  );
  return `http://${host}`;
}

/** A token of `issuerUrl` for Receivers' default audience, unless `claims` say otherwise. */
export async function idToken(
  world: World,
  claims: object,
  signer: keyof typeof signingKeys,
): Promise<string> {
  const usual = { iss: await issuerUrl(world), aud: 'notification-controller', exp: 4_000_000_000 };
  const signed = [
    { alg: 'ES256', kid: 'one' },
    { ...usual, ...claims },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const key = { key: signingKeys[signer].privateKey, dsaEncoding: 'ieee-p1363' } as const;
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}
