import { onTestFinished } from 'vitest';
import { type ApplicationOptions, application, reportAsArgo } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { GENERATE_PATHS, REFRESH, TRACKING_ANNOTATION } from '../../../src/api/application.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { type Cluster, deployment, expect, type Git, manifest, secret } from '../../support/index.ts';
import { untilImage } from './image-states.ts';
import { type ArgoTest, parametersOf, reasonsOf, untilParameter } from './support.ts';

async function cart() {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('cart', ['1.0.0', '1.1.0']);
  const image = `${registry.host}/cart`;
  const [old, next] = [`${image}:1.0.0`, `${image}:1.1.0`];
  const app = (name: string, { annotations, ...options }: ApplicationOptions = {}) =>
    application(name, {
      source: { helm: { parameters: [{ name: 'image.tag', value: '1.0.0' }] } },
      annotations: { 'image-list': `cart=${image}`, ...annotations },
      running: [old],
      ...options,
    });
  const overlay = (tag: string) => ({
    'shop/cart.yaml': deployment('cart', old),
    'shop/kustomization.yaml': `resources: [cart.yaml]\nimages:\n- name: ${image}\n  newTag: ${tag}\n`,
  });
  const inGit = (name: string, git: Git, annotations = {}) =>
    app(name, {
      source: { repoURL: git.url },
      types: ['Kustomize'],
      annotations: {
        'write-back-method': 'git:secret:git',
        'write-back-target': 'kustomization',
        ...annotations,
      },
    });
  /** Resolves once a check that began after this call has ended. */
  const afterCheck = async () => {
    const goal = registry.requests.length + 3;
    await expect.poll(() => registry.requests.length).toBeGreaterThanOrEqual(goal);
  };
  return { registry, old, next, app, overlay, inGit, afterCheck };
}

/** Plays an owner that restores its manifest after each write, and resolves with the fault. */
async function undo(cluster: Cluster, app: KubeObject, times: number, tag = '1.1.0') {
  const { status: _argos, ...declared } = app;
  for (let undone = 0; undone < times; undone++) {
    await untilParameter(cluster, app, 'image.tag', tag);
    await cluster.applyAs('argocd-controller', declared);
  }
  return (await untilImage(cluster, app, new RegExp(`^Reverted: .*set to ${tag}`))).faults?.[0];
}

