/** Compares Fairlead's renderer with what the real Argo CD deploys. */
import { onTestFinished } from 'vitest';
import { ChartServer } from '../../../lab/charts.ts';
import { ARGO_NAMESPACE, startArgoCd } from '../../../lab/peers/argocd.ts';
import { mapLimited } from '../../../src/base/concurrency.ts';
import { messageOf } from '../../../src/base/failure.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { generateApplication } from '../../controllers/argocd/generated/generator.ts';
import { deployedBy } from '../../controllers/argocd/generated/oracle.ts';
import { publish, seedsFor, specOf } from '../../controllers/argocd/generated/publish.ts';
import { examples, placeExample, publishedCharts } from '../../engine/render/argocd/examples.ts';
import { applicationWith, publicRenderer } from '../../engine/render/argocd/support.ts';
import { type Cluster, expect, labTest, namespace } from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: { controllerManager: false } });

async function startArgo(cluster: Cluster, gitUrl: string): Promise<ChartServer> {
  const charts = await ChartServer.start();
  onTestFinished(() => charts.stop());
  const args = ['--application-namespaces=*', '--status-processors=4', '--operation-processors=4'];
  const argo = await startArgoCd({ cluster: cluster.address, reaches: [gitUrl, charts.url], args });
  onTestFinished(argo.stop);
  await cluster.patch(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm', namespace: ARGO_NAMESPACE } },
    { data: { 'kustomize.buildOptions': '--enable-helm --load-restrictor LoadRestrictionsNone' } },
  );
  return charts;
}

/** The Deployments that Argo CD makes of an Application, by name, or its error. */
async function deployWithArgo(cluster: Cluster, application: KubeObject): Promise<KubeObject[] | string> {
  const destination = textAt(application.spec, 'destination', 'namespace');
  const spec = { ...(application.spec as object), syncPolicy: { automated: {} } };
  await cluster.apply(namespace(destination), { ...application, spec });
  const errorOf = ({ status }: KubeObject) =>
    listAt(status, 'conditions').find((condition) => textAt(condition, 'type').endsWith('Error'));
  const live = await cluster.until(
    application,
    (one) => errorOf(one) ?? valueAt(one.status, 'operationState', 'finishedAt'),
  );
  await cluster.delete(application);
  return errorOf(live)
    ? textAt(errorOf(live), 'message')
    : byName(await cluster.list('Deployment', destination));
}

function byName(objects: readonly KubeObject[]): KubeObject[] {
  return objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
}

test('each option of a source gives the objects that Argo CD deploys', async ({ cluster, git, folder }) => {
  const charts = await startArgo(cluster, git.url);
  await charts.publish(...publishedCharts);
  const placed = examples.map((example, index) => {
    const name = `e${index}`;
    const place = { git: git.url, charts: charts.url, name, namespace: cluster.name(name) };
    return { example, name, ...placeExample(example, place) };
  });
  await git.commit(Object.assign({}, ...placed.map(({ files }) => files)));
  const renderer = publicRenderer(folder);

  await mapLimited(placed, 4, async ({ example, name, spec }) => {
    const application = applicationWith(name, spec);
    const theirs = await deployWithArgo(cluster, application);
    const ours = await renderer.objects(application).then(byName, messageOf);
    if (example.fails)
      expect.soft([theirs, ours], example.name).toEqual([expect.any(String), expect.any(String)]);
    else expect.soft({ objects: theirs }, example.name).toMatchObject({ objects: ours });
  });
});

test("generated Applications give the same objects in Argo CD, in Fairlead and in the property test's oracle", async ({
  cluster,
  git,
  folder,
}) => {
  const charts = await startArgo(cluster, git.url);
  const values = await git.another();
  const lab = {
    images: { cart: '127.0.0.1:1/shop/cart', proxy: '127.0.0.1:1/shop/proxy', mail: '127.0.0.1:1/shop/mail' },
    repositories: { apps: git.url, values: values.url, charts: charts.url },
    argoNamespace: ARGO_NAMESPACE,
    otherNamespace: cluster.namespace,
  };
  const generated = seedsFor(30).map((seed) => generateApplication(seed, lab));
  await publish(generated, [git, values], charts);
  const renderer = publicRenderer(folder);

  await mapLimited(generated, 4, async (one) => {
    const { name } = one.state;
    const application = applicationWith(name, specOf(one, cluster.name(name)), one.namespace);
    const ours = byName(await renderer.objects(application));
    expect
      .soft({ objects: await deployWithArgo(cluster, application) }, name)
      .toMatchObject({ objects: ours });
    expect.soft(byName(await deployedBy(one.state, folder)), name).toEqual(ours);
  });
});
