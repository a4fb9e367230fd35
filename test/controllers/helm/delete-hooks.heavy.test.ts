import { configMap, expect, job, ref } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest({ controller: false });

/** Kills the controller while the uninstall waits for `slow`, and restarts it with the old release name. */
async function undoRenameDuringUninstall({ cluster, controller }, app, slow) {
  await cluster.until(slow, ({ metadata }) => metadata.deletionTimestamp !== undefined);
  await controller.daemon.stop();
  await cluster.patch(app, { spec: { releaseName: null } });
  await cluster.patch(slow, { metadata: { finalizers: null } });
  await controller.daemon.start();
}

test('a failed pre-delete hook keeps the release until hooks are turned off', async ({
  cluster,
  charts,
  startController,
}) => {
  await startController();
  const backup = job('{{ .Release.Name }}-backup', '{{ .Values.backup }}', {}, hook('pre-delete'));
  const report = job('{{ .Release.Name }}-report', 'report:broken', {}, hook('post-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), backup, report));
  const unsaved = releaseOf('unsaved', { values: { backup: 'backup:broken' } });
  await cluster.apply(unsaved);
  await cluster.untilReady(unsaved);

  await cluster.delete(unsaved);
  await cluster.untilFailed(unsaved, 'UninstallFailed', /unsaved-backup.*spec.uninstall.disableHooks/s);
  expect(await cluster.names('ConfigMap')).toEqual(['unsaved']);

  await cluster.patch(unsaved, { spec: { uninstall: { disableHooks: true } } });
  await cluster.untilGone(unsaved);
  expect(await cluster.names('ConfigMap')).toEqual([]);
  expect(await cluster.names('Secret')).toEqual([]);
});

test('a failed post-delete hook is reported without keeping the release', async ({
  cluster,
  charts,
  startController,
}) => {
  await startController();
  const backup = job('{{ .Release.Name }}-backup', '{{ .Values.backup }}', {}, hook('pre-delete'));
  const report = job('{{ .Release.Name }}-report', 'report:broken', {}, hook('post-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), backup, report));
  const saved = releaseOf('saved', { values: { backup: 'backup:1' } });
  await cluster.apply(saved);
  await cluster.untilReady(saved);

  await cluster.delete(saved);
  await cluster.untilEvent(saved, /UninstallFailed: .*saved-report/s);
  await cluster.untilGone(saved);
  expect(await cluster.names('ConfigMap')).toEqual([]);
  expect(await cluster.names('Secret')).toEqual([]);
});

test('an uninstall that a crash interrupts resumes after the pre-delete hook that has passed', async ({
  cluster,
  charts,
  startController,
}) => {
  const controller = await startController();
  const slow = configMap('slow', {}, { finalizers: ['lab.test/stuck'] });
  const backup = job('backup', 'backup:1', {}, hook('pre-delete'));
  const report = job('report', 'report:1', {}, hook('post-delete'));
  await publish(cluster, charts, web('1.0.0', slow, backup, report));
  const app = releaseOf('web');
  await cluster.apply(app);
  await cluster.untilReady(app);

  await cluster.delete(app);
  await cluster.until(slow, ({ metadata }) => metadata.deletionTimestamp !== undefined);
  const { uid } = (await cluster.get(backup)).metadata;
  await controller.daemon.stop();
  await cluster.patch(slow, { metadata: { finalizers: null } });
  await controller.daemon.start();
  await cluster.untilGone(app);
  expect((await cluster.get(backup)).metadata.uid).toBe(uid);
  expect((await cluster.get(report)).status).toMatchObject({ succeeded: 1 });
  expect(await cluster.names('Secret')).toEqual([]);
});

test('a change of releaseName that a pre-delete hook blocks can be reverted without deleting anything', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  await startController();
  const backup = job('backup', '{{ .Values.backup }}', {}, hook('pre-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), backup));
  const app = releaseOf('web', { values: { backup: 'backup:broken' } });
  await cluster.apply(app);
  await cluster.untilReady(app);
  const { uid } = (await cluster.get(ref('ConfigMap', 'web'))).metadata;

  await cluster.patch(app, { spec: { releaseName: 'other' } });
  await cluster.untilFailed(app, 'UninstallFailed', /backup/);
  await cluster.patch(app, { spec: { releaseName: null, uninstall: { disableHooks: true } } });
  await cluster.untilReady(app);
  expect((await cluster.get(ref('ConfigMap', 'web'))).metadata.uid).toBe(uid);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 deployed']);
});

test('a failed install whose uninstall a pre-delete hook blocks reports both failures until new values fix it', async ({
  cluster,
  charts,
  startController,
}) => {
  await startController();
  const seed = job('seed', '{{ .Values.image }}', {}, hook('post-install'));
  const backup = job('backup', '{{ .Values.image }}', {}, hook('pre-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), seed, backup));
  const app = releaseOf('web', { values: { image: 'app:broken' }, install: { remediation: { retries: 1 } } });
  await cluster.apply(app);
  await cluster.untilFailed(app, 'InstallFailed', /Helm install failed.*seed.*backup/s);

  await cluster.patch(app, { spec: { values: { image: 'app:1' } } });
  await cluster.untilReady(app);
});

test('a restart during the pre-delete hook of a failed install resumes the uninstall', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  const controller = await startController();
  const seed = job('seed', 'seed:broken', {}, hook('post-install'));
  const backup = job('backup', 'backup:pending', {}, hook('pre-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), seed, backup));
  const app = releaseOf('web', { install: { remediation: { retries: 1 } } });
  await cluster.apply(app);
  const { uid } = (await cluster.until(backup, () => true)).metadata;

  await controller.daemon.stop();
  expect((await cluster.get(app)).status).toMatchObject({ installFailures: 1 });
  await controller.daemon.start();
  await cluster.until(backup, ({ metadata }) => metadata.uid !== uid);
  expect(await helm.history('web')).toEqual(['1 uninstalling']);
  await cluster.patch(app, { spec: { uninstall: { disableHooks: true } } });
});

test.for([
  ['never ran', true],
  ['had failed', false],
])(
  'an interrupted uninstall without hooks is finished, though its pre-delete hook %s',
  async ([, disableHooks], { cluster, charts, helm, startController }) => {
    const controller = await startController();
    const slow = configMap('slow', {}, { finalizers: ['lab.test/stuck'] });
    await publish(
      cluster,
      charts,
      web('1.0.0', slow, job('backup', 'backup:broken', {}, hook('pre-delete'))),
    );
    const app = releaseOf('web', { uninstall: { disableHooks } });
    await cluster.apply(app);
    await cluster.untilReady(app);

    await cluster.patch(app, { spec: { releaseName: 'other' } });
    if (!disableHooks) await cluster.untilFailed(app, 'UninstallFailed', /backup/);
    await cluster.patch(app, { spec: { uninstall: { disableHooks: true } } });
    await undoRenameDuringUninstall({ cluster, controller }, app, slow);
    await cluster.untilReady(app);
    expect(await helm.history('web')).toEqual(['1 deployed']);
    await cluster.patch(slow, { metadata: { finalizers: null } });
  },
);

test('a hook failure that a rollback copies from a blocked uninstall does not block a later uninstall', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  const controller = await startController();
  const slow = configMap('slow', {}, { finalizers: ['lab.test/stuck'] });
  const migrate = job('migrate', 'migrate:broken', {}, hook('pre-upgrade'));
  const backup = job('backup', 'backup:broken', {}, hook('pre-delete'));
  const typo = '{{ if .Values.typo }}{{ fail "typo" }}{{ end }}';
  await publish(cluster, charts, web('1.0.0', slow, migrate, backup, typo));
  const app = releaseOf('web', { upgrade: { remediation: { remediateLastFailure: true } } });
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.patch(app, { spec: { values: { typo: true } } });
  await cluster.untilFailed(app, 'UpgradeFailed', /typo/);

  await cluster.patch(app, { spec: { releaseName: 'other', values: null } });
  await cluster.untilFailed(app, 'UninstallFailed', /backup/);
  await cluster.patch(app, { spec: { releaseName: null, uninstall: { disableHooks: true } } });
  await cluster.untilFailed(app, 'RollbackSucceeded', /migrate/);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 failed', '3 deployed']);

  // The rollback has copied the hook's last run.
  await cluster.patch(app, { spec: { releaseName: 'other' } });
  await undoRenameDuringUninstall({ cluster, controller }, app, slow);
  await cluster.untilReady(app);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  await cluster.patch(slow, { metadata: { finalizers: null } });
});

test('a manual uninstall that a hook blocks is undone by an upgrade, despite old or ignored failures', async ({
  cluster,
  charts,
  helm,
  startController,
}) => {
  await startController();
  const smoke = job('smoke', 'check:broken', {}, hook('test'));
  const backup = job('backup', 'backup:broken', {}, hook('pre-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), smoke, backup));
  const app = releaseOf('web', {
    install: { remediation: { retries: 1 } },
    test: { enable: true, ignoreFailures: true },
  });
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.patch(app, { status: { installFailures: 1 } }, { subresource: 'status' });

  await expect(helm('uninstall', 'web', '--wait')).rejects.toThrow(/backup/);
  await cluster.reconcile(app);
  expect(await helm.history('web')).toEqual(['1 superseded', '2 deployed']);
  await cluster.patch(app, { spec: { uninstall: { disableHooks: true } } });
});

test('a deletion that interrupts a filtered Helm test still runs the pre-delete hook', async ({
  cluster,
  charts,
  startController,
}) => {
  await startController();
  const other = job('other', 'check:broken', {}, hook('test'));
  const smoke = job('smoke', 'check:pending', {}, hook('test'));
  const backup = job('backup', 'backup:1', {}, hook('pre-delete'));
  await publish(cluster, charts, web('1.0.0', settings(), other, smoke, backup));
  const app = releaseOf('web', { test: { enable: true, filters: [{ name: 'smoke' }] } });
  await cluster.apply(app);
  await cluster.until(smoke, () => true);

  await cluster.delete(app);
  await cluster.untilGone(app);
  expect(await cluster.names('Job')).toEqual(['backup', 'smoke']);
});
