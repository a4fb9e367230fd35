import { onTestFinished } from 'vitest';
import { argoCrds } from '../../lab/argocd.ts';
import { type Controller, fairleadCrds } from '../../lab/controller.ts';
import type { SeenRequest } from '../../lab/fault-proxy.ts';
import type { LiveObject, Target } from '../../lab/kube-client.ts';
import { FINALIZER, REQUESTED_AT } from '../../src/api/annotations.ts';
import { REFRESH } from '../../src/api/application.ts';
import { listAt, valueAt } from '../../src/base/json.ts';
import {
  type Cluster,
  expect,
  type Git,
  imageOf,
  labTest,
  ref,
  type TestRegistry,
} from '../support/index.ts';
import { type Recording, readRecording, recordedReleases, restoreObjects } from './recording.ts';
import { type Remotes, startRemotes } from './remotes.ts';

/** Each kind comes after those that it reads. */
const RECONCILED_KINDS = [
  'GitRepository',
  'OCIRepository',
  'HelmRepository',
  'HelmChart',
  'ArtifactGenerator',
  'ImageRepository',
  'ImagePolicy',
  'ImageUpdateAutomation',
  'HelmRelease',
  'Kustomization',
  'Receiver',
];
/** These don't acknowledge a reconcile request, so only the metrics show their runs. */
const OTHER_KINDS = ['Application', 'ImageUpdater', 'Grant', 'NamespaceGrant'];
/** At any depth. Apart from these and `CHANGING_BY_KIND`, a status must stay as it is. */
const CHANGING_STATUS_FIELDS = [
  'conditions',
  'lastHandledReconcileAt',
  'lastUpdateTime',
  'scanTime',
  'lastAutomationRunTime',
  'lastCheckedAt',
];
/** Archives are packed again, and their bytes depend on the zlib that Node was built with. */
const ARCHIVE_FIELDS = ['digest', 'size', 'path', 'url'];
const CHANGING_BY_KIND: Readonly<Record<string, readonly string[]>> = {
  GitRepository: ARCHIVE_FIELDS,
  OCIRepository: ARCHIVE_FIELDS,
  HelmChart: ARCHIVE_FIELDS,
  ExternalArtifact: ARCHIVE_FIELDS,
  ArtifactGenerator: ['digest', 'filename', 'observedSourcesDigest'],
  // `historyOf` compares it.
  Kustomization: ['history'],
};
/** Kubernetes counts it from the ReplicaSets, which are not recorded. */
const DEPLOYMENT_REVISION = 'deployment.kubernetes.io/revision';
/** A NamespaceGrant gets a finalizer, and its RoleBinding gets the requester as its owner. */
const MIGRATION_WRITES = [
  'PATCH /apis/fairlead.dev/v1/namespacegrants/teams',
  'PATCH /apis/rbac.authorization.k8s.io/v1/namespaces/team-a--preview/rolebindings/fairlead-namespace-grant',
  // Git holds a tag that this Application's Pods lack, so Argo CD is asked to refresh it.
  'PATCH /apis/argoproj.io/v1alpha1/namespaces/argocd/applications/selected',
];

