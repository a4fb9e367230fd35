import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { AZURE_CLIENT_ID } from '../../api/flux-flags/pod.ts';
import type { KubeObject } from '../../base/objects.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { FLUX_NAMESPACE } from '../../inspect/cluster/running-flux.ts';
import { defaultPorts } from '../run/servers.ts';
import { type Instance, type InstanceName, instanceLabels } from './instance.ts';
import { namespaceSelectorOf } from './metrics-access.ts';
import { type FileDigests, fileAnnotations, fileArgs, fileVolumes } from './mounted-files.ts';
import { registryWebhooks, registryWebhooksServiceName } from './registry-webhooks.ts';
import { settingOf } from './settings.ts';

/** The Dockerfile's user. */
const USER = 65532;
/** Added to the graceful shutdown timeout, to abort remaining work and release the Lease. */
const SHUTDOWN_MARGIN_SECONDS = 15;

/** On the Deployment. A NetworkPolicy doesn't show whether its namespaces were given or are the default. */
export const METRICS_ANNOTATION = 'fairlead.dev/metrics-namespaces';
/** On the Deployment. It tells the variables of `--env` from those that a patch added, which may be secrets. */
export const ENV_ANNOTATION = 'fairlead.dev/env';
/** Likewise, for `--env-from-secret`. */
export const SECRET_ENV_ANNOTATION = 'fairlead.dev/env-from-secret';
/** On the Deployment, as JSON. */
export const ACCOUNT_ANNOTATION = 'fairlead.dev/service-account-annotations';
export const CONTAINER = 'fairlead';
export const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
export const NETWORK_POLICY = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };

export function workloadManifests(instance: Instance, digests: FileDigests): KubeObject[] {
  const { name, flags, replicas } = instance;
  return [
    networkPolicy(instance),
    ...(flags.controllers.includes('source') ? [service(instance, name, 'storage')] : []),
    ...(flags.controllers.includes('notification')
      ? [service(instance, webhooksServiceName(instance), 'receiver')]
      : []),
    ...(registryWebhooks(instance)
      ? [service(instance, registryWebhooksServiceName(instance), 'webhook', 8080)]
      : []),
    ...(takesEvents(instance)
      ? [service(instance, eventsServiceName(instance), 'events'), eventsPolicy(instance, FLUX_NAMESPACE)]
      : []),
    ...(replicas > 1 ? [disruptionBudget(instance)] : []),
    deployment(instance, digests),
  ];
}

function deployment(instance: Instance, digests: FileDigests): KubeObject {
  const { name, namespace, replicas, flags, pullSecrets, env, secretEnv, files, accountAnnotations } =
    instance;
  const webhooks = registryWebhooks(instance);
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
      // Programs read keys and decrypted files from here, and those must not reach the node's disk.
      { name: 'tmp', emptyDir: { medium: 'Memory' } },
      ...fileVolumes(files).volumes,
      ...(webhooks ? [webhooks.volume] : []),
    ],
  };
  const annotations = {
    'prometheus.io/scrape': 'true',
    'prometheus.io/port': `${defaultPorts.metrics}`,
    ...fileAnnotations(files, digests),
  };
  const recorded = Object.entries({
    [METRICS_ANNOTATION]: settingOf(instance.settings, 'metrics-namespaces'),
    [ENV_ANNOTATION]: Object.keys(env).join(','),
    [SECRET_ENV_ANNOTATION]: Object.keys(secretEnv).join(','),
    [ACCOUNT_ANNOTATION]: Object.keys(accountAnnotations).length > 0 && JSON.stringify(accountAnnotations),
  }).flatMap(([key, value]) => (value ? [[key, value] as const] : []));
  // Azure's webhook gives the account's identity only to a Pod with this label.
  const identity = accountAnnotations[AZURE_CLIENT_ID] && { 'azure.workload.identity/use': 'true' };
  return {
    ...DEPLOYMENT,
    metadata: { name, namespace, ...(recorded.length > 0 && { annotations: Object.fromEntries(recorded) }) },
    spec: {
      replicas,
      // A standby counts as ready. Otherwise the rollout would deadlock on the Lease that the old Pod holds.
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: labels },
      template: { metadata: { labels: { ...labels, ...identity }, annotations }, spec: pod },
    },
  };
}

