import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { withAbort } from '../../../../base/concurrency.ts';
import { Failure } from '../../../../base/failure.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { withScratch } from '../../../../base/scratch.ts';
import { ExitError, type RunOptions, run } from '../../../../clients/exec/run.ts';
import { requireTool } from '../../../../clients/exec/tools.ts';
import { YamlFailure } from '../../../../dialects/yaml.ts';
import { OFFLINE_ENV } from '../../kustomize/offline.ts';
import { jsonContent } from '../../kustomize/stage.ts';
import { type Chart, packChart, sizeOf } from '../charts/chart.ts';
import { parseManifest, writeManifest } from '../manifest.ts';
import type { Values } from '../values/merge.ts';
import {
  mayBeAltered,
  objectsOfDryRun,
  objectsOfTemplate,
  withEndMark,
  withWhiteSpaceOf,
} from './plain-output.ts';

const MOST_MANIFEST_MIB = 64;
/** For a template that never ends. The deadline of the whole command has to allow for waits. */
const RENDER_TIMEOUT_MS = 120_000;

/** What `install` and `upgrade` take. */
export interface Rendering {
  chart: Chart;
  values: Values;
  /** Gets the objects and hooks before Helm stores or applies any. If it throws, so does the command. */
  postRender(objects: KubeObject[]): Promise<KubeObject[]>;
}

export interface HelmCommand extends Pick<RunOptions, 'signal' | 'timeoutMs' | 'pool' | 'whileQueued'> {
  /** The namespace whose turn it runs in. */
  tenant?: string | undefined;
  verb: string;
  /** The release's name, and for a rollback the revision. */
  operands: readonly string[];
  namespace: string;
  flags: readonly string[];
  rendering?: Rendering;
  /** The API server's URL, with its password. */
  server?: string;
}

type Inputs = Pick<Rendering, 'chart' | 'values'>;

/** Rejects with Helm's own error, unless the post-renderer failed first. */
export function runHelm(command: HelmCommand): Promise<void> {
  const { rendering } = command;
  return withAbort(command.signal, async (signal, abort) => {
    if (!rendering) return void (await start({ ...command, signal }));
    const relay = new Relay(async (rewritten) => {
      const objects = await asPlainlyRendered(rewritten, { ...command, signal }, rendering).catch(
        (error: unknown) => {
          // Helm reads looser YAML than we do, and what it has rewritten is standard.
          if (error instanceof YamlFailure) return parseManifest(rewritten);
          throw error;
        },
      );
      return writeManifest(await rendering.postRender(objects));
    }, abort);
    await start({ ...command, signal }, rendering, { onChannel: relay.serve }).catch((error: unknown) => {
      throw relay.failure ?? error;
    });
  });
}

/** The objects and hooks that the chart renders with no cluster. */
export async function helmTemplate(
  command: Pick<HelmCommand, 'operands' | 'namespace' | 'flags' | 'signal' | 'tenant'>,
  { chart, values }: Inputs,
): Promise<KubeObject[]> {
  const output = await render({ ...command, verb: 'template' }, { chart: withEndMark(chart), values }, 1);
  return objectsOfTemplate(output);
}

/** Renders again, with no post-renderer, unless what Helm sent us is sure to be exact. */
async function asPlainlyRendered(
  rewritten: string,
  command: HelmCommand,
  inputs: Inputs,
): Promise<KubeObject[]> {
  if (!mayBeAltered(rewritten)) return parseManifest(rewritten);
  const { verb, operands, namespace, server, signal, tenant } = command;
  // Not in the pool of the Helm that waits for it.
  const release = { operands, namespace, signal, tenant };
  const flags = [...command.flags, '--dry-run=server', '--output=json'];
  // The output holds the chart too, in base64.
  const output = await render({ ...release, verb, flags, server }, inputs, 4).catch(unlessRefused);
  if (output) return objectsOfDryRun(output);
  // A dry run prints nothing if the cluster refuses an object, which a post-renderer may yet remove or correct.
  const offline = ['--skip-schema-validation', ...(verb === 'upgrade' ? ['--is-upgrade'] : [])];
  const plain = await helmTemplate({ ...release, flags: offline }, inputs).catch(unlessRefused);
  return withWhiteSpaceOf(plain ?? [], await parseManifest(rewritten));
}

