import { toYaml } from '../../lab/manifests.ts';
import { app, source } from '../controllers/kustomize/support.ts';
import {
  configMap,
  deployment,
  expect,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  ociRepository,
  test,
} from '../support/index.ts';
import { MIB, zippedEntry } from './support.ts';

/** Ten to the twelfth strings, once expanded. */
function aliasBomb(): string {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `  l${n + 1}: &l${n + 1} [${Array(10).fill(`*l${n}`)}]`,
  );
  return `${toYaml(configMap('bomb'))}extra:\n  l0: &l0 x\n${levels.join('\n')}\n`;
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
    layers: [
      {
        mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip',
        content: zippedEntry('huge.yaml', 1024 * MIB),
      },
    ],
  });
  await git.push({
    'healthy/cart.yaml': configMap('cart'),
    'aliases/bomb.yaml': aliasBomb(),
    'cycle/kustomization.yaml': 'resources: [../cycle-back]\n',
    'cycle-back/kustomization.yaml': 'resources: [../cycle]\n',
    'large/kustomization.yaml': `resources: []\n${'# padding\n'.repeat(MIB / 2)}`,
    'dense/list.yaml': `kind: &a A\nmetadata: {name: *a}\nspec: [${'1,'.repeat(2 * MIB)}]`,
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
    [app('dense'), /lines and values/],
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
