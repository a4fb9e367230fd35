import { onTestFinished } from 'vitest';
import { type ApplicationOptions, application, argoCrds } from '../../lab/argocd.ts';
import { StandInRegistry } from '../../lab/stand-in-registry.ts';
import { describeFault, faultsOf } from '../../src/api/application-report.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { reportOf, untilReport } from '../cli/applications/support.ts';
import { users } from '../cli/support.ts';
import { ARGO, argoTest, imageUpdater, inArgo, ownCrds, reasonsOf } from '../controllers/argocd/support.ts';
import { type Cluster, conditionIn, expect, type Git, manifest, ref, secret } from '../support/index.ts';

const test = argoTest(async () => [...argoCrds, ...(await ownCrds('imageupdaters'))]);

const VALUES = 'image:\n  tag: 1.0.0\n';

/** Argo CD holds the credentials of a repository with two teams' folders, and has a project for the test's namespace. */
async function argoWith(cluster: Cluster, git: Git, url = git.url, projectSpec = {}) {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('cart', '1.1.0');
  const image = `${registry.host}/cart`;
  const start = await git.push({ 'teams/a/values.yaml': VALUES, 'teams/b/values.yaml': VALUES });
  const project = cluster.name('team');
  const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
  const spec = { sourceNamespaces: [cluster.namespace], sourceRepos: [url], ...projectSpec };
  await inArgo(
    cluster,
    secret(project, { url, ...git.credentials }, { labels }),
    manifest('argoproj.io/v1alpha1', 'AppProject', project, { spec }),
  );
  const app = (name: string, source: object, { annotations, ...more }: ApplicationOptions = {}) =>
    application(cluster.name(name), {
      project,
      source: { repoURL: url, ...source },
      running: [`${image}:1.0.0`],
      annotations: {
        'image-list': `cart=${image}`,
        'write-back-method': 'git',
        'write-back-target': 'helmvalues',
        ...annotations,
      },
      ...more,
    });
  const writing = (paths: string[], more = {}) => ({
    kind: 'AppProject',
    name: project,
    access: 'write',
    paths,
    ...more,
  });
  const grantFor = (to: string, path: string, more = {}) => {
    const spec = { to: { namespaces: [to] }, resources: [writing([path], more)] };
    return manifest('fairlead.dev/v1', 'Grant', cluster.name(to.slice(-6)), { spec }, { namespace: ARGO });
  };
  return { app, image, start, writing, grantFor };
}

async function refusalOf(cluster: Cluster, app: KubeObject, why: string) {
  const { message } = await cluster.untilEvent(app, new RegExp(`AccessDenied: .*${why}`));
  const faultIn = ({ status }: KubeObject) =>
    faultsOf(status ?? {}).find((one) => describeFault(one) === message);
  const report = await cluster.until(
    ref('ApplicationReport', app.metadata.name, app.metadata.namespace),
    (live) => faultIn(live) !== undefined,
  );
  return { message, grant: faultIn(report)?.grant };
}