/** Helm ran to its end, and reported this. */
class HelmError extends Error {}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof HelmError)) throw error;
}

/** Runs a command that only prints. It may print `times` the largest manifest. */
function render(command: HelmCommand, inputs: Inputs, times: number): Promise<string> {
  const limits = { maxOutputBytes: times * MOST_MANIFEST_MIB * 2 ** 20, tooMuchOutput: tooLarge };
  return start({ ...command, timeoutMs: RENDER_TIMEOUT_MS }, inputs, limits).catch((error: unknown) => {
    throw error instanceof Failure && error.reason === 'Timeout' && !command.signal.aborted
      ? tooSlow()
      : error;
  });
}

/** Returns what Helm prints. With a channel, we are its post-renderer. */
function start(
  command: HelmCommand,
  inputs?: Inputs,
  options: Pick<RunOptions, 'onChannel' | 'maxOutputBytes' | 'tooMuchOutput'> = {},
): Promise<string> {
  const { verb, operands, namespace, flags, signal, timeoutMs, pool, whileQueued } = command;
  return withScratch('helm', async (home) => {
    if (inputs) await writeFile(join(home, 'chart.tgz'), await packChart(inputs.chart, signal));
    if (options.onChannel) await stageRelay(home);
    const args = [
      ...[verb, `--namespace=${namespace}`, ...flags],
      ...(options.onChannel ? ['--post-renderer=relay'] : []),
      ...(inputs ? ['--values=-', '--', ...operands, './chart.tgz'] : ['--', ...operands]),
    ];
    try {
      const { stdout } = await run('helm', args, {
        ...options,
        signal,
        timeoutMs,
        timedBySpec: true,
        pool,
        whileQueued,
        namespace: command.tenant,
        inputBytes: inputs && sizeOf(inputs.chart),
        cwd: home,
        env: environment(home, command.server),
        stdin: inputs && (await jsonContent([inputs.values]).read()),
      });
      return stdout.toString();
    } catch (error) {
      throw error instanceof ExitError ? new HelmError(errorIn(error)) : error;
    }
  });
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
  };
}

/** The post-renderer only copies bytes to us and back: one that starts Node would cost as much as Helm itself. */
async function stageRelay(home: string): Promise<void> {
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
}

/** Our end of the post-renderer. A NUL, which YAML can't hold, ends what Helm sends. */
class Relay {
  failure: unknown;
  readonly #postRender: (manifest: string) => Promise<string>;
  readonly #abort: (why: Error) => void;

  constructor(postRender: (manifest: string) => Promise<string>, abort: (why: Error) => void) {
    this.#abort = abort;
    this.#postRender = postRender;
  }

  readonly serve = (channel: Duplex): void => {
    const chunks: Buffer[] = [];
    let size = 0;
    const timer = setTimeout(() => this.#abort(tooSlow()), RENDER_TIMEOUT_MS);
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
      if (size > rendered.length) throw tooLarge();
      return await this.#postRender(rendered.toString('utf8', 0, size - 1));
    } catch (error) {
      this.failure = error;
      return '';
    }
  }
}

function tooSlow(): Failure {
  return overLimit(`takes over ${RENDER_TIMEOUT_MS / 1000}s to render`);
}

function tooLarge(): Failure {
  return overLimit(`renders more than ${MOST_MANIFEST_MIB} MiB`);
}

function overLimit(problem: string): Failure {
  return new Failure('LimitExceeded', `the chart ${problem}`, { fix: 'Look for a loop in its templates' });
}

/** Without the log lines before it, which may show values. */
function errorIn({ stderr, code }: ExitError): string {
  const [, message] = /^Error: (?:(?:INSTALLATION|UPGRADE) FAILED: )?(.*)/ms.exec(stderr) ?? [];
  return message?.replace(/\s*Use --debug flag.*/s, '').trim() || `helm exited with code ${code}`;
}
