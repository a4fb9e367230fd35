import { describe, expect, test } from 'vitest';
import { describeError, type Failure } from '../../../src/base/failure.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import { type KubeObject, keyOf } from '../../../src/base/objects.ts';
import { planExport } from '../../../src/cli/install/plan.ts';
import { FakeCluster, requestOf } from './fake-cluster.ts';
import { NAMESPACES, rightsIn } from './rights.ts';

const LOCKDOWN = '--no-cross-namespace-refs --default-service-account=default';
const URL = '--url=https://git.test/fleet';

async function clusterWith(...runs: string[]): Promise<FakeCluster> {
  const cluster = new FakeCluster();
  for (const run of runs) expect((await cluster.install(`--image=old ${run}`.trim())).findings).toEqual([]);
  return cluster;
}

const exported = (flags: string) => planExport(requestOf(`--image=new ${flags}`.trim().split(' ')));
const told = (failures: readonly Failure[]) => failures.map((one) => `${one.reason}: ${describeError(one)}`);
const said = (text: string | RegExp) =>
  typeof text === 'string' ? expect.stringContaining(text) : expect.stringMatching(text);
const granted = (objects: Iterable<KubeObject>, type: string) =>
  [...rightsIn(objects)].flatMap((right) => (right.startsWith(`${type} `) ? right.split(' ').slice(2) : []));

function containerIn(cluster: FakeCluster, namespace: string) {
  const deployment = cluster.objects.get(`Deployment/${namespace}/fairlead`);
  return listAt(deployment, 'spec', 'template', 'spec', 'containers')[0] as {
    args: string[];
    command?: string[];
  };
}

describe('flags', () => {
  test.each([
    ['--multi-tenant -- --concurrent 4', '--image=new', '--multi-tenant --concurrent=4'],
    ['--multi-tenant -- --concurrent=4', '--multi-tenant -- --concurrent=8', '--multi-tenant --concurrent=8'],
    ['-- --admin-namespaces=a --storage-open', '--admin-namespaces=b', '--admin-namespaces=b --storage-open'],
    ['-- --mirror=a=b --mirror=c=d', '--no-remote-bases', '--mirror=a=b --mirror=c=d --no-remote-bases'],
    ['-- --mirror=a=b --mirror=c=d', '-- --mirror=e=f', '--mirror=e=f'],
    ['--multi-tenant -- --storage-open', '--unset=storage-open', '--multi-tenant'],
    ['--multi-tenant -- --storage-open', '--unset=--multi-tenant,storage-open', ''],
    ['--multi-tenant -- --storage-open', '--multi-tenant=false', '--storage-open'],
    ['--multi-tenant -- --storage-open', '-- --storage-open=false', '--multi-tenant'],
    ['--multi-tenant -- --storage-open', '--reset --no-remote-bases', '--no-remote-bases'],
    ['-- --git-commit-user run', '--image=new', '--git-commit-user=run'],
  ])('after %s, %s runs with "%s"', async (first, second, args) => {
    const { instance } = await (await clusterWith(first)).install(second);
    expect(instance.args.join(' ')).toBe(args);
  });

  test('the image, the pull Secrets and the replicas stay, and --reset keeps only the image', async () => {
    const cluster = await clusterWith('--replicas=3 --image-pull-secret=a,b');
    const kept = await cluster.install('--multi-tenant');
    expect(kept.instance).toMatchObject({ image: 'old', replicas: 3, pullSecrets: ['a', 'b'] });
    expect((await cluster.install('--reset')).instance).toMatchObject({
      image: 'old',
      replicas: 1,
      pullSecrets: [],
    });
  });

  test('flags that a patch added count, in any spelling that run takes', async () => {
    const cluster = await clusterWith('');
    containerIn(cluster, 'fairlead-system').args.push(
      '--multi-tenant=true',
      '--storage-open=false',
      '--admin-namespaces',
      'ops',
    );
    expect((await cluster.install('--image=new')).instance.args).toEqual([
      '--multi-tenant',
      '--admin-namespaces=ops',
    ]);
  });

  test.each([
    ['--watch-namespaces=', '--unset=watch-namespaces'],
    ['-- --watch-label-selector=', '--watch-label-selector is empty'],
    ['--unset=multitenant', 'Write --unset=multi-tenant'],
    ['--multi-tenant --unset=multi-tenant', 'both given and turned off'],
    ['--unset=url', "can't be turned off"],
    ['-- --concurrent=many', 'Write a whole number'],
    ['--path=prod', 'needs --url'],
  ])('%s is refused', async (flags, hint) => {
    expect(await (await clusterWith('')).install(flags).catch(describeError)).toEqual(said(hint));
  });

  test('a new instance needs an image', async () => {
    await expect(new FakeCluster().install('--multi-tenant')).rejects.toThrow('needs --image');
  });

  test.each([
    ['--watch-namespaces=a', '-n a --unset=watch-namespaces', ['becomes a cluster admin', 'all namespaces']],
    ['--watch-namespaces=a', '--watch-namespaces=a,b', ['becomes an admin of b', 'also handles b']],
    ['--watch-namespaces=*,!a', '--watch-namespaces=*,!b', ['namespaces that match *,!b']],
    ['--watch-namespaces=*,!a', '--watch-namespaces=*,!a,!b', []],
    ['--admin-namespaces=a,b', '--admin-namespaces=b', []],
    ['-- --watch-label-selector=a=b', '-- --watch-label-selector=a=b,c=d', []],
    ['-- --application-namespaces=a', '-- --application-namespaces=a,b', ['also updated in b']],
    ['', '-- --storage-open', ['with --storage-open']],
    [
      '-- --feature-gates=ObjectLevelWorkloadIdentity=true --default-cloud-service-account=a',
      '--reset',
      ['without --default-cloud-service-account'],
    ],
    ['', '-n fairlead-system --watch-namespaces=a', []],
  ])('after "%s", %s widens: %j', async (first, second, widenings) => {
    const { warnings } = await (await clusterWith(first)).install(second);
    expect(told(warnings)).toEqual(widenings.map(said));
  });
});

