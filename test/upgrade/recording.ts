/** A recording is a folder that holds what one release stored in a cluster, and what its remotes served. */
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { putInEtcd } from '../../lab/etcd.ts';
import type { KubeClient, LiveObject } from '../../lab/kube-client.ts';
import { parseManifests } from '../../lab/manifests.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import type { Cluster } from '../support/cluster.ts';
import type { Archives } from './remotes.ts';

const RECORDINGS = fileURLToPath(new URL('recordings', import.meta.url));

/** The built-in kinds that are recorded, each with its folder in etcd. */
const builtInFolders: Readonly<Record<string, string>> = {
  Namespace: 'namespaces',
  ClusterRole: 'clusterroles',
  RoleBinding: 'rolebindings',
  ServiceAccount: 'serviceaccounts',
  ConfigMap: 'configmaps',
  Secret: 'secrets',
  Service: 'services/specs',
  PersistentVolumeClaim: 'persistentvolumeclaims',
  NetworkPolicy: 'networkpolicies',
  Deployment: 'deployments',
  Job: 'jobs',
};

export interface Recording {
  objects: LiveObject[];
  /** The output of `git fast-export`, from which the same commit hashes are imported. */
  history: string;
  archives: Archives;
}

export function recordedReleases(): Promise<string[]> {
  return readdir(RECORDINGS);
}

export async function readRecording(release: string): Promise<Recording> {
  const read = (name: string) => readFile(join(RECORDINGS, release, name));
  return {
    objects: parseManifests(String(await read('objects.yaml'))),
    history: String(await read('fleet.fast-export')),
    archives: { chart: await read('cache.tgz'), policies: await read('policies.tgz') },
  };
}

export async function writeRecording(
  release: string,
  { objects, history, archives }: Recording,
): Promise<void> {
  const write = (name: string, content: string | Buffer) =>
    writeFile(join(RECORDINGS, release, name), content);
  await mkdir(join(RECORDINGS, release), { recursive: true });
  await write('objects.yaml', objects.map(compactYaml).join('---\n'));
  await write('fleet.fast-export', history);
  await write('cache.tgz', archives.chart);
  await write('policies.tgz', archives.policies);
}

/** Gives one line to each field manager, condition and inventory entry. */
export function compactYaml(object: LiveObject): string {
  const document = new Document(object);
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isSeq(value) || !/^(?:managedFields|conditions|entries)$/.test(`${key.value}`))
        return;
      for (const item of value.items) if (isMap(item)) item.flow = true;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Every custom resource, and the built-in objects that Kubernetes didn't make for itself. */
export async function storedObjects(kube: KubeClient): Promise<LiveObject[]> {
  const kinds = [...Object.keys(builtInFolders), ...(await customFolders(kube)).keys()];
  const lists = await Promise.all(kinds.map((kind) => kube.list({ kind })));
  return lists.flat().filter((object) => !isFromKubernetes(object));
}

/** ReplicaSets and Pods are not recorded. Kubernetes makes them again, and then reports on the Deployment. */
export function forRestore({ apiVersion, kind, metadata, status, ...rest }: LiveObject): LiveObject {
  const kept = { apiVersion, kind, metadata: { ...metadata, resourceVersion: undefined }, ...rest };
  return kind === 'Deployment' ? kept : { ...kept, status };
}

function isFromKubernetes({ metadata: { name, namespace, labels } }: LiveObject): boolean {
  const isSystemName = (text = '') => /^(?:kube-|default$)/.test(text);
  return (
    isSystemName(name) || isSystemName(namespace) || labels?.['kubernetes.io/bootstrapping'] !== undefined
  );
}

/** It bypasses the API server, which would assign new UIDs, generations, times and field managers. */
export async function restoreObjects(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  const { kube, address } = cluster;
  const folders = new Map([...Object.entries(builtInFolders), ...(await customFolders(kube))]);
  const pathOf = ({ kind, metadata }: KubeObject) =>
    [folders.get(kind), metadata.namespace, metadata.name].filter(Boolean).join('/');
  await putInEtcd(address.etcd, new Map(objects.map((object) => [pathOf(object), object])));
  for (const deployment of objects.filter(({ kind }) => kind === 'Deployment'))
    await cluster.until(
      deployment,
      ({ status }) => status?.availableReplicas === status?.replicas && status?.replicas,
    );
}

async function customFolders(kube: KubeClient): Promise<Map<string, string>> {
  const crds = await kube.list({ kind: 'CustomResourceDefinition' });
  const specs = crds.map(({ spec }) => spec as { group: string; names: { kind: string; plural: string } });
  return new Map(specs.map(({ group, names }) => [names.kind, `${group}/${names.plural}`]));
}
