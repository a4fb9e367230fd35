import type { KubeObject } from '../../base/objects.ts';
import { defaultPorts } from '../run/servers.ts';
import { type Instance, instanceLabels } from './instance.ts';

/** The Dockerfile's user. */
const USER = 65532;
/** Added to the graceful shutdown timeout, to abort remaining work and release the Lease. */
const SHUTDOWN_MARGIN_SECONDS = 15;

export function workloadManifests(instance: Instance): KubeObject[] {
  const { name, flags, replicas } = instance;
  return [
    networkPolicy(instance),
    ...(flags.controllers.includes('source') ? [service(instance, name, 'storage')] : []),
    ...(flags.controllers.includes('notification')
      ? [service(instance, `${name}-webhooks`, 'receiver')]
      : []),
    ...(replicas > 1 ? [disruptionBudget(instance)] : []),
    deployment(instance),
  ];
}

function deployment(instance: Instance): KubeObject {
  const { name, namespace, replicas, flags, pullSecrets } = instance;
  const labels = instanceLabels(instance);
  const spread = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  const pod = {
    serviceAccountName: name,
    ...(pullSecrets.length > 0 && { imagePullSecrets: pullSecrets.map((name) => ({ name })) }),
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    topologySpreadConstraints: [{ ...spread, maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' }],
    terminationGracePeriodSeconds: Math.ceil(flags.gracefulShutdownTimeout / 1000) + SHUTDOWN_MARGIN_SECONDS,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      fsGroup: USER,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [container(instance)],
    volumes: [
      { name: 'data', emptyDir: {} },
      { name: 'tmp', emptyDir: {} },
    ],
  };
  const annotations = { 'prometheus.io/scrape': 'true', 'prometheus.io/port': `${defaultPorts.metrics}` };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
    spec: {
      replicas,
      // A standby counts as ready. Otherwise the rollout would deadlock on the Lease that the old Pod holds.
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec: pod },
    },
  };
}

function container({ name, namespace, image, args }: Instance) {
  const probe = (path: string) => ({ httpGet: { path, port: 'health' }, timeoutSeconds: 5 });
  return {
    name: 'fairlead',
    image,
    args: [
      'run',
      '--enable-leader-election',
      '--advertise-host=$(POD_IP)',
      '--storage-path=/data',
      `--storage-adv-addr=${name}.${namespace}.svc`,
      ...args,
    ],
    env: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
    ports: Object.entries(defaultPorts).map(([port, containerPort]) => ({ name: port, containerPort })),
    livenessProbe: { ...probe('/healthz'), failureThreshold: 6 },
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5 },
    // The limit also covers kustomize and helm processes, whose concurrency is sized to fit it.
    resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '2Gi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
    volumeMounts: [
      { name: 'data', mountPath: '/data' },
      { name: 'tmp', mountPath: '/tmp' },
    ],
  };
}

function service(instance: Instance, name: string, targetPort: keyof typeof defaultPorts): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: instance.namespace },
    spec: { selector: instanceLabels(instance), ports: [{ name: 'http', port: 80, targetPort }] },
  };
}

/** An artifact holds a whole repository, so only Fairlead's own Pods in this namespace reach that port. */
function networkPolicy(instance: Instance): KubeObject {
  const { storage, ...open } = defaultPorts;
  const ourPods = { podSelector: { matchLabels: { 'app.kubernetes.io/name': 'fairlead' } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name: instance.name, namespace: instance.namespace },
    spec: {
      podSelector: { matchLabels: instanceLabels(instance) },
      policyTypes: ['Ingress'],
      ingress: [
        { ports: Object.values(open).map((port) => ({ port })) },
        { from: [ourPods], ports: [{ port: storage }] },
      ],
    },
  };
}

function disruptionBudget(instance: Instance): KubeObject {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: instance.name, namespace: instance.namespace },
    spec: { maxUnavailable: 1, selector: { matchLabels: instanceLabels(instance) } },
  };
}
