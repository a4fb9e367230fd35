import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Daemon } from '../../lab/daemon.ts';
import { projectRoot } from '../../lab/tools.ts';
import { expect, runCommand, test } from '../support/index.ts';

test('npm start plays its story, its suggestions work, and kill -9 leaves nothing behind', async ({
  folder,
}) => {
  const temporary = join(folder, 'tmp');
  await mkdir(temporary);
  const start: Daemon = new Daemon({
    program: process.execPath,
    args: ['--import', 'tsx', 'lab/start.ts'],
    cwd: projectRoot,
    env: { TMPDIR: temporary },
    logFile: join(folder, 'output'),
    isReady: async () => start.log().includes('--watch'),
  });
  onTestFinished(async () => void (await start.stop()));
  await start.start();

  const output = start.log();
  expect(output).toMatch(/Registry +v3\.4\.0, v3\.5\.0, v4\.0\.0\n/);
  expect(output).toMatch(
    /File +monitoring\/kustomization\.yaml\n +- +newTag: v3\.4\.0 .*\n +\+ +newTag: v3\.5\.0 .*\n\n/,
  );
  expect(output).toMatch(/Running +registry\.example\.com\/prometheus:v3\.5\.0\n/);
  const page = /Page +(\S+)/.exec(output)?.[1] ?? '';
  expect(page).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=/);
  expect(await (await fetch(page)).text()).toMatch('<title>Fairlead</title>');

  const suggested = output.match(/^ +(?:export|crane) .*/gm)?.join('\n');
  const arrival =
    '--for=jsonpath={.spec.template.spec.containers[0].image}=registry.example.com/prometheus:v3.6.0';
  const wait = `kubectl -n monitoring wait deployment/prometheus --timeout=90s '${arrival}'`;
  expect(await runCommand('sh', ['-ec', `${suggested}\n${wait}`], { env: { HOME: folder } })).toMatch(
    'condition met',
  );

  const servers = await childrenOf(start.pid);
  expect(servers.length).toBeGreaterThanOrEqual(5);
  await start.stop('SIGKILL');
  await expect
    .poll(async () => (await processes()).filter(({ group }) => servers.includes(group)))
    .toEqual([]);
  await expect
    .poll(async () => (await readdir(temporary)).filter((name) => name.startsWith('fairlead-')))
    .toEqual([]);
});

async function childrenOf(pid: number | undefined): Promise<number[]> {
  return (await processes()).filter(({ parent }) => parent === pid).map(({ group }) => group);
}

/** Zombies are left out: in a container, nothing may be there to collect them. */
async function processes(): Promise<{ parent: number; group: number }[]> {
  const table = await runCommand('ps', ['-A', '-o', 'ppid=', '-o', 'pgid=', '-o', 'stat=']);
  return [...table.matchAll(/(\d+) +(\d+) +[^Z ]/g)].map(([, parent, group]) => ({
    parent: Number(parent),
    group: Number(group),
  }));
}
