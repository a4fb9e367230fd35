import { writeFile } from 'node:fs/promises';
import { request as forward } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { type ApplicationOptions, application } from '../../../lab/argocd.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { serve } from '../../clients/http/serve.ts';
import { chartFiles, pod } from '../../engine/argocd/placing.ts';
import { configMap, expect, manifest, secret } from '../../support/index.ts';
import { ARGO, type ArgoTest, grant, imageUpdater, inArgo, reasonsOf } from './support.ts';

/** An Application that follows `image` from 1.0.0 and writes to Git with the Secret `git`. */
function writingToGit(name: string, image: string, { annotations, ...options }: ApplicationOptions) {
  return application(name, {
    running: [`${image}:1.0.0`],
    annotations: { 'image-list': `cart=${image}`, 'write-back-method': 'git:secret:git', ...annotations },
    ...options,
  });
}

async function cartAt(tag: string) {
  const registry = await StandInRegistry.start();
  onTestFinished(() => registry[Symbol.asyncDispose]());
  registry.push('cart', tag);
  return { registry, image: `${registry.host}/cart` };
}

export function gitStories(test: ArgoTest): void {
  test('the Applications of one repository cost one push, and each target changes only its own value', async ({
    cluster,
    git,
    proxy,
    folder,
    startController,
  }) => {
    await using registry = await StandInRegistry.start();
    const image = `${registry.host}/shop/cart`;
    registry.push('shop/cart', '1.10');
    const front = await proxy(git.url);
    await git.push({
      ...chartFiles('chart', { image: { repository: image, tag: '1.0.0' } }),
      'overlay/pod.yaml': pod(image),
      'overlay/kustomization.yaml': `resources: [pod.yaml]\nimages:\n- name: redis\n  newTag: "7"\n- name: ${image}\n  newTag: 1.0.0 # ours\n`,
      'values/prod.yaml': '\uFEFF---\r\nbackend:\r\n  image:\r\n    tag: 1.0.0 # ours\r\n  replicas: 3\r\n',
    });
    const namespace = await cluster.addNamespace('own');
    const app = (name: string, source: object, annotations = {}, more: ApplicationOptions = {}) =>
      writingToGit(name, image, {
        namespace,
        source: { repoURL: front.through(git.url), ...source },
        annotations,
        ...more,
      });
    const chart = {
      repoURL: 'http://127.0.0.1:1/charts',
      chart: 'cart',
      targetRevision: '3.0.0',
      helm: { valueFiles: ['$own/values/prod.yaml'] },
    };
    const apps = [
      app('parameters', { path: 'chart', helm: { parameters: [{ name: 'replicas', value: '3' }] } }),
      app('images', { path: 'overlay' }, {}, { types: ['Kustomize'] }),
      app(
        'overlay',
        { path: 'overlay', targetRevision: 'main' },
        { 'write-back-target': 'kustomization' },
        { types: ['Kustomize'] },
      ),
      app(
        'values',
        {},
        { 'write-back-target': 'helmvalues:/values/prod.yaml', 'cart.helm.image-tag': 'backend.image.tag' },
        {
          sources: [chart, { repoURL: front.through(git.url), path: undefined, ref: 'own' }],
          types: ['Helm', 'Directory'],
        },
      ),
    ];
    await cluster.apply(secret('git', git.credentials, { namespace }), ...apps);
    const [before, template] = [await git.head(), join(folder, 'message')];
    await writeFile(
      template,
      '{{ .AppName }}:{{ range .AppChanges }} {{ .Image }} {{ .OldTag }} to {{ .NewTag }}{{ end }}',
    );
    await startController({
      args: [
        '--controllers=argocd',
        `--application-namespaces=${namespace}`,
        '--argocd-interval=10000h',
        `--git-commit-message-path=${template}`,
      ],
    });
    for (const one of apps) await cluster.untilEvent(one, 'ImagesWritten');

    expect(
      front.requests.filter(({ method, path }) => method === 'POST' && path.endsWith('git-receive-pack')),
    ).toHaveLength(1);
    expect((await git.log()).map(({ message }) => message.trim())).toContain(
      'overlay: shop/cart 1.0.0 to 1.10',
    );
    expect(Object.keys(await git.diff(before))).toHaveLength(4);
    expect(await git.read('values/prod.yaml')).toBe(
      '\uFEFF---\r\nbackend:\r\n  image:\r\n    tag: "1.10" # ours\r\n  replicas: 3\r\n',
    );
    expect((await git.diff(before))['overlay/kustomization.yaml']).toEqual([
      '-  newTag: 1.0.0 # ours',
      '+  newTag: "1.10" # ours',
    ]);
    expect(parse(await git.read(`overlay/.argocd-source-${namespace}_images.yaml`))).toEqual({
      kustomize: { images: [`${image}:1.10`] },
    });
    expect(
      parse(await git.read(`chart/.argocd-source-${namespace}_parameters.yaml`)).helm.parameters,
    ).toEqual([
      { name: 'replicas', value: '3' },
      { name: 'image.tag', value: '1.10', forceString: true },
    ]);
  });

  test('a commit that undoes ours is corrected, and a branch template pushes beside the base', async ({
    cluster,
    git,
  }) => {
    const { image } = await cartAt('1.1.0');
    const old = `image:\n  name: ${image}\n  tag: 1.0.0\n`;
    await git.push({ 'a/values.yaml': old, 'b/values.yaml': old });
    const app = (path: string, more = {}) =>
      writingToGit(path, image, {
        source: { repoURL: git.url, path },
        annotations: { 'write-back-target': 'helmvalues', ...more },
      });
    const [direct, beside] = [
      app('a'),
      app('b', { 'git-branch': 'main:bump{{ range .Images }}-{{ .Alias }}-{{ .NewTag }}{{ end }}' }),
    ];
    const onTag = writingToGit('tag', image, { source: { repoURL: git.url, targetRevision: 'v1.0.0' } });
    await cluster.apply(secret('git', git.credentials), direct, beside, onTag);
    await cluster.untilEvent(
      onTag,
      /has no branch "v1.0.0" \(it has (bump-cart-1.1.0, )?main\). Set git-branch/,
    );
    await cluster.delete(onTag);
    await cluster.untilEvent(direct, 'ImagesWritten');
    await cluster.untilEvent(beside, 'ImagesWritten');
    expect(await git.read('b/values.yaml', 'bump-cart-1.1.0')).toBe(old.replace('1.0.0', '1.1.0'));
    expect(await git.read('b/values.yaml')).toBe(old);

    await git.push({ 'a/values.yaml': old });
    await expect.poll(() => git.read('a/values.yaml')).toMatch('1.1.0');
    expect(await reasonsOf(cluster, direct)).not.toContain('Reverted');
  });

  test('each reverted image is blamed on the last author of its own file', async ({ cluster, git }) => {
    const { registry, image: cart } = await cartAt('1.1.0');
    const web = `${registry.host}/web`;
    registry.push('web', '1.1.0');
    const file = `.argocd-source-${cluster.namespace}_shop.yaml`;
    const chart = { [`chart/${file}`]: 'helm: {}\n' };
    const overlay = { [`overlay/${file}`]: 'kustomize: {}\n' };
    await git.push({ ...chart, ...overlay });
    const app = writingToGit('shop', cart, {
      sources: ['chart', 'overlay'].map((path) => ({ repoURL: git.url, path })),
      types: ['Helm', 'Kustomize'],
      running: [`${cart}:1.0.0`, `${web}:1.0.0`],
      annotations: {
        'image-list': `cart=${cart},web=${web}`,
        'cart.helm.image-tag': 'image.tag',
        'web.kustomize.image-name': web,
      },
    });
    await cluster.apply(secret('git', git.credentials), app);
    await cluster.untilEvent(app, 'ImagesWritten');

    for (const _ of [1, 2]) {
      await git.push({ ...chart, ...overlay });
      await expect.poll(() => git.read(`overlay/${file}`)).toMatch('1.1.0');
    }
    // Both commits reach the branch at once, so that one run sees both reverts.
    await git.branch('undo');
    await git.push(chart, { branch: 'undo', author: 'Ann <ann@example.com>' });
    const both = await git.push(overlay, { branch: 'undo', author: 'Bob <bob@example.com>' });
    await git.branch('main', both);
    expect((await cluster.untilEvent(app, /cart: .* changed it back/)).message).toContain('by Ann');
    expect((await cluster.untilEvent(app, /web: .* changed it back/)).message).toContain('by Bob');
  });

  test("Argo CD's credentials serve only what the project lists, over a known host, inside the source's path and branch", async ({
    cluster,
    git,
  }) => {
    const { image } = await cartAt('1.1.0');
    await git.push({ 'shop/values.yaml': '', 'bank/values.yaml': '' });
    await git.branch('release');
    const before = await git.head();
    const { identity, known_hosts } = await git.sshCredentials();
    const project = (name: string, sourceNamespaces: string[], sourceRepos: string[]) =>
      manifest('argoproj.io/v1alpha1', 'AppProject', cluster.name(name), {
        spec: { sourceNamespaces, sourceRepos },
      });
    const owner = git.sshUrl.replace(/\/[^/]*$/, '');
    const labels = { 'argocd.argoproj.io/secret-type': 'repo-creds' };
    await inArgo(
      cluster,
      secret(cluster.name('creds'), { url: owner, sshPrivateKey: identity }, { labels }),
      project('ours', [cluster.namespace], [`${owner}/*`]),
      grant(ARGO, cluster.namespace, { kind: 'AppProject', name: cluster.name('ours'), access: 'write' }),
      project('no-namespace', ['other'], ['*']),
      project('no-repository', ['*'], ['*', `!${git.sshUrl}`]),
    );
    const app = (name: string, projectName: string, annotations = {}) =>
      writingToGit(name, image, {
        project: cluster.name(projectName),
        source: {
          repoURL: git.sshUrl,
          targetRevision: 'main',
          helm: { valueFiles: ['../bank/values.yaml'] },
        },
        annotations: { 'write-back-method': 'git', ...annotations },
      });
    const good = app('good', 'ours');
    await cluster.apply(good);
    await cluster.untilEvent(good, /host key .* is unknown. Add it to ssh_known_hosts/);
    await inArgo(cluster, configMap('argocd-ssh-known-hosts-cm', { ssh_known_hosts: known_hosts }));
    await cluster.untilEvent(good, 'ImagesWritten');
    await cluster.delete(good);

    const refused = [
      [app('namespace', 'no-namespace'), 'spec.sourceNamespaces'],
      [app('repository', 'no-repository'), 'spec.sourceRepos'],
      [
        app('path', 'ours', { 'write-back-target': 'helmvalues:../bank/values.yaml' }),
        'may not write to "bank/values.yaml"',
      ],
      [app('base', 'ours', { 'git-branch': 'release' }), 'may not write to the branch release'],
      [app('push', 'ours', { 'git-branch': 'main:release' }), 'may not write to the branch release'],
    ] as const;
    await cluster.apply(...refused.map(([one]) => one));
    for (const [one, why] of refused)
      expect(await cluster.untilEvent(one, why)).toMatchObject({ reason: 'AccessDenied' });
    expect(Object.keys(await git.diff(before))).toEqual([
      `shop/.argocd-source-${cluster.namespace}_good.yaml`,
    ]);
    expect(await git.head('release')).toBe(before);
  });

  test('one pull request is opened, labelled and kept current', async ({ cluster, git, gitea }) => {
    const { registry, image } = await cartAt('1.1.0');
    const base = await git.push({ 'shop/values.yaml': 'image:\n  tag: 1.0.0\n' });
    // A stand-in for GitHub Enterprise: Git goes on to Gitea, and the API is answered here.
    const pulls: Array<Record<string, unknown>> = [];
    const github = await serve(async (request, response) => {
      const { url = '', method, headers } = request;
      if (!url.startsWith('/api/v3/')) {
        const onward = forward(gitea.url + url, { method, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
        );
        return void request.pipe(onward.on('error', () => response.destroy()));
      }
      if (method === 'GET') return void response.end(JSON.stringify(url.includes('state=open') ? pulls : []));
      const { head, base: target, ...fields } = (await json(request)) as Record<string, unknown>;
      if (url.endsWith('/pulls'))
        pulls.push({
          number: 1,
          html_url: 'https://github.test/pull/1',
          head: { ref: head },
          base: { ref: target },
        });
      response.end(JSON.stringify(Object.assign(pulls.at(-1) ?? {}, fields)));
    });
    const app = application('shop', {
      source: { repoURL: git.url.replace(gitea.url, github.url) },
      running: [`${image}:1.0.0`],
    });
    const gitConfig = { writeBackTarget: 'helmvalues', pullRequest: { github: {}, labels: ['images'] } };
    const applicationRefs = [{ namePattern: 'shop', images: [{ alias: 'cart', imageName: image }] }];
    await cluster.apply(
      secret('git', git.credentials),
      app,
      imageUpdater('shop', { applicationRefs, writeBackConfig: { method: 'git:secret:git', gitConfig } }),
    );
    await cluster.untilEvent(app, 'PullRequest: opened https://github.test/pull/1');

    registry.push('cart', '1.2.0');
    await cluster.untilEvent(app, 'PullRequest: updated');
    const branch = (await git.branches()).find((name) => name.startsWith('image-updater-'));
    expect(pulls).toMatchObject([
      {
        head: { ref: branch },
        base: { ref: 'main' },
        labels: ['images'],
        body: expect.stringContaining("to '1.2.0'"),
      },
    ]);
    expect(await git.read('shop/values.yaml', branch)).toMatch('tag: 1.2.0');
    expect([await git.head(), await git.head(`${branch}^`)]).toEqual([base, base]);
  });
}
