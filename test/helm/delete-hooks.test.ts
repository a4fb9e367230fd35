import { configMap, expect, job } from '../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest({ controller: false });

test('a failed pre-delete hook keeps the release until hooks are turned off, and a failed post-delete hook does not', async ({
  cluster,
  charts,
  startController,
}) => {
  await startController();
  const backup = job('{{ .Release.Name }}-backup', '{{ .Values.backup }}', {}, hook('pre-delete'));
  const report = job('{{ .Release.Name }}-report', 'report:broken', {}, hook('post-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), backup, report));
  const unsaved = releaseOf('unsaved', { values: { backup: 'backup:broken' } });
  const saved = releaseOf('saved', { values: { backup: 'backup:1' } });
  await cluster.apply(unsaved, saved);
  for (const release of [unsaved, saved]) await cluster.untilReady(release);

  await cluster.delete(unsaved, saved);
  await cluster.untilEvent(saved, /UninstallFailed: .*saved-report/s);
  await cluster.untilGone(saved);
  await cluster.untilFailed(unsaved, 'UninstallFailed', /unsaved-backup.*spec.uninstall.disableHooks/s);
  expect(await cluster.names('ConfigMap')).toEqual(['unsaved']);

  await cluster.patch(unsaved, { spec: { uninstall: { disableHooks: true } } });
  await cluster.untilGone(unsaved);
  expect(await cluster.names('ConfigMap')).toEqual([]);
  expect(await cluster.names('Secret')).toEqual([]);
});

test('a pre-delete hook that has passed holds nothing up when it fails after a crash', async ({
  cluster,
  charts,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const controller = await startController({ kubeconfig: await cluster.kubeconfigThrough(api) });
  const slow = configMap('slow', {}, { finalizers: ['lab.test/stuck'] });
  await publish(cluster, charts, web('1.0.0', slow, job('backup', 'backup:1', {}, hook('pre-delete'))));
  const app = releaseOf('web');
  await cluster.apply(app);
  await cluster.untilReady(app);

  await cluster.delete(app);
  await cluster.until(slow, ({ metadata }) => metadata.deletionTimestamp !== undefined);
  await controller.daemon.stop();
  await cluster.patch(slow, { metadata: { finalizers: null } });
  const invalid = { status: 422, body: JSON.stringify({ message: 'its service account is gone' }) };
  api.inject(invalid, { when: /^PATCH .*jobs\/backup/ });
  await controller.daemon.start();
  await cluster.untilEvent(app, /UninstallFailed: .*deleted by the inventory instead/s);
  await cluster.untilGone(app);
  expect(await cluster.names('Secret')).toEqual([]);
});
