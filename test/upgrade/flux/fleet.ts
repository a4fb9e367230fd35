/** What the real Flux is given. Addresses come from a ConfigMap, so that the commits are the same in every lab. */
import { chartFiles, type LabChart } from '../../../lab/charts.ts';
import { toYaml } from '../../../lab/manifests.ts';
import {
  configMap,
  deployment,
  gitRepository,
  helmRelease,
  helmRepository,
  job,
  kustomization,
  manifest,
  namespace,
  ociRepository,
  ref,
  secret,
} from '../../support/builders.ts';

export type Addresses = Record<'git' | 'charts' | 'registry' | 'hook', string>;

const NOTIFICATION = 'notification.toolkit.fluxcd.io/v1beta3';
export const [SYSTEM, SHOP] = ['flux-system', 'shop'];
export const PASSWORD = 'correct-horse-battery';

const [system, shop] = [{ namespace: SYSTEM }, { namespace: SHOP }];
const sourceRef = { kind: 'GitRepository', name: 'fleet', ...system };

export function bootstrap(addresses: Addresses) {
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'addresses' }] };
  return [
    configMap('addresses', addresses, system),
    gitRepository('fleet', addresses.git, {}, system),
    kustomization('fleet', { path: './cluster', postBuild }, system),
  ];
}

const named = (suffix: string) => `{{ .Release.Name }}-${suffix}`;
const testPod = (name: string) =>
  manifest(
    'v1',
    'Pod',
    named(name),
    { spec: { restartPolicy: 'Never', containers: [{ name, image: 'test:1.0.0' }] } },
    { annotations: { 'helm.sh/hook': 'test' } },
  );

/** Its hook would run again in an upgrade. A hook whose image is `broken` fails. */
export const chart: LabChart = {
  name: 'web',
  version: '1.0.0',
  files: {
    'values.yaml': { hook: '1.0.0', greeting: 'hello', password: 'none' },
    'templates/deployment.yaml': deployment(named('app'), 'web:1.0.0'),
    'templates/config.yaml': configMap(named('config'), { greeting: '{{ .Values.greeting }}' }),
    'templates/secret.yaml': manifest('v1', 'Secret', named('login'), {
      data: { password: '{{ .Values.password | b64enc }}' },
    }),
    'templates/hook.yaml': job(
      named('hook'),
      'hook:{{ .Values.hook }}',
      {},
      {
        annotations: { 'helm.sh/hook': 'post-install,post-upgrade' },
      },
    ),
    'templates/tests.yaml': [testPod('smoke'), testPod('load')],
  },
};

const fromRepository = {
  chart: 'web',
  version: '1.x',
  sourceRef: { kind: 'HelmRepository', name: 'charts' },
};
const fromGit = { chart: './charts/web', sourceRef };

const release = (name: string, spec: object = {}) =>
  helmRelease(
    name,
    {
      chart: { spec: { ...fromRepository, sourceRef: { ...fromRepository.sourceRef, ...system } } },
      ...spec,
    },
    shop,
  );
const releaseOf = (name: string, kind: string, source: string) =>
  helmRelease(name, { chartRef: { kind, name: source, ...system } }, shop);
const helmChart = (name: string, spec: object) =>
  manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', name, { spec: { interval: '1h', ...spec } }, system);
const withReplicas = (value: number) => {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/replicas', value }]);
  return [{ kustomize: { patches: [{ target: { kind: 'Deployment' }, patch }] } }];
};

/** The second commit breaks two upgrades, and changes a release that is suspended by then. */
export function releases(commit: 1 | 2): string {
  const isSecond = commit === 2;
  return toYaml(
    secret('values', { 'values.yaml': `password: ${PASSWORD}\n` }, shop),
    release('plain', {
      driftDetection: { mode: 'enabled' },
      valuesFrom: [{ kind: 'Secret', name: 'values' }],
      values: { greeting: `hello ${commit}` },
    }),
    release('from-git', { chart: { spec: fromGit }, dependsOn: [{ name: 'plain' }] }),
    releaseOf('from-oci', 'OCIRepository', 'web'),
    release('failed', { values: { hook: 'broken' } }),
    release('rolled-back', {
      upgrade: { remediation: { retries: 1 } },
      values: { hook: isSecond ? 'broken' : '1.0.0' },
    }),
    release('suspended', { suspend: isSecond, values: { greeting: `hello ${commit}` } }),
    release('tested', { test: { enable: true } }),
    release('filtered', { test: { enable: true, filters: [{ name: 'filtered-load', exclude: true }] } }),
    release('post-rendered', {
      postRenderers: withReplicas(2),
      commonMetadata: { labels: { team: 'shop' } },
    }),
    release('post-render-failed', {
      upgrade: { remediation: { retries: 3 } },
      postRenderers: withReplicas(isSecond ? -1 : 1),
    }),
    releaseOf('frozen-pulled', 'HelmChart', 'pulled'),
    releaseOf('frozen-packaged', 'HelmChart', 'packaged'),
  );
}

