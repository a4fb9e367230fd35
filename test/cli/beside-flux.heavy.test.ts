/** The same command lines under `flux` and `fairlead`, against Fairlead's controller. */
import { join } from 'node:path';
import { chartFiles } from '../../lab/charts.ts';
import { flux } from '../../lab/flux.ts';
import {
  configMap,
  expect,
  fairlead,
  gitRepository,
  helmRelease,
  kustomization,
  parseManifests,
  secret,
  test,
  toYaml,
} from '../support/index.ts';
import { users, writeFiles } from './support.ts';

const sourceRef = { kind: 'GitRepository', name: 'fleet' };
const system = { namespace: 'flux-system' };

test("fairlead uses the context's namespace, and says why a reconcile waits, unlike flux", async ({
  cluster,
  git,
  folder,
}) => {
  await git.push({ 'app/page.yaml': configMap('page') });
  const base = kustomization('base', { sourceRef, path: './missing' });
  const app = kustomization('app', { sourceRef, path: './app', dependsOn: [{ name: 'base' }] });
  await cluster.apply(gitRepository('fleet', git.url), base, app);
  await cluster.untilFailed(base);
  await cluster.untilFailed(app, 'DependencyNotReady');
  const { tenant } = await users(cluster);

  expect((await tenant('get ks app')).stdout).toContain('app');
  const inContext = await flux(cluster.address, folder, ['get', 'ks'], cluster.namespace);
  expect(inContext.stderr).toContain('no Kustomization objects found in "flux-system" namespace');

  expect(await tenant('reconcile ks app')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('base'),
  });
  const waited = await flux(cluster.address, folder, [
    'reconcile',
    'ks',
    'app',
    '-n',
    cluster.namespace,
    '--timeout=8s',
  ]);
  expect(waited).toMatchObject({ code: 1, stderr: expect.stringMatching(/deadline/) });
});

test("build takes flux's flags, masks Secrets and renders releases", async ({ cluster, folder }) => {
  const other = kustomization('other', { path: './' }, system);
  const release = helmRelease('web', { chart: { spec: { chart: 'web', sourceRef } } }, system);
  await writeFiles(folder, {
    'app.yaml': toYaml(kustomization('app', { sourceRef, path: './app' }, system)),
    'web.yaml': toYaml(release),
    'fleet/app/login.yaml': toYaml(secret('login', { password: 'correct-horse' }, system)),
    'fleet/app/draft.yaml': toYaml(configMap('draft', {}, system)),
    'fleet/app/other.yaml': toYaml(other),
    'other/page.yaml': toYaml(configMap('page', {}, system)),
    ...chartFiles({ name: 'web', version: '1.0.0', files: { 'templates/page.yaml': configMap('rendered') } }),
  });
  const build = [
    'build',
    'ks',
    'app',
    '--dry-run',
    '--recursive',
    '--strict-substitute',
    '--ignore-paths=draft.yaml,none',
  ];
  const places = [
    `--path=${join(folder, 'fleet/app')}`,
    `--kustomization-file=${join(folder, 'app.yaml')}`,
    `--local-sources=GitRepository/flux-system/other=${join(folder, 'other')}`,
  ];
  const ours = await fairlead([...build, ...places]);
  const theirs = await flux(cluster.address, folder, [...build, ...places]);
  const namesIn = ({ stdout }: { stdout: string }) =>
    parseManifests(stdout)
      .map(({ metadata }) => metadata.name)
      .sort();
  expect(namesIn(ours), ours.stderr).toEqual(['login', 'other', 'page']);
  expect(namesIn(theirs), theirs.stderr).toEqual(namesIn(ours));
  expect([ours, theirs].map(({ stdout }) => stdout.includes(btoa('correct-horse')))).toEqual([false, true]);
  expect(await fairlead([...build, ...places, '--local-sources=other'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Kind/namespace/name=folder'),
  });

  const ofRelease = [
    'build',
    'hr',
    'web',
    '--dry-run',
    `--path=${join(folder, 'web')}`,
    `--file=${join(folder, 'web.yaml')}`,
  ];
  expect(namesIn(await fairlead(ofRelease))).toEqual(['rendered']);
  expect((await flux(cluster.address, folder, ['build', '--help'])).stdout).not.toMatch(/helmrelease/i);
});
