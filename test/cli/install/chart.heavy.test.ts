import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { projectRoot } from '../../../lab/tools.ts';
import { valueAt } from '../../../src/base/json.ts';
import { formatRef, refOf } from '../../../src/base/objects.ts';
import { runCommand } from '../../../src/cli/commands/run.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';
import { expect, fairlead, parseManifests, test } from '../../support/index.ts';
import { CHART } from './support.ts';

const image = 'registry.test/fairlead:1.0.0';
const url = 'https://git.test/team';
const oci = 'oci://registry.test/team';
const ODD_TEXT = 'a: "b" #c\n- {{ .Values }} <é> \\n \'*';
const TEMPLATE = join(import.meta.dirname, 'commit.template');

async function template(values: object, namespace = 'team-a') {
  const args = ['template', 'own', CHART, `--namespace=${namespace}`, '--values=-'];
  const stdin = JSON.stringify({ image, ...values });
  const { code, stdout, stderr } = await runProgram('helm', args, {
    signal: new AbortController().signal,
    okCodes: [0, 1],
    stdin,
  });
  return { code, stdout: `${stdout}`, stderr };
}

const byName = (yaml: string) =>
  parseManifests(yaml)
    .map((object) => [formatRef(refOf(object)), object] as const)
    .sort(([a], [b]) => a.localeCompare(b));

test.for<[string, string, object, string[]]>([
  ['the defaults', 'team-a', {}, ['--watch-namespaces=team-a']],
  [
    'several namespaces, watched from another',
    'ops',
    {
      watchNamespaces: ['b', 'a'],
      name: 'shop',
      replicas: 2,
      imagePullSecrets: ['x', 'y.z'],
      multiTenant: true,
      url,
    },
    [
      '--watch-namespaces=b,a',
      '--name=shop',
      '--replicas=2',
      '--image-pull-secret=x,y.z',
      '--multi-tenant',
      `--url=${url}`,
    ],
  ],
  ...['keys', 'ops/keys', 'a/keys', 'other/keys'].map((name): [string, string, object, string[]] => {
    const args = [`--sops-vault-configmap=${name}`, '--sops-age-secret=earlier', `--sops-age-secret=${name}`];
    return [
      `SOPS flags that name ${name}`,
      'ops',
      { watchNamespaces: ['a'], args },
      ['--watch-namespaces=a', '--', ...args],
    ];
  }),
  [
    'the single tenancy flags',
    'a',
    {
      watchNamespaces: ['a', 'b'],
      noCrossNamespaceRefs: true,
      noRemoteBases: true,
      defaultServiceAccount: 'deployer',
      adminNamespaces: ['a'],
    },
    [
      '--watch-namespaces=a,b',
      '--no-cross-namespace-refs',
      '--no-remote-bases',
      '--default-service-account=deployer',
      '--admin-namespaces=a',
    ],
  ],
  [
    'some controllers, and named readers of the metrics',
    'a',
    {
      controllers: ['source', 'image'],
      gracefulShutdownSeconds: 1200000,
      adminNamespaces: ['a'],
      metricsNamespaces: ['m', 'n'],
    },
    [
      '--watch-namespaces=a',
      '--admin-namespaces=a',
      '--metrics-namespaces=m,n',
      '--',
      '--controllers=source,image',
      '--graceful-shutdown-timeout=1200000s',
    ],
  ],
  ...[
    ['argocd', 'argocd,a', 'argocd'],
    ['ops', 'a', 'argocd,notification'],
    ['a', 'a', 'argocd'],
    ['a', 'a', 'argocd', '--argocd-namespace=gitops'],
    ['a', 'a', 'source,argocd', '--argocd-namespace=argocd'],
    ['a', 'a', 'source', '--argocd-namespace=argocd'],
  ].map(([home = '', watched = '', controllers = '', ...args]): [string, string, object, string[]] => [
    `${controllers} in ${home}, for ${watched} ${args}`,
    home,
    { watchNamespaces: watched.split(','), controllers: controllers.split(','), args },
    [`--watch-namespaces=${watched}`, `--controllers=${controllers}`, '--', ...args],
  ]),
  [
    'mounted files, and variables from Secrets',
    'a',
    {
      registriesConf: 'configmap:conf',
      commitTemplate: await readFile(TEMPLATE, 'utf8'),
      gitSigningSecret: 'keys#gpg',
      envFromSecret: { B: 'logins#b', A: 'logins#a' },
    },
    [
      '--watch-namespaces=a',
      '--registries-conf=configmap:conf',
      `--commit-template=${TEMPLATE}`,
      '--git-signing-secret=keys#gpg',
      '--env-from-secret=B=logins#b',
      '--env-from-secret=A=logins#a',
    ],
  ],
  [
    "registries' webhooks",
    'a',
    { envFromSecret: { GHCR_WEBHOOK_SECRET: 'own#ghcr' }, args: ['--enable-webhook'] },
    ['--watch-namespaces=a', '--env-from-secret=GHCR_WEBHOOK_SECRET=own#ghcr', '--', '--enable-webhook'],
  ],
  [
    'metrics for all',
    'a',
    { controllers: ['notification'], multiTenant: true, metricsNamespaces: ['*'] },
    ['--watch-namespaces=a', '--multi-tenant', '--metrics-namespaces=*', '--', '--controllers=notification'],
  ],
  [
    'a root in a registry, with keys',
    'a',
    { url: oci, tag: '1.10', verifySecretRef: 'keys', provider: 'aws' },
    ['--watch-namespaces=a', `--url=${oci}`, '--tag=1.10', '--verify-secret-ref=keys', '--provider=aws'],
  ],
  [
    'a root in a registry, with a keyless signer',
    'a',
    { url: oci, tagSemver: '>=1', verifyIssuer: '^https://ci\\.test$', verifySubject: '^team/.*$' },
    [
      '--watch-namespaces=a',
      `--url=${oci}`,
      '--tag-semver=>=1',
      '--verify-issuer=^https://ci\\.test$',
      '--verify-subject=^team/.*$',
    ],
  ],
  [
    'variables and a cloud identity',
    'a',
    {
      env: { NO_PROXY: '.svc,10.0.0.0/8', HTTPS_PROXY: 'http://proxy.test:3128' },
      serviceAccountAnnotations: { 'azure.workload.identity/client-id': '007', note: 'a=<b>' },
    },
    [
      '--watch-namespaces=a',
      '--env=NO_PROXY=.svc,10.0.0.0/8',
      '--env=HTTPS_PROXY=http://proxy.test:3128',
      '--service-account-annotation=note=a=<b>',
      '--service-account-annotation=azure.workload.identity/client-id=007',
    ],
  ],
  [
    'text that looks like numbers, booleans or YAML',
    '007',
    {
      name: 'true',
      imagePullSecrets: ['1e3'],
      url: 'ssh://git@git.test:22/team',
      branch: '1.10',
      path: ODD_TEXT,
      secretRef: 'null',
      args: ['--git-commit-user=no: #1 {{ x }}', '--storage-open'],
    },
    [
      '--watch-namespaces=007',
      '--name=true',
      '--image-pull-secret=1e3',
      '--url=ssh://git@git.test:22/team',
      '--branch=1.10',
      `--path=${ODD_TEXT}`,
      '--secret-ref=null',
      '--',
      '--git-commit-user=no: #1 {{ x }}',
      '--storage-open',
    ],
  ],
])('the chart renders what install --export prints: %s', async ([, namespace, values, flags]) => {
  const [chart, exported] = await Promise.all([
    template(values, namespace),
    fairlead(['install', '--export', `--image=${image}`, '-n', namespace, ...flags]),
  ]);
  expect([chart.stderr, exported.stderr.replace(/^ArgoRightsWithheld.*\n/, '')]).toEqual(['', '']);
  expect(byName(chart.stdout)).toEqual(byName(exported.stdout));
  expect(chart.stdout).toContain('kind: Deployment');
  expect(exported.stdout).toMatch(/name: tmp\s+emptyDir:\s+medium: Memory/);
  expect(chart.stdout).not.toContain('kind: ClusterRoleBinding');
});

