import type { Controller } from '../../lab/controller.ts';
import { silentLogger } from '../../src/base/log.ts';
import { checkLiveLockdown } from '../../src/cli/run/flux-lockdown.ts';
import { tenancySettings } from '../../src/runtime/access/settings.ts';
import { connectThroughProxy } from '../clients/kube/connect.ts';
import { expect, gitRepository, labTest } from '../support/index.ts';

const test = labTest({ controller: false });

const logLinesOf = ({ daemon }: Controller) =>
  daemon
    .log()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('missing programs are named at the start and at first use', async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  const controller = await startController({ env: { PATH: folder } });
  const messages = logLinesOf(controller);
  for (const program of ['git', 'kustomize', 'helm', 'sops'])
    expect(messages).toContainEqual(
      expect.objectContaining({
        level: 'warn',
        msg: expect.stringMatching(`program ${program} was not found. Install .*https://`),
      }),
    );

  const source = gitRepository('shop', git.url);
  await cluster.apply(source);
  expect(await cluster.untilFailed(source)).toMatch(/git was not found. Install Git/);
});

test('an instance for Argo CD alone names the programs that render', async ({ folder, startController }) => {
  const controller = await startController({ args: ['--controllers=argocd'], env: { PATH: folder } });
  const missing = logLinesOf(controller).flatMap(
    ({ msg }) => /program (\w+) was not found/.exec(msg)?.[1] ?? [],
  );
  expect(missing).toEqual(['git', 'helm', 'kustomize']);
});

test("Flux's tuning flags are accepted, and listed in the log", async ({ startController }) => {
  const args = ['--log-encoding=json', '--requeue-dependency=5s', '--feature-gates=OOMWatch=true'];
  const messages = logLinesOf(await startController({ args }));
  expect(messages.find(({ flags }) => flags)?.flags).toEqual([
    '--log-encoding',
    '--requeue-dependency',
    '--feature-gates=OOMWatch',
  ]);
});

test('an outage that stops the start says which request it met', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  faults.inject({ status: 500 });
  await expect(checkLiveLockdown(kube, tenancySettings({}), silentLogger)).rejects.toThrow(
    /Flux's Deployments.*answered 500/,
  );
});
