import { onTestFinished } from 'vitest';
import { application, argoCrds } from '../../../lab/argocd.ts';
import { startBrowser } from '../../../lab/browser.ts';
import { fairleadCrds } from '../../../lab/controller.ts';
import { deployment, expect, helmRelease, helmRepository, labTest } from '../../support/index.ts';
import { uiFor } from '../support.ts';

const test = labTest({
  controller: false,
  privateCluster: { controllerManager: false, crds: async () => [...(await fairleadCrds()), ...argoCrds] },
});

test('a HelmRelease and an Argo CD Application get cards that follow their status and lead to their workloads', async ({
  cluster,
}) => {
  const { namespace } = cluster;
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  const release = helmRelease('db', { chart: { spec: { chart: 'postgres', sourceRef } } });
  const labels = { 'helm.toolkit.fluxcd.io/name': 'db', 'helm.toolkit.fluxcd.io/namespace': namespace };
  const app = application('cart', { annotations: { 'image-list': 'cart=hub.test/cart:1.x' } });
  await cluster.apply(
    helmRepository('charts', 'https://charts.test'),
    release,
    deployment('postgres', 'postgres:16.1', {}, { labels }),
    app,
    deployment('basket', 'hub.test/cart:1.2.0'),
  );
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(90_000);
  await page.goto((await uiFor(cluster.kubeconfig, '-n', namespace)).link());
  const card = (name: string) => page.getByRole('main').getByRole('link', { name });
  const detail = (name: string) =>
    expect.poll(() => page.getByRole('complementary').getByRole('region', { name }).innerText());

  await card('HelmRelease db').click();
  await detail('Facts').toMatch(/Chart\s+postgres/);
  await detail('Relations').toMatch(/HelmRepository \S+charts[\s\S]*Deployment \S+postgres/);
  const failed = { type: 'Ready', status: 'False', reason: 'InstallFailed', message: 'the hook timed out' };
  const conditions = [{ ...failed, lastTransitionTime: '2020-01-01T00:00:00Z' }];
  await cluster.patch(release, { status: { conditions } }, { subresource: 'status' });
  await detail('First cause').toMatch('The hook timed out');
  await page.keyboard.press('Escape');

  await cluster.patch(app, {
    status: {
      health: { status: 'Healthy' },
      sync: { status: 'Synced', revision: '4.5.6' },
      resources: [{ kind: 'Deployment', namespace, name: 'basket' }],
    },
  });
  await card('Deployment basket').waitFor();
  // No controller runs, so Argo CD's word alone doesn't make it green.
  await card(`Application cart in ${namespace}, No report`).click();
  await detail('Facts').toMatch(/Synced[\s\S]*Revision\s+4.5.6/);
  await detail('Relations').toMatch(/hub.test\/cart[\s\S]*Deployment \S+basket/);
});