describe('an installed Deployment that is not as install left it', () => {
  const faults: Record<string, (cluster: FakeCluster) => unknown> = {
    'is gone': (cluster) => cluster.objects.delete('Deployment/fairlead-system/fairlead'),
    'has an unknown flag': (cluster) =>
      containerIn(cluster, 'fairlead-system').args.push('--from-the-future'),
    'has an invalid flag': (cluster) =>
      containerIn(cluster, 'fairlead-system').args.push('--watch-namespaces=/(/'),
    'has flags in its command': (cluster) =>
      Object.assign(containerIn(cluster, 'fairlead-system'), {
        command: ['sh', '-c', 'fairlead "$@" --multi-tenant'],
      }),
  };
  test.each(Object.entries(faults))('one that %s needs --reset', async (_, damage) => {
    const cluster = await clusterWith('--multi-tenant');
    damage(cluster);
    await expect(cluster.install('--image=new')).rejects.toMatchObject({
      reason: 'FlagsUnreadable',
      fix: said('--reset'),
    });
    const { warnings } = await cluster.install('--image=new --reset');
    expect(told(warnings)).toContainEqual(said("RightsWidened: the installed flags can't be read"));
  });

  test.each([
    ['*', 'a cluster admin'],
    ['team-a,kube-system', 'an admin of kube-system'],
  ])(
    'a team that edits its instance to watch %s gets no binding from the next upgrade',
    async (watched, role) => {
      const cluster = await clusterWith('--watch-namespaces=team-a');
      containerIn(cluster, 'team-a').args.push(`--watch-namespaces=${watched}`);
      for (const flags of [
        '--image=new',
        '-n team-a --image=new',
        '-n team-a -- --watch-all-namespaces=false',
      ])
        await expect(cluster.install(flags)).rejects.toMatchObject({
          reason: 'FlagsUnconfirmed',
          message: said(role),
          fix: said('"-n team-a --watch-namespaces=team-a"'),
        });
      expect((await cluster.install('--watch-namespaces=team-a')).instance.confinedTo).toEqual(['team-a']);
    },
  );
});

describe('which instance is meant', () => {
  const [teamA, apart] = ['--watch-namespaces=a', '--watch-namespaces=*,!a'];
  test.each([
    [[teamA], '--image=new', 'a/fairlead'],
    [['-n ops'], '--image=new', 'ops/fairlead'],
    [['-n ops'], apart, 'ops/fairlead'],
    [['--watch-namespaces=a,b'], '--watch-namespaces=b,a', 'a/fairlead'],
    [['-n ops --watch-namespaces=a,b'], teamA, 'ops/fairlead'],
    [[teamA, apart], '--image=new', 'fairlead-system/fairlead'],
    [[teamA], '--image=new --watch-namespaces=b', 'b/fairlead'],
    [[apart], `--image=new ${teamA}`, 'a/fairlead'],
    [[''], '--image=new --name=shard', 'fairlead-system/shard'],
  ])('after %j, %s means %s', async (runs, flags, meant) => {
    expect(keyOf((await (await clusterWith(...runs)).install(flags)).instance)).toBe(meant);
  });

  test.each([
    [['--multi-tenant'], teamA, '"-n fairlead-system --name fairlead" to change'],
    [[teamA], '--watch-namespaces=b,a', '"-n b --name fairlead" to add'],
    [[teamA], '--watch-namespaces=*', '"-n a --name fairlead" to change'],
    [[teamA], '--reset', '"-n a --name fairlead" to change'],
    [[teamA, '--watch-namespaces=b'], '--image=new', 'a/fairlead or b/fairlead'],
    [['--name=shard'], '--image=new', '--name shard'],
  ])('after %j, %s is refused as ambiguous', async (runs, flags, hint) => {
    expect(await (await clusterWith(...runs)).install(flags).catch(describeError)).toEqual(said(hint));
  });
});

