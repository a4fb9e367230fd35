import { giteaApi } from '../../../lab/gitea.ts';
import { randomName } from '../../../lab/keys.ts';
import type { ReportStatus } from '../../../src/api/application-report.ts';
import { fingerprint } from '../../../src/base/digest.ts';
import { configMap, expect, type Git, manifest, secret } from '../../support/index.ts';
import { forPullRequests, KUSTOMIZATION, overlayIn, untilImage } from './git-support.ts';
import { type ArgoTest, inArgo, reasonsOf } from './support.ts';

const proposing = { own: { 'pull-request': 'gitea' } };

async function withPullRequests(plain: Git) {
  const git = await forPullRequests(plain);
  const pulls = async () =>
    (await git.api('GET', '/pulls?state=all&sort=oldest')) as Array<{
      state: string;
      body: string;
      html_url: string;
      head: { ref: string };
    }>;
  const states = async () => (await pulls()).map(({ state }) => state);
  return { git, pulls, states, ...(await overlayIn(git)) };
}

export function sharingStories(test: ArgoTest): void {
  test('Applications that share an overlay share one pull request, and none undoes what another proposes', async ({
    cluster,
    git: plain,
  }) => {
    const { git, registry, pulls, states, app, tagsOn } = await withPullRequests(plain);
    registry.push('cart', '1.1.0');
    const carts = ['a', 'b', 'c'].map((name) => app(name, 'cart', proposing));
    await cluster.apply(secret('git', git.credentials), ...carts);
    const proposed = await Promise.all(carts.map((one) => untilImage(cluster, one, /cart Proposed/)));
    const [pull, ...more] = await pulls();
    const branch = pull?.head.ref;
    expect([more, new Set(proposed.map(({ message }) => message))]).toEqual([
      [],
      new Set([`Proposed in ${pull?.html_url}`]),
    ]);
    expect(pull?.body.match(/1\.1\.0|Fairlead-Proposal/g)).toEqual(['1.1.0']);

    // With its own followers gone, the proposal for cart lives only in the branch.
    await cluster.delete(...carts);
    const web = app('web', 'web', proposing);
    registry.push('web', '2.0.0');
    const text = await git.read(KUSTOMIZATION);
    const moved = await git.commit({ [KUSTOMIZATION]: `namespace: shop\n${text}` });
    await cluster.apply(web);
    await untilImage(cluster, web, /web Proposed/);
    expect([await tagsOn(branch), await git.head(`${branch}^`), await states()]).toEqual([
      ['1.1.0', '2.0.0'],
      moved,
      ['open'],
    ]);
    expect((await pulls())[0]?.body).toMatch(/cart tag.*web tag/s);

    await cluster.apply(app('web', 'web:1.x', proposing));
    await expect.poll(() => tagsOn(branch)).toEqual(['1.1.0', '1.0.0']);
    expect([await states(), await tagsOn()]).toEqual([['open'], ['1.0.0', '1.0.0']]);
  });

  test("a pull request from one Application's own branch gives way to the shared one, here with an SSH key", async ({
    cluster,
    git: plain,
    gitea,
  }) => {
    const { git, registry, pulls, states, app } = await withPullRequests(plain);
    registry.push('cart', '1.1.0');
    // As the last release named it.
    const head = `image-updater-${fingerprint([cluster.namespace, 'shop', 'main', 'overlay']).slice(0, 16)}`;
    const text = (await git.read(KUSTOMIZATION)).replace('1.0.0', '1.1.0');
    await git.commit(
      { [KUSTOMIZATION]: text },
      { branch: head, author: 'argocd-image-updater <noreply@argoproj.io>' },
    );
    await git.api('POST', '/pulls', { head, base: 'main', title: 'build: automatic update of shop' });
    const request = { name: randomName(), scopes: ['write:repository'] };
    const { sha1: token } = (await giteaApi(gitea, 'POST', `/users/${gitea.username}/tokens`, request)) as {
      sha1: string;
    };
    const { identity, known_hosts } = await git.sshCredentials();
    await inArgo(cluster, configMap('argocd-ssh-known-hosts-cm', { ssh_known_hosts: known_hosts }));
    const over = (own: Record<string, string>) =>
      app('shop', 'cart', { source: { repoURL: git.sshUrl }, own: { ...proposing.own, ...own } });
    await cluster.apply(
      secret('git', { sshPrivateKey: identity }),
      secret('forge', { token, address: `${gitea.url}/api/v1` }),
      over({}),
    );
    await cluster.untilEvent(over({}), /SSH key can't open pull requests.*fairlead.dev\/pull-request-secret/);

    await cluster.apply(over({ 'pull-request-secret': 'forge' }));
    await untilImage(cluster, over({}), /cart Proposed/);
    expect(await states()).toEqual(['closed', 'open']);
    expect(await git.read(KUSTOMIZATION, (await pulls())[1]?.head.ref)).toBe(text);
  });

  test('Applications that want one version make one commit, and one that wants another gets a fault that names both', async ({
    cluster,
    git,
  }) => {
    const { registry, start, app, tagsOn } = await overlayIn(git);
    for (const tag of ['1.1.0', '2.0.0']) registry.push('cart', tag);
    const [a, b, eager] = [app('a', 'cart:1.x'), app('b', 'cart:1.x'), app('eager', 'cart')];
    await cluster.apply(secret('git', git.credentials), a, b);
    for (const one of [a, b]) await untilImage(cluster, one, /cart Deploying/);
    await cluster.apply(eager);
    const { faults } = await untilImage(cluster, eager, /VersionConflict/);
    expect(faults?.[0]?.message).toMatch(
      /\/eager wants 2.0.0 for .*kustomization.yaml, but the Application \S+\/[ab] wants 1.1.0 there/,
    );

    const namespace = await cluster.addNamespace('team-b');
    const stranger = app('stranger', 'cart', { namespace });
    await cluster.apply(secret('git', git.credentials, { namespace }), stranger);
    const hidden = await untilImage(cluster, stranger, /VersionConflict/);
    expect(hidden.faults?.[0]?.message).toMatch(
      /but another tenant's Application wants another version there$/,
    );
    expect(await git.log(`${start}..main`)).toHaveLength(1);

    await cluster.delete(a, b, stranger);
    await expect.poll(tagsOn).toEqual(['2.0.0', '1.0.0']);
  });

  test("a tenant that can't push doesn't stop another's update by wanting the old version", async ({
    cluster,
    git,
  }) => {
    const { registry, app, tagsOn } = await overlayIn(git);
    registry.push('cart', '1.1.0');
    const namespace = await cluster.addNamespace('team-b');
    const [stranger, owner] = [app('stranger', 'cart:1.0.x', { namespace }), app('owner', 'cart')];
    await cluster.apply(secret('git', git.credentials, { namespace }), stranger);
    await untilImage(cluster, stranger, /cart (Current|Deploying)/);
    await cluster.apply(secret('git', git.credentials), owner);
    await expect.poll(tagsOn).toEqual(['1.1.0', '1.0.0']);
    expect(await reasonsOf(cluster, owner)).not.toContain('VersionConflict');
  });

  test('a missing or wrong login is a fault before any update is due', async ({ cluster, git }) => {
    const { start, app } = await overlayIn(git);
    const shop = app('shop', 'cart');
    const report = manifest('fairlead.dev/v1', 'ApplicationReport', 'shop');
    const untilFaults = (wanted: RegExp) =>
      cluster.until(
        report,
        ({ status }) => wanted.test(JSON.stringify((status as ReportStatus | undefined)?.faults ?? [])),
        String(wanted),
      );
    await cluster.apply(shop);
    await untilFaults(/Secret.*git/);
    await cluster.apply(secret('git', { ...git.credentials, password: 'expired' }));
    await untilFaults(/AuthenticationFailed/);
    await cluster.apply(secret('git', git.credentials));
    await untilFaults(/^\[\]$/);

    await cluster.apply(secret('git', { ...git.credentials, password: 'expired' }));
    await cluster.patch(shop, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'now' } } });
    await untilFaults(/AuthenticationFailed/);
    expect(await git.head()).toBe(start);
  });

  test("a push to a branch that the Application doesn't track stays Proposed", async ({ cluster, git }) => {
    const { registry, app, tagsOn } = await overlayIn(git);
    registry.push('cart', '1.1.0');
    await git.branch('next');
    const [named, templated] = ['next', 'main:bump'].map((branch, index) =>
      app(`app${index}`, 'cart', { annotations: { 'git-branch': branch } }),
    );
    await cluster.apply(secret('git', git.credentials), named, templated);
    await untilImage(cluster, named, /cart Proposed Pushed to the branch next, which/);
    await untilImage(cluster, templated, /cart Proposed Pushed to the branch bump, which/);

    // The next push of each shows that it has since found cart on its branch.
    registry.push('web', '1.1.0');
    for (const one of [named, templated]) {
      const list = {
        'argocd-image-updater.argoproj.io/image-list': `cart=${registry.host}/cart,web=${registry.host}/web`,
      };
      await cluster.patch(one, { metadata: { annotations: list } });
      await untilImage(cluster, one, /web Proposed/);
      await untilImage(cluster, one, /cart Proposed/);
    }
    expect([await tagsOn('next'), await tagsOn('bump'), await tagsOn()]).toEqual([
      ['1.1.0', '1.1.0'],
      ['1.1.0', '1.1.0'],
      ['1.0.0', '1.0.0'],
    ]);
  });
}