for (const release of await recordedReleases()) {
  const recording = await readRecording(release);
  const ofKinds = (...kinds: string[]) => recording.objects.filter(({ kind }) => kinds.includes(kind));

  testInOwnCluster()(
    `a cluster that ${release} ran is taken over with no write to a workload or to Git`,
    async ({ cluster, git, registry, proxy, startController }) => {
      const { args } = await restore(recording, { cluster, git, registry });
      const head = await git.head();

      // As in a new Pod, its storage is empty. Helm's requests also pass through the proxy.
      const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
      const controller = await startController({ args, kubeconfig: await cluster.kubeconfigThrough(api) });
      await expect
        .poll(() => notYetRun(ofKinds(...RECONCILED_KINDS, ...OTHER_KINDS), controller))
        .toEqual([]);
      const binding = await cluster.until(
        ref('RoleBinding', 'fairlead-namespace-grant', 'team-a--preview'),
        ({ metadata }) => metadata.ownerReferences,
      );
      // With any other owner, Kubernetes would delete the binding.
      const { uid } = (await cluster.get(ref('Namespace', 'team-a'))).metadata;
      expect(binding.metadata.ownerReferences).toMatchObject([{ kind: 'Namespace', name: 'team-a', uid }]);
      // A first run may only have waited for a source. A requested one compares everything.
      for (const kind of RECONCILED_KINDS)
        await Promise.all(ofKinds(kind).map((one) => reconcile(cluster, one)));
      expect(await controller.daemon.stop('SIGTERM')).toBe(0);

      const writes = api.requests
        .filter(isWrite)
        .map(({ method, path }) => `${method} ${urlOf(path).pathname}`);
      expect(writes.filter((write) => !MIGRATION_WRITES.includes(write))).toEqual([]);
      const owners = [...ofKinds('Kustomization'), ...ofKinds('HelmRelease').filter(detectsDrift)];
      expect(notCompared(owners, recording.objects, api.requests)).toEqual([]);
      for (const recorded of recording.objects) {
        const live = await cluster.kube.get(recorded);
        expect
          .soft(lastingState(live), nameOf(recorded))
          .toEqual(lastingState(migrated(recorded, recording)));
        if (recorded.kind === 'Kustomization')
          expect(historyOf(live)).toEqual(expect.arrayContaining(historyOf(recorded)));
      }
      expect([await git.branches(), await git.head()]).toEqual([['main'], head]);
    },
  );

  testInOwnCluster()(
    `what ${release} deployed follows the next commit and the next tag`,
    async ({ cluster, git, registry, startController }) => {
      const { args, chat } = await restore(recording, { cluster, git, registry });
      const controller = await startController({ args });
      await reconcile(cluster, ref('GitRepository', 'fleet', 'flux-system'));
      await reconcile(cluster, ref('Kustomization', 'apps', 'flux-system'));
      const notified = chat.requests.length;

      const edited = async (path: string, from: string, to: string) => ({
        [path]: (await git.read(path)).replace(from, to),
      });
      const revision = await git.commit({
        ...(await edited('apps/web.yaml', ', { name: DEBUG, value: "" }', '')),
        ...(await edited('apps/releases.yaml', '256mb', '512mb')),
        'teams/team-a/notes.yaml': null,
      });
      const webhook = `${controller.urls.receiver}${ofKinds('Receiver')[0]?.status?.webhookPath}`;
      expect((await fetch(webhook, { method: 'POST' })).status).toBe(200);
      await cluster.untilReady(ref('Kustomization', 'apps', 'flux-system'), { revision });
      await cluster.untilGone(ref('ConfigMap', 'notes', 'team-a--preview'));

      const web = ref('Deployment', 'web', 'shop');
      const [container] = listAt(await cluster.get(web), 'spec', 'template', 'spec', 'containers');
      expect(valueAt(container, 'env')).toEqual([{ name: 'REGION', value: 'north' }]);
      expect((await cluster.get(ref('ConfigMap', 'cache', 'shop'))).data?.['cache.conf']).toMatch('512mb');
      expect((await cluster.get(ref('HelmRelease', 'cache', 'shop'))).status?.history).toMatchObject({
        0: { action: 'upgrade', version: 3 },
      });
      await expect.poll(() => chat.requests.length).toBeGreaterThan(notified);

      await registry.push('web', '1.2.0');
      await cluster.requestReconcile(ref('ImageRepository', 'web', 'flux-system'));
      await cluster.until(web, (live) => imageOf(live)?.startsWith('registry.test/web:1.2.0@'));
    },
  );
}

/** Recorded objects have fixed names, so no two tests can share a cluster. */
function testInOwnCluster() {
  const crds = async () => [...(await fairleadCrds()), ...argoCrds];
  return labTest({ controller: false, privateCluster: { crds } });
}

/** Puts the cluster and its remotes in the state in which the release left them. */
async function restore(
  { objects, history, archives }: Recording,
  { cluster, git, registry }: { cluster: Cluster; git: Git; registry: TestRegistry },
): Promise<Remotes> {
  expect(await cluster.kube.list({ kind: 'Kustomization' }), 'objects of an earlier test').toEqual([]);
  const remotes = await startRemotes(git, registry, archives);
  onTestFinished(remotes.stop);
  await git.git(['fast-import', '--quiet'], history);
  await restoreObjects(cluster, objects);
  await cluster.apply(...remotes.gitSecrets);
  return remotes;
}

/** A recorded NamespaceGrant gets a finalizer, and each of its records the UID of its requester. */
function migrated(object: LiveObject, { objects }: Recording): LiveObject {
  if (object.kind !== 'NamespaceGrant') return object;
  const namespaces = listAt(object, 'status', 'namespaces').map((record) => {
    const requester = objects.find((one) => nameOf(one) === `Namespace//${valueAt(record, 'requester')}`);
    return { ...(record as object), requesterUid: requester?.metadata.uid };
  });
  const metadata = { ...object.metadata, finalizers: [FINALIZER] };
  return { ...object, metadata, status: { ...object.status, namespaces } };
}

