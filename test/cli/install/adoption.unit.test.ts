import { describe, expect, test } from 'vitest';
import { describeError, type Failure } from '../../../src/base/failure.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { KubeError } from '../../../src/clients/kube/errors.ts';
import { deployment, manifest } from '../../support/builders.ts';
import { FakeCluster } from './fake-cluster.ts';

const NO_DIGESTS = '--feature-gates=DisableChartDigestTracking=true';
const PROXY = { name: 'HTTPS_PROXY', value: 'http://proxy.test:3128' };
const ROLE = 'eks.amazonaws.com/role-arn';

function flux(short: string, args = '', { name = '', namespace = 'flux-system', pod = {}, ...more } = {}) {
  const controller = `${short}-controller`;
  const container = {
    name: 'manager',
    image: `registry.test/fluxcd/${controller}`,
    args: args.split(' '),
    ...more,
  };
  const template = { spec: { serviceAccountName: controller, containers: [container], ...pod } };
  return deployment(name || controller, '', { replicas: 0, template }, { namespace });
}

function account(name: string, annotations: Record<string, string>): KubeObject {
  return manifest('v1', 'ServiceAccount', name, {}, { namespace: 'flux-system', annotations });
}

const told = (failures: readonly Failure[]) => failures.map((one) => `${one.reason}: ${describeError(one)}`);
const said = (pattern: RegExp) => expect.stringMatching(pattern);

/** The last of these runs of `install`, in a cluster with these objects. */
async function installed(objects: readonly KubeObject[], first = '', ...later: string[]) {
  const cluster = new FakeCluster();
  cluster.put(...objects);
  let plan = await cluster.install(`--image=one ${first}`.trim());
  for (const run of later) plan = await cluster.install(run);
  return {
    ...plan,
    cluster,
    args: plan.instance.args.join(' '),
    findings: told(plan.findings),
    warnings: told(plan.warnings).filter((line) => /^\w+Lost/.test(line)),
  };
}

