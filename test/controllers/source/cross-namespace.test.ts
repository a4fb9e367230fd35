import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, gitRepository, labTest, manifest, ref } from '../../support/index.ts';
import { artifactOf, generator, servedFiles } from './support.ts';

const test = labTest({ controller: false });

test('with cross-namespace references disabled, a team can read only its granted folder', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const team = await cluster.addNamespace('team');
  const keyFile = join(folder, 'key');
  await writeFile(keyFile, 'a key that both instances hold\n');
  const flags = ['--no-cross-namespace-refs', '--controllers=source', '--storage-key-file', keyFile];
  const shard = (selector: string, ...more: string[]) =>
    startController({ args: [...flags, '--watch-label-selector', selector, ...more] });
  const [platform] = await Promise.all([shard('!team'), shard('team', '--storage-open')]);

  await git.push({ 'ours/a.yaml': 'a', 'theirs/b.yaml': 'b' });
  const fleet = gitRepository('fleet', git.url);
  const meta = { namespace: team, labels: { team: 'yes' } };
  const copying = (from: string) => ({ artifacts: [{ name: 'copy', copy: [{ from, to: '@artifact/' }] }] });
  const sources = [{ alias: 'src', kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace }];
  const user = generator('user', 'GitRepository', { sources, ...copying('@src/ours/**') }, meta);
  await cluster.apply(fleet, user);
  await cluster.untilFailed(user, 'AccessDenied');
  const resources = [{ kind: 'GitRepository', name: 'fleet', paths: ['ours'] }];
  await cluster.apply(
    manifest('fairlead.dev/v1', 'Grant', 'team', { spec: { to: { namespaces: [team] }, resources } }),
  );
  await cluster.untilReady(user);
  expect(await servedFiles(await cluster.get(ref('ExternalArtifact', 'copy', team)))).toEqual({
    'a.yaml': 'a',
  });

  await cluster.patch(user, { spec: copying('@src/**') });
  await cluster.untilFailed(user, 'AccessDenied');
  const stored = await cluster.untilReady(fleet);
  expect((await fetch(artifactOf(stored).url)).status).toBe(403);
  const forged = manifest('source.toolkit.fluxcd.io/v1', 'ExternalArtifact', 'forged', { spec: {} }, meta);
  await cluster.apply(forged);
  await cluster.patch(forged, { status: { artifact: artifactOf(stored) } }, { subresource: 'status' });
  await cluster.patch(user, {
    spec: { sources: [{ alias: 'src', kind: 'ExternalArtifact', name: 'forged' }] },
  });
  await cluster.untilFailed(user, 'ArtifactFailed', /is not a URL of an artifact in/);

  await platform.daemon.restart('SIGKILL');
  expect(artifactOf(await cluster.reconcile(fleet))).toEqual(artifactOf(stored));
});
