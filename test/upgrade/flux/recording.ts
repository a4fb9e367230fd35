/** The cluster that the real Flux built from `fleet.ts`. test/peers/live/takeover.test.ts writes it under `RECORD`. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { ChartServer } from '../../../lab/charts.ts';
import { parseManifests, toYaml } from '../../../lab/manifests.ts';
import { sha256 } from '../../../src/base/digest.ts';
import { textAt } from '../../../src/base/json.ts';
import { WebhookSink } from '../../peers/harness/webhook-sink.ts';
import type { Cluster, Git, TestRegistry } from '../../support/index.ts';
import { compactYaml, forRestore, restoreObjects, storedObjects } from '../recording.ts';
import { type Addresses, chart, SHOP, SYSTEM } from './fleet.ts';

const FOLDER = fileURLToPath(new URL('recording', import.meta.url));
/** A closed port stands for Flux's controllers, scaled to zero. */
const DEAD_ADDRESS = 'http://127.0.0.1:1';

interface Lab {
  cluster: Cluster;
  git: Git;
  registry: TestRegistry;
}

export interface Remotes {
  addresses: Addresses;
  /** The chart, whose digest is in the statuses. */
  archive: Buffer;
  /** What the Alert has sent. */
  alerts(): Array<{ severity: string; message: string; involvedObject: { kind: string; name: string } }>;
}

/** They end with the test. */
export async function startRemotes({ git, registry }: Lab, archive: Buffer): Promise<Remotes> {
  const { name, version } = chart;
  await registry.pushArtifact(name, version, {
    config: { mediaType: 'application/vnd.cncf.helm.config.v1+json', content: '{}' },
    layers: [{ mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', content: archive }],
  });
  const [charts, sink] = await Promise.all([ChartServer.start(), WebhookSink.start()]);
  onTestFinished(async () => {
    sink.stop();
    await charts.stop();
  });
  const entries = {
    [name]: [{ apiVersion: 'v2', name, version, digest: sha256(archive), urls: ['web.tgz'] }],
  };
  charts.files.set('/web.tgz', archive);
  charts.files.set('/index.yaml', Buffer.from(toYaml({ apiVersion: 'v1', entries })));
  return {
    addresses: { git: git.url, charts: charts.url, registry: registry.prefix, hook: sink.urlFor(SHOP) },
    archive,
    alerts: () => sink.deliveriesTo(SHOP).map(({ body }) => JSON.parse(body)),
  };
}

export async function recordCluster(
  { cluster, git }: Lab,
  remotes: Remotes,
  versions: string,
): Promise<void> {
  const objects = (await storedObjects(cluster.kube)).filter(
    ({ apiVersion, kind, metadata: { name, namespace = name } }) =>
      namespace === SHOP ||
      (namespace === SYSTEM &&
        (apiVersion.includes('.fluxcd.io/') || kind === 'Namespace' || name === 'addresses')),
  );
  let text = objects.map(forRestore).map(compactYaml).join('---\n');
  for (const url of objects.map((object) => textAt(object, 'status', 'artifact', 'url')).filter(Boolean))
    text = text.replaceAll(`${new URL(url).origin}/`, `${DEAD_ADDRESS}/`);
  for (const [name, address] of Object.entries(remotes.addresses))
    text = text.replaceAll(address, `<${name}>`);
  await mkdir(FOLDER, { recursive: true });
  await writeFile(join(FOLDER, 'objects.yaml'), `# Built by ${versions}\n${text}`);
  await writeFile(join(FOLDER, 'fleet.fast-export'), await git.git(['fast-export', 'main']));
  await writeFile(join(FOLDER, 'web.tgz'), remotes.archive);
}

/** Puts the cluster and its remotes in the state in which Flux left them. */
export async function restoreCluster(lab: Lab): Promise<Remotes> {
  const { cluster, git } = lab;
  const read = (name: string) => readFile(join(FOLDER, name));
  const remotes = await startRemotes(lab, await read('web.tgz'));
  await git.git(['fast-import', '--quiet'], await read('fleet.fast-export'));
  let text = String(await read('objects.yaml'));
  for (const [name, address] of Object.entries(remotes.addresses))
    text = text.replaceAll(`<${name}>`, address);
  await restoreObjects(cluster, parseManifests(text));
  return remotes;
}
