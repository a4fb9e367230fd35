/** What the Flux Operator would make of a FluxInstance, as far as that still matters once Fairlead runs. */
import { z } from 'zod';
import { OPERATOR_GROUP } from '../../api/flux-operator.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { asFailure, Failure, unlessThrows } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { textAt } from '../../base/json.ts';
import { groupKindOf, type KubeObject } from '../../base/objects.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import { MemoryTree, memoryFile } from '../artifacts/memory-tree.ts';
import { Builder } from './kustomize/build.ts';
import { jsonContent } from './kustomize/stage.ts';

const text = z.string().optional();
const flag = z.boolean().optional();
const textMap = z.record(z.string(), z.string()).optional();

const syncSpec = z.object({
  kind: z.enum(['GitRepository', 'OCIRepository', 'Bucket']),
  url: z.string(),
  ref: z.string(),
  path: z.string(),
  name: text,
  interval: text,
  pullSecret: text,
  provider: text,
});

const clusterSpec = z.object({
  multitenant: flag,
  tenantDefaultServiceAccount: text,
  objectLevelWorkloadIdentity: flag,
  multitenantWorkloadIdentity: flag,
  tenantDefaultDecryptionServiceAccount: text,
  tenantDefaultKubeConfigServiceAccount: text,
});

const patch = z.object({ patch: z.string(), target: textMap });

const instanceSpec = z.object({
  components: z.array(z.string()).nullish(),
  cluster: clusterSpec.nullish(),
  sync: syncSpec.nullish(),
  kustomize: z.object({ patches: z.array(patch).nullish() }).nullish(),
  commonMetadata: z.object({ labels: textMap, annotations: textMap }).nullish(),
});

type Cluster = z.infer<typeof clusterSpec>;

const APPLIERS = ['kustomize-controller', 'helm-controller'];
const DEFAULT_COMPONENTS = ['source-controller', ...APPLIERS, 'notification-controller'];

export interface Root {
  source: KubeObject;
  kustomization: KubeObject;
}

export interface RenderedInstance {
  /** Stand-ins for Flux's Deployments, with the arguments that the real ones would have. */
  deployments: KubeObject[];
  /** Absent without `spec.sync`. */
  root?: Root;
}

const builder = new Builder({ cacheBytes: 0 });

export async function renderFluxInstance(
  instance: KubeObject,
  signal: AbortSignal,
): Promise<RenderedInstance> {
  const { name, namespace = 'flux-system' } = instance.metadata;
  const { components, cluster, sync, kustomize, commonMetadata } = parseSpec(instance.spec);
  const names = components?.length ? components : DEFAULT_COMPONENTS;
  const metadata = {
    namespace,
    labels: {
      'app.kubernetes.io/instance': namespace,
      'app.kubernetes.io/managed-by': 'flux-operator',
      'app.kubernetes.io/part-of': 'flux',
      [`${OPERATOR_GROUP}/name`]: name,
      [`${OPERATOR_GROUP}/namespace`]: namespace,
    },
    annotations: { [`${Kustomization.group}/ssa`]: 'Ignore', [`${Kustomization.group}/prune`]: 'Disabled' },
  };
  const objects = [
    ...names.map((one) => deploymentOf(one, [...fixedArgs(one), ...clusterArgs(one, cluster ?? {}, names)])),
    ...(sync ? rootOf(sync, sync.name || namespace, cluster ?? {}) : []),
  ].map((object) => ({ ...object, metadata: { ...object.metadata, ...metadata } }));

  const tree = new MemoryTree();
  tree.addFile('flux.yaml', memoryFile(await jsonContent(objects).read()));
  const patches = (kustomize?.patches ?? []).filter((one) => mayMatch(one, objects));
  const spec = { patches, commonMetadata: commonMetadata ?? undefined };
  const built = await builder.build({ tree, spec, namespace }, signal).catch((error: unknown) => {
    throw asFailure(error, 'BuildFailed').wrap('spec.kustomize.patches');
  });
  const [source, kustomization] = [sync?.kind, Kustomization.kind].map((kind) => {
    const [made, patched] = [objects, built.objects].map((all) => all.find((one) => one.kind === kind));
    if (patched) checkNotMoved(patched, made);
    return patched;
  });
  return {
    deployments: built.objects.filter(({ kind }) => kind === 'Deployment'),
    ...(source && kustomization && { root: { source, kustomization } }),
  };
}

/** The root is written with Fairlead's rights, and a team may be able to write a FluxInstance in its own namespace. */
function checkNotMoved(patched: KubeObject, made: KubeObject | undefined): void {
  const isSameKind = made && groupKindOf(made) === groupKindOf(patched);
  if (isSameKind && made.metadata.namespace === patched.metadata.namespace) return;
  const message = `spec.kustomize.patches: a patch moves the root's ${patched.kind} to another namespace or API group`;
  throw new Failure('InvalidSpec', message, {
    field: ['spec', 'kustomize', 'patches'],
    fix: 'Remove that patch from the FluxInstance',
    terminal: true,
  });
}

