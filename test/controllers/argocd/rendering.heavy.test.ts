import { isDeepStrictEqual } from 'node:util';
import { onTestFinished } from 'vitest';
import { application, argoCrds, reportAsArgo, UNREADABLE_REPOSITORY } from '../../../lab/argocd.ts';
import { ChartServer, chartFiles, pushChart } from '../../../lab/charts.ts';
import { toYaml } from '../../../lab/manifests.ts';
import type { Repository } from '../../../lab/repository.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import {
  ApplicationReport,
  faultsOf,
  type ReportStatus,
  reportStatusOf,
} from '../../../src/api/application-report.ts';
import { mapLimited } from '../../../src/base/concurrency.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { chart } from '../../engine/render/argocd/examples.ts';
import {
  type Cluster,
  configMap,
  deployment,
  expect,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { generateApplication, NEW_TAG } from './generated/generator.ts';
import { type DesiredState, deployedBy, type Source } from './generated/oracle.ts';
import { publish, seedsFor, specOf } from './generated/publish.ts';
import { ARGO, inArgo, ownCrds, parametersOf } from './support.ts';

const test = labTest({
  controller: false,
  privateCluster: {
    controllerManager: false,
    crds: async () => [...argoCrds, ...(await ownCrds('applicationreports'))],
  },
});

function project(name: string, spec: object): KubeObject {
  return manifest('argoproj.io/v1alpha1', 'AppProject', name, { spec });
}

function repositorySecret(name: string, data: Record<string, string>, type = 'repository'): KubeObject {
  return secret(name, data, { labels: { 'argocd.argoproj.io/secret-type': type } });
}

/** The report of the first check that wrote the image or gave up on it. */
async function untilChecked(cluster: Cluster, app: KubeObject): Promise<ReportStatus> {
  const live = await cluster.get(app);
  const { apiVersion, kind } = ApplicationReport;
  const report = await cluster.until({ apiVersion, kind, metadata: app.metadata }, (one) => {
    const status = reportStatusOf(one, live);
    return status && (faultsOf(status).length > 0 || status.images?.[0]?.phase !== 'Pending');
  });
  return reportStatusOf(report, live) as ReportStatus;
}

function imagesIn(objects: readonly KubeObject[]): string[] {
  return objects
    .flatMap(({ spec }) => listAt(spec, 'template', 'spec', 'containers'))
    .map((container) => String(valueAt(container, 'image')));
}

/** The files that differ from the repository's first commit. */
async function writtenFiles(
  repository: Repository,
): Promise<Array<{ url: string; path: string; text: string }>> {
  const first = (await repository.log()).at(-1)?.sha ?? '';
  const paths = (await repository.git(['diff', '--name-only', first, 'main'])).split('\n').filter(Boolean);
  return mapLimited(paths, 4, async (path) => ({
    url: repository.url,
    path,
    text: await repository.read(path),
  }));
}

test('a generated Application gets the new image and no other change, or a fault and no write', {
  timeout: 1_800_000,
}, async ({ cluster, git, folder, startController }) => {
  await using registry = await StandInRegistry.start();
  const charts = await ChartServer.start();
  onTestFinished(() => charts.stop());
  const values = await git.another({ private: true });
  const image = `${registry.host}/shop/cart`;
  registry.push('shop/cart', NEW_TAG);
  const lab = {
    images: { cart: image, proxy: `${registry.host}/shop/proxy`, mail: `${registry.host}/shop/mail` },
    repositories: { apps: git.url, values: values.url, charts: charts.url },
    argoNamespace: ARGO,
    otherNamespace: cluster.namespace,
  };
  const generated = seedsFor(30).map((seed) => generateApplication(seed, lab));
  await publish(generated, [git, values], charts);
  await inArgo(
    cluster,
    project('default', { sourceRepos: ['*'], sourceNamespaces: ['*'] }),
    repositorySecret('git', { url: new URL(git.url).origin, ...git.credentials }, 'repo-creds'),
  );
  const cases = await mapLimited(generated, 4, async (one) => {
    const { state, namespace, annotations, types } = one;
    const before = await deployedBy(state, folder);
    const made = application(state.name, {
      namespace,
      annotations,
      types,
      ...(types.length > 1 && { sources: [] }),
    });
    const app = { ...made, spec: specOf(one, cluster.namespace) };
    await cluster.apply(app);
    await reportAsArgo(cluster, app, { running: [...new Set(imagesIn(before))] });
    return { ...one, app, before };
  });
  onTestFinished(() => cluster.delete(...cases.map(({ app }) => app)));

  const controller = await startController({ args: ['--controllers=argocd', '--application-namespaces=*'] });
  const reports = await mapLimited(cases, 1, ({ app }) => untilChecked(cluster, app));
  await controller.stop();
  const written = (await Promise.all([git, values].map(writtenFiles))).flat();

  const outcomes = await mapLimited(
    cases,
    4,
    async ({ state, app, before, annotations, allowedWrites }, index) => {
      const { spec } = await cluster.get(app);
      const after: DesiredState = {
        ...structuredClone(state),
        sources: (valueAt(spec, 'sources') ?? [valueAt(spec, 'source')]) as Source[],
      };
      for (const { url, path, text } of written.filter((file) => file.path.startsWith(`${state.name}/`)))
        after.files[url] = { ...after.files[url], [path]: text };
      const faults = faultsOf(reports[index] as ReportStatus);
      const story = toYaml({
        annotations,
        faults,
        before: state,
        after: isDeepStrictEqual(after, state) || after,
      });
      const wanted = JSON.parse(JSON.stringify(before).replaceAll(/(?<=\/shop\/cart:)[\d.]+/g, NEW_TAG));
      expect(wanted, story).not.toEqual(before);

      if (faults.length === 0) {
        expect.soft(await deployedBy(after, folder), story).toEqual(wanted);
        return 'updated';
      }
      expect.soft(after, story).toEqual(state);
      expect.soft(faults, story).toEqual([expect.objectContaining({ fix: expect.any(String) })]);
      // A fault is right only where no write in the allowed place would have done.
      for (const allowed of allowedWrites)
        expect.soft(await deployedBy(allowed, folder), story).not.toEqual(wanted);
      return 'refused';
    },
  );
  expect(new Set(outcomes)).toEqual(new Set(['updated', 'refused']));
  // So that a change to the generator can't drop a kind of Application unnoticed.
  const kinds = cases
    .filter((_, index) => outcomes[index] === 'updated')
    .flatMap(({ annotations, types }) => [
      annotations['write-back-target']?.replace(/:.*/, '') ?? `${annotations['write-back-method']} ${types}`,
      `${annotations['write-back-method']} ${types.length > 1 ? 'sources' : 'source'}`,
    ]);
  const expected = ['argocd', 'git'].flatMap((method) =>
    ['Helm', 'Kustomize', 'source', 'sources'].map((kind) => `${method} ${kind}`),
  );
  if (!process.env.SEED)
    expect(kinds).toEqual(expect.arrayContaining([...expected, 'helmvalues', 'kustomization']));
  expect(written.filter(({ path }) => !cases.some(({ state }) => path.startsWith(`${state.name}/`)))).toEqual(
    [],
  );
});

test("a source is read with Argo CD's credentials only where the project lists it, and an update goes on without it", async ({
  cluster,
  git,
  registry: packages,
  startController,
}) => {
  await using registry = await StandInRegistry.start();
  const image = `${registry.host}/cart`;
  registry.push('cart', NEW_TAG);
  const login = { username: 'ann', password: 'open-sesame' };
  const template = toYaml(deployment('cart', `${image}:{{ .Values.tag }}`));
  const cart = chart('cart', { 'values.yaml': 'tag: 1.0.0', 'templates/main.yaml': template });
  const privateCharts = async () => {
    const server = await ChartServer.start(login);
    onTestFinished(() => server.stop());
    await server.publish(cart);
    return server;
  };
  const [listed, unlisted, scoped] = [await privateCharts(), await privateCharts(), await privateCharts()];
  const own = await privateCharts();
  const [open, local] = [await ChartServer.start(), await ChartServer.start()];
  for (const server of [open, local]) onTestFinished(() => server.stop());
  await local.publish(cart);
  await open.publish(cart, { ...cart, version: '2.0.0', listed: { urls: [`${local.url}/cart-1.0.0.tgz`] } });
  const repository = await git.another({ private: true });
  const { identity, known_hosts } = await repository.sshCredentials();
  const dependencies = [{ name: 'cart', version: '1.0.0', repository: '@shop' }];
  await repository.commit(
    chartFiles({ name: 'shop', version: '1.0.0', metadata: { dependencies }, files: {} }),
  );
  const privatePackages = packages.private();
  await pushChart(privatePackages, cart);
  const inRegistry = privatePackages.image('cart').replace(/\/cart$/, '');
  const sourceRepos = [
    inRegistry,
    listed.url,
    open.url,
    scoped.url,
    repository.sshUrl,
    UNREADABLE_REPOSITORY,
  ];
  await inArgo(
    cluster,
    project('shop', { sourceRepos, sourceNamespaces: [cluster.namespace] }),
    project('elsewhere', { sourceRepos: ['*'] }),
    repositorySecret('listed', { name: 'shop', url: listed.url, ...login }),
    repositorySecret('unlisted', { url: unlisted.url, ...login }),
    repositorySecret('scoped', { url: scoped.url, project: 'elsewhere', ...login }),
    repositorySecret('own', { url: own.url, project: 'shop', ...login }),
    repositorySecret('oci', { url: inRegistry, insecureOCIForceHttp: 'true', ...git.credentials }),
    repositorySecret('ssh', { url: repository.sshUrl, sshPrivateKey: identity }),
    configMap('argocd-ssh-known-hosts-cm', { ssh_known_hosts: known_hosts }),
  );
  await startController({ args: ['--controllers=argocd', '--application-namespaces=*'] });

  // The chart reads no image.tag, which only a render shows.
  let count = 0;
  const outcomeOf = async (projectName: string, source: object) => {
    const app = application(`cart-${count++}`, {
      project: projectName,
      source,
      annotations: { 'image-list': `cart=${image}` },
      running: [`${image}:1.0.0`],
    });
    await cluster.apply(app);
    const reasons = faultsOf(await untilChecked(cluster, app)).map(({ reason }) => reason);
    return String(reasons) || parametersOf(await cluster.get(app))['image.tag'];
  };
  const from = ({ url }: { url: string }) => ({
    repoURL: url,
    chart: 'cart',
    path: undefined,
    targetRevision: '1.0.0',
  });
  expect(await outcomeOf('shop', from(listed))).toBe('NoEffect');
  expect(await outcomeOf('shop', from({ url: inRegistry }))).toBe('NoEffect');
  expect(await outcomeOf('shop', { repoURL: repository.sshUrl })).toBe('NoEffect');

  expect(await outcomeOf('shop', from(own))).toBe('NoEffect');
  expect(await outcomeOf('shop', from(open))).toBe('NoEffect');

  const unread = [
    outcomeOf('shop', { ...from(open), helm: { valueFiles: [`${local.url}/index.yaml`] } }),
    outcomeOf('shop', { ...from(open), targetRevision: '2.0.0' }),
    outcomeOf('missing', from(local)),
    outcomeOf('shop', from(unlisted)),
    outcomeOf('shop', from(scoped)),
    outcomeOf('shop', {}),
    // The chart is in memory by now.
    outcomeOf('elsewhere', from(listed)),
    outcomeOf('missing', from(listed)),
    outcomeOf('missing', from({ url: inRegistry })),
    outcomeOf('missing', { repoURL: repository.sshUrl }),
  ];
  expect(await Promise.all(unread)).toEqual(unread.map(() => NEW_TAG));
  expect([unlisted.requests, local.requests]).toEqual([[], []]);
  expect(new Set(scoped.requests)).toEqual(new Set(['/index.yaml 401']));
});