/** The arguments that every instance starts with. */
export function standardArgs({ name, namespace }: InstanceName): string[] {
  return [
    'run',
    '--enable-leader-election',
    '--advertise-host=$(POD_IP)',
    '--storage-path=/data',
    `--storage-adv-addr=${name}.${namespace}.svc`,
  ];
}

function container(instance: Instance) {
  const probe = (path: string) => ({ httpGet: { path, port: 'health' }, timeoutSeconds: 5 });
  const webhooks = registryWebhooks(instance);
  const ports = { ...defaultPorts, ...(webhooks && { webhook: webhooks.port }) };
  return {
    name: CONTAINER,
    image: instance.image,
    args: [...standardArgs(instance), ...fileArgs(instance.files), ...instance.args],
    env: [
      { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
      ...Object.entries(instance.env).map(([name, value]) => ({ name, value })),
      ...Object.entries(instance.secretEnv).map(([name, secretKeyRef]) => ({
        name,
        valueFrom: { secretKeyRef },
      })),
      ...(webhooks?.env ?? []),
    ],
    ports: Object.entries(ports).map(([port, containerPort]) => ({ name: port, containerPort })),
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
      ...fileVolumes(instance.files).mounts,
      ...(webhooks ? [webhooks.mount] : []),
    ],
  };
}

function service(
  instance: Instance,
  name: string,
  targetPort: keyof typeof defaultPorts | 'webhook',
  port = 80,
): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: instance.namespace },
    spec: { selector: instanceLabels(instance), ports: [{ name: 'http', port, targetPort }] },
  };
}

/**
 * An artifact holds a whole repository, so only Fairlead's own Pods in this namespace reach that port.
 * The metrics name every team's objects.
 */
function networkPolicy(instance: Instance): KubeObject {
  const { storage, metrics, health, receiver } = defaultPorts;
  const { metricsReaders } = instance;
  const toAll = `${metricsReaders}` === '*';
  const namespaceSelector = toAll ? undefined : namespaceSelectorOf(metricsReaders);
  const webhooks = registryWebhooks(instance);
  const open = [health, ...(toAll ? [metrics] : []), receiver, ...(webhooks ? [webhooks.port] : [])];
  const ourPods = { podSelector: { matchLabels: { 'app.kubernetes.io/name': 'fairlead' } } };
  return {
    ...NETWORK_POLICY,
    metadata: { name: instance.name, namespace: instance.namespace },
    spec: {
      podSelector: { matchLabels: instanceLabels(instance) },
      policyTypes: ['Ingress'],
      ingress: [
        { ports: open.map((port) => ({ port })) },
        { from: [ourPods], ports: [{ port: storage }] },
        ...(namespaceSelector ? [{ from: [{ namespaceSelector }], ports: [{ port: metrics }] }] : []),
      ],
    },
  };
}

/** The operator posts the events of all namespaces to one address, so an instance with only Roles can't stand there. */
export function takesEvents({ flags, confinedTo }: Instance): boolean {
  return flags.controllers.includes('notification') && !confinedTo && !servesOnlyArgo(flags.controllers);
}

export function webhooksServiceName({ name }: InstanceName): string {
  return `${name}-webhooks`;
}

export function eventsServiceName({ name }: InstanceName): string {
  return `${name}-events`;
}

/** An event carries no credential, so only the namespace of Flux and its operator may send one. */
export function eventsPolicy(instance: InstanceName, from: string): KubeObject {
  const namespaceSelector = namespaceSelectorOf(new Patterns([from]));
  return {
    ...NETWORK_POLICY,
    metadata: { name: `${instance.name}-events-from-${from}`, namespace: instance.namespace },
    spec: {
      podSelector: { matchLabels: instanceLabels(instance) },
      policyTypes: ['Ingress'],
      ingress: [{ from: [{ namespaceSelector }], ports: [{ port: defaultPorts.events }] }],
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