function nameOf({ kind, metadata }: LiveObject): string {
  return `${kind}/${metadata.namespace ?? ''}/${metadata.name}`;
}

async function notYetRun(objects: readonly LiveObject[], { urls }: Controller): Promise<string[]> {
  const metrics = await (await fetch(`${urls.metrics}/metrics`)).text();
  const hasRun = ({ kind, metadata: { name, namespace = '' } }: LiveObject) =>
    metrics.includes(
      `gotk_reconcile_duration_seconds_count{kind="${kind}",name="${name}",namespace="${namespace}"}`,
    );
  return objects.filter((object) => !hasRun(object)).map(nameOf);
}

async function reconcile(cluster: Cluster, object: Target): Promise<void> {
  await cluster.reconcile(object);
  await cluster.untilReady(object);
}

/**
 * Any request that could change an object, other than a status or a report. Every start applies each generated
 * ExternalArtifact once, so for those `lastingState` shows that nothing changed.
 */
function isWrite({ method, path }: SeenRequest): boolean {
  const { pathname, searchParams } = urlOf(path);
  const isReport =
    /\/status$|\/(?:events|tenantreports|applicationreports)(?:\/[^/]+)?$|\/selfsubjectaccessreviews$/.test(
      pathname,
    );
  const isArtifactApply = method === 'PATCH' && pathname.includes('/externalartifacts/');
  return method !== 'GET' && !searchParams.has('dryRun') && !isReport && !isArtifactApply;
}

function urlOf(path: string): URL {
  return new URL(path, 'http://api.test');
}

function detectsDrift({ spec }: LiveObject): boolean {
  return spec?.driftDetection !== undefined;
}

/**
 * The entries of these inventories that had no dry run under a field manager that the release used on them. Without
 * a dry run, an absence of writes proves nothing. Under a new manager, a field that leaves Git would stay.
 */
function notCompared(
  owners: readonly LiveObject[],
  objects: readonly LiveObject[],
  requests: readonly SeenRequest[],
): string[] {
  const dryRuns = requests
    .map(({ path }) => urlOf(path))
    .filter(({ searchParams }) => searchParams.has('dryRun'));
  const ids = owners.flatMap((owner) =>
    listAt(owner, 'status', 'inventory', 'entries').map((entry) => `${valueAt(entry, 'id')}`),
  );
  return ids.filter((id) => {
    const [namespace, name, , kind = ''] = id.split('_');
    const object = objects.find((one) => nameOf(one) === `${kind}/${namespace}/${name}`);
    const managers = listAt(object, 'metadata', 'managedFields').map((entry) => valueAt(entry, 'manager'));
    const pattern = new RegExp(`/${namespace}/?${kind.slice(0, -1)}(?:.s|ies)/${name}$`, 'i');
    return !dryRuns.some(
      ({ pathname, searchParams }) =>
        pattern.test(pathname) && managers.includes(searchParams.get('fieldManager')),
    );
  });
}

/** What a takeover must leave as it is. */
function lastingState({ kind, metadata, spec, data, roleRef, subjects, status = {} }: LiveObject): object {
  return {
    uid: metadata.uid,
    generation: metadata.generation,
    labels: metadata.labels,
    annotations: {
      ...metadata.annotations,
      [REQUESTED_AT]: undefined,
      [REFRESH]: undefined,
      [DEPLOYMENT_REVISION]: undefined,
    },
    finalizers: metadata.finalizers,
    spec,
    data,
    roleRef,
    subjects,
    status: kind === 'Deployment' ? undefined : lastingStatus(kind, status),
  };
}

function lastingStatus(kind: string, status: object): unknown {
  const ignored = [...CHANGING_STATUS_FIELDS, ...(CHANGING_BY_KIND[kind] ?? [])];
  const json = JSON.stringify(status, (key, value) => (ignored.includes(key) ? undefined : value));
  // A generated artifact's default revision is its archive's digest.
  return JSON.parse(json.replace(/latest@sha256:\w+/g, 'latest'));
}

/** Each digest is of the normalized objects, so a release that normalizes them differently adds one. */
function historyOf(kustomization: LiveObject): string[] {
  return listAt(kustomization, 'status', 'history').map(
    (entry) => `${valueAt(entry, 'firstReconciled')} ${valueAt(entry, 'digest')}`,
  );
}
