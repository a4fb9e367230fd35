import {
  configMap,
  deployment,
  expect,
  gitRepository,
  kustomization,
  labTest,
  manifest,
  namespace,
  parseManifests,
  readFolder,
  ref,
  serviceAccount,
  sharedPath,
} from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';
const platform = { namespace: 'flux-system' };

function clusterAdmin(name: string, home: string) {
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' };
  const subjects = [{ kind: 'ServiceAccount', name, namespace: home }];
  return manifest(`${RBAC}/v1`, 'ClusterRoleBinding', name, { roleRef, subjects });
}

// The repository names its own namespaces, so it gets a cluster to itself.
const test = labTest({ controller: false, privateCluster: { controllerManager: false } });

test("the tenant of Flux's multi-tenancy example deploys its repository, and stays in its namespace", async ({
  cluster,
  git,
  startController,
}) => {
  // A stand-in for the branch that holds the team's manifests.
  const teams = await git.another();
  const push = async (files: Parameters<typeof git.push>[0]) => {
    const revision = await teams.push(files, { branch: 'dev-team' });
    const source = await cluster.find(ref('GitRepository', 'dev-team', 'apps'));
    if (source) await cluster.requestReconcile(source);
    return revision;
  };
  const inApps = { namespace: 'apps' };
  const revision = await push({ 'staging/web.yaml': deployment('web', 'app:1.0.0', {}, inApps) });
  await git.push(await readFolder(sharedPath('upstream/flux2-multi-tenancy')));
  const mirror = `https://github.com/fluxcd/flux2-multi-tenancy=${teams.url}`;
  await startController({ args: ['--multi-tenant', '--mirror', mirror] });

  // What a bootstrap leaves, and an empty stand-in for Kyverno's policies, on which the tenants wait.
  const account = { serviceAccountName: 'kustomize-controller' };
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  await git.push({ 'nothing/README.md': '' });
  await cluster.apply(
    namespace('flux-system'),
    serviceAccount('kustomize-controller', platform),
    clusterAdmin('kustomize-controller', 'flux-system'),
    gitRepository('flux-system', git.url, {}, platform),
    kustomization('kyverno-policies', { sourceRef, path: 'nothing', ...account }, platform),
    ...parseManifests(await git.read('clusters/staging/tenants.yaml')),
  );
  const tenant = ref('Kustomization', 'dev-team', 'apps');
  await cluster.untilReady(tenant, { revision });
  expect(await cluster.names('Deployment', 'apps')).toEqual(['web']);

  await push({ 'staging/more.yaml': configMap('planted', {}, platform) });
  await cluster.untilFailed(tenant, 'ReconciliationFailed', /apps:dev-team" cannot .*"configmaps"/);
  await push({ 'staging/more.yaml': clusterAdmin('dev-team', 'apps') });
  await cluster.untilFailed(tenant, 'ReconciliationFailed', /apps:dev-team" cannot .*"clusterrolebindings"/);
  await push({
    'staging/more.yaml': [
      kustomization('borrowing', { sourceRef: { ...sourceRef, ...platform } }, inApps),
      kustomization('nameless', { sourceRef: { ...sourceRef, name: 'dev-team' }, path: 'staging' }, inApps),
    ],
  });
  await cluster.untilFailed(ref('Kustomization', 'borrowing', 'apps'), 'AccessDenied');
  await cluster.untilFailed(ref('Kustomization', 'nameless', 'apps'), undefined, /apps:default" cannot/);
  expect(await cluster.names('ConfigMap', 'flux-system')).toEqual([]);
  expect(await cluster.find(ref('ClusterRoleBinding', 'dev-team'))).toBeUndefined();
});
