import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { application } from '../../../lab/argocd.ts';
import { issueCertificate } from '../../../lab/keys.ts';
import { StandInRegistry } from '../../../lab/stand-in-registry.ts';
import { conditionIn, expect, secret, toYaml } from '../../support/index.ts';
import {
  ARGO,
  type ArgoTest,
  grant,
  imageUpdater,
  inArgo,
  parametersOf,
  reasonsOf,
  untilParameter,
} from './support.ts';

const login = { username: 'ann', password: 'open-sesame' };

/** Resolves once the controller has asked for a path this many more times. */
async function afterRuns(registry: StandInRegistry, path: string, runs: number): Promise<void> {
  const asked = () => registry.requests.filter((line) => line.includes(path)).length;
  const goal = asked() + runs;
  await expect.poll(asked).toBeGreaterThanOrEqual(goal);
}

export function applicationStories(test: ArgoTest): void {
  test('namesakes in allowed namespaces get their own updates, and one elsewhere is untouched', async ({
    cluster,
    registry,
  }) => {
    const image = registry.image('cart');
    await registry.push('cart', ['1.0.0', '1.4.0', 'v4.1.0', 'v4.2.0-beta.1']);
    const shop = async (suffix: string, entry: string) =>
      application('shop', {
        namespace: await cluster.addNamespace(suffix),
        annotations: { 'image-list': entry },
        running: [`${image}:1.0.0`],
      });
    const [other, a, b] = [
      await shop('other', image),
      await shop('team-a', `cart=${image}:1.x`),
      await shop('team-b', image),
    ];
    const [untouched] = await cluster.apply(other, a, b);

    expect(parametersOf(await untilParameter(cluster, a, 'image.tag', '1.4.0'))).toEqual({
      'image.tag': '1.4.0',
    });
    await untilParameter(cluster, b, 'image.tag', 'v4.1.0');
    await registry.push('cart', '1.5.0');
    await untilParameter(cluster, a, 'image.tag', '1.5.0');
    await cluster.untilEvent(a, /ImagesWritten: .*cart:1.5.0 \(was 1.4.0\)/);
    expect((await cluster.get(other)).metadata.resourceVersion).toBe(untouched?.metadata.resourceVersion);
  });

  test('two aliases follow two tags by digest in one write, which outlasts a parent that leaves them alone', async ({
    cluster,
  }) => {
    await using registry = await StandInRegistry.start();
    const image = `${registry.host}/cart`;
    const [int, prod] = [registry.push('cart', 'int'), registry.push('cart', 'prod')];
    const annotations = {
      'image-list': `int=${image}:int, prod=${image}:prod`,
      'update-strategy': 'digest',
      'int.helm.image-tag': 'backend.imageTag',
      'prod.helm.image-spec': 'canary.image',
    };
    const app = application('shop', {
      annotations,
      source: { helm: { releaseName: 'shop' } },
      running: [`${image}:int`, `${image}:prod`],
    });
    await cluster.applyAs('argocd-controller', app);
    const updated = await untilParameter(cluster, app, 'backend.imageTag', `int@${int}`);
    expect(parametersOf(updated)).toEqual({
      'backend.imageTag': `int@${int}`,
      'canary.image': `${image}:prod@${prod}`,
    });
    expect(updated.metadata.generation).toBe(2);
    await cluster.untilEvent(app, 'ImagesWritten');

    await cluster.applyAs('argocd-controller', app);
    await afterRuns(registry, 'manifests/int', 3);
    expect(await cluster.get(app)).toMatchObject({ metadata: { generation: 2 }, spec: updated.spec });
    expect(await reasonsOf(cluster, app)).toEqual(['ImagesWritten']);

    const next = await untilParameter(
      cluster,
      app,
      'backend.imageTag',
      `int@${registry.push('cart', 'int')}`,
    );
    expect(parametersOf(next)['canary.image']).toBe(`${image}:prod@${prod}`);
  });

  test('endless conflicts end in one error, and success needs a reply that holds the value', async ({
    cluster,
    proxy,
    startController,
  }) => {
    await using registry = await StandInRegistry.start();
    registry.push('cart', '1.1.0');
    const certificate = await issueCertificate(cluster.address.authority);
    const api = await proxy(cluster.address.server, { certificate, ca: cluster.address.ca });
    const kubeconfig = await cluster.kubeconfigThrough(api);
    const patches = /^PATCH .*\/applications\//;
    const conflict = { status: 409, body: '{"reason":"Conflict"}' };
    api.inject(conflict, { when: patches });
    const namespace = await cluster.addNamespace('own');
    const app = application('shop', {
      namespace,
      annotations: { 'image-list': `${registry.host}/cart`, 'force-update': 'true' },
    });
    await cluster.apply(app);
    await startController({
      kubeconfig,
      args: ['--controllers=argocd', `--application-namespaces=${namespace}`, '--argocd-interval=10000h'],
    });

    await cluster.untilEvent(app, /Conflict: .* each of 9 attempts met a conflict. Find/);
    expect(api.requests.filter(({ method, path }) => patches.test(`${method} ${path}`))).toHaveLength(9);
    api.clearFaults();
    api.inject({ status: 200, body: JSON.stringify(await cluster.get(app)) }, { when: patches, times: 1 });
    await cluster.patch(app, { metadata: { labels: { attempt: 'second' } } });
    await cluster.untilEvent(app, 'UpdateNotStored');
    api.inject(conflict, { when: patches, times: 2 });
    await cluster.requestReconcile(app);
    await cluster.untilEvent(app, 'ImagesWritten');
    expect(await reasonsOf(cluster, app)).toEqual(['Conflict', 'UpdateNotStored', 'ImagesWritten']);
  });

  test('each image of a multi-source Application goes to its own source, and a bad one stops no other', async ({
    cluster,
    registry,
  }) => {
    const [cart, web, job] = ['cart', 'web', 'job'].map((name) => registry.image(name));
    await registry.push('cart', 'old', { created: new Date('2031-01-01') });
    await registry.push('cart', 'new', {
      created: new Date('2031-02-01'),
      platforms: ['linux/amd64', 'linux/arm64'],
    });
    await registry.push('cart', 'arm', { created: new Date('2031-03-01'), platforms: ['linux/arm64'] });
    await registry.push('web', ['r-1', 'r-2', 'r-3-debug', 'z']);
    await registry.push('job', '2.0');
    const replicas = { name: 'replicas', value: '3' };
    const app = application('shop', {
      sources: [
        { helm: { parameters: [replicas] } },
        { kustomize: { images: ['redis:7'] } },
        { plugin: { name: 'jobs' } },
      ],
      types: ['Helm', 'Kustomize', 'Plugin'],
      running: [`${cart}:old`, 'web:r-1', `${job}:1.0`],
    });
    const entry = (
      alias: string,
      imageName: unknown,
      commonUpdateSettings: object,
      manifestTargets?: object,
    ) => ({ alias, imageName, commonUpdateSettings, manifestTargets });
    const images = [
      entry(
        'cart',
        cart,
        { updateStrategy: 'latest', platforms: ['linux/amd64'] },
        { helm: { spec: 'cart.image' } },
      ),
      entry(
        'web',
        web,
        { updateStrategy: 'name', allowTags: 'regexp:^r-', ignoreTags: ['*-debug'] },
        { kustomize: { name: 'web' } },
      ),
      entry('job', job, {}, { plugin: { spec: 'JOB_IMAGE' } }),
      entry('typo', job, { updateStrategy: 'newest' }),
      entry('idle', registry.image('idle'), {}),
      entry('y', job, {}),
    ];
    const updater = imageUpdater('shop', { applicationRefs: [{ namePattern: 'shop', images }] });
    await cluster.apply(app, updater);

    const failed = await cluster.until(updater, (live) => conditionIn(live, 'Ready')?.status === 'False');
    expect(conditionIn(failed, 'Ready')?.message).toMatch(
      /shop: typo: "newest" is not an update strategy. Use semver/,
    );
    expect(failed.status).toMatchObject({
      applicationsMatched: 1,
      imagesManaged: 5,
      recentUpdates: { length: 3 },
    });
    await cluster.untilEvent(app, 'y: any of spec.sources[0], spec.sources[1] may deploy it');
    await cluster.untilEvent(app, /ImageNotInUse: .*\/idle/);
    expect((await cluster.get(app)).spec?.sources).toMatchObject([
      { helm: { parameters: [replicas, { name: 'cart.image', value: `${cart}:new`, forceString: true }] } },
      { kustomize: { images: ['redis:7', `web=${web}:r-2`] } },
      { plugin: { name: 'jobs', env: [{ name: 'JOB_IMAGE', value: `${job}:2.0` }] } },
    ]);
  });

  test("a malformed selector in one entry of an ImageUpdater doesn't stop the others", async ({
    cluster,
  }) => {
    await using registry = await StandInRegistry.start();
    const image = `${registry.host}/cart`;
    registry.push('cart', ['1.0.0', '1.1.0']);
    const app = application('shop', { running: [`${image}:1.0.0`] });
    const images = [{ alias: 'cart', imageName: image }];
    const labelSelectors = { matchExpressions: [{ key: 'team', operator: 'In' }] };
    const updater = imageUpdater('all', {
      applicationRefs: [
        { namePattern: 'shop', images },
        { namePattern: 'blog', labelSelectors, images },
      ],
    });
    await cluster.apply(updater, app);
    await cluster.untilFailed(updater, 'InvalidSelector');
    await untilParameter(cluster, app, 'image.tag', '1.1.0');
  });

  test("an ImageUpdater takes the place of annotations, and needs a Grant for another namespace's Application", async ({
    cluster,
  }) => {
    await using registry = await StandInRegistry.start();
    const image = `${registry.host}/cart`;
    registry.push('cart', ['1.0.0', '1.1.0', '2.0.0']);
    const team = await cluster.addNamespace('elsewhere');
    const running = [`${image}:1.0.0`];
    const [own, theirs] = [
      application('shop', { annotations: { 'image-list': image }, running }),
      application('shop', { namespace: team, running }),
    ];
    const applicationRefs = [
      { namePattern: '*', images: [{ alias: 'cart', imageName: image }] },
      { namePattern: 'shop', images: [{ alias: 'cart', imageName: `${image}:1.x` }] },
    ];
    const updater = imageUpdater('all', { applicationRefs }, { 'fairlead.dev/application-namespaces': team });
    const finalizers = ['resources-finalizer.argocd-image-updater.argoproj.io'];
    const leftBehind = imageUpdater('old', { applicationRefs }, { 'fairlead.dev/typo': 'true' });
    await cluster.apply({ ...leftBehind, metadata: { ...leftBehind.metadata, finalizers } });
    await cluster.delete(leftBehind);
    await cluster.untilGone(leftBehind);

    const pattern = cluster.name('else*');
    const curious = imageUpdater(
      'curious',
      { applicationRefs },
      { 'fairlead.dev/application-namespaces': pattern },
    );
    await cluster.apply(curious);
    const refusal = await cluster.untilFailed(curious, 'AccessDenied');
    expect(refusal).not.toContain(team);
    const vain = cluster.name('none*');
    await cluster.patch(curious, {
      metadata: { annotations: { 'fairlead.dev/application-namespaces': vain } },
    });
    expect(await cluster.untilFailed(curious, 'AccessDenied', /none\*/)).toBe(refusal.replace(pattern, vain));
    await cluster.delete(curious);

    await cluster.apply(updater, theirs);
    expect(await cluster.untilGrantSuggested(updater)).toMatchObject({
      metadata: { namespace: team },
      spec: { resources: [{ kind: 'Application', name: 'shop', access: 'write' }] },
    });

    await cluster.apply(own);
    await untilParameter(cluster, own, 'image.tag', '1.1.0');
    await afterRuns(registry, 'tags/list', 2);
    expect((await cluster.get(own)).metadata.generation).toBe(2);
    expect(parametersOf(await cluster.get(theirs))).toEqual({});

    await cluster.apply(
      grant(team, cluster.namespace, { kind: 'Application', name: 'shop', access: 'write' }),
    );
    await untilParameter(cluster, theirs, 'image.tag', '1.1.0');
    expect((await cluster.untilReady(updater)).status).toMatchObject({ applicationsMatched: 2 });
    await cluster.addNamespace('else-closed');
    await cluster.apply(
      imageUpdater(
        'all',
        { applicationRefs: applicationRefs.slice(1) },
        { 'fairlead.dev/application-namespaces': pattern },
      ),
    );
    await cluster.untilReady(updater);
    await cluster.delete(updater);
    await untilParameter(cluster, own, 'image.tag', '2.0.0');
  });

  test('an Application uses its own, granted or allow-listed registry credentials, and no others', async ({
    cluster,
  }) => {
    await using registry = await StandInRegistry.start({ auth: 'token', login });
    registry.push('cart', '1.1.0');
    const vault = await cluster.addNamespace('vault');
    const using = (name: string, source: string, namespace?: string) =>
      application(name, {
        namespace,
        annotations: { 'image-list': `${registry.host}/cart`, 'force-update': 'true', 'pull-secret': source },
      });
    const allowed = [
      using('own', `secret:${cluster.namespace}/pair#login`),
      using('listed', 'env:ALLOWED_LOGIN'),
    ];
    const borrower = using('borrower', `pullsecret:${vault}/pull`);
    const central = using(cluster.name('central'), `pullsecret:${ARGO}/${cluster.name('pull')}`, ARGO);
    const unlisted = [using('env', 'env:OTHER_LOGIN'), using('ext', 'ext:/scripts/login'), central];
    await inArgo(cluster, secret(cluster.name('pull'), login));
    await cluster.apply(
      secret('pair', { login: 'ann:open-sesame' }),
      secret('pull', login, { namespace: vault }),
      ...allowed,
      borrower,
      ...unlisted,
    );

    for (const app of allowed) await untilParameter(cluster, app, 'image.tag', '1.1.0');
    for (const app of unlisted) await cluster.untilEvent(app, /AccessDenied: .*--argocd-allow-credentials/);
    await cluster.untilEvent(borrower, /AccessDenied: .*may not use Secret.* for a Grant/);
    for (const app of [borrower, ...unlisted]) expect(parametersOf(await cluster.get(app))).toEqual({});
    await cluster.apply(grant(vault, cluster.namespace, { kind: 'Secret', name: 'pull' }));
    await untilParameter(cluster, borrower, 'image.tag', '1.1.0');
  });

  test('registries.conf routes a prefix, and its script runs again only when the login expires or is refused', async ({
    cluster,
    folder,
    startController,
  }) => {
    const current = { ...login };
    await using registry = await StandInRegistry.start({ auth: 'basic', login: current });
    registry.push('shop/cart', '1.1.0');
    const [script, conf] = [join(folder, 'login'), join(folder, 'registries.conf')];
    const answer = () =>
      writeFile(script, `#!/bin/sh\necho run >> "$0.runs"\necho ann:${current.password}\n`, { mode: 0o755 });
    await answer();
    const entry = {
      name: 'Hub',
      prefix: 'hub.test',
      api_url: `http://${registry.host}`,
      defaultns: 'shop',
      credentials: `ext:${script}`,
      credsexpire: '10h',
    };
    await writeFile(conf, toYaml({ registries: [entry] }));
    const namespace = await cluster.addNamespace('own');
    const apps = ['a', 'b'].map((name) =>
      application(name, {
        namespace,
        annotations: { 'image-list': 'hub.test/cart' },
        running: ['hub.test/cart:1.0.0'],
      }),
    );
    await cluster.apply(...apps);
    await startController({
      args: [
        '--controllers=argocd',
        `--application-namespaces=${namespace}`,
        `--registries-conf-path=${conf}`,
        '--argocd-interval=300ms',
      ],
    });

    for (const app of apps) await untilParameter(cluster, app, 'image.tag', '1.1.0');
    await afterRuns(registry, 'tags/list', 2);
    expect(await readFile(`${script}.runs`, 'utf8')).toBe('run\n');
    current.password = 'rotated';
    await answer();
    registry.push('shop/cart', '1.2.0');
    for (const app of apps) await untilParameter(cluster, app, 'image.tag', '1.2.0');
  });
}