test.for<[object, string]>([
  [{ multitenant: true }, 'multitenant'],
  [{ multiTenant: 'false' }, '/multiTenant'],
  [{ image: '' }, '/image'],
  [{ url, branch: 1.1 }, '/branch'],
  [{ watchNamespaces: ['team-*'] }, '/watchNamespaces/0'],
  [{ args: ['--concurent=4'] }, '/args/0'],
  [{ args: ['--watch-namespaces=*'] }, '/args/0'],
  [{ path: 'apps' }, 'need url'],
  [{ url, verifySecretRef: 'keys' }, 'need an oci:// URL'],
  [{ url: oci, branch: 'main' }, 'Use tag'],
  [{ url: oci, verifySubject: 'me' }, 'go together'],
  [{ url: 'https://ann:hunter2@git.test/team' }, 'secretRef'],
  [{ url, controllers: ['helm'] }, 'Add source and kustomize'],
  [{ url, args: ['--watch-label-selector=a=b'] }, 'have no labels'],
])('the chart refuses %j', async ([values, hint]) => {
  expect(await template(values)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(hint) });
});

test("the chart has the package's version, and its args take the flags of run that nothing else sets", async () => {
  const read = async (path: string) => parse(await readFile(path, 'utf8'));
  expect((await read(join(CHART, 'Chart.yaml'))).version).toBe(
    (await read(join(projectRoot, 'package.json'))).version,
  );
  const pattern = String(
    valueAt(await read(join(CHART, 'values.schema.json')), 'properties', 'args', 'items', 'pattern'),
  );
  const setElsewhere =
    /^(?:multi-tenant|no-.*|default-service-account|(?:admin|watch|watch-all)-namespaces|controllers|graceful-.*|(?:health|metrics|storage|receiver|events)-addr|webhook-(?:port|tls-path)|storage-path|kubeconfig|context|enable-leader-election|advertise-host)$/;
  const flags = runCommand.options.flatMap((option) =>
    option.hidden || setElsewhere.test(option.name()) ? [] : option.name(),
  );
  expect(pattern.match(/[a-z][a-z-]+/g)?.sort()).toEqual(flags.sort());
});
