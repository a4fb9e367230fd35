import { onTestFinished } from 'vitest';
import { LabCloud } from '../../lab/clouds/cloud.ts';
import { KmsStandIn } from '../../lab/clouds/kms.ts';
import { textAt } from '../../src/base/json.ts';
import { selfSigned } from '../clients/http/serve.ts';
import { app, source } from '../controllers/kustomize/support.ts';
import {
  type Cluster,
  expect,
  type Git,
  labTest,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/index.ts';
import { decryptingWith, encryptedSecret, secretValues, sopsEncrypt } from '../support/sops.ts';

const test = labTest({ controller: false });

const GATE = '--feature-gates=ObjectLevelWorkloadIdentity=true';
const ARN = 'arn:aws:kms:eu-west-1:123456789012:key/shop';
const AZURE_KEY = 'https://shop.vault.azure.net/keys/sops/0123abcd';
const GOOGLE_KEY = 'projects/lab/locations/global/keyRings/shop/cryptoKeys/sops';
const roleNamed = (name: string) => `arn:aws:iam::123456789012:role/${name}`;

/** `env` lets the real sops encrypt in each cloud. It sends everything to the stand-ins' proxy. */
async function startClouds(cluster: Cluster) {
  const cloud = await LabCloud.start(cluster.kube);
  onTestFinished(() => cloud.stop());
  const { accessKeyId, secretAccessKey } = cloud.aws.createKeys('author');
  const googleToken = await fetch(
    `${cloud.server.url}/computeMetadata/v1/instance/service-accounts/default/token`,
    {
      headers: { 'metadata-flavor': 'Google' },
    },
  );
  const env = {
    ...cloud.env,
    SSL_CERT_FILE: cloud.env.NODE_EXTRA_CA_CERTS,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    // Without this, the next credential that Azure's SDK tries is the machine's metadata service.
    AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
    AZURE_TENANT_ID: cloud.azure.tenantId,
    AZURE_CLIENT_ID: cloud.azure.register({ secret: 'author-secret' }),
    AZURE_CLIENT_SECRET: 'author-secret',
    SOPS_GCP_KMS_CLIENT_TYPE: 'rest',
    GOOGLE_OAUTH_ACCESS_TOKEN: textAt(await googleToken.json(), 'access_token'),
  };
  return { cloud, kms: new KmsStandIn(cloud), env };
}

interface Login {
  /** Whom the key service should see. */
  principal: string;
  /** The decryption Secret. */
  keys?: Record<string, string>;
  /** Those of the decryption service account. */
  annotations?: Record<string, string>;
}

interface CloudCase {
  key: string;
  rule: object;
  /** By the name of the Kustomization, which is also that of its Secret or service account. */
  logins(cloud: LabCloud, namespace: string): Promise<Record<string, Login>>;
}

const clouds: Record<string, CloudCase> = {
  AWS: {
    key: ARN,
    rule: { kms: ARN },
    async logins({ aws }, namespace) {
      const { accessKeyId, secretAccessKey } = aws.createKeys('user');
      aws.trust(roleNamed('account'), `${namespace}/account`);
      const entry = `aws_access_key_id: ${accessKeyId}\r\naws_secret_access_key: "${secretAccessKey}"\r\n`;
      return {
        own: { principal: aws.nodeRole },
        keys: { principal: 'user', keys: { 'sops.aws-kms': entry } },
        account: {
          principal: roleNamed('account'),
          annotations: { 'eks.amazonaws.com/role-arn': roleNamed('account') },
        },
      };
    },
  },
  Azure: {
    key: AZURE_KEY,
    rule: { azure_keyvault: AZURE_KEY },
    async logins({ azure }, namespace) {
      const { tenantId } = azure;
      const { cert, key } = await selfSigned();
      const bySecret = azure.register({ secret: 'client-words' });
      const byCertificate = azure.register({ certificate: cert });
      const managed = azure.register({ onNode: true });
      const federated = azure.register({ account: `${namespace}/account` });
      const entry = (principal: string, fields: object) => ({
        principal,
        keys: { 'sops.azure-kv': JSON.stringify(fields) },
      });
      return {
        own: { principal: azure.nodeIdentity },
        keys: entry(bySecret, { tenantID: tenantId, clientID: bySecret, clientSecret: 'client-words' }),
        az: entry(bySecret, { tenant: tenantId, appId: bySecret, password: 'client-words' }),
        certificate: entry(byCertificate, {
          tenantId,
          clientId: byCertificate,
          clientCertificate: cert + key,
        }),
        managed: entry(managed, { clientId: managed }),
        account: {
          principal: federated,
          annotations: {
            'azure.workload.identity/tenant-id': tenantId,
            'azure.workload.identity/client-id': federated,
          },
        },
      };
    },
  },
  Google: {
    key: GOOGLE_KEY,
    rule: { gcp_kms: GOOGLE_KEY },
    async logins({ google }, namespace) {
      const email = 'sops@lab.iam.gserviceaccount.com';
      return {
        own: { principal: google.nodeAccount },
        keys: { principal: email, keys: { 'sops.gcp-kms': `${google.createKey(email)}\n` } },
        account: { principal: `${namespace}/account`, annotations: {} },
      };
    },
  },
};

/** One encrypted file, which each Kustomization deploys under its own name. */
function deploying(name: string, decryption: object, namespace?: string) {
  return app(name, { ...decryption, path: 'shop', namePrefix: `${name}-` }, { namespace });
}

async function pushGenerator(git: Git, namespace: string, sealed: string) {
  const secretGenerator = [{ name: 'db', envs: ['db.env'], options: { disableNameSuffixHash: true } }];
  await git.push({
    'shop/db.env': sealed,
    'shop/kustomization.yaml': JSON.stringify({ namespace, secretGenerator }),
  });
}

for (const [name, { key, rule, logins }] of Object.entries(clouds)) {
  test(`a file that sops encrypted for ${name} is deployed with each kind of identity that may decrypt it`, async ({
    cluster,
    git,
    startController,
  }) => {
    const { cloud, kms, env } = await startClouds(cluster);
    await pushGenerator(
      git,
      cluster.namespace,
      await sopsEncrypt('db.env', 'password=cloud-words\n', rule, env),
    );
    await startController({ args: [GATE, '--min-retry-delay=15m'], env: cloud.env });
    await cluster.apply(source(git.url));

    for (const [login, { principal, keys, annotations }] of Object.entries(
      await logins(cloud, cluster.namespace),
    )) {
      kms.allow(key, principal);
      if (keys) await cluster.apply(secret(login, keys));
      if (annotations) await cluster.apply(serviceAccount(login, { annotations }));
      const owner = deploying(login, decryptingWith(keys && login, annotations && login));
      await cluster.apply(owner);
      await cluster.untilReady(owner);
      expect(await secretValues(cluster, `${login}-db`)).toEqual({ password: 'cloud-words' });
      expect(kms.decryptedBy.splice(0), login).toEqual([principal]);
    }
  });
}

test("an AWS key's role is assumed and its context is sent, and a key that refuses is passed over", async ({
  cluster,
  git,
  startController,
}) => {
  const { cloud, kms, env } = await startClouds(cluster);
  const role = roleNamed('decrypter');
  cloud.aws.trust(role, 'author');
  cloud.aws.trust(role, cloud.aws.nodeRole);
  kms.allow(ARN, role);
  const keys = [{ arn: ARN.replace('eu-west-1', 'us-east-2') }, { arn: ARN, role, context: { app: 'shop' } }];
  // In a dotenv or INI file, sops 3.13.1 writes a memory address in place of the context's value.
  const db = { name: 'db', namespace: cluster.namespace, password: 'cloud-words' };
  await git.push({ 'shop/db.yaml': await encryptedSecret(db, { key_groups: [{ kms: keys }] }, env) });
  await startController({ env: cloud.env });
  const shop = deploying('shop', decryptingWith());
  await cluster.apply(source(git.url), shop);
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'shop-db')).toEqual({ password: 'cloud-words' });
  expect(kms.decryptedBy).toEqual([role]);
});

