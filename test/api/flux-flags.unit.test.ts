import { describe, expect, test } from 'vitest';
import { adoptFluxFlags } from '../../src/api/flux-flags/adopt.ts';
import { flagRows, flagsWithoutEffect } from '../../src/api/flux-flags/flags.ts';
import { featureGates, parseGates } from '../../src/api/flux-flags/gates.ts';
import { type FluxProcess, fluxProcessOf } from '../../src/api/flux-flags/process.ts';
import { runCommand } from '../../src/cli/commands/run.ts';
import { managersFor } from '../../src/engine/apply/conventions.ts';

const process =
  (controller: FluxProcess['controller']) =>
  (line = '', more: Partial<FluxProcess> = {}): FluxProcess => ({
    controller,
    namespace: 'flux-system',
    args: line.split(' ').filter(Boolean),
    ...more,
  });
const source = process('source-controller');
const kustomize = process('kustomize-controller');
const helm = process('helm-controller');
const automation = process('image-automation-controller');
const notification = process('notification-controller');

const STOCK =
  '--events-addr=http://notification-controller.$(RUNTIME_NAMESPACE).svc.cluster.local./ --watch-all-namespaces=true --log-level=info --log-encoding=json --enable-leader-election';
const SHARD = '--watch-label-selector=sharding.fluxcd.io/key=shard1';
const NO_SHARD = '--watch-label-selector=!sharding.fluxcd.io/key';