test("Argo CD's credentials write only the files and the branch that a Grant on the project gives", async ({
  cluster,
  git,
}) => {
  const { app, start, writing, grantFor } = await argoWith(cluster, git);
  await git.branch('release');
  const [own, theirs, release, folder, glob] = [
    app('own', { path: 'teams/a' }),
    app('theirs', { path: 'teams/b' }),
    app('release', { path: 'teams/a', targetRevision: 'release' }),
    app(
      'folder',
      { path: '.', helm: { valueFiles: ['teams'] } },
      { annotations: { 'write-back-target': 'helmvalues:/teams' } },
    ),
    app('glob', { path: 'teams/a' }, { project: '*' }),
  ];
  const onMain = { branches: ['main'] };
  await cluster.apply(grantFor(cluster.namespace, 'teams/a', onMain), own, theirs, release, folder, glob);
  await cluster.untilEvent(own, 'ImagesWritten');

  const refused = await refusalOf(cluster, theirs, 'may not write to "teams/b/values.yaml" in AppProject');
  expect(refused.message).toMatch(/^[^\n{]*Keep to teams\/a, or ask .* "fairlead access" prints$/);
  expect(refused.grant.spec).toEqual({
    to: { namespaces: [cluster.namespace] },
    resources: [writing(['teams/b/values.yaml'], onMain)],
  });
  expect((await refusalOf(cluster, folder, 'a YAML file')).grant).toBeUndefined();
  expect((await refusalOf(cluster, glob, 'Set spec.project')).grant).toBeUndefined();
  const { grant } = await refusalOf(cluster, release, 'on the branch release');
  expect(grant.spec.resources).toEqual([writing(['teams/a/values.yaml'], { branches: ['release'] })]);
  expect([Object.keys(await git.diff(start)), await git.head('release')]).toEqual([
    ['teams/a/values.yaml'],
    start,
  ]);

  await cluster.apply(grant);
  await cluster.untilEvent(release, 'ImagesWritten');
  expect(await git.read('teams/a/values.yaml', 'release')).toContain('1.1.0');
  expect(await git.read('teams/b/values.yaml')).toBe(VALUES);
});

test.for(['HEAD', 'main', 'staging', 'refs/heads/staging'])(
  'a Grant with only paths gives those on the branch that an Application tracks as %s',
  async (targetRevision, { cluster, git }) => {
    const { app, grantFor } = await argoWith(cluster, git);
    await git.branch('staging');
    const own = app('own', { path: 'teams/a', targetRevision });
    const theirs = app('theirs', { path: 'teams/b', targetRevision });
    await cluster.apply(grantFor(cluster.namespace, 'teams/a'), own, theirs);
    await cluster.untilEvent(own, 'ImagesWritten');
    await refusalOf(cluster, theirs, 'may not write to "teams/b/values.yaml" in AppProject');

    const branch = targetRevision.endsWith('staging') ? 'staging' : 'main';
    expect(await git.read('teams/a/values.yaml', branch)).toContain('1.1.0');
    expect(await git.read('teams/b/values.yaml', branch)).toBe(VALUES);
  },
);

test('access and trace print the Grant for a refused Application, until the refusal ends', async ({
  cluster,
  git,
}) => {
  const { app } = await argoWith(cluster, git);
  const { tenant } = await users(cluster);
  const shop = app('shop', { path: 'teams/a' });
  await cluster.apply(shop);
  const { grant } = await refusalOf(cluster, shop, 'in AppProject');
  await untilReport(cluster, shop, 'False');
  const refusals = async () =>
    JSON.parse((await tenant('access --json')).stdout.replaceAll('NS', cluster.namespace)).refused;

  const [listed, traced] = await Promise.all([refusals(), tenant('trace application NS-shop --offline')]);
  expect(listed).toMatchObject([{ from: { kind: 'Application' }, to: { kind: 'AppProject' }, grant }]);
  expect(traced.stdout).toMatch(/First cause.*kind: Grant.*kind: AppProject.*- teams\/a\/values.yaml/s);

  await cluster.apply(grant);
  await cluster.until(
    reportOf(shop),
    (report) => !JSON.stringify(report.status).includes('AccessDenied'),
    'no refusal',
  );
  expect(await refusals()).toEqual([]);
});

test("an Application in Argo CD's own namespace needs the Grant too", async ({ cluster, git }) => {
  const { app, start, grantFor } = await argoWith(cluster, git);
  const central = app('central', { path: 'teams/a' }, { namespace: ARGO });
  await cluster.apply(grantFor(cluster.namespace, 'teams/a'), central);
  const { grant } = await refusalOf(cluster, central, `the namespace ${ARGO} may not write`);
  expect(await git.head()).toBe(start);

  await cluster.apply(grant);
  await cluster.untilEvent(central, 'ImagesWritten');
  await cluster.delete(central);
});

test("an ImageUpdater's pull request asks only for its own branch, in the ImageUpdater's status too", async ({
  cluster,
  git,
}) => {
  const { app, image, writing } = await argoWith(cluster, git);
  const shop = app(
    'shop',
    { path: 'teams/a' },
    { annotations: { 'write-back-method': 'argocd', 'image-list': '' } },
  );
  const updater = imageUpdater('shop', {
    applicationRefs: [{ namePattern: '*', images: [{ alias: 'cart', imageName: image }] }],
    writeBackConfig: {
      method: 'git',
      gitConfig: { writeBackTarget: 'helmvalues', pullRequest: { github: {} } },
    },
  });
  await cluster.apply(updater, shop);
  const { grant } = await refusalOf(cluster, shop, 'on the branch image-updater-');
  expect(grant.spec.resources).toEqual([
    writing(['teams/a/values.yaml'], { branches: [expect.stringMatching(/^image-updater-\w{16}$/)] }),
  ]);
  await cluster.untilFailed(updater, 'AccessDenied');
  const suggested = conditionIn(await cluster.get(updater), 'GrantSuggested');
  expect(JSON.parse(suggested?.message ?? '')).toEqual(grant);
  expect(await git.branches()).toEqual(['main']);
});

test('a Grant that is deleted while the write waits for Git stops the push', async ({
  cluster,
  git,
  proxy,
}) => {
  const front = await proxy(git.url);
  const { app, start, grantFor } = await argoWith(cluster, git, front.through(git.url));
  const [shop, grant] = [app('shop', { path: 'teams/a' }), grantFor(cluster.namespace, 'teams/a')];
  // The first asks for the default branch, before the decision. The second is the write's own.
  let posts = 0;
  front.inject(
    { before: () => cluster.delete(grant) },
    { when: ({ method }) => method === 'POST' && ++posts === 2, times: 1 },
  );
  await cluster.apply(grant, shop);
  await refusalOf(cluster, shop, 'in AppProject');
  expect([await git.head(), await reasonsOf(cluster, shop)]).toEqual([start, ['AccessDenied']]);
});

test('no unsigned commit is pushed to a branch that Argo CD verifies', async ({ cluster, git }) => {
  const { app, start, grantFor } = await argoWith(cluster, git, git.url, {
    signatureKeys: [{ keyID: 'ABCD' }],
  });
  const shop = app('shop', { path: 'teams/a' });
  await cluster.apply(grantFor(cluster.namespace, 'teams/a'), shop);
  await refusalOf(cluster, shop, 'an unsigned commit would stop');
  expect(await git.head()).toBe(start);
});