test("a tenant gets the default account's identity, and Fairlead's by no route", async ({
  cluster,
  git,
  startController,
}) => {
  const { cloud, kms, env } = await startClouds(cluster);
  const namespace = await cluster.addNamespace('team');
  const { tenantId, nodeIdentity } = cloud.azure;
  const clientId = cloud.azure.register({ account: `${namespace}/sops` });
  kms.allow(AZURE_KEY, nodeIdentity);
  const db = { name: 'db', namespace, password: 'cloud-words' };
  await git.push({ 'shop/db.yaml': await encryptedSecret(db, { azure_keyvault: AZURE_KEY }, env) });
  await startController({
    args: [
      GATE,
      '--multi-tenant',
      `--admin-namespaces=${cluster.namespace}`,
      '--default-decryption-service-account=sops',
    ],
    env: cloud.env,
  });
  const [borrower, shop] = [
    deploying('borrower', decryptingWith('node'), namespace),
    deploying('shop', decryptingWith(), namespace),
  ];
  await cluster.apply(
    roleBinding({ name: 'default', namespace }, 'admin', { namespace }),
    secret('node', { 'sops.azure-kv': `clientId: ${nodeIdentity}` }, { namespace }),
    ...[source(git.url, { namespace }), borrower, shop],
  );
  await cluster.untilFailed(borrower, 'AccessDenied', /may not use Fairlead's own/);
  await cluster.untilFailed(shop, 'BuildFailed', /ServiceAccount .*\/sops doesn't exist/);

  const annotations = {
    'azure.workload.identity/tenant-id': tenantId,
    'azure.workload.identity/client-id': clientId,
  };
  await cluster.apply(serviceAccount('sops', { namespace, annotations }));
  await cluster.untilFailed(shop, 'BuildFailed', /403.*Key Vault Crypto User/);
  kms.allow(AZURE_KEY, clientId);
  await cluster.untilReady(shop);
  expect(await secretValues(cluster, 'shop-db', namespace)).toEqual({ password: 'cloud-words' });
  expect(kms.decryptedBy).toEqual([clientId]);
});
