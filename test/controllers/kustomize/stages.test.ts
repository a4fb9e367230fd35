import { configMap, expect, labTest } from '../../support/index.ts';
import { app, service, source, widgetWithCrd } from './support.ts';

const test = labTest({ args: ['--custom-apply-stage-kinds=Service'] });

const shop = app('shop');

test('a CRD and its custom resources are applied in one reconcile, in stages', async ({ cluster, git }) => {
  const { crd, widget } = widgetWithCrd(cluster);
  await git.push({ 'shop/all.yaml': [widget, configMap('cart'), service('web'), crd] });
  await cluster.apply(source(git.url), shop);

  const { message } = await cluster.untilEvent(shop, 'Widget/gear created');
  expect(message.match(/^\w+/gm)).toEqual(['CustomResourceDefinition', 'Service', 'ConfigMap', 'Widget']);
  await cluster.delete(shop);
  await cluster.untilGone(crd);
});
