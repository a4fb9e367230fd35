import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { toYaml } from '../lab/manifests.ts';
import { app, source } from './kustomize/support.ts';
import {
  configMap,
  deployment,
  expect,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  ociRepository,
  test,
} from './support/index.ts';

const MIB = 2 ** 20;

/** Ten to the twelfth strings, once expanded. */
function aliasBomb(): string {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `  l${n + 1}: &l${n + 1} [${Array(10).fill(`*l${n}`)}]`,
  );
  return `${toYaml(configMap('bomb'))}extra:\n  l0: &l0 x\n${levels.join('\n')}\n`;
}

/** One file of 1 GiB, in about a megabyte. */
function hugeArchive(): Buffer {
  const header = Buffer.alloc(512);
  new Header({ path: 'huge.yaml', type: 'File', size: 1024 * MIB }).encode(header);
  return Buffer.concat([gzipSync(header), ...Array(1025).fill(gzipSync(Buffer.alloc(MIB)))]);
}

function endlessCel(): string {
  return [...'abcdefghijkl'].reduce((inner, name) => `[0,1,2,3,4,5,6,7,8,9].all(${name}, ${inner})`, 'true');
}

test('input past each main limit fails its own object, and the others carry on', async ({
  cluster,
  git,
  registry,
  controller,
}) => {
  const { pid } = controller.daemon;
  const image = `${registry.image('web')}:1.0.0`;
  await registry.push('web', '1.1.0');
  await registry.pushArtifact('huge', 'latest', {
    config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
    layers: [{ mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content: hugeArchive() }],
  });
  await git.push({
    'healthy/cart.yaml': configMap('cart'),
    'aliases/bomb.yaml': aliasBomb(),
    'cycle/kustomization.yaml': 'resources: [../cycle-back]\n',
    'cycle-back/kustomization.yaml': 'resources: [../cycle]\n',
    'large/kustomization.yaml': `resources: []\n${'# padding\n'.repeat(MIB / 2)}`,
    'cel/checked.yaml': configMap('checked'),
    'marked/web.yaml': toYaml(deployment('web', image)).replace(
      image,
      `${image} # {"$imagepolicy": "${cluster.namespace}:web"}`,
    ),
  });
  const commit = {
    author: { email: 'fairlead@example.com' },
    messageTemplate: '{{ range 100000 }}{{ range 100000 }}{{ range 100000 }}{{ end }}{{ end }}{{ end }}',
  };
  const healthCheckExprs = [{ apiVersion: 'v1', kind: 'ConfigMap', current: endlessCel() }];
  const refusals = [
    [app('aliases'), /aliases\/bomb.yaml.*alias/],
    [app('cycle'), /a cycle of kustomizations/],
    [app('large'), /4 MiB/],
    [ociRepository('huge', registry.image('huge')), /256 MiB/],
    [app('cel', { wait: true, healthCheckExprs }), /steps/],
    [imageUpdateAutomation('fleet', { git: { commit }, update: { path: 'marked' } }), /steps/],
  ] as const;
  await cluster.apply(
    source(git.url),
    imageRepository('web', registry.image('web')),
    imagePolicy('web'),
    app('healthy'),
    ...refusals.map(([object]) => object),
  );

  for (const [object, limit] of refusals) await cluster.untilFailed(object, undefined, limit);

  const revision = await git.push({ 'healthy/promo.yaml': configMap('promo') });
  await cluster.untilReady(app('healthy'), { revision });
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'checked', 'promo']);
  expect(await git.log()).toHaveLength(2);
  expect(controller.daemon.pid).toBe(pid);
});
