import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { fairleadBin } from '../../lab/controller.ts';
import { kinds } from '../../src/api/kinds.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { type Cluster, fairlead, manifest, roleBinding, toYaml } from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';

/** Runs a command line, given as one text, as some user. The test's namespace reads as NS in what it prints. */
export type User = (
  line: string,
  options?: { cwd?: string },
) => Promise<{ code: number; stdout: string; stderr: string }>;

export function userWith(kubeconfig: string, cluster: Cluster, ...more: string[]): User {
  return async (line, options) => {
    const args = line.replaceAll('NS', cluster.namespace).split(' ');
    const given = args.includes('-n') ? [] : more;
    const result = await fairlead([...args, ...given], { ...options, env: { KUBECONFIG: kubeconfig } });
    // Whether there are lines of progress depends on how busy the machine is.
    const news = result.stderr.replace(/^◌ .*\n/gm, '');
    const plain = (text: string) => text.replaceAll(cluster.namespace, 'NS');
    return { code: result.code, stdout: plain(result.stdout), stderr: plain(news) };
  };
}

/** An administrator, and a tenant who has every right in the test's namespace and none elsewhere. */
export async function users(cluster: Cluster): Promise<{ admin: User; tenant: User }> {
  const apiGroups = [...new Set(kinds.map(({ group }) => group)), 'argoproj.io', '', 'apps', 'batch'];
  const rules = [{ apiGroups, resources: ['*'], verbs: ['*'] }];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'Role', name: 'tenant' },
    subjects: ['tenant', 'default'].map((name) => ({ kind: 'ServiceAccount', name })),
  };
  await cluster.apply(
    manifest(`${RBAC}/v1`, 'Role', 'tenant', { rules }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'tenant', binding),
  );
  return {
    admin: userWith(cluster.kubeconfig, cluster, '-n', cluster.namespace),
    tenant: userWith(await cluster.kubeconfigFor('tenant'), cluster),
  };
}

/** May read Fairlead's kinds, and `only` those core resources or else what the `view` role may, which leaves out Secrets. */
export async function viewer(cluster: Cluster, only?: string[]): Promise<User> {
  const verbs = ['get', 'list', 'watch'];
  const rules = [
    { apiGroups: [...new Set(kinds.map(({ group }) => group))], resources: ['*'], verbs },
    ...(only ? [{ apiGroups: [''], resources: only, verbs }] : []),
  ];
  const binding = {
    roleRef: { apiGroup: RBAC, kind: 'Role', name: 'viewer' },
    subjects: [{ kind: 'ServiceAccount', name: 'viewer' }],
  };
  await cluster.apply(
    ...(only ? [] : [roleBinding({ name: 'viewer' }, 'view')]),
    manifest(`${RBAC}/v1`, 'Role', 'viewer', { rules }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'viewer', binding),
  );
  return userWith(await cluster.kubeconfigFor('viewer'), cluster);
}

export function watching(KUBECONFIG: string, ...args: string[]) {
  const child = spawn(process.execPath, [fairleadBin, 'get', '--watch', '--json', ...args], {
    env: { KUBECONFIG },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (text) => {
      output[name] += text;
    });
  }
  const lines = (): unknown[] =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { child, output, lines, closed: once(child, 'close') };
}

/** Rows of a table, with the padding between cells made one bar. */
export function rows(text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().replace(/ {2,}/g, ' | '));
}

export async function writeFiles(
  root: string,
  files: Record<string, string | Buffer | KubeObject | KubeObject[]>,
): Promise<void> {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(
      join(root, path),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : toYaml(...[content].flat()),
    );
  }
}
