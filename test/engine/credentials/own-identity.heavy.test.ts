/** Each way in which a process gets an identity. The SDKs read the environment, so each row is a process. */
import { pathToFileURL } from 'node:url';
import { describe } from 'vitest';
import { LabCloud } from '../../../lab/clouds/cloud.ts';
import { noMetadataServices } from '../../../lab/clouds/metadata.ts';
import { formOf } from '../../../lab/clouds/server.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { type Cluster, expect, labTest, runCommand, serviceAccount } from '../../support/index.ts';

const test = labTest({ controller: false }).extend<{ cloud: LabCloud }>({
  cloud: async ({ cluster }, use) => {
    const cloud = await LabCloud.start(cluster.kube);
    await use(cloud);
    await cloud.stop();
  },
});

const built = (path: string) => JSON.stringify(pathToFileURL(`${projectRoot}/dist/${path}`));
const script = `
  import { localCloudIdentity } from ${built('engine/credentials/cloud/identity.js')};
  import { describeError } from ${built('base/failure.js')};
  const { provider, secret } = JSON.parse(process.env.REQUEST);
  const { signal } = new AbortController();
  const ask = {
    aws: (identity) => identity.assuming('arn:aws:iam::1:role/probe', 'probe').credentials('eu-west-1', signal).then(() => 'assumed'),
    azure: (identity) => identity.token('https://vault.azure.net/.default', signal),
    gcp: (identity) => identity.token(signal),
  };
  console.log(await localCloudIdentity(provider, secret).then(ask[provider]).catch(describeError));`;

/** A token, `assumed` if AWS's identity may assume the probe's role, or else the error. */
async function signIn(
  cloud: LabCloud,
  provider: string,
  env: object = {},
  secret?: unknown,
): Promise<string> {
  const all = { ...noMetadataServices, ...cloud.env, ...env, REQUEST: JSON.stringify({ provider, secret }) };
  return (await runCommand(process.execPath, ['--input-type=module', '-e', script], { env: all })).trim();
}

/** The path of a token, as the kubelet projects it into a Pod. */
async function projectedToken(cloud: LabCloud, cluster: Cluster, audience: string): Promise<string> {
  await cluster.apply(serviceAccount('fairlead'));
  const path = `/api/v1/namespaces/${cluster.namespace}/serviceaccounts/fairlead/token`;
  const reply = await cluster.kube.request('POST', path, { body: { spec: { audiences: [audience] } } });
  return cloud.writeFile('token', String(reply.status?.token));
}

