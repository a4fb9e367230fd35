/**
 * What a set of manifests lets whom do, as a set of sentences. It imports nothing from src/cli, so that it can
 * judge that code: flags are read from the Deployment's text, by the rules of docs/tenancy.md.
 */
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';

/** The namespaces that rights are tried for. */
export const NAMESPACES = ['team-a', 'team-b', 'ops', 'flux-system', 'fairlead-system', 'other'];
const CONTROLLERS = ['source', 'kustomize', 'helm', 'image', 'argocd', 'notification'];
const SHARDS = ['none', 'one', 'two'];

/** Each right is `type holder detail`. */
export function rightsIn(objects: Iterable<KubeObject>): Set<string> {
  const all = [...objects];
  return new Set(all.flatMap((object) => readers[object.kind]?.(object, all) ?? []));
}

const readers: Record<string, (object: KubeObject, all: readonly KubeObject[]) => string[]> = {
  ClusterRoleBinding: (binding) => bound(binding, NAMESPACES.concat('(cluster)')),
  RoleBinding: (binding) => bound(binding, [`${binding.metadata.namespace}`]),
  ClusterRole: aggregated,
  NetworkPolicy: metricsReaders,
  Deployment: allowedByFlags,
  Kustomization({ metadata, spec }, all) {
    const source = all.find(
      (one) => one.kind === 'GitRepository' && one.metadata.namespace === metadata.namespace,
    );
    const values = {
      url: textAt(source?.spec, 'url'),
      branch: textAt(source?.spec, 'ref', 'branch'),
      path: textAt(spec, 'path'),
      'secret-ref': textAt(source?.spec, 'secretRef', 'name'),
    };
    return Object.entries(values).map(([flag, value]) => `root-${flag} ${metadata.namespace} ${value}`);
  },
};

/** A cluster admin has every other role. */
function bound(binding: KubeObject, places: readonly string[]): string[] {
  const name = textAt(binding, 'roleRef', 'name');
  const roles = name === 'cluster-admin' ? [name, 'admin', 'kinds', 'controller'] : name.split(':').slice(-1);
  return listAt(binding, 'subjects').flatMap((subject) => {
    const [account, namespace] = [textAt(subject, 'name'), textAt(subject, 'namespace')];
    const type = account === 'fairlead-root' ? 'root-bound' : 'bound';
    return places.flatMap((place) => roles.map((role) => `${type} ${namespace} ${role} in ${place}`));
  });
}

function aggregated(role: KubeObject): string[] {
  const labels = role.metadata.labels ?? {};
  if (
    !Object.keys(labels).some(
      (key) => /aggregate-to-(?:view|edit|admin)$/.test(key) && labels[key] === 'true',
    )
  )
    return [];
  return listAt(role, 'rules')
    .filter((rule) => listAt(rule, 'verbs').some((verb) => !['get', 'list', 'watch'].includes(`${verb}`)))
    .flatMap((rule) => listAt(rule, 'resources').map((resource) => `edit-writes anyone ${resource}`));
}

function metricsReaders({ metadata, spec }: KubeObject): string[] {
  const selects = (peer: unknown, namespace: string) =>
    valueAt(peer, 'namespaceSelector')
      ? listAt(peer, 'namespaceSelector', 'matchExpressions').every(
          (test) => listAt(test, 'values').includes(namespace) === (textAt(test, 'operator') === 'In'),
        )
      : namespace === metadata.namespace;
  const admits = (rule: unknown, namespace: string) =>
    listAt(rule, 'ports').some((port) => valueAt(port, 'port') === 8080) &&
    // As in Kubernetes, a rule with no peers admits everyone.
    (listAt(rule, 'from').length === 0 || listAt(rule, 'from').some((peer) => selects(peer, namespace)));
  return NAMESPACES.filter((namespace) =>
    listAt(spec, 'ingress').some((rule) => admits(rule, namespace)),
  ).map((namespace) => `metrics ${metadata.namespace} ${namespace}`);
}

function matching(list: string): string[] {
  const hits = (pattern: string, name: string) => new RegExp(`^${pattern.replace('*', '.*')}$`).test(name);
  const patterns = list.split(',');
  return NAMESPACES.filter(
    (name) =>
      patterns.some((one) => hits(one, name)) &&
      !patterns.some((one) => one[0] === '!' && hits(one.slice(1), name)),
  );
}

function allowedByFlags({ metadata, spec }: KubeObject): string[] {
  const args = listAt(listAt(spec, 'template', 'spec', 'containers')[0], 'args').map(String);
  const all = (name: string) =>
    args.flatMap((arg) => (arg.split('=')[0] === `--${name}` ? [arg.slice(name.length + 3) || 'on'] : []));
  const flag = (name: string) => all(name).at(-1);
  const multiTenant = flag('multi-tenant');
  const account = flag('default-service-account') ?? (multiTenant && 'default');
  const own = flag('watch-all-namespaces') === 'false' ? `${metadata.namespace}` : '*';
  const selector = flag('watch-label-selector');
  const rights = {
    watches: matching(flag('watch-namespaces') ?? own),
    runs: flag('controllers')?.split(',') ?? CONTROLLERS,
    shard: SHARDS.filter(
      (shard) => !selector || selector === (shard === 'none' ? '!shard' : `shard=${shard}`),
    ),
    'cloud-identity': multiTenant ? [] : ['on'],
    'open-references': multiTenant || flag('no-cross-namespace-refs') ? [] : ['on'],
    'remote-bases': multiTenant || flag('no-remote-bases') ? [] : ['on'],
    // Fairlead itself may do whatever any account may.
    'applies-as': account ? [account] : ['itself', 'default', 'deployer', 'limited'],
    admin: matching(flag('admin-namespaces') ?? ''),
    'storage-open': all('storage-open'),
    'tenant-addresses': flag('tenant-addresses')?.split(',') ?? [],
    'argocd-allow-credentials': flag('argocd-allow-credentials')?.split(',') ?? [],
    mirror: all('mirror'),
  };
  return Object.entries(rights).flatMap(([type, details]) =>
    details.map((one) => `${type} ${metadata.namespace} ${one}`),
  );
}
