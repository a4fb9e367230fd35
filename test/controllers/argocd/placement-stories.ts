import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { type ApplicationOptions, application, reportAsArgo } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { valueAt } from '../../../src/base/json.ts';
import { chartFiles, fromValues, overlayFiles, pod } from '../../engine/argocd/placing.ts';
import { expect, secret } from '../../support/index.ts';
import { untilImage } from './image-states.ts';
import { type ArgoTest, parametersOf, reasonsOf, untilParameter } from './support.ts';

/** `cart` and `web` run at 1.0.0, and have newer tags. */
async function shop(repoURL: string) {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('shop/cart', ['1.0.0', '1.1.0']);
  registry.push('shop/web', ['1.0.0', '1.2.0']);
  const [cart, web] = ['cart', 'web'].map((name) => `${registry.host}/shop/${name}`);
  const app = (name: string, { annotations, source, ...options }: ApplicationOptions = {}) =>
    application(name, {
      source: { repoURL, ...source },
      running: [`${cart}:1.0.0`, `${web}:1.0.0`],
      annotations: { 'image-list': `cart=${cart}`, ...annotations },
      ...options,
    });
  const chartOf = (folder: string, repository: string, tag = '1.0.0') =>
    chartFiles(folder, { image: { repository, tag } });
  const afterChecks = async (checks: number) => {
    const asked = () => registry.requests.filter((line) => line.includes('tags/list')).length;
    const goal = asked() + checks;
    await expect.poll(asked).toBeGreaterThanOrEqual(goal);
  };
  return { registry, cart, web, app, chartOf, afterChecks };
}

const toGit = (target: string) => ({ 'write-back-method': 'git:secret:git', 'write-back-target': target });

