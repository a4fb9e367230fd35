import { BucketStandIn } from '../../../lab/clouds/buckets.ts';
import { LabCloud } from '../../../lab/clouds/cloud.ts';
import {
  bucket,
  configMap,
  expect,
  fairlead,
  imageRepository,
  kustomization,
  labTest,
  ociRepository,
  secret,
  toYaml,
} from '../../support/index.ts';
import { IMAGE } from './support.ts';

const test = labTest({ controller: false });

const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com/app';
const ENCRYPTED = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
const sealed = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db' },
  stringData: { password: ENCRYPTED },
  sops: {
    kms: [
      { arn: 'arn:aws:kms:eu-west-1:123456789012:key/db', enc: 'AAAA', created_at: '2026-01-01T00:00:00Z' },
    ],
    lastmodified: '2026-01-01T00:00:00Z',
    mac: ENCRYPTED,
    encrypted_regex: '^stringData$',
    version: '3.9.0',
  },
};

test("a preview uses the keys in a Secret, never the administrator's cloud identity, and names what needs one", async ({
  cluster,
  onTestFinished,
}) => {
  const cloud = await LabCloud.start();
  onTestFinished(() => cloud.stop());
  const { aws, server } = cloud;
  const files = new BucketStandIn('fleet', {
    'plain/page.yaml': toYaml(configMap('page')),
    'sealed/db.yaml': toYaml(sealed),
  });
  const readers = new Set<string>();
  server.serve(
    /\.s3\..*amazonaws\.com$/,
    files.s3((request) => void readers.add(aws.principalOf(request, 's3'))),
  );
  const [keys, admin] = [aws.createKeys('reader'), aws.createKeys('admin')];
  const { namespace } = cluster;
  const withKeys = { secretRef: { name: 'keys' } };
  const s3 = (name: string, spec = {}) =>
    bucket(name, 's3.amazonaws.com', { bucketName: 'fleet', provider: 'aws', region: 'eu-west-1', ...spec });
  const user = (name: string, kind: string, source: string, spec = {}) =>
    kustomization(name, { sourceRef: { kind, name: source }, targetNamespace: namespace, ...spec });
  await cluster.apply(
    secret('keys', { accesskey: keys.accessKeyId, secretkey: keys.secretAccessKey }),
    s3('keys', withKeys),
    s3('own'),
    bucket('gcs', 'storage.googleapis.com', { bucketName: 'fleet', provider: 'gcp' }),
    ociRepository('ecr', ECR, { provider: 'aws' }),
    ociRepository('acr', 'lab.azurecr.io/app', { provider: 'azure' }),
    imageRepository('own', ECR, { provider: 'aws' }),
    imageRepository('pull-secret', ECR, { provider: 'aws', ...withKeys }),
    user('plain', 'Bucket', 'keys', { path: 'plain' }),
    user('sealed', 'Bucket', 'keys', { path: 'sealed', decryption: { provider: 'sops' } }),
    user('own', 'Bucket', 'own'),
    user('ecr', 'OCIRepository', 'ecr'),
  );

  const env = {
    ...cloud.env,
    AWS_ACCESS_KEY_ID: admin.accessKeyId,
    AWS_SECRET_ACCESS_KEY: admin.secretAccessKey,
  };
  const scope = ['--kubeconfig', cluster.kubeconfig, '-n', namespace, `--watch-namespaces=${namespace}`];
  const { code, stdout, stderr } = await fairlead(['install', IMAGE, '--dry-run', '--json', ...scope], {
    env,
  });
  expect(stdout, stderr).toContain('"takeover"');
  const unknown = (kind: string, name: string) => ({
    object: `${kind}/${namespace}/${name}`,
    action: 'unknown',
    reason: expect.stringContaining("it needs a cloud identity, and a dry run doesn't use yours"),
  });
  expect(JSON.parse(stdout).takeover.items).toEqual([
    expect.objectContaining({ object: `ConfigMap/${namespace}/page`, action: 'create' }),
    unknown('Bucket', 'gcs'),
    unknown('ImageRepository', 'own'),
    unknown('Kustomization', 'ecr'),
    unknown('Kustomization', 'own'),
    unknown('Kustomization', 'sealed'),
    unknown('OCIRepository', 'acr'),
  ]);
  expect(code).toBe(1);
  expect([...readers]).toEqual(['reader']);
  expect(server.requests.filter((request) => !request.includes('fleet.s3.'))).toEqual([]);
});
