/** Recorded objects name only these hosts. `--mirror` points them at the lab, so no address is ever rewritten. */
import { ChartServer } from '../../lab/charts.ts';
import { FaultProxy } from '../../lab/fault-proxy.ts';
import { toYaml } from '../../lab/manifests.ts';
import type { Registry } from '../../lab/registry.ts';
import type { Repository } from '../../lab/repository.ts';
import { sha256 } from '../../src/base/digest.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { secret } from '../support/builders.ts';

export const GIT_URL = 'https://git.test/fleet.git';
export const REGISTRY = 'registry.test';
export const CHARTS_URL = 'https://charts.test';
export const CHAT_URL = 'https://chat.test';

/** Kept as bytes, since their digests are in the statuses and gzip's output depends on its version. */
export interface Archives {
  chart: Buffer;
  policies: Buffer;
}

export interface Remotes {
  /** The flags of `fairlead run`, which are the same before and after the upgrade. */
  args: string[];
  /** Each lab has a password of its own, so these are not recorded. */
  gitSecrets: KubeObject[];
  /** Receives the Alert's notifications. */
  chat: FaultProxy;
  stop(): Promise<void>;
}

export async function startRemotes(
  git: Repository,
  registry: Registry,
  archives: Archives,
): Promise<Remotes> {
  await registry.push('web', ['1.0.0', '1.1.0'], { created: new Date(0) });
  await registry.pushArtifact('policies', '1.0.0', {
    config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
    layers: [{ mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip', content: archives.policies }],
  });

  const charts = await ChartServer.start();
  const cache = [{ name: 'cache', version: '1.0.0', digest: sha256(archives.chart), urls: ['cache.tgz'] }];
  charts.files.set('/cache.tgz', archives.chart);
  charts.files.set('/index.yaml', Buffer.from(toYaml({ apiVersion: 'v1', entries: { cache } })));
  const chat = await FaultProxy.start(charts.url);
  chat.inject({ status: 200 });

  const mirrors = {
    [GIT_URL]: git.url,
    [REGISTRY]: registry.prefix,
    [CHARTS_URL]: charts.url,
    [CHAT_URL]: chat.url,
  };
  return {
    args: [
      ...Object.entries(mirrors).map(([from, to]) => `--mirror=${from}=${to}`),
      '--no-cross-namespace-refs',
      '--admin-namespaces=flux-system',
      '--storage-adv-addr=fairlead.test',
      '--git-commit-email=image-updater@shop.test',
    ],
    gitSecrets: ['flux-system', 'argocd'].map((namespace) => secret('git', git.credentials, { namespace })),
    chat,
    async stop() {
      await Promise.all([charts.stop(), chat.stop()]);
    },
  };
}
