/** Each fix of a tenant's write to Git that is refused, followed as it is printed. */
import { describe } from 'vitest';
import { ARGO_NAMESPACE } from '../../../lab/peers/argocd.ts';
import { ANNOTATION_PREFIX } from '../../../src/api/application-annotations.ts';
import { faultsOf, type ReportStatus } from '../../../src/api/application-report.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { untilReport } from '../../cli/applications/support.ts';
import { untilImage } from '../../controllers/argocd/image-states.ts';
import { expect, manifest, secret } from '../../support/index.ts';
import { besideArgo, type Shop } from './argocd-shop.ts';

const test = besideArgo([], ['--multi-tenant']);

function project(shop: Shop, name: string, spec?: object): KubeObject {
  const all = {
    sourceRepos: ['*'],
    sourceNamespaces: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
  };
  const fields = { spec: { ...all, ...spec } };
  const meta = { namespace: ARGO_NAMESPACE };
  return manifest('argoproj.io/v1alpha1', 'AppProject', shop.cluster.name(name), fields, meta);
}

/** Deploys 1.0.0 in a project of the test's own. */
async function running(shop: Shop): Promise<KubeObject> {
  const spec = { project: shop.cluster.name('team'), source: shop.source('chart') };
  const app = shop.app(spec, { 'write-back-method': 'git', 'write-back-target': 'helmvalues' });
  await shop.cluster.apply(project(shop, 'team'), app);
  await shop.untilSynced(app);
  return app;
}

async function untilRefused({ cluster }: Shop, app: KubeObject, why: RegExp) {
  await cluster.untilEvent(app, new RegExp(`AccessDenied: .*${why.source}`));
  const { status } = await untilReport(cluster, app, 'False');
  return faultsOf(status as ReportStatus).find(({ message }) => why.test(message));
}

async function expectOnlyTheUpdate(shop: Shop, app: KubeObject, start: string): Promise<void> {
  await untilImage(shop.cluster, app, /^Current 1.1.0/);
  await untilReport(shop.cluster, app, 'True');
  await shop.untilDeployed('1.1.0');
  expect(Object.keys(await shop.git.diff(start))).toEqual(['chart/values.yaml']);
}

describe.concurrent('the fix ends the refusal, and only one file changes', () => {
  test('no Grant gives the file', async ({ shop, cluster, git }) => {
    const [app, start] = [await running(shop), await git.head()];
    await shop.release('1.1.0', app);
    const fault = await untilRefused(shop, app, /in AppProject/);

    await cluster.apply(fault?.grant as KubeObject);
    await expectOnlyTheUpdate(shop, app, start);
  });

  test("the project doesn't list the namespace, so name one that does", async ({ shop, cluster, git }) => {
    const [app, start] = [await running(shop), await git.head()];
    await cluster.apply(project(shop, 'team', { sourceNamespaces: [] }), project(shop, 'open'));
    await shop.release('1.1.0', app);
    expect((await untilRefused(shop, app, /to list the namespace/))?.fix).toMatch(/^Set spec.project to/);

    await cluster.patch(app, { spec: { project: cluster.name('open') } });
    const granted = new RegExp(`in AppProject/\\S*${cluster.name('open')}`);
    await cluster.apply((await untilRefused(shop, app, granted))?.grant as KubeObject);
    await expectOnlyTheUpdate(shop, app, start);
  });

  test("the project doesn't list the repository, so bring a Secret", async ({ shop, cluster, git }) => {
    const [app, start] = [await running(shop), await git.head()];
    await cluster.apply(project(shop, 'team', { sourceRepos: [] }));
    await shop.release('1.1.0', app);
    const fault = await untilRefused(shop, app, /to list the repository/);
    const method = /use (\S+)<name> with a Secret of your own/.exec(fault?.fix ?? '')?.[1];

    await cluster.apply(secret('git', git.credentials));
    const annotations = { [`${ANNOTATION_PREFIX}write-back-method`]: `${method}git` };
    await cluster.patch(app, { metadata: { annotations } });
    // Argo CD holds its own reads to the project too.
    await untilImage(cluster, app, /^ComparisonFailed: .*is not permitted in project/);
    await cluster.apply(project(shop, 'team'));
    await shop.refresh(app);
    await expectOnlyTheUpdate(shop, app, start);
  });
});
