import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { SeenRequest } from '../../../lab/fault-proxy.ts';
import { CONDITIONS } from '../../../src/api/annotations.ts';
import { listAt, textAt } from '../../../src/base/json.ts';
import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import { alert } from '../../controllers/notification/support.ts';
import {
  type Cluster,
  configMap,
  deployment,
  expect,
  fairlead,
  gitRepository,
  job,
  kustomization,
  labTest,
  parseManifests,
  ref,
  secret,
  toYaml,
} from '../../support/index.ts';
import { storedObjects } from '../recording.ts';
import { frozenSources, PASSWORD, SHOP, SYSTEM } from './fleet.ts';
import {
  footprint,
  nameOf,
  PATIENTLY,
  reconciledObjects,
  requestAll,
  sources,
  statesOf,
  watchForHarm,
} from './handover.ts';
import { restoreCluster } from './recording.ts';

/** Recorded objects have fixed names, so no two tests can share a cluster. */
const testInOwnCluster = () => labTest({ controller: false, privateCluster: {} });

const OWN_STORAGE = 'http://fairlead.fairlead-system.svc/';
const artifactUrl = (source: object) => textAt(source, 'status', 'artifact', 'url');
const [system, shop] = [{ namespace: SYSTEM }, { namespace: SHOP }];

testInOwnCluster()(
  'a cluster that Flux built is taken over with no revision, no write and no error, and uninstall leaves no dead address',
  async ({ cluster, git, registry, folder, startController }) => {
    const remotes = await restoreCluster({ cluster, git, registry });
    const built = await statesOf(cluster);
    const expectNoHarm = await watchForHarm(cluster, remotes);
    const preview = await runIn(cluster, 'install', IMAGE, '--dry-run');
    expect
      .soft(preview.stdout.split('\n'))
      .toEqual([
        'Taking over 19 Kustomizations and HelmReleases would change nothing. The preview leaves out notifications.',
        'Nothing stands in the way, and nothing was changed.',
        '',
      ]);
    expect(preview.code).toBe(0);
    expect((await runIn(cluster, 'install', IMAGE, '--dry-run', '--no-preview')).stdout).toBe(
      'Nothing stands in the way, and nothing was changed.\n',
    );

    expect(await runIn(cluster, 'install', IMAGE)).toMatchObject({ code: 0 });
    const pod = await startController(
      await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder),
    );
    const elsewhere = async () =>
      (await sources(cluster)).filter((one) => !artifactUrl(one).startsWith(OWN_STORAGE));
    await expect.poll(async () => (await elsewhere()).map(nameOf), PATIENTLY).toEqual([]);
    await expect.poll(() => statesOf(cluster), PATIENTLY).toEqual(built);
    // The first runs need not write a status, so only a request shows that everything was compared.
    const requests = await requestAll(cluster);
    await expect.poll(() => statesOf(cluster, requests), PATIENTLY).toEqual(built);
    await expectNoHarm();

    const orphan = kustomization(
      'orphan',
      { path: './none', sourceRef: { kind: 'GitRepository', name: 'fleet' } },
      system,
    );
    await cluster.apply(orphan);
    await cluster.untilFailed(orphan);
    const fixes = async () =>
      (await reconciledObjects(cluster))
        .flatMap((one) => listAt(one, 'status', 'conditions'))
        .filter((one) => textAt(one, 'type') === 'FixSuggested');
    expect(await fixes()).not.toEqual([]);
    const mute = {
      ...alert('mute', [{ kind: 'GitRepository', name: 'none' }]),
      metadata: { name: 'mute', ...system },
    };
    await cluster.apply(mute);
    await cluster.until(mute, ({ metadata }) => metadata.annotations?.[CONDITIONS]);
    await pod.daemon.stop('SIGTERM');
    const containers = [
      {
        name: 'manager',
        image: 'registry.test/fluxcd/source-controller:v1',
        args: ['--storage-adv-addr=flux.$(RUNTIME_NAMESPACE).test'],
      },
    ];
    const template = { metadata: { labels: { app: 'flux' } }, spec: { containers } };
    await cluster.apply(deployment('flux', '', { replicas: 0, template }, system));

    expect((await runIn(cluster, 'uninstall', '--dry-run')).stdout).toContain(
      `GitRepository/${SYSTEM}/fleet would have its status reset`,
    );
    expect(await elsewhere()).toEqual([]);
    expect(await runIn(cluster, 'uninstall')).toMatchObject({ code: 0 });
    expect(await fixes()).toEqual([]);
    expect((await cluster.get(mute)).metadata.annotations?.[CONDITIONS]).toBeUndefined();
    const left = (await sources(cluster))
      .filter(artifactUrl)
      .map((one) => `${one.metadata.name} ${new URL(artifactUrl(one)).host}`);
    expect(left.sort()).toEqual(
      frozenSources.map(({ metadata }) => `${metadata.name} flux.${SYSTEM}.test`).sort(),
    );
  },
);

