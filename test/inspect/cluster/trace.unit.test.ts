import { expect, test } from 'vitest';
import { application, UNREADABLE_REPOSITORY } from '../../../lab/argocd.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { ObjectGraph } from '../../../src/inspect/cluster/graph.ts';
import { pipelineTypes } from '../../../src/inspect/cluster/load.ts';
import { ClusterSnapshot } from '../../../src/inspect/cluster/snapshot.ts';
import { traceObject } from '../../../src/inspect/cluster/trace/trace.ts';
import { deployment, imagePolicy, inNamespace, kustomization } from '../../support/builders.ts';

function traceAmong(subject: KubeObject, ...others: KubeObject[]) {
  const objects = others.map((object) => inNamespace(object, 'shop'));
  const graph = new ObjectGraph(new ClusterSnapshot(objects, { read: pipelineTypes, forbidden: [] }));
  const nothing = async () => undefined;
  return traceObject(inNamespace(subject, 'shop'), {
    graph,
    lookup: nothing,
    reader: undefined,
    pushMessageOf: nothing,
  });
}

test("a workload of Argo CD's leads to its Application, which updates its image", async () => {
  const app = application('cart', { annotations: { 'image-list': 'cart=nginx:1.x' } });
  const resources = [{ kind: 'Deployment', namespace: 'shop', name: 'cart' }];
  expect(
    await traceAmong(deployment('cart', 'docker.io/library/nginx:1.2'), { ...app, status: { resources } }),
  ).toMatchObject({
    owners: [{ owner: { id: 'Application/shop/cart' }, content: `${UNREADABLE_REPOSITORY} shop` }],
    images: [{ policies: [], updaters: [{ id: 'Application/shop/cart' }] }],
  });
});

test('with no source at hand the file comes from the origin annotation, and a mere label is doubted', async () => {
  const workload = deployment(
    'cart',
    'nginx:1.2',
    {},
    {
      labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' },
      annotations: { 'config.kubernetes.io/origin': 'path: ../base/cart.yaml\n' },
    },
  );
  const owner = { ...kustomization('apps', { path: './apps/prod' }), status: { inventory: { entries: [] } } };
  expect(await traceAmong(workload, owner)).toMatchObject({
    owners: [{ place: { file: 'apps/base/cart.yaml' } }],
    notes: [expect.stringContaining("whose inventory doesn't list it")],
  });
});

test("of the policies for one image, that of the workload's namespace comes first", async () => {
  const choosing = (namespace: string, name: string) => ({
    ...imagePolicy('cart', {}, { namespace }),
    status: { latestRef: { name, tag: '1.2' } },
  });
  const { images } = await traceAmong(
    deployment('cart', 'nginx:1.2'),
    choosing('a', 'nginx'),
    choosing('b', 'redis'),
    choosing('shop', 'docker.io/nginx'),
  );
  expect(images[0]?.policies.map(({ policy }) => policy.namespace)).toEqual(['shop', 'a']);
});