describe('flags and gates', () => {
  const controllers = [
    flux('helm', `--log-level=info --requeue-dependency=5s ${NO_DIGESTS}`),
    flux(
      'kustomize',
      '--sops-age-secret keys --concurrent=20 --feature-gates=StrictPostBuildSubstitutions=false',
    ),
  ];
  const gates = `${NO_DIGESTS},StrictPostBuildSubstitutions=false`;
  const all = `--sops-age-secret=flux-system/keys --concurrent=20 ${gates}`;

  test('a new instance gets them, and says so', async () => {
    expect(await installed(controllers)).toMatchObject({
      args: all,
      adopted: { args: all.split(' '), withoutEffect: ['--requeue-dependency=5s'] },
      findings: [],
      warnings: [],
    });
  });

  test.each([
    [['--image=two'], all],
    [['--reset'], all],
    [['--unset=concurrent', '--image=two'], all.replace(' --concurrent=20', '')],
    [['-- --feature-gates=AllowDNSLookups=true'], `${all},AllowDNSLookups=true`],
    [
      ['--unset=feature-gates -- --feature-gates=AllowDNSLookups=true'],
      all.replace(gates, '--feature-gates=AllowDNSLookups=true'),
    ],
  ])('after %j, the instance has %s', async (later, args) => {
    expect(await installed(controllers, '', ...later)).toMatchObject({ args, findings: [] });
  });

  test('they stay once Flux is gone', async () => {
    const { cluster } = await installed(controllers);
    for (const { metadata } of controllers) cluster.objects.delete(`Deployment/flux-system/${metadata.name}`);
    const { instance, warnings } = await cluster.install('--image=two');
    expect([instance.args.join(' '), told(warnings)]).toEqual([all, []]);
  });

  test("what the command gives wins, gate by gate, with a warning that names Flux's value", async () => {
    const plan = await installed(
      controllers,
      '-- --concurrent=4 --feature-gates=StrictPostBuildSubstitutions=true',
    );
    expect(plan.args).toBe(all.replace('=20', '=4').replace('=false', '=true'));
    expect(plan.warnings).toEqual([
      said(/^FeatureGateLost: .*StrictPostBuildSubstitutions=false/),
      said(/^FlagLost: .*--concurrent=20/),
    ]);
  });

  test('only the controllers that the instance runs count, until it runs more', async () => {
    const first = '-- --controllers=source,helm';
    expect((await installed(controllers, first)).args).toBe(`${NO_DIGESTS} --controllers=source,helm`);
    expect((await installed(controllers, first, '--unset=controllers')).args).toBe(all);
  });

  test("a tenant's imitation of Flux gives nothing", async () => {
    const imitation = flux('kustomize', '--no-remote-bases --concurrent=99', { namespace: 'team-a' });
    expect(await installed([imitation])).toMatchObject({ args: '', adopted: undefined, findings: [] });
  });

  describe('outside flux-system', () => {
    const exec = '--insecure-kubeconfig-exec';
    const forbidden: FakeCluster['create'] = async () => {
      throw new KubeError(403, {});
    };
    const answering =
      (allowed: boolean): FakeCluster['create'] =>
      async (review) => ({ ...review, status: { allowed } });

    test.each([
      ['a Flux with rights in the whole cluster gives its flags', 'gitops', answering(true), true],
      ["one whose rights the user may not ask about doesn't", 'team-b', forbidden, false],
      ["nor does one that only stands in Argo CD's namespace", 'argocd', answering(false), false],
    ])('%s', async (_, namespace, create, isAdopted) => {
      const cluster = Object.assign(new FakeCluster(), { create });
      cluster.put(flux('kustomize', exec, { namespace, env: [PROXY] }));
      const { instance, predecessors } = await cluster.install('--image=one --watch-namespaces=team-a');
      expect([instance.args.includes(exec), PROXY.name in instance.env]).toEqual([isAdopted, isAdopted]);
      expect(told(predecessors.warnings)).toEqual(isAdopted ? [] : [said(/its flags are not adopted/)]);
    });
  });

  test("an instance with only Roles gets no right to Flux's age keys, which stops the takeover", async () => {
    const team = '--watch-namespaces=team-a';
    const { findings, manifests } = await installed(controllers, team);
    expect(findings).toEqual([said(/^SopsFlagUnusable: .*flux-system\/keys/)]);
    expect(manifests.filter(({ metadata }) => metadata.namespace !== 'team-a')).toEqual([]);
    for (const remedy of ['--unset=sops-age-secret', '-- --sops-age-secret=own', '-n flux-system'])
      expect((await installed(controllers, `${team} ${remedy}`)).findings).toEqual([]);
  });

  test('controllers that disagree stop the command, until it decides', async () => {
    const split = [flux('helm', '--feature-gates=AdditiveCELDependencyCheck=true'), flux('kustomize')];
    expect((await installed(split)).findings).toEqual([said(/^FeatureGateLost: .*disagree/)]);
    const decided = await installed(split, '-- --feature-gates=AdditiveCELDependencyCheck=true');
    expect(decided).toMatchObject({ findings: [], warnings: [] });
  });

  test('a flag that needs a gate may be given where that gate is adopted, and only there', async () => {
    const flag = '--default-cloud-service-account=cloud';
    const gate = '--feature-gates=ObjectLevelWorkloadIdentity=true';
    expect((await installed([flux('source', gate)], `-- ${flag}`)).args).toBe(`${gate} ${flag}`);
    await expect(installed([flux('source')], `-- ${flag}`)).rejects.toThrow('needs the gate');
  });

  test('a value that Fairlead refuses is a finding, which giving the flag ends', async () => {
    const odd = [flux('kustomize', '--custom-apply-stage-kinds=lower/case')];
    expect((await installed(odd)).findings).toEqual([said(/^FlagLost: .*lower\/case/)]);
    expect((await installed(odd, '-- --custom-apply-stage-kinds=lower/Case')).findings).toEqual([]);
  });

  test("a flag that Fairlead doesn't know stops the takeover, and no later upgrade", async () => {
    const unknown = flux('helm', '--from-a-fork=1');
    expect((await installed([unknown])).findings).toEqual([said(/^FlagLost: .*--from-a-fork/)]);
    const { cluster } = await installed([flux('helm')]);
    cluster.put(unknown);
    const { findings, warnings } = await cluster.install('--image=two');
    expect([findings, told(warnings)]).toEqual([[], [said(/^FlagLost: .*--from-a-fork/)]]);
  });
});

describe('tenancy and scope', () => {
  const lockdown = '--no-cross-namespace-refs --no-remote-bases --default-service-account=tenant';

  test.each([
    ['', lockdown],
    ['--multi-tenant', `${lockdown} --multi-tenant`],
    ['--ignore-flux-lockdown', '--ignore-flux-lockdown'],
  ])('a locked-down Flux and "%s" give %s', async (flags, args) => {
    expect((await installed([flux('kustomize', lockdown)], flags)).args).toBe(args);
  });

  test('a Flux for one namespace is replaced by an instance that watches only that, and still applies anywhere', async () => {
    const { instance } = await installed([flux('kustomize', '--watch-all-namespaces=false')]);
    expect(['flux-system', 'shop'].map((name) => instance.watched.matches(name))).toEqual([true, false]);
    expect(instance.confinedTo).toBeUndefined();
  });

  const shards = [
    flux('helm', '--watch-label-selector=!shard'),
    flux('helm', `--watch-label-selector=shard=one ${NO_DIGESTS}`, { name: 'helm-one' }),
  ];

  test('an instance for one shard gets the gates of that shard', async () => {
    const own = '--watch-label-selector=shard==one';
    expect(await installed(shards, `-- ${own}`)).toMatchObject({
      args: `${own} ${NO_DIGESTS}`,
      warnings: [],
    });
  });

  test("an instance for all shards can't have the gate of one", async () => {
    expect(await installed(shards)).toMatchObject({
      args: '',
      findings: [said(/DisableChartDigestTracking/)],
    });
  });
});