testInOwnCluster()(
  'install --dry-run writes nothing, and names just what the takeover then does',
  async ({ cluster, git, registry, proxy, startController }) => {
    await restoreCluster({ cluster, git, registry });
    const newPassword = 'staple-in-a-haystack';
    const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
    const dryRun = [
      'install',
      IMAGE,
      '--dry-run',
      '--json',
      '--kubeconfig',
      await cluster.kubeconfigThrough(api),
    ];
    const preview = async (): Promise<string[]> => {
      const stored = await versionsIn(cluster);
      const { code, stdout, stderr } = await fairlead(dryRun);
      expect([code, stderr.replace(/^◌ .*\n/gm, '')]).toEqual([1, '']);
      expect(api.requests.filter(mayWrite).map(({ method, path }) => `${method} ${path}`)).toEqual([]);
      expect(await versionsIn(cluster)).toEqual(stored);
      for (const value of [PASSWORD, newPassword].flatMap((one) => [one, btoa(one)]))
        expect(stdout + stderr).not.toContain(value);
      return JSON.parse(stdout).takeover.items.map(
        ({ object, action, reason }: Record<string, string>) => `${action} ${object}: ${reason}`,
      );
    };

    const sourceRef = { kind: 'GitRepository', name: 'fleet', ...system };
    const kubeConfig = { secretRef: { name: 'edge' } };
    const outOfReach = [
      secret('edge', { value: await readFile(cluster.kubeconfig, 'utf8') }, shop),
      kustomization('remote', { sourceRef, path: './library', targetNamespace: 'default', kubeConfig }, shop),
      gitRepository('inside', 'http://127.0.0.1:1/inside.git', {}, shop),
      kustomization('inside', {}, shop),
    ];
    await cluster.apply(...outOfReach);
    expect(await preview()).toEqual([
      expect.stringMatching(/^unknown Kustomization\/shop\/inside: .*is unreachable/),
      'unknown Kustomization/shop/remote: it applies to another cluster',
    ]);
    expect(await cluster.names('ConfigMap', 'default')).toEqual([]);
    await cluster.delete(...outOfReach);

    // Flux's artifact stays in the status of a source that fails, so its release could look unaffected.
    const chart = ref('OCIRepository', 'web', SYSTEM);
    await cluster.patch(chart, { spec: { verify: { provider: 'cosign', secretRef: { name: 'no-keys' } } } });
    expect(await preview()).toEqual([
      expect.stringMatching(/^unknown HelmRelease\/shop\/.*: OCIRepository\/flux-system\/web: .*no-keys/),
    ]);
    await cluster.patch(chart, { spec: { verify: null } });

    const without = async (path: string, kind: string, name: string) =>
      toYaml(
        ...parseManifests(await git.read(path)).filter(
          (one) => one.kind !== kind || one.metadata.name !== name,
        ),
      );
    await git.commit({
      'cluster/fleet.yaml': await without('cluster/fleet.yaml', 'Kustomization', 'combined'),
      'apps/promo.yaml': toYaml(configMap('sale')),
      'apps/migrate.yaml': toYaml(
        job('migrate', 'app:2.0.0', {}, { annotations: { 'kustomize.toolkit.fluxcd.io/force': 'enabled' } }),
      ),
      'releases/releases.yaml': (await without('releases/releases.yaml', 'HelmRelease', 'tested'))
        .replace(btoa(`password: ${PASSWORD}\n`), btoa(`password: ${newPassword}\n`))
        .replace('team: shop', 'team: sales'),
    });
    // These could not be restored after that commit, and each prune would wait for what uses them.
    for (const source of frozenSources.filter(({ metadata }) => metadata.name !== 'pulled'))
      await cluster.patch(source, { spec: { suspend: false } });
    await cluster.patch(ref('Deployment', 'cart', SHOP), { spec: { replicas: 3 } });
    await cluster.patch(
      ref('ConfigMap', 'settings', SHOP),
      { data: { extra: 'by hand' } },
      { fieldManager: 'kubectl-edit' },
    );
    await cluster.patch(ref('Secret', 'cart', SHOP), { stringData: { password: newPassword } });
    await cluster.until(ref('Deployment', 'cart', SHOP), ({ status }) => status?.availableReplicas === 3);
    const before = await footprint(cluster);
    const lines = await preview();
    const by = (name: string) => `Kustomization/${SYSTEM}/${name}`;
    expect(lines).toEqual([
      `prune ConfigMap/shop/combined-settings: ${by('combined')} is deleted`,
      `prune ConfigMap/shop/promo: ${by('apps')} no longer declares it`,
      `create ConfigMap/shop/sale: ${by('apps')} declares it, and it is missing`,
      `change ConfigMap/shop/settings: ${by('generated')} removes the fields that kubectl-edit set, unless it declares them`,
      `change Deployment/shop/cart: it differs in spec.replicas from what ${by('apps')} declares`,
      `prune HelmChart/${SYSTEM}/shop-tested: HelmRelease/shop/tested is deleted`,
      'upgrade HelmRelease/shop/plain: the values have changed',
      `change HelmRelease/shop/post-rendered: it differs in spec.commonMetadata.labels.team from what ${by('releases')} declares`,
      'upgrade HelmRelease/shop/post-rendered: commonMetadata has changed',
      `prune HelmRelease/shop/tested: ${by('releases')} no longer declares it`,
      expect.stringMatching(/^uninstall HelmRelease\/shop\/tested: .*delet/),
      `recreate Job/shop/migrate: what ${by('apps')} declares can't be applied in place`,
      `prune ${by('combined')}: ${by('fleet')} no longer declares it`,
      `change Secret/shop/cart: it differs in data from what ${by('apps')} declares`,
      `change Secret/shop/values: it differs in data from what ${by('releases')} declares`,
    ]);

    await startController();
    const foretold = lines.map((line) => line.split(/:? /)[1]);
    const changed = async () => {
      const after = await footprint(cluster);
      return Object.keys({ ...before, ...after }).filter(
        (name) => !isDeepStrictEqual(before[name], after[name]),
      );
    };
    await expect.poll(changed, PATIENTLY).toEqual(expect.arrayContaining(foretold));
    const requests = await requestAll(cluster);
    await expect
      .poll(async () => Object.values(await statesOf(cluster, requests)), PATIENTLY)
      .not.toContain('not yet reconciled');
    // What Helm writes is not listed one by one, and neither are a workload's Pods.
    const isImplied = (name: string) => /^Pod\/|[/.](?:plain|post-rendered|tested)[-.]/.test(name);
    expect((await changed()).filter((name) => !foretold.includes(name) && !isImplied(name))).toEqual([]);
  },
);

function mayWrite({ method, path }: SeenRequest): boolean {
  const isDryRun = method !== 'DELETE' && /[?&]dryRun=All(?:&|$)/.test(path);
  return method !== 'GET' && !isDryRun && !path.includes('/selfsubjectaccessreviews');
}

/** Kubernetes itself keeps writing to a Deployment's status. */
async function versionsIn(cluster: Cluster): Promise<string[]> {
  return (await storedObjects(cluster.kube)).map(
    (one) =>
      `${nameOf(one)} ${one.kind === 'Deployment' ? one.metadata.generation : one.metadata.resourceVersion}`,
  );
}
