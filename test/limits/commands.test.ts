/** The built command line. Where a test is about a deadline, that one passes at once. */

import { join } from 'node:path';
import { instanceLabels } from '../../src/cli/install/instance.ts';
import { serve } from '../clients/http/serve.ts';
import * as yaml from '../inspect/fleet.ts';
import { fairlead } from '../support/cli.ts';
import { configMap, deployment, expect, gitRepository, kustomization, labTest } from '../support/index.ts';
import { expiringAtOnce, times } from './support.ts';

const test = labTest({ controller: false });

const failure = (text: RegExp) => ({ code: 1, stderr: expect.stringMatching(text) });

const declare = (name: string, path: string, ...more: string[]) =>
  yaml.kustomization(`flux-system/${name}`, `path: ${path}`, yaml.OWN_SOURCE, ...yaml.ROUTINE, ...more);

const SYNC = 'clusters/prod/flux-system/gotk-sync.yaml';
const fleetOf = (kustomizations: string[], files: yaml.Files = {}) =>
  yaml.checkoutOf({
    [SYNC]: yaml.fleet[SYNC],
    'clusters/prod/all.yaml': kustomizations.join('---\n'),
    ...files,
  });

/** Many Kustomizations from small builds: as one, they would take kustomize minutes. */
function teamsOf(teams: number, appsEach: number, others: string[] = []) {
  const apps = times(appsEach, (n) =>
    declare(`a${n}-\${team}`, 'absent').replace(/name: (a\S+),/, 'name: "$1",'),
  );
  const owners = times(teams, (n) => declare(`t${n}`, 'team', `postBuild: {substitute: {team: t${n}}}`));
  return fleetOf([...owners, ...others], { 'team/apps.yaml': apps.join('---\n') });
}

test.for(['check', 'update'])(
  '%s refuses over 20,000 Kustomizations from one entry point',
  async (command) => {
    // With the root, that is 20,001.
    const folder = await teamsOf(100, 199);
    const { code, stdout, stderr } = await fairlead([command, folder]);
    expect(code).toBe(1);
    expect((stdout + stderr).slice(0, 2000)).toMatch(/leads to over 20000 Kustomizations.*--path/s);
  },
);

test.for([
  [2000, /a0-t0: .*absent/],
  [2001, /--recursive leads to more than 2000 builds.*leave out --recursive/s],
] as const)('--recursive with %i builds ends in %s', async ([builds, ending]) => {
  // With the root, 37 teams of 53 make 1,999 builds. The first team's first fails, which shows that they were begun.
  const extras = times(builds - 1999, (n) => declare(`extra${n}`, 'clusters/prod/flux-system'));
  const folder = await teamsOf(37, 53, extras);
  const args = ['build', 'ks', 'flux-system', '--recursive', '--dry-run', '--file', join(folder, SYNC)];
  expect(await fairlead(args, { cwd: folder })).toMatchObject(failure(ending));
});

test('build gives a request a minute, which no spec.timeout changes', async () => {
  const { url } = await serve(() => {});
  const folder = await fleetOf([], { 'clusters/prod/kustomization.yaml': `resources: [${url}/a.yaml]` });
  const args = ['build', 'ks', 'flux-system', '--dry-run', '--file', join(folder, SYNC)];
  expect(await fairlead(args, { cwd: folder, env: expiringAtOnce(60_000) })).toMatchObject(
    failure(/within 60s.*reachable from here\s*$/s),
  );
});

test('trace gives a request 20 seconds, and still prints the rest', async ({ cluster }) => {
  const { url } = await serve(() => {});
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': 'shop',
    'kustomize.toolkit.fluxcd.io/namespace': cluster.namespace,
  };
  await cluster.apply(
    gitRepository('shop', `${url}/repo`),
    kustomization('shop'),
    configMap('cart', {}, { labels }),
  );
  const args = ['trace', 'configmap', 'cart', '-n', cluster.namespace, '--kubeconfig', cluster.kubeconfig];
  const { stdout, stderr } = await fairlead(args, { env: expiringAtOnce(20_000) });
  expect(stdout).toContain('Kustomization');
  expect(stdout + stderr).toMatch(/within\s+20s/);
  expect(stdout + stderr).not.toContain('spec.timeout');
});

test('a command gives up after 5 minutes', async ({ cluster, proxy }) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  api.inject('hang');
  const args = ['get', 'ks', '--kubeconfig', await cluster.kubeconfigThrough(api)];
  expect(await fairlead(args, { env: expiringAtOnce(300_000) })).toMatchObject(
    failure(/after 5m0s.*Raise --timeout/s),
  );
});

test('install waits 3 minutes for a kind to be served', async ({ cluster, proxy }) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  // No write reaches the cluster, which other tests share.
  api.inject({ status: 201, body: '{}' }, { when: /^(?:PATCH|DELETE) / });
  api.inject({ status: 404 }, { when: /^GET .*customresourcedefinitions\// });
  api.inject({ status: 404 }, { when: /^GET \/apis\/source.toolkit.fluxcd.io\/v1(?:\?|$)/ });
  const kubeconfig = await cluster.kubeconfigThrough(api);
  const args = ['install', '--image=fairlead', '--force', `--url=${api.url}/fleet`, '-n', cluster.namespace];
  expect(
    await fairlead([...args, '--kubeconfig', kubeconfig], { env: expiringAtOnce(180_000) }),
  ).toMatchObject(
    failure(/after 3 minutes of waiting until the cluster serves gitrepositories.*status of that CRD/s),
  );
});

test('uninstall waits 3 minutes for the controller to go', async ({ cluster }) => {
  const labels = instanceLabels({ name: 'fairlead', namespace: cluster.namespace });
  await cluster.apply(
    deployment('fairlead', 'fairlead', { replicas: 0 }, { labels, finalizers: ['lab.test/stuck'] }),
  );
  const args = ['uninstall', '-n', cluster.namespace, '--kubeconfig', cluster.kubeconfig];
  expect(await fairlead(args, { env: expiringAtOnce(180_000) })).toMatchObject(
    failure(/after 3 minutes of waiting until Deployment\S+ is gone.*finalizers/s),
  );
});

test('a diff of over 5,000 lines shows the object as replaced', async ({ cluster }) => {
  const cart = (changed: number) =>
    configMap('cart', { text: times(3000, (n) => `k${n}: ${n < changed ? 'new' : 'old'}\n`).join('') });
  await cluster.apply(cart(0), kustomization('shop', { targetNamespace: cluster.namespace }));
  const removedLines = async (changed: number) => {
    const cwd = await yaml.checkoutOf({ 'cart.yaml': JSON.stringify(cart(changed)) });
    const args = ['diff', 'ks', 'shop', '-n', cluster.namespace, '--kubeconfig', cluster.kubeconfig];
    return (await fairlead(args, { cwd })).stdout.match(/^\s*- +k\d+: old/gm)?.length;
  };
  // Each change takes two lines, and the owner's labels take three more.
  expect([await removedLines(2498), await removedLines(2499)]).toEqual([2498, 3000]);
});