/** These are suspended by hand, after the last commit. */
export const frozenSources = [
  ref('HelmChart', 'pulled', SYSTEM),
  ref('HelmChart', 'packaged', SYSTEM),
  ref('GitRepository', 'frozen', SYSTEM),
];

const include = (toPath: string) => [{ repository: { name: 'library' }, fromPath: 'library', toPath }];
const ownSource = { targetNamespace: SHOP, dependsOn: [{ name: 'infra' }] };

const sources = [
  gitRepository('library', '${git}', { ignore: '/*\n!/library/\n' }, system),
  gitRepository('combined', '${git}', { include: include('combined/library') }, system),
  gitRepository('frozen', '${git}', { include: include('frozen/library') }, system),
  helmRepository('charts', '${charts}', {}, system),
  ociRepository('web', '${registry}/web', { insecure: true, ref: { tag: chart.version } }, system),
  helmChart('pulled', fromRepository),
  helmChart('packaged', { ...fromGit, sourceRef: { kind: 'GitRepository', name: 'fleet' } }),
  manifest(
    'source.extensions.fluxcd.io/v1beta1',
    'ArtifactGenerator',
    'generated',
    {
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'fleet' }],
        artifacts: [{ name: 'generated', copy: [{ from: '@repo/library/**', to: '@artifact/' }] }],
      },
    },
    system,
  ),
];

const afterInfra = { sourceRef, dependsOn: [{ name: 'infra' }] };
const kustomizations = [
  kustomization('infra', { sourceRef, path: './infra', wait: true }, system),
  kustomization('apps', { ...afterInfra, path: './apps', targetNamespace: SHOP, wait: true }, system),
  kustomization('releases', { ...afterInfra, path: './releases' }, system),
  kustomization('combined', { ...ownSource, path: './combined' }, system),
  kustomization('frozen', { ...ownSource, path: './frozen' }, system),
  kustomization(
    'generated',
    { ...ownSource, sourceRef: { kind: 'ExternalArtifact', name: 'generated' } },
    system,
  ),
];

const ALERTED = ['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Kustomization'];
const eventSources = [
  ...ALERTED.map((kind) => ({ kind, name: '*' })),
  { kind: 'HelmRelease', name: '*', ...shop },
];
const alerts = [
  manifest(NOTIFICATION, 'Provider', 'chat', { spec: { type: 'generic', address: '${hook}' } }, system),
  manifest(NOTIFICATION, 'Alert', 'all', { spec: { providerRef: { name: 'chat' }, eventSources } }, system),
];

export const fleetFiles = {
  'cluster/fleet.yaml': toYaml(...sources, ...kustomizations, ...alerts),
  'infra/shop.yaml': toYaml(namespace(SHOP)),
  'apps/cart.yaml': toYaml(
    deployment('cart', 'cart:1.0.0', { replicas: 1 }),
    manifest('v1', 'Service', 'cart', { spec: { selector: { app: 'cart' }, ports: [{ port: 80 }] } }),
    secret('cart', { password: PASSWORD }),
  ),
  'apps/migrate.yaml': toYaml(job('migrate')),
  'apps/promo.yaml': toYaml(configMap('promo')),
  'releases/releases.yaml': releases(1),
  'library/settings.yaml': toYaml(configMap('settings')),
  'combined/kustomization.yaml': toYaml({ namePrefix: 'combined-', resources: ['library/settings.yaml'] }),
  'frozen/kustomization.yaml': toYaml({ namePrefix: 'frozen-', resources: ['library/settings.yaml'] }),
  ...chartFiles(chart, 'charts/web'),
};

/** The state that Flux must have reached: the newest revision, and the reason of Stalled or else of Ready. */
export const releaseStates = {
  plain: 'v2 UpgradeSucceeded',
  'from-git': 'v1 InstallSucceeded',
  'from-oci': 'v1 InstallSucceeded',
  failed: 'v1 RetriesExceeded',
  'rolled-back': 'v5 RetriesExceeded',
  suspended: 'v1 InstallSucceeded',
  tested: 'v1 TestSucceeded',
  filtered: 'v1 TestSucceeded',
  'post-rendered': 'v1 InstallSucceeded',
  'post-render-failed': 'v3 UpgradeSucceeded',
  'frozen-pulled': 'v1 InstallSucceeded',
  'frozen-packaged': 'v1 InstallSucceeded',
};