export function rolloutStories(test: ArgoTest): void {
  test('an update is announced once, when it runs, and what fails on its way is its fault', async ({
    cluster,
    controller,
  }) => {
    const { old, next, app: appOf, afterCheck } = await cart();
    const app = appOf('shop');
    await cluster.apply(app);
    await untilImage(cluster, app, /^Deploying 1.1.0: Waiting for Argo CD to compare it/);
    const waiting = { running: [old], sync: 'OutOfSync' };
    await reportAsArgo(cluster, app, waiting);
    await untilImage(cluster, app, /Waiting for a manual sync/);
    await reportAsArgo(cluster, app, {
      ...waiting,
      operation: { phase: 'Failed', message: 'denied by policy' },
    });
    await cluster.untilEvent(app, /SyncFailed: cart: .*1.1.0 failed: denied by policy/);
    await reportAsArgo(cluster, app, {
      running: [old, next],
      health: 'Degraded',
      operation: { phase: 'Succeeded' },
    });
    await untilImage(cluster, app, /^RolloutFailed: .*Pods still have 1.0.0/);

    await controller.daemon.stop();
    await reportAsArgo(cluster, app, { running: [next] });
    await controller.daemon.start();
    await cluster.untilEvent(app, `ImagesUpdated: Argo CD has deployed ${next} (was 1.0.0)`);
    await untilImage(cluster, app, /^Current 1.1.0/);
    await controller.daemon.restart();
    await afterCheck();
    expect((await cluster.events(app)).filter(({ reason }) => reason === 'ImagesUpdated')).toHaveLength(1);
  });

  test('a status from before the write proves nothing, also of an image that no Pod shows', async ({
    cluster,
  }) => {
    const { app: appOf } = await cart();
    const app = appOf('shop', { annotations: { 'force-update': 'true' }, running: [] });
    const sync = { status: 'Synced', comparedTo: { source: (app.spec as { source: object }).source } };
    await cluster.apply({ ...app, status: { sourceType: 'Helm', sync, health: { status: 'Healthy' } } });
    await untilImage(cluster, app, /^Deploying 1.1.0/);
    expect(await reasonsOf(cluster, app)).not.toContain('ImagesUpdated');
    await reportAsArgo(cluster, app, { running: [], operation: { phase: 'Succeeded' } });
    await cluster.untilEvent(app, /ImagesUpdated: .*no Pod shows it/);
  });

  test('an Application that was Degraded before is updated only by a rolling update that ends', async ({
    cluster,
  }) => {
    const { registry, old, next, app: appOf } = await cart();
    const app = appOf('shop');
    await cluster.apply({ ...app, status: { ...app.status, health: { status: 'Degraded' } } });
    await untilImage(cluster, app, /^Deploying 1.1.0/);
    const report = (...running: string[]) => reportAsArgo(cluster, app, { running, health: 'Degraded' });
    await report(next);
    await untilImage(cluster, app, /^Deploying 1.1.0: .*It was Degraded before/);
    expect(await reasonsOf(cluster, app)).not.toContain('ImagesUpdated');

    const last = old.replace(/1.0.0$/, '1.2.0');
    registry.push('cart', '1.2.0');
    await untilImage(cluster, app, /^Deploying 1.2.0/);
    await report(next, last);
    await untilImage(cluster, app, /^Deploying 1.2.0: Waiting for the rollout/);
    await report(last);
    await cluster.untilEvent(app, /ImagesUpdated: .*1.2.0/);
  });

  test('a new Application gets no event until Argo CD has deployed it', async ({ cluster }) => {
    const { old, app: appOf } = await cart();
    const status = { summary: {}, health: {}, sync: { status: '', comparedTo: { source: { repoURL: '' } } } };
    const [app, forced] = [
      appOf('shop'),
      appOf('forced', { source: {}, annotations: { 'force-update': 'true' } }),
    ];
    await cluster.apply({ ...app, status }, { ...forced, status });
    for (const one of [app, forced]) await untilImage(cluster, one, /^Pending/);
    await reportAsArgo(cluster, app, { running: [], sync: 'OutOfSync', health: 'Missing' });
    await reportAsArgo(cluster, app, { running: [], health: 'Progressing' });
    await reportAsArgo(cluster, app, { running: [old] });
    await cluster.untilEvent(app, 'ImagesWritten');
    expect([await reasonsOf(cluster, app), await reasonsOf(cluster, forced)]).toEqual([
      ['ImagesWritten'],
      [],
    ]);
  });

  test('a push refreshes the Applications that read the file, after any refresh that is under way', async ({
    cluster,
    git,
  }) => {
    const { registry, old, overlay, inGit } = await cart();
    const before = await git.push(overlay('1.0.0'));
    registry.push('web', '1.0.0');
    const web = `${registry.host}/web`;
    const follower = (name: string, path: string, more?: ApplicationOptions) =>
      application(name, {
        ...more,
        source: { repoURL: git.url, path },
        annotations: { 'image-list': web, 'update-strategy': 'unknown' },
        running: [`${web}:1.0.0`],
      });
    const [app, reader, other] = [inGit('shop', git), follower('reader', 'shop'), follower('other', 'blog')];
    Object.assign(app.metadata.annotations ?? {}, { [REFRESH]: 'normal', [GENERATE_PATHS]: '.' });
    const strangers = [
      other,
      follower('stranger', 'shop', { project: 'theirs' }),
      follower('stranger', 'shop', { namespace: await cluster.addNamespace('team-b') }),
    ];
    await cluster.apply(reader, ...strangers);
    for (const one of [reader, ...strangers]) await untilImage(cluster, one, /^Failed/);
    await cluster.apply(secret('git', git.credentials), app);
    const refreshOf = ({ metadata }: KubeObject) => metadata.annotations?.[REFRESH];
    await cluster.until(reader, (live) => refreshOf(live) === 'normal');

    await reportAsArgo(cluster, app, { running: [old], revision: before });
    await cluster.until(app, (live) => refreshOf(live) === 'hard');
    expect(await reasonsOf(cluster, app)).not.toContain('ImageNotDeployed');
    await reportAsArgo(cluster, app, { running: [old], revision: await git.push({ later: 'commit' }) });
    await untilImage(cluster, app, /^ImageNotDeployed: .*its Pods still have 1.0.0/);
    for (const one of [app, ...strangers]) expect(refreshOf(await cluster.get(one))).toBeUndefined();
  });

  test('a fight with a parent stops, also across a restart, until the parent changes', async ({
    cluster,
    controller,
  }) => {
    const { registry, app: appOf, afterCheck } = await cart();
    const app = appOf('shop');
    const { namespace } = cluster;
    const id = `${namespace}_root:argoproj.io/Application:${namespace}/shop`;
    Object.assign(app.metadata.annotations ?? {}, { [TRACKING_ANNOTATION]: id });
    const parent = application('root');
    await cluster.apply(parent);
    await cluster.patch(parent, { spec: { syncPolicy: { automated: { selfHeal: true } } } });
    await cluster.applyAs('status', app);
    expect(await undo(cluster, app, 3)).toMatchObject({
      message: expect.stringContaining(`the parent Application ${namespace}/root changed it back`),
      fix: expect.stringContaining('"jsonPointers":["/spec/source/helm/parameters"]'),
    });
    await controller.daemon.restart();
    await afterCheck();
    expect(parametersOf(await cluster.get(app))['image.tag']).toBe('1.0.0');

    registry.push('cart', '1.2.0');
    await undo(cluster, app, 1, '1.2.0');
    await cluster.patch(parent, { spec: { ignoreDifferences: [{ kind: 'Application' }] } });
    await untilImage(cluster, app, /^Deploying 1.2.0/);
  });

  test("a fight with an ApplicationSet stops until the set changes, and one with another writer until it's asked", async ({
    cluster,
  }) => {
    const { app: appOf } = await cart();
    const [set] = await cluster.apply(
      manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'shops', { spec: {} }),
    );
    const [generated, plain] = [appOf('generated'), appOf('plain')];
    const { apiVersion, kind, metadata } = set as KubeObject;
    generated.metadata.ownerReferences = [{ apiVersion, kind, name: 'shops', uid: metadata.uid ?? '' }];
    await cluster.applyAs('status', generated, plain);

    expect((await undo(cluster, generated, 3))?.fix).toMatch(
      /^In the ApplicationSet, add \{"name":"generated"/,
    );
    await cluster.patch(set as KubeObject, { spec: { ignoreApplicationDifferences: [] } });
    await untilImage(cluster, generated, /^Deploying/);

    expect(await undo(cluster, plain, 3)).toMatchObject({
      message: expect.stringContaining('the field manager argocd-controller'),
      fix: expect.stringContaining(`run fairlead reconcile application plain -n ${cluster.namespace}`),
    });
    await cluster.requestReconcile(plain);
    await untilImage(cluster, plain, /^Deploying/);
  });

  test('a fight in Git stops and names the author, until the settings change', async ({ cluster, git }) => {
    const { overlay, inGit, afterCheck } = await cart();
    await git.push(overlay('1.0.0'));
    const app = inGit('shop', git);
    await cluster.apply(secret('git', git.credentials), app);
    const untilWritten = () => expect.poll(() => git.read('shop/kustomization.yaml')).toMatch('1.1.0');
    let undone = '';
    for (const _ of [1, 2, 3]) {
      await untilWritten();
      undone = await git.push(overlay('1.0.0'), { author: 'Ann <ann@example.com>' });
    }
    await cluster.untilEvent(app, /Reverted: .*a commit by Ann <ann@example.com> changed it back/);
    await afterCheck();
    expect(await git.head()).toBe(undone);

    await cluster.apply(inGit('shop', git, { 'ignore-tags': '*-rc' }));
    await untilWritten();
  });
}
