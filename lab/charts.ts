/** Builds small test charts, and serves them from a registry or a chart repository. */
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { sha256 } from '../src/base/digest.ts';
import { packTarGz } from '../src/engine/artifacts/archive.ts';
import { MemoryTree, memoryFile } from '../src/engine/artifacts/memory-tree.ts';
import { freePort } from './daemon.ts';
import { basicAuth, type Credentials } from './gitea.ts';
import { toYaml } from './manifests.ts';
import type { Registry } from './registry.ts';

export interface LabChart {
  name: string;
  version: string;
  /** More fields of Chart.yaml. */
  metadata?: object;
  /** Fields that replace those of its entry in a ChartServer's index. */
  listed?: object;
  /** By path. Objects are written as YAML, and arrays as several YAML documents. */
  files: Readonly<Record<string, string | Uint8Array | object>>;
}

/** The chart's files under `folder`, as for a push to Git. */
export function chartFiles({ name, version, metadata, files }: LabChart, folder = name) {
  const all = { 'Chart.yaml': { apiVersion: 'v2', name, version, ...metadata }, ...files };
  const entries = Object.entries(all).map(([path, content]: [string, string | object]) => {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    return [`${folder}/${path}`, Buffer.from(isRaw ? content : toYaml(...[content].flat()))] as const;
  });
  return Object.fromEntries(entries);
}

export function chartArchive(chart: LabChart): Promise<Buffer> {
  return archiveOf(chartFiles(chart));
}

/** A `.tar.gz` of these files, by path. */
export function archiveOf(files: Readonly<Record<string, string | Uint8Array>>): Promise<Buffer> {
  const snapshot = new MemoryTree();
  for (const [path, content] of Object.entries(files))
    snapshot.addFile(path, memoryFile(Buffer.from(content)));
  return packTarGz(snapshot, new AbortController().signal);
}

/** As `helm push` does. Returns the digest. */
export async function pushChart(registry: Registry, chart: LabChart, tag?: string): Promise<string> {
  const { name, version } = chart;
  return registry.pushArtifact(name, tag ?? version.replace('+', '_'), {
    config: {
      mediaType: 'application/vnd.cncf.helm.config.v1+json',
      content: JSON.stringify({ name, version }),
    },
    layers: [
      {
        mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
        content: await chartArchive(chart),
      },
    ],
  });
}

/** A stand-in for a chart repository: a web server with an index that lists versions as they were published. */
export class ChartServer {
  readonly url: string;
  /** The path and response status of each request. */
  readonly requests: string[] = [];
  /** What it serves, by path. */
  readonly files = new Map<string, Buffer>();
  readonly #entries: Record<string, object[]> = {};
  readonly #server: Server;

  /** With `credentials` it refuses every request that lacks them. */
  static async start(credentials?: Credentials): Promise<ChartServer> {
    const port = await freePort();
    const server = new ChartServer(port, credentials);
    await server.publish();
    await once(server.#server.listen(port, '127.0.0.1'), 'listening');
    return server;
  }

  private constructor(port: number, credentials: Credentials | undefined) {
    this.url = `http://127.0.0.1:${port}`;
    this.#server = createServer(({ url = '', headers }, response) => {
      const content = this.files.get(url);
      const etag = `"${sha256(content ?? '')}"`;
      const admitted = !credentials || headers.authorization === basicAuth(credentials);
      const status = admitted ? (content ? (headers['if-none-match'] === etag ? 304 : 200) : 404) : 401;
      this.requests.push(`${url} ${status}`);
      response.writeHead(status, { etag }).end(status === 200 ? content : undefined);
    });
  }

  async publish(...charts: readonly LabChart[]): Promise<void> {
    for (const chart of charts) {
      const { name, version } = chart;
      const [file, archive] = [`${name}-${version}.tgz`, await chartArchive(chart)];
      this.files.set(`/${file}`, archive);
      this.#entries[name] = [
        ...(this.#entries[name] ?? []),
        { name, version, digest: sha256(archive), urls: [file], ...chart.listed },
      ];
    }
    this.files.set('/index.yaml', Buffer.from(toYaml({ apiVersion: 'v1', entries: this.#entries })));
  }

  async stop(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }
}
