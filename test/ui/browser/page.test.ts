import type { Page } from 'playwright-core';
import { mapLimited } from '../../../src/base/concurrency.ts';
import { fluxLease } from '../../cli/run/support.ts';
import { author, automation, fleet, follow } from '../../controllers/image/automation/story.ts';
import {
  deployment,
  expect,
  gitRepository,
  kustomization,
  labTest,
  parseManifests,
  toYaml,
} from '../../support/index.ts';
import { tenantRights, uiFor } from '../support.ts';
import { card, section, textOf, withPage } from './support.ts';

const test = withPage(labTest({ args: ['--no-cross-namespace-refs'] }));

const focused = (page: Page) => textOf(page.locator(':focus'));

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

test('a pushed tag shows up with no reload, and HTML in its commit message stays text', async ({
  page,
  cluster,
  git,
  registry,
}) => {
  const html = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>Bump</b>';
  const image = `${registry.image('web')}:1.0.0`;
  const workload = toYaml(deployment('web', image, {}, { namespace: cluster.namespace }));
  await git.push({
    'web.yaml': workload.replace(image, `${image} # {"$imagepolicy": "${cluster.namespace}:web"}`),
  });
  await follow({ cluster, registry }, 'web', '1.0.0');
  await cluster.apply(
    ...fleet(git),
    kustomization('fleet'),
    automation({ git: { commit: { author, messageTemplate: html } } }),
  );

  await page.goto((await uiFor(cluster.kubeconfig, '-n', cluster.namespace)).link());
  await textOf(card(page, 'Deployment web')).toMatch('1.0.0');
  let loads = 0;
  page.on('load', () => loads++);
  await card(page, 'ImageUpdateAutomation fleet').click();

  await registry.push('web', '1.1.0');
  await textOf(card(page, 'ImagePolicy web')).toMatch('1.1.0');
  await textOf(card(page, 'Deployment web')).toMatch('1.1.0');
  await textOf(card(page, 'ImageUpdateAutomation fleet')).toMatch((await git.head()).slice(0, 7));
  await textOf(section(page, 'Events')).toMatch(html);
  expect(await page.getByRole('complementary').locator('img, script').count()).toBe(0);
  expect([loads, await page.title()]).toEqual([0, 'Fairlead']);
});

test('a refusal shows its Grant, and applying that Grant puts it on the edge', async ({
  page,
  cluster,
  git,
}) => {
  const platform = await cluster.addNamespace('platform');
  await git.push({ 'web.yaml': deployment('web') });
  await cluster.apply(
    gitRepository('fleet', git.url, {}, { namespace: platform }),
    kustomization('shop', { sourceRef: { kind: 'GitRepository', name: 'fleet', namespace: platform } }),
  );
  await page.goto((await uiFor(cluster.kubeconfig, '-n', cluster.namespace)).link());

  await card(page, 'Refused').click();
  const cause = section(page, 'First cause');
  await textOf(cause).toMatch(new RegExp(`may not use .* GitRepository/${platform}/fleet`));
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate(faintTexts), colorScheme).toEqual([]);
  }
  await cluster.apply(...parseManifests(await cause.locator('pre').innerText()));

  await card(page, 'Deployment web').waitFor();
  await card(page, `Allowed by Grant fleet-for-${cluster.namespace}`).click();
  await textOf(section(page, 'Facts')).toMatch('read GitRepository/fleet');
  await textOf(section(page, 'Relations')).toMatch(/Allows\s+Kustomization \S+shop/);
  expect(await card(page, 'Refused').count()).toBe(0);
});