test.each([
  ['', '-n a --watch-namespaces=a', ['fairlead-system/fairlead also handles a']],
  ['--watch-namespaces=a', '-n fairlead-system', ['a/fairlead also handles a']],
  ['--watch-namespaces=*,!a', '--watch-namespaces=a', []],
  ['-- --controllers=image', '-n a --watch-namespaces=a -- --controllers=helm', []],
])('beside "%s", "%s" warns of an overlap: %j', async (first, second, overlaps) => {
  const { warnings } = await (await clusterWith(first)).install(`--image=new ${second}`);
  expect(told(warnings)).toEqual(overlaps.map(said));
});

describe('the root', () => {
  const first = `${URL} --branch=prod --path=clusters/prod --secret-ref=git`;
  const rootOf = (cluster: FakeCluster) =>
    ['url', 'branch', 'path', 'secret-ref'].flatMap((flag) =>
      granted(cluster.objects.values(), `root-${flag}`),
    );

  test.each([
    [URL, 'git'],
    ['--reset', 'git'],
    ['--secret-ref=newer', 'newer'],
    ['--unset=secret-ref', ''],
  ])('keeps its branch and path under %s', async (second, secret) => {
    const cluster = await clusterWith(first, second);
    expect(rootOf(cluster)).toEqual(['https://git.test/fleet', 'prod', 'clusters/prod', secret]);
  });

  test.each([
    [[`--watch-namespaces=a,b ${URL}`], '--watch-namespaces=a', ['a']],
    [[URL], '-n fairlead-system --watch-namespaces=flux-system,b', ['flux-system', 'b']],
    [[`--watch-namespaces=a ${URL}`], '--watch-namespaces=a,b --path=./', ['a']],
    [[`--watch-namespaces=a ${URL}`], `--watch-namespaces=a,b ${URL}`, ['a', 'b']],
    [
      [`--watch-namespaces=a,b ${URL}`, '-n a --name=other --watch-namespaces=a,b'],
      '--watch-namespaces=a',
      ['a', 'b'],
    ],
  ])('after %j and %s, its account is bound in %j', async (runs, flags, namespaces) => {
    const { objects } = await clusterWith(...runs, flags);
    const bindings = [...objects.values()].filter(({ metadata }) =>
      /^fairlead-root:.*:apply$/.test(metadata.name),
    );
    expect(bindings.map(({ metadata }) => metadata.namespace)).toEqual(namespaces);
  });

  test("isn't doubled when the watched namespaces change their order", async () => {
    const cluster = await clusterWith(`--watch-namespaces=a,b ${first}`);
    const { findings } = await cluster.install(`--watch-namespaces=b,a ${URL}`);
    expect(told(findings)).toEqual([said(/^RootChanged: .*second one in b.*Put a first/)]);
  });
});

