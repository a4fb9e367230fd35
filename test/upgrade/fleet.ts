/** The set-up that `record.ts` gives to a release: a platform, a shop, a tenant and Argo CD Applications. */
import { application } from '../../lab/argocd.ts';
import { chartFiles, type LabChart } from '../../lab/charts.ts';
import { toYaml } from '../../lab/manifests.ts';
import {
  configMap,
  deployment,
  gitRepository,
  helmRelease,
  helmRepository,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  job,
  kustomization,
  manifest,
  namespace,
  ociRepository,
  roleBinding,
  secret,
  serviceAccount,
} from '../support/builders.ts';
import { CHARTS_URL, CHAT_URL, GIT_URL, REGISTRY } from './remotes.ts';

const NOTIFICATION = 'notification.toolkit.fluxcd.io';
const RBAC = 'rbac.authorization.k8s.io/v1';
const WEB = `${REGISTRY}/web`;

const [system, shop, team] = [{ namespace: 'flux-system' }, { namespace: 'shop' }, { namespace: 'team-a' }];
const sourceRef = { kind: 'GitRepository', name: 'fleet', ...system };

/** What `flux bootstrap` applies. From then on, they apply themselves. */
export const bootstrap = [
  namespace(system.namespace, { labels: { 'app.kubernetes.io/part-of': 'flux' } }),
  gitRepository('fleet', GIT_URL, { secretRef: { name: 'git' } }, system),
  kustomization('fleet', { path: './cluster' }, system),
];

/** Argo CD would apply these, and report their status. */
export const applications = [
  application('annotated', {
    namespace: 'argocd',
    source: { repoURL: GIT_URL, path: 'argocd' },
    running: [`${WEB}:1.0.0`],
    annotations: { 'image-list': `web=${WEB}:1.x` },
  }),
  application('selected', {
    namespace: 'argocd',
    source: { repoURL: GIT_URL, path: 'argocd', targetRevision: 'main' },
    running: [`${WEB}:1.0.0`],
  }),
];

const platform = [
  kustomization('infra', { sourceRef, path: './infra', wait: true }, system),
  kustomization(
    'apps',
    {
      sourceRef,
      path: './apps',
      wait: true,
      force: true,
      dependsOn: [{ name: 'infra' }],
      postBuild: { substitute: { region: 'north' }, substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
    },
    system,
  ),
  configMap('vars', { environment: 'production' }, system),
  ociRepository('policies', `${REGISTRY}/policies`, { ref: { semver: '1.x' } }, system),
  kustomization(
    'policies',
    {
      sourceRef: { kind: 'OCIRepository', name: 'policies' },
      targetNamespace: shop.namespace,
      commonMetadata: { labels: { team: 'security' } },
      dependsOn: [{ name: 'infra' }],
    },
    system,
  ),
  manifest('fairlead.dev/v1', 'NamespaceGrant', 'teams', {
    spec: { to: { namespaces: ['team-*'] }, names: ['{namespace}--*'], limit: 5, clusterRole: 'admin' },
  }),
  manifest(
    'fairlead.dev/v1',
    'Grant',
    'teams',
    {
      spec: {
        to: { namespaces: ['team-*', shop.namespace] },
        resources: [{ kind: 'GitRepository', name: 'fleet', paths: ['teams/{namespace}', 'charts'] }],
      },
    },
    system,
  ),
];

const generated = [
  manifest(
    'source.extensions.fluxcd.io/v1beta1',
    'ArtifactGenerator',
    'dashboards',
    {
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'fleet' }],
        artifacts: [{ name: 'dashboards', copy: [{ from: '@repo/dashboards/**', to: '@artifact/' }] }],
      },
    },
    system,
  ),
  kustomization('dashboards', { sourceRef: { kind: 'ExternalArtifact', name: 'dashboards' } }, system),
];

const images = [
  imageRepository('web', WEB, {}, system),
  imagePolicy(
    'web',
    { policy: { semver: { range: '1.x' } }, digestReflectionPolicy: 'IfNotPresent' },
    system,
  ),
  imageUpdateAutomation(
    'fleet',
    {
      git: { commit: { author: { name: 'Fairlead', email: 'fairlead@shop.test' } } },
      update: { path: './apps' },
    },
    system,
  ),
];

const notifications = [
  manifest(
    `${NOTIFICATION}/v1beta3`,
    'Provider',
    'chat',
    { spec: { type: 'generic', address: CHAT_URL } },
    system,
  ),
  manifest(
    `${NOTIFICATION}/v1beta3`,
    'Alert',
    'apps',
    { spec: { providerRef: { name: 'chat' }, eventSources: [{ kind: 'Kustomization', name: 'apps' }] } },
    system,
  ),
  secret('webhook', { token: 'not-a-secret' }, system),
  manifest(
    `${NOTIFICATION}/v1`,
    'Receiver',
    'git',
    {
      spec: {
        type: 'generic',
        secretRef: { name: 'webhook' },
        resources: [{ kind: 'GitRepository', name: 'fleet' }],
      },
    },
    system,
  ),
];

