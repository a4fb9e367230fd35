import { argoCrds } from '../../../lab/argocd.ts';
import {
  failingApplications,
  reportOf,
  shop,
  untilReport,
  withMetadata,
} from '../../cli/applications/support.ts';
import { argoTest, imageUpdater, ownCrds } from '../../controllers/argocd/support.ts';
import { deployment, expect, parseManifests } from '../../support/index.ts';
import { tenantRights, uiFor } from '../support.ts';
import { card, section, textOf, withPage } from './support.ts';

const test = withPage(argoTest(async () => [...argoCrds, ...(await ownCrds('imageupdaters'))]));

test('a tenant sees each failing update with its fix, as text, when its events are gone', async ({
  page,
  cluster,
  git,
  controller,
}) => {
  const { apps, sync } = await failingApplications(cluster, git);
  await cluster.apply(...tenantRights(cluster, ['list', 'watch']));
  await controller.daemon.restart();
  await cluster.delete(...(await cluster.list('Event')));
  await page.goto((await uiFor(await cluster.kubeconfigFor('tenant'), '-n', cluster.namespace)).link());

  for (const [name, cause] of [
    ['image', /NotFound[\s\S]*404[\s\S]*Fix: Check that/],
    ['login', /AuthenticationFailed[\s\S]*no credentials[\s\S]*Fix: Use git:secret:<name>/],
    ['strategy', /"<b>newest<\/b>[\s\S]*Fix: Use semver/],
    ['secret', /AccessDenied[\s\S]*kind: Grant[\s\S]*kind: Secret/],
  ] as const) {
    await card(page, `Application ${name} in ${cluster.namespace}, Failing`).click();
    await textOf(section(page, 'First cause')).toMatch(cause);
    await textOf(section(page, 'Followed images')).toMatch(/cart\s+Failed[\s\S]*Current\s+1.0.0/);
    await textOf(section(page, 'Facts')).toMatch(/Sync\s+Synced\s+Health\s+Healthy/);
  }
  expect(await page.getByRole('button', { name: 'Reconcile' }).isDisabled()).toBe(true);

  await cluster.apply(...parseManifests(await section(page, 'First cause').locator('pre').innerText()));
  await textOf(section(page, 'Followed images')).toMatch(
    /Deploying[\s\S]*Chosen\s+1.1.0\s+Passed over\s+2.0.0 is outside 1.x/,
  );
  await sync(apps.secret, '1.1.0');
  await card(page, `Application secret in ${cluster.namespace}, Ready`).waitFor();
});

test('the buttons reconcile, suspend and resume a generated Application and an ImageUpdater', async ({
  page,
  cluster,
}) => {
  const { app, deploy, sync, image } = await shop(cluster);
  const { namespace } = cluster;
  const ownerReferences = [
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', name: 'shops', uid: 'set' },
  ];
  const store = { ...app('store'), metadata: { name: 'store', ownerReferences } };
  const dry = withMetadata(app('preview'), { annotations: { 'fairlead.dev/dry-run': 'true' } });
  const images = [
    { alias: 'cart', imageName: `${image}:1.x` },
    { alias: 'mail', imageName: `${image}-mail` },
  ];
  const updater = imageUpdater('shops', { applicationRefs: [{ namePattern: 'store', images }] });
  await Promise.all([deploy(store), deploy(dry)]);
  await cluster.apply(
    updater,
    deployment('basket', `${image}:1.1.0`),
    ...tenantRights(cluster, ['list', 'watch', 'patch']),
  );
  await sync(store, '1.1.0');
  await cluster.patch(store, { status: { resources: [{ kind: 'Deployment', namespace, name: 'basket' }] } });
  await page.goto((await uiFor(await cluster.kubeconfigFor('tenant'), '-n', namespace)).link());
  const button = (name: string) => page.getByRole('complementary').getByRole('button', { name });
  const followed = textOf(section(page, 'Followed images'));

  await card(page, `Application preview in ${namespace}, Dry run`).click();
  await followed.toMatch(/dry run[\s\S]*Would update[\s\S]*Chosen\s+1.1.0/);
  await card(page, 'Deployment basket').click();
  await followed.toMatch(/Application \S+store\s+cart\s+Current[\s\S]*Set in\s+.*image.tag/);

  await card(page, `Application store in ${namespace}, Ready`).click();
  await button('Reconcile').click();
  await cluster.until(
    reportOf(store),
    ({ status }) => JSON.stringify(status).includes('handledRequests'),
    'the request',
  );
  await button('Suspend').click();
  await untilReport(cluster, store, 'Unknown', 'Suspended');
  await followed.toMatch('before the suspension');
  expect((await cluster.get(store)).metadata.annotations).toBeUndefined();
  await button('Resume').click();
  await untilReport(cluster, store, 'True');

  await card(page, `ImageUpdater shops in ${namespace}, Ready`).click();
  await followed.toMatch(/store\s+cart\s+Current[\s\S]*mail\s+Not in use/);
  await button('Suspend').click();
  await card(page, `Application store in ${namespace}, Suspended`).waitFor();
  await button('Resume').click();
  await card(page, `Application store in ${namespace}, Ready`).waitFor();

  await page.getByRole('link', { name: 'List', exact: true }).click();
  await page.getByRole('searchbox').fill('cart:1.0.0');
  await expect
    .poll(() => page.getByRole('main').getByRole('link').allInnerTexts())
    .toEqual([expect.stringContaining('preview')]);
});

test('a user with no rights is told so, in a cluster without Flux kinds', async ({ page, cluster }) => {
  await page.goto((await uiFor(await cluster.kubeconfigFor('nobody'))).link());
  await page.getByRole('heading', { name: 'You may not see anything here' }).waitFor();
});