describe('what edit and admin may write', () => {
  const sample = ['kustomizations', 'helmreleases', 'gitrepositories', 'ocirepositories', 'grants'];
  const defaults = (...uses: string[]) =>
    [
      '-- --feature-gates=ObjectLevelWorkloadIdentity=true',
      ...uses.map((use) => `--default-${use}-service-account=a`),
    ].join(' ');
  const lockedDown = `${LOCKDOWN} ${defaults('cloud', 'kubeconfig', 'decryption')}`;
  const editable = (objects: Iterable<KubeObject>) => granted(objects, 'edit-writes');

  test.each([
    ['', []],
    ['--default-service-account=default', []],
    [LOCKDOWN, ['grants']],
    [`--no-cross-namespace-refs ${defaults('cloud')}`, ['gitrepositories', 'ocirepositories', 'grants']],
    [`${LOCKDOWN} ${defaults('kubeconfig')}`, ['helmreleases', 'grants']],
    [lockedDown, sample],
    [`${lockedDown} --insecure-kubeconfig-exec`, ['gitrepositories', 'ocirepositories', 'grants']],
    [`${lockedDown} --sops-age-secret=keys`, sample.slice(1)],
    ['--multi-tenant -- --insecure-kubeconfig-exec --sops-age-secret=keys', sample],
    ['--multi-tenant', sample],
    ['--multi-tenant --admin-namespaces=flux-system', sample],
    ['--multi-tenant --admin-namespaces=*,!team-a', []],
    ['--multi-tenant -- --controllers=source', ['gitrepositories', 'ocirepositories', 'grants']],
    ['--multi-tenant --watch-namespaces=a,b', []],
  ])('with "%s": %j', (flags, expected) => {
    const all = editable(exported(flags).manifests);
    expect(sample.filter((plural) => all.includes(plural))).toEqual(expected);
    expect(all.length > 0).toBe(expected.length > 0);
    expect(all.filter((plural) => /^imageupdaters|^namespacegrants|\//.test(plural))).toEqual([]);
  });

  test('nothing while another cluster-wide instance has no tenancy flags', async () => {
    const cluster = await clusterWith('', '--name=shard');
    const { warnings } = await cluster.install('--multi-tenant');
    expect(told(warnings)).toContainEqual(said(/^EditRightsRemoved: .*fairlead-system\/shard/));
    expect(editable(cluster.objects.values())).toEqual([]);
    await cluster.install('--name=shard --multi-tenant');
    expect(editable(cluster.objects.values())).toContain('kustomizations');
  });

  const central = '--multi-tenant --watch-namespaces=*,!a,!b';
  test.each([
    [central, '--name=shard', true],
    [central, '--name=shard --multi-tenant', false],
    [central, '--watch-namespaces=a', false],
    [central, '--watch-namespaces=a,b', true],
    [central, '--watch-namespaces=a -n b', true],
    [central, '--watch-namespaces=a,b --multi-tenant', false],
    ['--watch-namespaces=a,b', central, true],
  ])('beside "%s", "%s" is stopped: %s', async (first, second, isStopped) => {
    const { findings } = await (await clusterWith(first)).install(`--image=new ${second}`);
    expect(told(findings)).toEqual(
      isStopped ? [said(/^EditRightsUnsafe: .*kustomizations.*--multi-tenant/)] : [],
    );
  });

  test("a team that deletes its own instance's Deployment doesn't stop the central one", async () => {
    const cluster = await clusterWith('--watch-namespaces=a');
    cluster.objects.delete('Deployment/a/fairlead');
    expect(await cluster.install(`--image=new ${central}`)).toMatchObject({ findings: [], warnings: [] });
  });

  test("Flux's own role for editors gets a warning, which doesn't stop a takeover", async () => {
    const cluster = new FakeCluster();
    cluster.put({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'flux-edit', labels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' } },
      rules: [{ apiGroups: ['kustomize.toolkit.fluxcd.io'], resources: ['*'], verbs: ['create'] }],
    });
    const { findings, warnings } = await cluster.install('--image=new');
    expect([findings, told(warnings)]).toEqual([[], [said(/^EditRightsUnsafe: ClusterRole\/flux-edit/)]]);
    expect(told((await cluster.install('--multi-tenant')).warnings)).not.toContainEqual(said('flux-edit'));
  });
});

describe('the metrics port', () => {
  test.each([
    ['', NAMESPACES],
    ['--metrics-namespaces=ops', ['ops']],
    ['--multi-tenant', []],
    ['--multi-tenant --admin-namespaces=flux-system,ops', ['ops', 'flux-system']],
    ['--multi-tenant --admin-namespaces=flux-system --metrics-namespaces=ops', ['ops']],
    ['--multi-tenant --metrics-namespaces=*', NAMESPACES],
    ['--multi-tenant --metrics-namespaces=*,!team-a', NAMESPACES.slice(1)],
    ['--multi-tenant --metrics-namespaces=ops,!ops', []],
    ['--multi-tenant --admin-namespaces=ops,team-*', ['ops']],
    ['--multi-tenant --admin-namespaces=*,!team-*', []],
  ])('with "%s" admits %j', (flags, admitted) => {
    expect(granted(exported(flags).manifests, 'metrics')).toEqual(admitted);
  });

  test('probes and webhooks still reach a Pod whose metrics nobody may read', () => {
    const policy = exported('--multi-tenant').manifests.find(({ kind }) => kind === 'NetworkPolicy');
    const open = listAt(policy, 'spec', 'ingress').filter((rule) => !valueAt(rule, 'from'));
    expect(open).toEqual([{ ports: [{ port: 9440 }, { port: 9292 }] }]);
  });

  test('the upgrade that closes it says so, once', async () => {
    const cluster = await clusterWith('');
    const closed = said(
      /^MetricsClosed: .*was open to all, and now admits no namespace.*--metrics-namespaces/,
    );
    expect(told((await cluster.install('--multi-tenant')).warnings)).toContainEqual(closed);
    expect((await cluster.install('--image=new')).warnings).toEqual([]);
  });

  test('a pattern is refused in the flag, and reported in the default', () => {
    expect(() => exported('--metrics-namespaces=prom-*')).toThrow('can\'t select "prom-*"');
    expect(told(exported('--admin-namespaces=ops,team-*').warnings)).toEqual([
      said(/^MetricsClosed: .*"team-\*".*admits ops/),
    ]);
    expect(exported('--admin-namespaces=team-* --metrics-namespaces=ops').warnings).toEqual([]);
  });
});