const infra = [
  namespace(shop.namespace),
  namespace(team.namespace),
  manifest(RBAC, 'ClusterRole', 'shop-support', {
    aggregationRule: {
      clusterRoleSelectors: [
        { matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true', of: 'shop' } },
      ],
    },
    rules: [],
  }),
  serviceAccount('deployer', team),
  roleBinding({ name: 'deployer', ...team }, 'admin', team),
  kustomization(
    'preview',
    { sourceRef, path: './teams/team-a', targetNamespace: 'team-a--preview', serviceAccountName: 'deployer' },
    { ...team, annotations: { 'fairlead.dev/create-namespace': 'true' } },
  ),
  manifest(
    'argocd-image-updater.argoproj.io/v1alpha1',
    'ImageUpdater',
    'web',
    {
      spec: {
        applicationRefs: [{ namePattern: 'selected', images: [{ alias: 'web', imageName: `${WEB}:1.x` }] }],
        writeBackConfig: { method: 'git:secret:git' },
      },
    },
    { namespace: 'argocd' },
  ),
];

/** With the blanks and defaults of real manifests, since releases may normalize those differently. */
const web = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web, creationTimestamp: null }
spec:
  replicas:
  strategy: {}
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web }, annotations: {}, creationTimestamp: null }
    spec:
      nodeSelector: {}
      tolerations: []
      containers:
        - name: web
          image: ${WEB}:1.0.0 # {"$imagepolicy": "flux-system:web"}
          ports: [{ containerPort: 8080 }]
          env: [{ name: REGION, value: "\${region}" }, { name: DEBUG, value: "" }]
          envFrom: [{ configMapRef: { name: settings } }]
          resources: { requests: { cpu: 0.5, memory: 1024Mi } }
status: {}
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ port: 8080 }]
`;

/** Its ConfigMap ends in a literal block, and its hook would run again in an upgrade. */
function chart(name: string): LabChart {
  const hook = { annotations: { 'helm.sh/hook': 'post-install,post-upgrade' } };
  const files = {
    'values.yaml': { tag: '1.0.0', memory: '64mb' },
    'templates/deployment.yaml': deployment(name, `${REGISTRY}/${name}:{{ .Values.tag }}`),
    'templates/hook.yaml': job(`${name}-hook`, `${REGISTRY}/hook:1.0.0`, {}, hook),
    'templates/config.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: ${name} }
data:
  ${name}.conf: |
    maxmemory {{ .Values.memory }}
    appendonly yes
`,
  };
  return { name, version: '1.0.0', files };
}

export const cacheChart = chart('cache');

/** A change of `memory` gives `cache` its second revision. */
export function releases(memory: string): string {
  return toYaml(
    helmRepository('charts', CHARTS_URL),
    helmRelease('cache', {
      chart: {
        spec: { chart: 'cache', version: '1.x', sourceRef: { kind: 'HelmRepository', name: 'charts' } },
      },
      driftDetection: { mode: 'enabled' },
      values: { memory },
    }),
    secret('worker-values', { 'values.yaml': 'memory: 1gb\n' }),
    helmRelease('worker', {
      chart: { spec: { chart: './charts/worker', sourceRef } },
      dependsOn: [{ name: 'cache' }],
      valuesFrom: [{ kind: 'Secret', name: 'worker-values' }],
      postRenderers: [{ kustomize: { images: [{ name: `${REGISTRY}/worker`, newTag: '1.0.1' }] } }],
    }),
  );
}

export const policyFiles = {
  'deny.yaml': toYaml(
    manifest('networking.k8s.io/v1', 'NetworkPolicy', 'deny', {
      spec: { podSelector: {}, policyTypes: ['Ingress'], ingress: [] },
    }),
  ),
};

export const fleetFiles = {
  'cluster/bootstrap.yaml': toYaml(...bootstrap),
  'cluster/platform.yaml': toYaml(...platform, ...generated, ...images, ...notifications),
  'infra/infra.yaml': toYaml(...infra),
  'apps/kustomization.yaml': toYaml({
    ...shop,
    resources: ['web.yaml', 'migrate.yaml', 'releases.yaml'],
    configMapGenerator: [{ name: 'settings', literals: ['ENVIRONMENT=${environment}'] }],
  }),
  'apps/web.yaml': web,
  'apps/migrate.yaml': toYaml(job('migrate', `${REGISTRY}/migrate:1.0.0`)),
  'apps/releases.yaml': releases('128mb'),
  'dashboards/sales.yaml': toYaml(configMap('sales', { 'sales.json': '{}\n' }, system)),
  'teams/team-a/notes.yaml': toYaml(configMap('notes')),
  'teams/team-a/data.yaml': toYaml(
    manifest('v1', 'PersistentVolumeClaim', 'data', {
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    }),
  ),
  'argocd/Chart.yaml': toYaml({ apiVersion: 'v2', name: 'web', version: '1.0.0' }),
  'argocd/values.yaml': toYaml({ image: { name: WEB, tag: '1.0.0' } }),
  'argocd/templates/web.yaml': toYaml(deployment('web', '{{ .Values.image.name }}:{{ .Values.image.tag }}')),
  ...chartFiles(chart('worker'), 'charts/worker'),
};
