import {
  deployment,
  expect,
  gitRepository,
  helmRelease,
  imageOf,
  kustomization,
  test,
} from '../../support/index.ts';
import { automation, fleet, follow, untilSeen } from './story.ts';

test('with only the annotation, a new tag lands in an overlay, in spec.images and in values, and reaches the cluster', async ({
  cluster,
  git,
  registry,
}) => {
  const image = registry.image('web');
  const [ours, theirs] = [deployment('ours', `${image}:1.0.0`), deployment('theirs', `${image}:1.0.0`)];
  const upstream = await git.another();
  await upstream.push({ 'web.yaml': theirs });

  const following = (name: string) => ({
    annotations: { 'fairlead.dev/image-policies': `${cluster.namespace}:${name}` },
  });
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const values = { image: { repository: image, tag: '1.0.0' } };
  // Suspended, since this story ends where Helm's begins.
  const release = helmRelease(
    'chart',
    { suspend: true, chart: { spec: { chart: './chart', sourceRef } }, values },
    following('*'),
  );
  await git.push({
    'base/web.yaml': ours,
    'base/kustomization.yaml': 'resources:\n- web.yaml\n',
    'prod/kustomization.yaml': 'resources:\n- ../base\n',
    'sync/ours.yaml': kustomization('ours', { sourceRef, path: './prod' }, following('*')),
    'sync/theirs.yaml': [
      gitRepository('theirs', upstream.url),
      kustomization('theirs', {}, following('web')),
    ],
    'sync/release.yaml': release,
  });
  await follow({ cluster, registry }, 'web', '1.1.0');
  const bot = automation();
  await cluster.apply(...fleet(git), kustomization('fleet', { path: './sync' }), bot);
  await untilSeen(cluster, bot, '1.1.0');
  expect(await git.diff()).toEqual({
    'prod/kustomization.yaml': ['+images:', `+- name: ${image}`, '+  newTag: 1.1.0'],
    'sync/theirs.yaml': ['+  images:', `+    - name: ${image}`, '+      newTag: 1.1.0'],
    'sync/release.yaml': ['-      tag: 1.0.0', '+      tag: 1.1.0'],
  });

  await registry.push('web', '1.2.0');
  for (const workload of [ours, theirs])
    await cluster.until(workload, (live) => imageOf(live) === `${image}:1.2.0`);
  await cluster.until(release, ({ spec }) => JSON.stringify(spec?.values).includes('"tag":"1.2.0"'));
  expect(Object.values(await git.diff()).map((lines) => lines.length)).toEqual([2, 2, 2]);
});