describe('what Pods and service accounts give', () => {
  const podOf = ({ objects }: FakeCluster) =>
    valueAt(objects.get('Deployment/fairlead-system/fairlead'), 'spec', 'template');

  test("a proxy that all controllers have is adopted, and stays beside the command's own variables", async () => {
    const env = [PROXY, { name: 'GOMEMLIMIT', value: '1' }];
    const plan = await installed([flux('source', '', { env }), flux('helm', '', { env })], '', '--env=A=b=c');
    expect(plan.findings).toEqual([]);
    expect(podOf(plan.cluster)).toMatchObject({
      spec: { containers: [{ env: [{ name: 'POD_IP' }, { name: 'A', value: 'b=c' }, PROXY] }] },
    });
  });

  test('a variable that only one controller reads is adopted from that one', async () => {
    const [mirror, allowlist] = ['TUF_MIRROR', 'SOPS_HC_VAULT_ALLOWLIST'].map((name) => ({
      env: [{ name, value: 'https://own.test' }],
    }));
    const plan = await installed([
      flux('helm'),
      flux('source', '', mirror),
      flux('kustomize', '', allowlist),
    ]);
    expect(plan.findings).toEqual([]);
    expect(plan.instance.env).toEqual({
      TUF_MIRROR: 'https://own.test',
      SOPS_HC_VAULT_ALLOWLIST: 'https://own.test',
    });
  });

  test.each([
    ['a proxy that one controller lacks', { env: [PROXY] }, 'HTTPS_PROXY in source-controller'],
    ['a key', { env: [{ name: 'AWS_SECRET_ACCESS_KEY', value: 'hunter2' }] }, 'AWS_SECRET_ACCESS_KEY'],
    ['variables from a Secret', { envFrom: [{ secretRef: { name: 'aws' } }] }, 'envFrom'],
    [
      'a CA',
      {
        volumeMounts: [
          { name: 'ca', mountPath: '/etc/ssl/certs/own.pem' },
          { name: 'temp', mountPath: '/tmp' },
        ],
        pod: {
          volumes: [
            { name: 'ca', configMap: { name: 'ca' } },
            { name: 'temp', emptyDir: {} },
          ],
        },
      },
      'a volume at /etc/ssl/certs/own.pem',
    ],
  ])('%s is a finding', async (_, fields, text) => {
    const { findings } = await installed([flux('source', '', fields), flux('helm')]);
    expect(findings).toEqual([said(new RegExp(`^PodSettingLost: .*${text}`))]);
    expect(findings.join()).not.toContain('hunter2');
  });

  test("a proxy's password is not copied to where a team could read it", async () => {
    const env = [{ ...PROXY, value: 'http://flux:hunter2@proxy.test' }];
    const plan = await installed([flux('source', '', { env })], '--watch-namespaces=team-a');
    expect(JSON.stringify([plan.manifests, plan.findings])).not.toContain('hunter2');
    expect(plan.findings).toEqual([said(/HTTPS_PROXY/)]);
  });

  test('a cloud identity is a finding, which its fix ends for good', async () => {
    const objects = [
      flux('kustomize'),
      account('kustomize-controller', { [ROLE]: 'arn:aws:iam::1:role/sops' }),
    ];
    const [finding = ''] = (await installed(objects)).findings;
    expect(finding).toMatch(/^CloudIdentityLost: .*trust system:serviceaccount:fairlead-system:fairlead/);
    const { findings, warnings, cluster } = await installed(
      objects,
      /--\S+$/.exec(finding)?.[0],
      '--image=two',
    );
    expect([...findings, ...warnings]).toEqual([]);
    expect(cluster.objects.get('ServiceAccount/fairlead-system/fairlead')?.metadata.annotations).toEqual({
      [ROLE]: 'arn:aws:iam::1:role/sops',
    });
  });

  test("an Azure identity also gets the label that Azure's webhook looks for", async () => {
    const { cluster } = await installed(
      [],
      '--service-account-annotation=azure.workload.identity/client-id=1',
    );
    expect(valueAt(podOf(cluster), 'metadata', 'labels', 'azure.workload.identity/use')).toBe('true');
  });

  test.each(['--env=HTTPS_PROXY', '--env=POD_IP=1', '--service-account-annotation==x'])(
    '%s is refused',
    async (flag) => {
      await expect(installed([], flag)).rejects.toThrow('has no usable name');
    },
  );
});
