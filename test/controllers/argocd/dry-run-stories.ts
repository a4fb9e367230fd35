import { expect, fairlead, secret } from '../../support/index.ts';
import { overlayIn, untilImage } from './git-support.ts';
import { type ArgoTest, imageUpdater, reasonsOf } from './support.ts';

const FINALIZER = 'resources-finalizer.argocd-image-updater.argoproj.io';
const dry = { 'dry-run': 'true' };

export function dryRunStories(test: ArgoTest): void {
  test('an instance with --dry-run says what each method would write, and writes only reports and events', async ({
    cluster,
    git,
    startProxiedController,
  }) => {
    const { registry, imageOf, start, app } = await overlayIn(git);
    registry.push('cart', '1.1.0');
    const namespace = await cluster.addNamespace('trial');
    const inGit = app('in-git', 'cart', { namespace, own: { 'dry-run': 'false' } });
    const inSpec = app('in-spec', 'cart', { namespace, annotations: { 'write-back-method': 'argocd' } });
    const { api } = await startProxiedController({
      args: [
        '--controllers=argocd',
        '--dry-run',
        `--watch-namespaces=${namespace}`,
        `--application-namespaces=${namespace}`,
      ],
    });
    const updater = imageUpdater('other', {
      applicationRefs: [{ namePattern: 'none', images: [{ alias: 'cart', imageName: imageOf('cart') }] }],
    });
    updater.metadata.namespace = namespace;
    await cluster.apply(updater, secret('git', git.credentials, { namespace }), inGit, inSpec);

    expect(await untilImage(cluster, inGit, /cart WouldUpdate/)).toMatchObject({
      location: expect.stringContaining('overlay/kustomization.yaml'),
      message: expect.stringMatching(/cart:1.1.0 \(was 1.0.0\), on the branch main$/),
    });
    expect((await untilImage(cluster, inSpec, /cart WouldUpdate/)).location).toContain('spec.source');
    await cluster.untilEvent(inSpec, 'WouldUpdate');
    const writes = api.requests.filter(
      ({ method, path }) => method !== 'GET' && path.includes('argoproj.io'),
    );
    expect([writes, await git.head(), await git.branches()]).toEqual([[], start, ['main']]);
  });

  test('--dry-run is refused where other controllers would write', async () => {
    const { stderr } = await fairlead(['run', '--dry-run', '--kubeconfig=/dev/null']);
    expect(stderr).toContain('Add --controllers=argocd');
  });

  test('an annotation makes a dry run of one Application or ImageUpdater, until it is removed', async ({
    cluster,
    git,
  }) => {
    const { registry, imageOf, start, app, tagsOn } = await overlayIn(git);
    registry.push('cart', '1.1.0');
    const [own, selected] = [app('own', 'cart', { own: dry }), app('selected', 'web')];
    const applicationRefs = [
      { namePattern: 'selected', images: [{ alias: 'cart', imageName: imageOf('cart') }] },
    ];
    const updater = imageUpdater('shop', { applicationRefs }, { 'fairlead.dev/dry-run': 'true' });
    updater.metadata.finalizers = [FINALIZER];
    const [stored] = await cluster.apply(updater);
    const [, ...before] = await cluster.apply(secret('git', git.credentials), own, selected);
    for (const one of [own, selected]) await untilImage(cluster, one, /cart WouldUpdate/);
    registry.push('cart', '1.2.0');
    for (const one of [own, selected]) await cluster.untilEvent(one, /WouldUpdate: .*cart:1.2.0/);

    expect(await Promise.all([updater, own, selected].map((one) => cluster.get(one)))).toEqual([
      stored,
      ...before,
    ]);
    expect([await git.head(), await reasonsOf(cluster, own)]).toEqual([
      start,
      ['WouldUpdate', 'WouldUpdate'],
    ]);

    await cluster.patch(own, { metadata: { annotations: { 'fairlead.dev/dry-run': null } } });
    await expect.poll(tagsOn).toEqual(['1.2.0', '1.0.0']);
  });
}