function parseSpec(spec: unknown): z.infer<typeof instanceSpec> {
  const { data, error } = instanceSpec.safeParse(spec ?? {});
  if (data) return data;
  const [issue] = error?.issues ?? [];
  const field = ['spec', ...(issue?.path ?? []).map((key) => (typeof key === 'number' ? key : String(key)))];
  throw new Failure('InvalidSpec', `${formatFieldPath(field)}: ${issue?.message}`, {
    field,
    fix: 'Correct that field of the FluxInstance',
    terminal: true,
  });
}

/** Leaves out the patches of Flux's other objects: kustomize fails on one that has no target and matches nothing. */
function mayMatch({ patch: source, target }: z.infer<typeof patch>, objects: readonly KubeObject[]): boolean {
  const named = target ? undefined : unlessThrows(() => parseYaml(source));
  const [kind, name] = [textAt(named, 'kind'), textAt(named, 'metadata', 'name')];
  return !kind || objects.some((object) => object.kind === kind && object.metadata.name === name);
}

/** It has each list and map of the real one that a JSON patch may add to or replace in. */
function deploymentOf(name: string, args: readonly string[]): KubeObject {
  const volumes = (name.startsWith('source-') ? ['data', 'tmp'] : ['temp', 'data']).map((one) => ({
    name: one,
  }));
  const container = {
    name: 'manager',
    image: `fluxcd/${name}`,
    imagePullPolicy: 'IfNotPresent',
    args,
    env: [{ name: 'RUNTIME_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
    ports: [],
    livenessProbe: {},
    readinessProbe: {},
    resources: { limits: { cpu: '1', memory: '1Gi' }, requests: { cpu: '100m', memory: '64Mi' } },
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    volumeMounts: volumes.map((volume) => ({ ...volume, mountPath: `/${volume.name}` })),
  };
  const pod = {
    containers: [container],
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: { fsGroup: 1337 },
    serviceAccountName: name,
    volumes: volumes.map((volume) => ({ ...volume, emptyDir: {} })),
  };
  const podMetadata = { labels: { app: name }, annotations: { 'prometheus.io/scrape': 'true' } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { replicas: 1, template: { metadata: podMetadata, spec: pod } },
  };
}

/** In Flux's order, since a patch may replace one by its position. */
function fixedArgs(name: string): string[] {
  return [
    ...(name === 'notification-controller' ? [] : ['--events-addr=']),
    ...['--watch-all-namespaces=true', '--log-level=info', '--log-encoding=json', '--enable-leader-election'],
    ...(name.startsWith('source-') ? ['--storage-path=/data', '--storage-adv-addr='] : []),
  ];
}

/** The arguments that `spec.cluster` and `spec.components` stand for. */
function clusterArgs(name: string, cluster: Cluster, components: readonly string[]): string[] {
  const { multitenant, objectLevelWorkloadIdentity: hasIdentities = false } = cluster;
  const isolatesIdentities = hasIdentities && cluster.multitenantWorkloadIdentity;
  const [applies, builds, watches] = [APPLIERS, ['kustomize-controller'], ['source-watcher']].map((names) =>
    names.includes(name),
  );
  const account = (given: string | undefined) => given || 'default';
  const rows: [boolean | undefined, string][] = [
    [multitenant && name !== 'source-controller', '--no-cross-namespace-refs=true'],
    [multitenant && builds, '--no-remote-bases=true'],
    [
      applies ? multitenant : isolatesIdentities && !watches,
      `--default-service-account=${account(cluster.tenantDefaultServiceAccount)}`,
    ],
    [applies && components.includes('source-watcher'), '--feature-gates=ExternalArtifact=true'],
    [!watches, `--feature-gates=ObjectLevelWorkloadIdentity=${hasIdentities}`],
    [
      isolatesIdentities && builds,
      `--default-decryption-service-account=${account(cluster.tenantDefaultDecryptionServiceAccount)}`,
    ],
    [
      isolatesIdentities && applies,
      `--default-kubeconfig-service-account=${account(cluster.tenantDefaultKubeConfigServiceAccount)}`,
    ],
  ];
  return rows.flatMap(([holds, arg]) => (holds ? arg : []));
}

function rootOf(sync: z.infer<typeof syncSpec>, name: string, { multitenant }: Cluster): KubeObject[] {
  const { kind, url, ref, path, interval, pullSecret, provider } = sync;
  const places = {
    GitRepository: { url, ref: { name: ref } },
    OCIRepository: { url, ref: { tag: ref } },
    Bucket: { endpoint: url, bucketName: ref },
  };
  const source = {
    interval: interval || '1m',
    ...places[kind],
    ...(pullSecret && { secretRef: { name: pullSecret } }),
    ...(provider && { provider }),
  };
  const kustomization = {
    interval: '10m0s',
    path,
    prune: true,
    sourceRef: { kind, name },
    ...(multitenant && { serviceAccountName: 'kustomize-controller' }),
  };
  return [
    { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { name }, spec: source },
    {
      apiVersion: Kustomization.apiVersion,
      kind: Kustomization.kind,
      metadata: { name },
      spec: kustomization,
    },
  ];
}