test('the keyboard alone finds a failure among many, follows it to its cause, and acts', async ({
  page,
  cluster,
}) => {
  const names = Array.from({ length: 150 }, (_, index) => `app-${100 + index}`);
  await mapLimited(names, 8, (name) => cluster.apply(kustomization(name, { suspend: true })));
  const shop = kustomization('shop');
  await cluster.apply(shop);
  await cluster.untilFailed(shop);
  await page.goto((await uiFor(cluster.kubeconfig, '-n', cluster.namespace)).link());
  await card(page, 'Kustomization app-100').waitFor();
  expect(await page.getByRole('main').getByRole('link').count()).toBeLessThan(50);

  await press(page, '/', 'Enter', 'End');
  await focused(page).toMatch(/GitRepository\s+shop\s+Missing/);
  await press(page, 'ArrowRight', 'ArrowUp');
  await focused(page).toMatch(/Kustomization\s+app-249/);

  await press(page, '/', 'Shift+Tab', 'Enter');
  await textOf(page.getByRole('listitem').first()).toMatch(/^Failing\s+shop/);
  await press(page, '/', 'Enter', 'End');
  await focused(page).toMatch(/Suspended\s+app-249/);
  await press(page, '/');
  await page.keyboard.type('kustomization/ shop');
  await expect.poll(() => page.getByRole('main').getByRole('listitem').count()).toBe(1);
  await press(page, 'Enter', 'Enter');
  await textOf(section(page, 'First cause')).toMatch(/GitRepository \S+shop[\s\S]*Fix: Create it/);

  await press(page, 'Tab', 'Enter');
  await cluster.until(shop, ({ status }) => status?.lastHandledReconcileAt);
  await press(page, 'Tab', 'Enter');
  await focused(page).toBe('Resume');
  expect((await cluster.get(shop)).spec?.suspend).toBe(true);
  await press(page, 'Enter');
  await focused(page).toBe('Suspend');
  expect((await cluster.get(shop)).spec?.suspend).toBeUndefined();

  const shared = await page.context().newPage();
  await shared.goto(page.url());
  await textOf(shared.getByRole('complementary').getByRole('heading').first()).toBe('shop');
  expect(await shared.getByRole('searchbox').inputValue()).toBe('kustomization/ shop');
  await shared.close();

  await press(page, 'Escape');
  await page.getByRole('complementary').waitFor({ state: 'detached' });
  await focused(page).toMatch(/shop\s+Kustomization/);
});

test('the page says when it is signed out, forbidden, empty, read-only or disconnected', async ({
  page,
  browser,
  cluster,
}) => {
  const ui = await uiFor(await cluster.kubeconfigFor('tenant'));
  const link = ui.link();
  const main = page.getByRole('main');
  await page.goto(new URL(link).origin);
  await textOf(main).toMatch('not signed in');
  await page.goto(link);
  await textOf(main).toMatch('You may not see anything here');
  expect(page.url()).not.toMatch('token');

  const stranger = await browser.newPage();
  await stranger.goto(link);
  await textOf(stranger.getByRole('main')).toMatch('not signed in');
  await stranger.close();

  await cluster.apply(...tenantRights(cluster, ['get', 'list', 'watch']));
  await page.getByRole('button', { name: 'Check again' }).click();
  await textOf(main).toMatch('Nothing here yet');

  await cluster.apply(kustomization('shop'));
  await card(page, 'Kustomization shop').click();
  await page.getByText('You may see this object, but not change it').waitFor();
  expect(await page.getByRole('button', { name: 'Suspend', exact: true }).isDisabled()).toBe(true);

  await cluster.apply(fluxLease('kustomize-controller-leader-election'));
  await page.getByText('Flux is running.').click();
  await page.getByText("Flux's kustomize-controller holds the Lease").waitFor();

  await ui.daemon.stop();
  await textOf(page.getByRole('alert')).toMatch('This is the last known state');
  expect(await card(page, 'Kustomization shop').count()).toBe(1);
});

/** Runs in the page: the texts whose contrast with what lies behind them is below WCAG's 4.5. */
function faintTexts(): string[] {
  const luminance = (colour: string) =>
    (colour.match(/[\d.]+/g) ?? [])
      .map((channel) => Number(channel) / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
      .reduce((sum, value, index) => sum + value * ([0.2126, 0.7152, 0.0722][index] ?? 0), 0.05);
  const behind = (element: Element): string => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor.startsWith('rgba') && element.parentElement
      ? behind(element.parentElement)
      : backgroundColor;
  };
  return [...document.querySelectorAll('body *')]
    .filter(
      (element) => element.checkVisibility() && [...element.childNodes].some((node) => node instanceof Text),
    )
    .filter((element) => {
      const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
      return Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map(({ textContent }) => `${textContent}`);
}
