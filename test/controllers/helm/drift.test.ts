import type { ChartServer } from '../../../lab/charts.ts';
import { type Cluster, conditionIn, expect, ref } from '../../support/index.ts';
import { helmTest, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

/** A ready release with drift detection enabled. */
async function detectingDrift(cluster: Cluster, charts: ChartServer, interval: string) {
  await publish(cluster, charts, web('1.0.0', settings()));
  const app = releaseOf('web', {
    interval,
    of: { interval: '1h' },
    values: { data: { a: '1' } },
    driftDetection: { mode: 'enabled' },
  });
  await cluster.apply(app);
  await cluster.untilReady(app);
  return { app, object: ref('ConfigMap', 'web') };
}

test('an interval with no drift writes nothing and starts no Helm process', async ({
  cluster,
  charts,
  controller,
}) => {
  const { app, object } = await detectingDrift(cluster, charts, '200ms');
  const { metadata } = await cluster.reconcile(app);
  const applied = await cluster.get(object);
  const metric = async (pattern: RegExp) =>
    Number(pattern.exec(await (await fetch(`${controller.urls.metrics}/metrics`)).text())?.[1]);
  const [processes, runs] = [
    /started_total\{.*"helm"\} (\d+)/,
    /reconcile_total\{.*helmrelease.*requeue_after.*\} (\d+)/,
  ];
  const before = { processes: await metric(processes), runs: await metric(runs) };
  await expect.poll(() => metric(runs)).toBeGreaterThan(before.runs + 4);
  expect(await metric(processes)).toBe(before.processes);
  expect(before.processes).toBeGreaterThan(0);
  expect((await cluster.get(app)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  expect((await cluster.get(object)).metadata.resourceVersion).toBe(applied.metadata.resourceVersion);
});

test('a deleted object is created again before the next interval', async ({ cluster, charts }) => {
  const { object } = await detectingDrift(cluster, charts, '1h');
  await cluster.delete(object);
  await cluster.until(object);
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
});

test('a field manager that keeps undoing corrections is named', async ({ cluster, charts }) => {
  const { app, object } = await detectingDrift(cluster, charts, '1h');
  const isReverted = async () => conditionIn(await cluster.get(app), 'Ready')?.reason === 'Reverted';
  await expect
    .poll(async () => {
      await cluster.patch(object, { data: { a: '2' } }, { fieldManager: 'meddler' });
      return isReverted();
    })
    .toBe(true);
  await cluster.untilEvent(app, /Reverted: .*the field manager meddler/);
  expect(await cluster.names('Secret')).toEqual(['sh.helm.release.v1.web.v1']);
});