describe("adopting the flags of Flux's controllers", () => {
  test('an installation with no patches gives nothing to adopt or to report', () => {
    const storage = '--storage-path=/data --storage-adv-addr=source-controller.$(RUNTIME_NAMESPACE).svc';
    const processes = [source(`${STOCK} ${storage}`), kustomize(STOCK), notification('--events-addr=:9090')];
    expect(adoptFluxFlags(processes)).toEqual({
      args: [],
      gates: featureGates(),
      notes: [],
      withoutEffect: [],
      notAdopted: [],
    });
  });

  test.each<[string, FluxProcess[], string[]]>([
    [
      'repeated gates add up, and the last value counts',
      [helm('--feature-gates=UseHelm3Defaults=true,AllowDNSLookups=1 --feature-gates AllowDNSLookups=f')],
      ['--feature-gates=UseHelm3Defaults=true'],
    ],
    [
      "one controller's gate is no disagreement with a controller that lacks that gate",
      [helm('--feature-gates=DisableChartDigestTracking=true'), kustomize(), source()],
      ['--feature-gates=DisableChartDigestTracking=true'],
    ],
    [
      'a gate that permits is on if any controller has it',
      [source('--feature-gates=ObjectLevelWorkloadIdentity=true'), kustomize()],
      ['--feature-gates=ObjectLevelWorkloadIdentity=true'],
    ],
    [
      'a boolean takes no value from the next argument',
      [kustomize('--no-remote-bases false')],
      ['--no-remote-bases'],
    ],
    ['a boolean that is turned off again', [kustomize('--no-remote-bases --no-remote-bases=F')], []],
    [
      'the default account means impersonation on two controllers, and a cloud identity on the others',
      [
        source('--default-service-account cloud'),
        kustomize('--default-service-account=deployer'),
        automation(),
      ],
      ['--default-service-account=deployer', '--default-cloud-service-account=cloud'],
    ],
    [
      'a manager is overridden only for the kinds whose controller did so',
      [
        kustomize('--override-manager=a --override-manager b'),
        helm('--override-manager=b --override-manager=c'),
      ],
      ['--override-manager=Kustomization/a', '--override-manager=b', '--override-manager=HelmRelease/c'],
    ],
    ['more workers than ours', [kustomize('--concurrent=20'), helm('--concurrent=30')], ['--concurrent=30']],
    ['fewer workers than ours', [kustomize('--concurrent=10')], []],
    ['tuning on which they differ', [kustomize('--max-retry-delay=1m'), helm('--max-retry-delay=2m')], []],
    ['tuning on one of them', [kustomize('--max-retry-delay=1m'), helm()], ['--max-retry-delay=1m']],
    [
      "a Secret stays in Flux's namespace",
      [kustomize('--sops-age-secret=age')],
      ['--sops-age-secret=flux-system/age'],
    ],
    [
      "Flux's own namespace, whichever Fairlead's is",
      [kustomize('--watch-all-namespaces=false', { namespace: 'team' })],
      ['--watch-namespaces=team'],
    ],
    [
      'lists add up',
      [source('--ssh-kex-algos=a,b --ssh-kex-algos=c'), automation()],
      ['--ssh-kex-algos=a,b,c'],
    ],
    ['one shard', [source(SHARD), kustomize(SHARD), notification()], [SHARD]],
    ['all shards and the rest', [kustomize(NO_SHARD), kustomize(SHARD), automation()], []],
    [
      'variables',
      [kustomize('--default-service-account=$(TEAM)-$(RUNTIME_NAMESPACE)', { env: { TEAM: 'a' } })],
      ['--default-service-account=a-flux-system'],
    ],
  ])('%s', (_, processes, args) => {
    expect(adoptFluxFlags(processes)).toMatchObject({ args, notAdopted: [] });
  });

  test.each<[FluxProcess, string[]]>([
    [
      kustomize('', { image: 'ghcr.io/fluxcd/kustomize-controller:v1.8.5' }),
      ['StrictPostBuildSubstitutions=false'],
    ],
    [kustomize('', { image: 'r.test:5000/kustomize-controller:v1.9.0@sha256:12' }), []],
    [kustomize('', { image: 'r.test/kustomize-controller:v1.10.0', fluxVersion: 'v2.7.0' }), []],
    [kustomize('', { image: 'r.test/kustomize-controller@sha256:12' }), []],
    [kustomize('', { fluxVersion: '2.7.x' }), ['StrictPostBuildSubstitutions=false']],
    [kustomize('', { fluxVersion: '2.x' }), []],
    [kustomize('--feature-gates=StrictPostBuildSubstitutions=true', { fluxVersion: 'v2.7.0' }), []],
    [helm('', { image: 'r.test/helm-controller:v1.4.5-3' }), ['UseHelm3Defaults=true']],
    [helm('', { image: 'r.test/helm-controller:v1.5.0' }), []],
  ])('the defaults of an older Flux are kept: %j', (given, gates) => {
    const { args, notes } = adoptFluxFlags([given]);
    expect(args).toEqual(gates.map((gate) => `--feature-gates=${gate}`));
    expect(notes).toEqual(gates.map((gate) => expect.stringContaining(gate)));
  });

  test.each<[FluxProcess[], string, string, string]>([
    [
      [kustomize('--feature-gates=AdditiveCELDependencyCheck=true'), helm()],
      'AdditiveCELDependencyCheck',
      'conflict',
      '"true" on kustomize-controller; "false" on helm-controller',
    ],
    [
      [kustomize('--default-service-account=a'), helm()],
      'default-service-account',
      'conflict',
      '"a" on kustomize-controller; the default on helm-controller',
    ],
    [
      [kustomize('--insecure-kubeconfig-exec'), helm()],
      'insecure-kubeconfig-exec',
      'conflict',
      'helm-controller',
    ],
    [[kustomize(SHARD), helm()], 'watch-label-selector', 'conflict', 'shard1'],
    [
      [kustomize(SHARD), kustomize(`${SHARD}0`, { name: 'tenth' })],
      'watch-label-selector',
      'conflict',
      'on tenth',
    ],
    [[kustomize('--sops-age-secret=$(KEY)')], 'sops-age-secret', 'unreadable', '$(KEY)'],
    [[helm('--feature-gates=UseHelm3Defaults=$(OLD)')], 'UseHelm3Defaults', 'unreadable', '$(OLD)'],
    [[helm('--feature-gates=Tomorrow=true')], 'Tomorrow', 'unsupported', 'no feature gate "Tomorrow"'],
    [[helm('--tomorrow=1')], 'tomorrow', 'unsupported', '--tomorrow'],
    [[helm('--events-addr=http://audit.test/')], 'events-addr', 'unsupported', 'audit.test'],
  ])('what one process cannot have is reported: %j', (processes, setting, cause, text) => {
    expect(adoptFluxFlags(processes)).toMatchObject({
      args: [],
      notAdopted: [{ setting, cause, message: expect.stringContaining(text) }],
    });
  });

  test('what has no effect is listed once', () => {
    const line = '--requeue-dependency 5s --concurrent=10 --feature-gates=OOMWatch=true';
    expect(adoptFluxFlags([helm(line), helm(line)]).withoutEffect).toEqual([
      '--requeue-dependency=5s',
      '--feature-gates=OOMWatch=true',
      '--concurrent=10',
    ]);
  });

  test("a Deployment's own container is read, with its command and variables", () => {
    const manager = {
      image: 'r.test/kustomize-controller:v1.9.4',
      command: ['kustomize-controller', '--no-remote-bases'],
      args: ['--default-service-account=$(ACCOUNT)'],
      env: [
        { name: 'HOME_NS', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
        { name: 'ACCOUNT', value: '$(HOME_NS)-deployer' },
      ],
    };
    const deployment = {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'flux', namespace: 'gitops' },
      spec: { template: { spec: { containers: [{ image: 'proxy', args: ['--mesh'] }, manager] } } },
    };
    expect(adoptFluxFlags([fluxProcessOf('kustomize-controller', deployment)])).toMatchObject({
      args: ['--no-remote-bases', '--default-service-account=gitops-deployer'],
      notAdopted: [],
    });
  });
});

test.each([
  ['UseHelm3Defaults', 'neither true nor false'],
  ['UseHelm3Defaults=yes', 'neither true nor false'],
  ['constructor=true', 'no feature gate'],
])('--feature-gates=%s is refused', (list, message) => {
  expect(() => parseGates(list)).toThrow(message);
});

test.each([...flagRows.map((row) => row.as ?? row.name), ...flagsWithoutEffect])('run has --%s', (name) => {
  expect(runCommand.options.map((option) => option.name())).toContain(name);
});

test("a kind before an overridden manager limits it to that kind's objects", () => {
  const values = ['both', 'Kustomization/a', 'HelmRelease/b', 'example.com/c', ''];
  expect(managersFor({ kind: 'HelmRelease' }, values)).toEqual(['both', 'b', 'example.com/c']);
});
