import { chmod, copyFile, cp, mkdir, readFile, realpath, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Daemon, freePort, respondsOk } from '../../lab/daemon.ts';
import { projectRoot } from '../../lab/tools.ts';
import { requireTool } from '../../src/clients/exec/tools.ts';
import { playMainJob } from '../main-job.ts';
import { expect, labTest } from '../support/index.ts';
import { longCommand } from './support.ts';

const AUTHORITIES = '/etc/ssl/certs/ca-certificates.crt';

const test = labTest({ controller: false });

/** A Debian from debootstrap, with this machine's Node, npm, micromamba and certificate authorities. */
async function makeBase(root: string): Promise<void> {
  const kept = process.env.FAIRLEAD_DEBIAN_ROOT;
  if (kept) await longCommand('cp', ['-a', kept, root]);
  else await longCommand('debootstrap', ['--variant=minbase', 'bookworm', root]);
  const npm = dirname(dirname(await realpath(requireTool('npm'))));
  await cp(npm, join(root, 'usr/local/lib/npm'), { recursive: true, verbatimSymlinks: true });
  await symlink('../lib/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'));
  await copyFile(process.execPath, join(root, 'usr/local/bin/node'));
  await copyFile(requireTool('micromamba'), join(root, 'usr/local/bin/micromamba'));
  await cp(AUTHORITIES, join(root, AUTHORITIES), { dereference: true });
}

test('the image holds the pinned programs, and does the main job as a user who can write only to its volumes', {
  timeout: 45 * 60_000,
}, async ({ cluster, git, registry, folder }) => {
  const storage = ['--storage-driver=vfs', `--root=${folder}/images`, `--runroot=${folder}/run`];
  const buildah = (...args: string[]) => longCommand('buildah', [...storage, ...args]);
  const build = (...args: string[]) => buildah('bud', '--isolation=chroot', '--pull-never', ...args);
  await makeBase(join(folder, 'base'));
  await build('--tag=base', `--file=${projectRoot}/deploy/test-base.Dockerfile`, join(folder, 'base'));
  await build(
    '--tag=fairlead',
    '--build-arg=BASE=localhost/base',
    '--build-arg=TOOLS_BASE=localhost/base',
    projectRoot,
  );
  const container = (await buildah('from', '--pull-never', 'localhost/fairlead')).trim();
  const shell = (script: string) => buildah('run', '--isolation=chroot', container, 'sh', '-c', script);

  expect(await shell('id -u')).toBe('65532\n');
  const writable = await shell('find / -xdev \\( -type d -o -type f \\) -writable 2>/dev/null || true');
  expect(
    writable
      .split('\n')
      .filter((path) => !/^$|^\/(?:dev|proc|sys|run\/lock|var\/tmp)\b/.test(path))
      .sort(),
  ).toEqual(['/data', '/tmp']);
  const pins = await readFile(join(projectRoot, 'environment.yml'), 'utf8');
  const versions = {
    kustomize: 'kustomize version',
    'kubernetes-helm': 'helm version',
    'go-sops': 'sops --version --disable-version-check',
  };
  for (const [name, script] of Object.entries(versions))
    expect(await shell(script)).toContain(new RegExp(`${name}=(.+)`).exec(pins)?.[1]);

  const access = join(folder, 'access');
  await mkdir(access, { mode: 0o755 });
  await copyFile(cluster.kubeconfig, join(access, 'kubeconfig'));
  await chmod(join(access, 'kubeconfig'), 0o644);
  const { Entrypoint } = JSON.parse(await buildah('inspect', '--type=image', 'localhost/fairlead')).OCIv1
    .config;
  const health = `127.0.0.1:${await freePort()}`;
  const daemon = new Daemon({
    program: 'buildah',
    args: [
      ...[...storage, 'run', '--isolation=chroot', `--volume=${access}:/access:ro`, container],
      ...['sh', '-c', 'echo "pid $$"; exec "$@"', 'sh', ...Entrypoint],
      ...['run', '--kubeconfig=/access/kubeconfig', '--storage-path=/data', `--health-addr=${health}`],
      ...['metrics', 'storage', 'receiver'].map((name) => `--${name}-addr=127.0.0.1:0`),
      `--watch-namespaces=${cluster.namespace},${cluster.namespace}-*`,
    ],
    logFile: join(folder, 'controller.log'),
    isReady: () => respondsOk(`http://${health}/readyz`),
  });
  onTestFinished(async () => void (await daemon.stop()));
  await daemon.start();
  const pid = Number(/^pid (\d+)$/m.exec(daemon.log())?.[1]);
  try {
    await playMainJob({ cluster, git, registry }, 'SSH');
  } finally {
    // The controller would outlive buildah. A chroot shares our process ids, so it is ended through its own init.
    process.kill(pid, 'SIGTERM');
    await expect.poll(() => respondsOk(`http://${health}/healthz`).catch(() => false)).toBe(false);
  }
});