describe('AWS', () => {
  const PROBE = 'arn:aws:iam::1:role/probe';

  test("the node's role, and a clear error without one", async ({ cloud }) => {
    cloud.aws.trust(PROBE, cloud.aws.nodeRole);
    expect(await signIn(cloud, 'aws')).toBe('assumed');
    expect(await signIn(cloud, 'aws', noMetadataServices)).toMatch(
      /no AWS credentials.*Give Fairlead a role/,
    );
  });

  test('IRSA, whose token must be for STS', async ({ cloud, cluster }) => {
    const role = 'arn:aws:iam::1:role/fairlead';
    cloud.aws.trust(role, `${cluster.namespace}/fairlead`);
    cloud.aws.trust(PROBE, role);
    const withToken = async (audience: string) =>
      signIn(cloud, 'aws', {
        AWS_ROLE_ARN: role,
        AWS_WEB_IDENTITY_TOKEN_FILE: await projectedToken(cloud, cluster, audience),
      });
    expect(await withToken('sts.amazonaws.com')).toBe('assumed');
    expect(await withToken('other')).toMatch('Incorrect token audience');
  });

  test('EKS Pod Identity', async ({ cloud, cluster }) => {
    cloud.aws.trust(PROBE, cloud.aws.podRole);
    const env = {
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${cloud.server.url}/v1/credentials`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: await projectedToken(cloud, cluster, 'pods.eks.amazonaws.com'),
    };
    expect(await signIn(cloud, 'aws', env)).toBe('assumed');
  });

  test("a Secret's keys, with the newline that echo adds, and never the node's role in their place", async ({
    cloud,
  }) => {
    const { accessKeyId, secretAccessKey } = cloud.aws.createKeys('ann');
    cloud.aws.trust(PROBE, 'ann');
    cloud.aws.trust(PROBE, cloud.aws.nodeRole);
    const withKey = (key: string) => signIn(cloud, 'aws', {}, { accessKeyId, secretAccessKey: key });
    expect(await withKey(`${secretAccessKey}\n`)).toBe('assumed');
    expect(await withKey('')).toMatch('cannot assume the role');
  });
});

describe('Azure', () => {
  const clientOf = (cloud: LabCloud, token: string) => {
    expect(token).toMatch(/^\w+$/);
    return cloud.azure.principalOf(token, 'https://vault.azure.net');
  };

  test("the node's managed identities, and a clear error without one", async ({ cloud }) => {
    const assigned = cloud.azure.register({ onNode: true });
    expect(clientOf(cloud, await signIn(cloud, 'azure'))).toBe(cloud.azure.nodeIdentity);
    expect(clientOf(cloud, await signIn(cloud, 'azure', { AZURE_CLIENT_ID: assigned }))).toBe(assigned);
    expect(await signIn(cloud, 'azure', noMetadataServices)).toMatch(/connection refused.*Give Fairlead a/);
  });

  test('workload identity, also in another cloud', async ({ cloud, cluster }) => {
    const clientId = cloud.azure.register({ account: `${cluster.namespace}/fairlead` });
    const env = {
      AZURE_TENANT_ID: cloud.azure.tenantId,
      AZURE_CLIENT_ID: clientId,
      AZURE_AUTHORITY_HOST: 'https://login.microsoftonline.us/',
      AZURE_FEDERATED_TOKEN_FILE: await projectedToken(cloud, cluster, 'api://AzureADTokenExchange'),
    };
    expect(clientOf(cloud, await signIn(cloud, 'azure', env))).toBe(clientId);
    expect(cloud.server.requests).toEqual([
      `POST login.microsoftonline.us/${cloud.azure.tenantId}/oauth2/v2.0/token`,
    ]);
  });

  test("a service principal's secret", async ({ cloud }) => {
    const principal = { tenantId: cloud.azure.tenantId, clientId: cloud.azure.register({ secret: 'a~b+c' }) };
    const withSecret = (clientSecret: string) => signIn(cloud, 'azure', {}, { ...principal, clientSecret });
    expect(clientOf(cloud, await withSecret('a~b+c\n'))).toBe(principal.clientId);
    expect(await withSecret('wrong')).toMatch(/AADSTS700213.*Check the tenant ID/);
  });

  test("a service principal's certificate, with an encrypted key", async ({ cloud }) => {
    const args = 'req -x509 -newkey rsa:2048 -subj /CN=app -passout pass:sesame -keyout -'.split(' ');
    const clientCertificate = await withTempDir('certificate', (cwd) => runCommand('openssl', args, { cwd }));
    const clientId = cloud.azure.register({ certificate: clientCertificate });
    const withPassword = (clientCertificatePassword: string) =>
      signIn(
        cloud,
        'azure',
        {},
        { tenantId: cloud.azure.tenantId, clientId, clientCertificate, clientCertificatePassword },
      );
    expect(clientOf(cloud, await withPassword('sesame'))).toBe(clientId);
    expect(await withPassword('wrong')).toMatch('or its password is wrong');
  });
});

describe('Google', () => {
  const EMAIL = 'deploy@lab.iam.gserviceaccount.com';
  const accountOf = (cloud: LabCloud, token: string) => {
    expect(token).toMatch(/^ya29\./);
    return cloud.google.principalOf(token);
  };

  test('the metadata server', async ({ cloud }) => {
    expect(accountOf(cloud, await signIn(cloud, 'gcp'))).toBe(cloud.google.nodeAccount);
    expect(await signIn(cloud, 'gcp', noMetadataServices)).toMatch(/connection refused.*Give Fairlead a/);
  });

  test('a key, in a file or a Secret', async ({ cloud }) => {
    const key = cloud.google.createKey(EMAIL);
    const env = { GOOGLE_APPLICATION_CREDENTIALS: await cloud.writeFile('key.json', key) };
    expect(accountOf(cloud, await signIn(cloud, 'gcp', env))).toBe(EMAIL);
    expect(accountOf(cloud, await signIn(cloud, 'gcp', {}, `\uFEFF${key}\r\n`))).toBe(EMAIL);
    cloud.google.createKey(EMAIL);
    expect(await signIn(cloud, 'gcp', {}, key)).toMatch('Invalid JWT Signature');
  });

  test('a file that impersonates with a key, and a key that is damaged', async ({ cloud }) => {
    const source = JSON.parse(cloud.google.createKey('source@lab.iam.gserviceaccount.com'));
    cloud.google.trust(EMAIL, source.client_email);
    const file = JSON.stringify({
      type: 'impersonated_service_account',
      source_credentials: source,
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${EMAIL}:generateAccessToken`,
    });
    const env = { GOOGLE_APPLICATION_CREDENTIALS: await cloud.writeFile('impersonation.json', file) };
    expect(accountOf(cloud, await signIn(cloud, 'gcp', env))).toBe(EMAIL);
    const damaged = JSON.stringify({ ...source, private_key: 'none' });
    expect(await signIn(cloud, 'gcp', {}, damaged)).toMatch('Check the credentials file');
  });

  test.for([
    ['authorized_user', 'oauth2.googleapis.com/token'],
    ['external_account_authorized_user', 'sts.googleapis.com/v1/oauthtoken'],
  ])("a user's file of the type %s", async ([type, address], { cloud }) => {
    cloud.server.serve(/\.googleapis\.com$/, (request) => {
      const { grant_type: grant, refresh_token: token } = formOf(request);
      return { body: { access_token: `${grant} ${token}`, expires_in: 3600 } };
    });
    const login = { client_id: 'gcloud', client_secret: 'public', refresh_token: 'sesame' };
    const file = JSON.stringify({ type, ...login, token_url: `https://${address}` });
    const env = { GOOGLE_APPLICATION_CREDENTIALS: await cloud.writeFile('user.json', file) };
    expect(await signIn(cloud, 'gcp', env)).toBe('refresh_token sesame');
    expect(cloud.server.requests).toEqual([`POST ${address}`]);
  });

  test('a federation file, with impersonation', async ({ cloud, cluster }) => {
    const audience = `//iam.googleapis.com/${cloud.google.provider}`;
    cloud.google.trust(EMAIL, `${cluster.namespace}/fairlead`);
    const file = JSON.stringify({
      type: 'external_account',
      audience,
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: 'https://sts.googleapis.com/v1/token',
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${EMAIL}:generateAccessToken`,
      credential_source: { file: await projectedToken(cloud, cluster, audience) },
    });
    const env = { GOOGLE_APPLICATION_CREDENTIALS: await cloud.writeFile('federation.json', file) };
    expect(accountOf(cloud, await signIn(cloud, 'gcp', env))).toBe(EMAIL);
  });
});
