import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestProject } from 'vitest/node';
import { type ClusterAddress, startCluster } from '../../lab/cluster.ts';
import { fairleadCrds, installCrds } from '../../lab/controller.ts';
import { startGitea } from '../../lab/gitea.ts';
import { KubeClient } from '../../lab/kube-client.ts';
import type { LabAddress } from '../../lab/lab.ts';
import { ensureTools, projectRoot } from '../../lab/tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** Answers `/cluster` and `/gitea` with that part's address. */
    labDirectory: string;
  }
}

/** Each part of the lab starts when a test first asks for it, so tests of pure logic never wait for one. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  ensureTools();
  execFileSync('npm', ['run', '--silent', 'build'], { cwd: projectRoot, stdio: 'inherit' });

  const given = await givenLab();
  const started: { stop(): Promise<void> }[] = [];
  const own = async <A>(starting: Promise<{ address: A; stop(): Promise<void> }>) => {
    const part = await starting;
    started.push(part);
    return part.address;
  };
  const parts: Record<string, () => Promise<object>> = {
    '/cluster': async () => withCrds(given?.cluster ?? (await own(startCluster()))),
    '/gitea': async () => given?.gitea ?? own(startGitea()),
  };

  const answers = new Map<string, Promise<object> | undefined>();
  const directory = createServer(({ url = '' }, response) => {
    if (!answers.has(url)) answers.set(url, parts[url]?.());
    Promise.resolve(answers.get(url)).then(
      (address) => response.end(JSON.stringify(address)),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(directory.listen(0, '127.0.0.1'), 'listening');
  project.provide('labDirectory', `http://127.0.0.1:${(directory.address() as AddressInfo).port}`);

  return async () => {
    directory.close();
    await Promise.allSettled(answers.values());
    await Promise.all(started.map((part) => part.stop()));
  };
}

async function givenLab(): Promise<LabAddress | undefined> {
  const file = process.env.FAIRLEAD_LAB;
  return file ? JSON.parse(await readFile(file, 'utf8')) : undefined;
}

async function withCrds(cluster: ClusterAddress): Promise<ClusterAddress> {
  const kube = new KubeClient(cluster);
  await installCrds(kube, await fairleadCrds());
  kube.close();
  return cluster;
}
