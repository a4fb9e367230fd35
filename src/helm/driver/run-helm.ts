import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { withAbort } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { withScratch } from '../../base/scratch.ts';
import { type Chart, packChart } from '../../charts/chart.ts';
import type { Values } from '../../charts/values.ts';
import { ExitError, type RunOptions, run } from '../../exec/run.ts';
import { requireTool } from '../../exec/tools.ts';
import { OFFLINE_ENV } from '../../render/offline.ts';
import { jsonContent } from '../../render/stage.ts';
import { parseManifest, writeManifest } from '../manifest.ts';

const MOST_MANIFEST_MIB = 64;
/** For a template that never ends. The deadline of the whole command has to allow for waits. */
const RENDER_TIMEOUT_MS = 120_000;

/** What `install`, `upgrade` and `template` take. */
export interface Rendering {
  chart: Chart;
  values: Values;
  /** Gets the objects and hooks before Helm stores or applies any. If it throws, so does the command. */
  postRender(objects: KubeObject[]): Promise<KubeObject[]>;
}

export interface HelmCommand extends Pick<RunOptions, 'signal' | 'timeoutMs' | 'pool'> {
  verb: string;
  /** The release's name, and for a rollback the revision. */
  operands: readonly string[];
  namespace: string;
  flags: readonly string[];
  rendering?: Rendering;
  /** The API server's URL, with its password. */
  server?: string;
}

/** Rejects with Helm's own error, unless the post-renderer failed first. */
export function runHelm(command: HelmCommand): Promise<void> {
  const { verb, operands, namespace, flags, rendering, timeoutMs = 2 * RENDER_TIMEOUT_MS, pool } = command;
  return withAbort(command.signal, (signal, abort) =>
    withScratch('helm', async (home) => {
      const relay = rendering && new Relay(rendering.postRender, abort);
      if (rendering) await stage(home, rendering.chart, signal);
      const inputs = rendering
        ? ['--values=-', '--post-renderer=relay', '--', ...operands, './chart.tgz']
        : ['--', ...operands];
      try {
        await run('helm', [verb, `--namespace=${namespace}`, ...flags, ...inputs], {
          signal,
          timeoutMs,
          timedBySpec: command.timeoutMs !== undefined,
          pool,
          cwd: home,
          env: environment(home, command.server),
          stdin: rendering && (await jsonContent([rendering.values]).read()),
          onChannel: relay?.serve,
        });
      } catch (error) {
        throw relay?.failure ?? (error instanceof ExitError ? new Error(errorIn(error)) : error);
      }
    }),
  );
}

function environment(home: string, server: string | undefined) {
  return {
    ...OFFLINE_ENV,
    HOME: home,
    HELM_PLUGINS: home,
    HELM_KUBEAPISERVER: server,
    // No folder can be made here, so Helm keeps no cache that the next run would never read.
    KUBECACHEDIR: '/dev/null',
    // The API server throttles; Helm's client would add pauses of its own.
    HELM_QPS: '-1',
    // Most runs end before a collection would pay.
    GOGC: '400',
    GOMEMLIMIT: '512MiB',
  };
}

/** The post-renderer only copies bytes to us and back: one that starts Node would cost as much as Helm itself. */
async function stage(home: string, chart: Chart, signal: AbortSignal): Promise<void> {
  const cat = `'${requireTool('cat').replaceAll("'", String.raw`'\''`)}'`;
  const script = String.raw`${cat} >&3 && printf '\0' >&3 && exec ${cat} <&3`;
  const plugin = {
    apiVersion: 'v1',
    type: 'postrenderer/v1',
    name: 'relay',
    version: '1.0.0',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: '/bin/sh', args: ['-c', script] }] },
  };
  await mkdir(join(home, 'relay'));
  await writeFile(join(home, 'relay', 'plugin.yaml'), JSON.stringify(plugin));
  await writeFile(join(home, 'chart.tgz'), await packChart(chart, signal));
}

/** Our end of the post-renderer. A NUL, which YAML can't hold, ends what Helm sends. */
class Relay {
  failure: unknown;
  readonly #postRender: Rendering['postRender'];
  readonly #abort: (why: Error) => void;

  constructor(postRender: Rendering['postRender'], abort: (why: Error) => void) {
    this.#abort = abort;
    this.#postRender = postRender;
  }

  readonly serve = (channel: Duplex): void => {
    const chunks: Buffer[] = [];
    let size = 0;
    const timer = setTimeout(
      () => this.#abort(overLimit(`takes over ${RENDER_TIMEOUT_MS / 1000}s to render`)),
      RENDER_TIMEOUT_MS,
    );
    for (const event of ['data', 'close']) channel.once(event, () => clearTimeout(timer));
    channel.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MOST_MANIFEST_MIB * 2 ** 20) chunks.push(chunk);
      if (chunk.at(-1) === 0)
        void this.#answer(Buffer.concat(chunks.splice(0)), size).then((reply) => channel.end(reply));
    });
  };

  /** An empty answer makes Helm fail before it changes anything. */
  async #answer(rendered: Buffer, size: number): Promise<string> {
    try {
      if (size > rendered.length) throw overLimit(`renders more than ${MOST_MANIFEST_MIB} MiB`);
      return await writeManifest(
        await this.#postRender(await parseManifest(rendered.toString('utf8', 0, size - 1))),
      );
    } catch (error) {
      this.failure = error;
      return '';
    }
  }
}

function overLimit(problem: string): Failure {
  return new Failure('LimitExceeded', `the chart ${problem}`, { fix: 'Look for a loop in its templates' });
}

/** Without the log lines before it, which may show values. */
function errorIn({ stderr, code }: ExitError): string {
  const [, message] = /^Error: (?:(?:INSTALLATION|UPGRADE) FAILED: )?(.*)/ms.exec(stderr) ?? [];
  return message?.replace(/\s*Use --debug flag.*/s, '').trim() || `helm exited with code ${code}`;
}