export function placementStories(test: ArgoTest): void {
  test('each image is written to the source that renders it, under the name that its chart uses', async ({
    cluster,
    git,
  }) => {
    const { registry, cart, web, app, chartOf } = await shop(git.url);
    await git.push({
      ...chartOf('web', web),
      ...chartFiles(
        'cart',
        { image: { registry: registry.host, repository: 'shop/cart', tag: '1.0.0' } },
        pod(`{{ .Values.image.registry }}/${fromValues('image')}`),
      ),
    });
    const both = app('both', {
      sources: ['web', 'cart'].map((path) => ({ repoURL: git.url, path })),
      types: ['Helm', 'Helm'],
      annotations: { 'image-list': `cart=${cart},web=${web}`, 'cart.helm.image-name': 'image.repository' },
    });
    await cluster.apply(both);

    await cluster.untilEvent(both, 'ImagesWritten');
    const tag = (value: string) => ({ parameters: [{ name: 'image.tag', value, forceString: true }] });
    expect((await cluster.get(both)).spec.sources.map(({ helm }) => helm)).toEqual([
      tag('1.2.0'),
      tag('1.1.0'),
    ]);
  });

  test('a value that would be outranked is not written until the printed fix is applied', async ({
    cluster,
    git,
  }) => {
    const { cart, app, chartOf } = await shop(git.url);
    const values = await git.another();
    await git.push(chartOf('shop', cart));
    const start = await values.push({ 'all.yaml': 'replicas: 2\n', 'prod.yaml': 'image:\n  tag: 1.0.0\n' });
    const layered = app('layered', {
      sources: [
        { repoURL: git.url, helm: { valueFiles: ['$values/all.yaml', '$values/prod.yaml'] } },
        { repoURL: values.url, path: undefined, ref: 'values' },
      ],
      types: ['Helm', 'Directory'],
      annotations: toGit('helmvalues:/all.yaml'),
    });
    await cluster.apply(secret('git', values.credentials), layered);

    const { message } = await cluster.untilEvent(layered, /Overridden: .* because prod.yaml sets 1.0.0/);
    expect([await values.head(), await reasonsOf(cluster, layered)]).toEqual([start, ['Overridden']]);
    const target = /write-back target to (\S+)$/.exec(message)?.[1];
    await cluster.patch(layered, {
      metadata: { annotations: { 'argocd-image-updater.argoproj.io/write-back-target': target } },
    });
    await cluster.untilEvent(layered, 'ImagesWritten');
    expect(Object.keys(await values.diff(start))).toEqual(['prod.yaml']);
    expect(parse(await values.read('prod.yaml'))).toEqual({ image: { tag: '1.1.0' } });
  });

  test("the files decide a source's type, also that of a dry source, and plain manifests get no block", async ({
    cluster,
    git,
  }) => {
    const { cart, app } = await shop(git.url);
    await git.push({ ...overlayFiles('overlay', [`${cart}:1.0.0`]), 'plain/pod.yaml': pod(`${cart}:1.0.0`) });
    const unreported = (path: string) =>
      app(path, { source: { path }, types: [], annotations: { 'cart.helm.image-tag': 'image.tag' } });
    const [overlay, plain, hydrated] = [
      unreported('overlay'),
      unreported('plain'),
      app('dry', { types: ['Directory'] }),
    ];
    const drySource = { repoURL: git.url, path: 'overlay', targetRevision: 'main' };
    const dry = { ...hydrated, spec: { ...hydrated.spec, source: undefined, sourceHydrator: { drySource } } };
    await cluster.apply(overlay, plain, dry);

    const kustomize = { images: [`${cart}:1.1.0`] };
    for (const one of [overlay, dry]) await cluster.untilEvent(one, 'ImagesWritten');
    expect((await cluster.get(overlay)).spec.source).toEqual({ ...overlay.spec.source, kustomize });
    expect(valueAt((await cluster.get(dry)).spec, 'sourceHydrator', 'drySource')).toEqual({
      ...drySource,
      kustomize,
    });
    await cluster.untilEvent(plain, 'plain manifests have no place for an image');
    expect((await cluster.get(plain)).spec).toEqual(plain.spec);
  });

  test.for(['rendered', 'unreadable'])(
    'an override that is removed while its tag runs is written again: %s',
    async (kind, { cluster, git }) => {
      const { cart, app, chartOf, afterChecks } = await shop(git.url);
      await git.push(chartOf(kind === 'rendered' ? 'shop' : 'elsewhere', cart));
      const child = app('child');
      await cluster.apply(child);
      await untilParameter(cluster, child, 'image.tag', '1.1.0');
      await reportAsArgo(cluster, child, { running: [`${cart}:1.1.0`] });
      await cluster.untilEvent(child, 'ImagesUpdated');
      await afterChecks(1);

      await cluster.patch(child, { spec: { source: { helm: null } } });
      await untilParameter(cluster, child, 'image.tag', '1.1.0');
    },
  );

  test('a tag in Git that is newer than the tag list is not rolled back', async ({ cluster, git }) => {
    const { registry, cart, app, chartOf } = await shop(git.url);
    registry.unlisted.add('1.5.0');
    registry.push('shop/cart', '1.5.0');
    const start = await git.push(chartOf('shop', cart, '1.5.0'));
    const ahead = app('ahead', { annotations: toGit('helmvalues') });
    await cluster.apply(secret('git', git.credentials), ahead);

    await reportAsArgo(cluster, ahead, { running: [`${cart}:1.0.0`], sync: 'OutOfSync' });
    await untilImage(cluster, ahead, /^Deploying 1.5.0/);
    expect(await git.head()).toBe(start);
  });

  test('a forced image waits until Argo CD has said whether a plugin claims the folder', async ({
    cluster,
    git,
  }) => {
    const { cart, app, chartOf } = await shop(git.url);
    await git.push(chartOf('shop', cart));
    const fresh = { ...app('fresh', { annotations: { 'force-update': 'true' } }), status: undefined };
    await cluster.apply(fresh);
    await untilImage(cluster, fresh, /^Pending 1.1.0/);
    expect((await cluster.get(fresh)).spec).toEqual(fresh.spec);

    await cluster.patch(fresh, { status: { sourceType: 'Helm' } });
    await untilParameter(cluster, fresh, 'image.tag', '1.1.0');
  });

  test("an alias that no Pod shows isn't taken as current because another one runs", async ({
    cluster,
    git,
  }) => {
    const { cart, app } = await shop(git.url);
    const values = { image: { repository: cart, tag: '1.1.0' }, job: { repository: cart, tag: '1.0.0' } };
    await git.push(chartFiles('shop', values, pod(fromValues('image'), fromValues('job'))));
    const twice = app('twice', {
      running: [`${cart}:1.1.0`],
      annotations: { 'image-list': `cart=${cart},job=${cart}`, 'job.helm.image-tag': 'job.tag' },
    });
    await cluster.apply(twice);

    expect(parametersOf(await untilParameter(cluster, twice, 'job.tag', '1.1.0'))).toEqual({
      'job.tag': '1.1.0',
    });
  });

  test('an image that two sources have is not written to one while the other is down', async ({
    cluster,
    git,
    proxy,
  }) => {
    const front = await proxy(git.url);
    const { registry, cart, app, chartOf } = await shop(git.url);
    await git.push({ ...chartOf('api', cart), ...chartOf('jobs', cart) });
    const split = app('split', {
      sources: [
        { repoURL: git.url, path: 'api' },
        { repoURL: front.through(git.url), path: 'jobs' },
      ],
      types: ['Helm', 'Helm'],
    });
    const tags = async () =>
      (await cluster.get(split)).spec.sources.map(({ helm }) => helm?.parameters[0].value);
    await cluster.apply(split);
    await expect.poll(tags).toEqual(['1.1.0', '1.1.0']);

    front.inject({ status: 404 });
    registry.push('shop/cart', '1.2.0');
    await untilImage(cluster, split, /its source can't be read now/);
    expect(await tags()).toEqual(['1.1.0', '1.1.0']);
    front.clearFaults();
    await expect.poll(tags).toEqual(['1.2.0', '1.2.0']);
  });

  test('a current Application costs no read of its source, and an update waits for a source that is down', async ({
    cluster,
    git,
    proxy,
  }) => {
    const front = await proxy(git.url);
    const { registry, cart, app, chartOf, afterChecks } = await shop(front.through(git.url));
    await git.push(chartOf('shop', cart, '1.1.0'));
    const current = app('current', { running: [`${cart}:1.1.0`] });
    await cluster.apply(current);
    await reportAsArgo(cluster, current, { running: [`${cart}:1.1.0`] });
    await afterChecks(3);
    expect(front.requests).toEqual([]);

    registry.push('shop/cart', '1.2.0');
    await untilParameter(cluster, current, 'image.tag', '1.2.0');
    expect(front.requests).not.toEqual([]);
    await reportAsArgo(cluster, current, { running: [`${cart}:1.2.0`] });
    await cluster.untilEvent(current, 'ImagesUpdated');

    front.inject({ status: 404 });
    registry.push('shop/cart', '1.3.0');
    await cluster.untilEvent(current, "its source can't be read now");
    expect(parametersOf(await cluster.get(current))).toEqual({ 'image.tag': '1.2.0' });
    front.clearFaults();
    await untilParameter(cluster, current, 'image.tag', '1.3.0');
  });
}
