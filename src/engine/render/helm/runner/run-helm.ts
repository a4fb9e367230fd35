import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { withAbort } from '../../../../base/concurrency.ts';
import { Failure } from '../../../../base/failure.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { withTempDir } from '../../../../base/temp-dir.ts';
import { ExitError, type RunOptions, runProgram } from '../../../../clients/exec/run.ts';
import { requireTool } from '../../../../clients/exec/tools.ts';
import { YamlFailure } from '../../../../dialects/yaml.ts';
import { LOOPBACK_ONLY_ENV } from '../../kustomize/offline.ts';
import { jsonContent } from '../../kustomize/stage.ts';
import { type Chart, chartSize, packChart } from '../charts/chart.ts';
import { parseManifest, writeManifest } from '../manifest.ts';
import { integerFlags } from '../values/integers.ts';
import type { Values } from '../values/merge.ts';
import {
  mayBeAltered,
  objectsOfDryRun,
  objectsOfTemplate,
  withEndMarker,
  withWhiteSpaceOf,
} from './exact-render.ts';
import { asFluxWaitError } from './wait-error.ts';

const MAX_MANIFEST_MIB = 64;
/** Stops a template that never ends. The command's own timeout is longer, since it includes waits. */
const RENDER_TIMEOUT_MS = 120_000;

/** What `install` and `upgrade` take. */
export interface HelmRenderInput {
  chart: Chart;
  values: Values;
  /** Gets the objects and hooks before Helm stores or applies any. If it throws, so does the command. */
  postRender(objects: KubeObject[]): Promise<KubeObject[]>;
}

interface HelmCommand extends Pick<RunOptions, 'signal' | 'timeoutMs' | 'pool' | 'whileQueued'> {
  /** The namespace that the process is charged to, for fair scheduling. */
  tenant?: string | undefined;
  verb: string;
  /** The release's name, and for a rollback the revision. */
  operands: readonly string[];
  namespace: string;
  flags: readonly string[];
  rendering?: HelmRenderInput;
  /** The API server's URL, with its password. */
  server?: string;
}

interface ChartAndValues extends Pick<HelmRenderInput, 'chart' | 'values'> {
  /** Files that the flags name, which are put in Helm's working folder. */
  files?: ReadonlyMap<string, Buffer>;
}

type TemplateCommand = Pick<HelmCommand, 'operands' | 'namespace' | 'flags' | 'signal' | 'tenant'>;

/** Rejects with Helm's own error, unless the post-renderer failed first. */
export function runHelm(command: HelmCommand): Promise<void> {
  const { rendering } = command;
  return withAbort(command.signal, async (signal, abort) => {
    if (!rendering) return void (await execHelm({ ...command, signal }));
    let failure: unknown;
    const answer = async (channel: Duplex) => {
      try {
        const rewritten = await receiveManifest(channel, abort);
        const exact = exactObjects(rewritten, { ...command, signal }, rendering);
        const objects = await exact.catch((error: unknown) => {
          // Helm accepts YAML that our parser rejects. Its rewritten output is standard YAML, so use that.
          if (error instanceof YamlFailure) return parseManifest(rewritten);
          throw error;
        });
        channel.end(await writeManifest(await rendering.postRender(objects)));
      } catch (error) {
        failure = error;
        // An empty answer makes Helm fail before it changes anything.
        channel.end('');
      }
    };
    await execHelm({ ...command, signal }, rendering, { onChannel: answer }).catch((error: unknown) => {
      throw failure ?? error;
    });
  });
}

/** The objects and hooks that the chart renders with no cluster. */
export async function helmTemplate(
  command: TemplateCommand,
  { chart, values }: ChartAndValues,
): Promise<KubeObject[]> {
  return objectsOfTemplate(await helmTemplateText(command, { chart: withEndMarker(chart), values }));
}

/** What `helm template` prints. */
export function helmTemplateText(command: TemplateCommand, inputs: ChartAndValues): Promise<string> {
  return render({ ...command, verb: 'template' }, inputs, 1);
}

/** Renders again with no post-renderer, unless Helm's rewrite cannot have changed any value. */
async function exactObjects(
  rewritten: string,
  command: HelmCommand,
  inputs: ChartAndValues,
): Promise<KubeObject[]> {
  if (!mayBeAltered(rewritten)) return parseManifest(rewritten);
  const { verb, operands, namespace, server, signal, tenant } = command;
  // Uses another pool than the Helm process that is waiting for this result.
  const release = { operands, namespace, signal, tenant };
  const flags = [...command.flags, '--dry-run=server', '--output=json'];
  // The output holds the chart too, in base64.
  const output = await render({ ...release, verb, flags, server }, inputs, 4).catch(ignoreHelmError);
  if (output) return objectsOfDryRun(output);
  // A dry run prints nothing if the cluster rejects an object, but a post-renderer may fix or remove it.
  const offline = [
    '--skip-schema-validation',
    ...(verb === 'upgrade' ? ['--is-upgrade'] : []),
    ...flags.filter((flag) => flag === '--enable-dns'),
  ];
  const plain = await helmTemplate({ ...release, flags: offline }, inputs).catch(ignoreHelmError);
  return withWhiteSpaceOf(plain ?? [], await parseManifest(rewritten));
}

/** An error that Helm reported before it exited by itself. */
class HelmError extends Error {}

function ignoreHelmError(error: unknown): undefined {
  if (!(error instanceof HelmError)) throw error;
}

/** Runs a command that only prints. Its output limit is `times` the manifest size limit. */
function render(command: HelmCommand, inputs: ChartAndValues, times: number): Promise<string> {
  const limits = { maxOutputBytes: times * MAX_MANIFEST_MIB * 2 ** 20, tooMuchOutput: tooLarge };
  return execHelm({ ...command, timeoutMs: RENDER_TIMEOUT_MS }, inputs, limits).catch((error: unknown) => {
    const timedOut = error instanceof Failure && error.reason === 'Timeout' && !command.signal.aborted;
    throw timedOut ? tooSlow() : error;
  });
}

/** Returns Helm's stdout. With `onChannel`, this process acts as the post-renderer. */
function execHelm(
  command: HelmCommand,
  inputs?: ChartAndValues,
  options: Pick<RunOptions, 'onChannel' | 'maxOutputBytes' | 'tooMuchOutput'> = {},
): Promise<string> {
  const { verb, operands, namespace, flags, signal, timeoutMs, pool, whileQueued } = command;
  return withTempDir('helm', async (home) => {
    const named = [...(inputs?.files ?? [])];
    const files = inputs && {
      // The chart's unpacked size, since the archive is made only at Helm's turn.
      bytes: named.reduce((bytes, [, content]) => bytes + content.length, chartSize(inputs.chart)),
      async write() {
        await writeFile(join(home, 'chart.tgz'), await packChart(inputs.chart, signal));
        for (const [name, content] of named) await writeFile(join(home, name), content);
      },
    };
    if (options.onChannel) await installRelayPlugin(home);
    const args = [
      ...[verb, `--namespace=${namespace}`, ...flags],
      ...(options.onChannel ? ['--post-renderer=relay'] : []),
      ...(inputs ? integerFlags(inputs.values) : []),
      ...(inputs ? ['--values=-', '--', ...operands, './chart.tgz'] : ['--', ...operands]),
    ];
    try {
      const { stdout } = await runProgram('helm', args, {
        ...options,
        signal,
        timeoutMs,
        timedBySpec: true,
        pool,
        whileQueued,
        namespace: command.tenant,
        inputBytes: files?.bytes,
        files,
        cwd: home,
        env: environment(home, command.server),
        stdin: inputs && (await jsonContent([inputs.values]).read()),
      });
      return stdout.toString();
    } catch (error) {
      throw error instanceof ExitError ? new HelmError(asFluxWaitError(helmErrorMessage(error))) : error;
    }
  });
}

function environment(home: string, server: string | undefined) {
  return {
    ...LOOPBACK_ONLY_ENV,
    HOME: home,
    HELM_PLUGINS: home,
    HELM_KUBEAPISERVER: server,
    // Disables Helm's cache, which the next run would never read: no folder can be created here.
    KUBECACHEDIR: '/dev/null',
    // The API server throttles; Helm's client would add pauses of its own.
    HELM_QPS: '-1',
  };
}

/** Installs a post-renderer that only relays bytes to us. Starting Node would cost as much as Helm itself. */
async function installRelayPlugin(home: string): Promise<void> {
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

/** Reads what the relay plugin sends. The manifest ends with a NUL byte, which YAML can't contain. */
function receiveManifest(channel: Duplex, abort: (why: Error) => void): Promise<string> {
  const timer = setTimeout(() => abort(tooSlow()), RENDER_TIMEOUT_MS);
  for (const event of ['data', 'close']) channel.once(event, () => clearTimeout(timer));
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    channel.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_MANIFEST_MIB * 2 ** 20) chunks.push(chunk);
      if (chunk.at(-1) !== 0) return;
      // The channel stays open while Helm waits, and this listener would keep the manifest in memory.
      channel.removeAllListeners('data');
      const received = Buffer.concat(chunks);
      if (size > received.length) reject(tooLarge());
      else resolve(received.toString('utf8', 0, size - 1));
    });
  });
}

function tooSlow(): Failure {
  return overLimit(`takes over ${RENDER_TIMEOUT_MS / 1000}s to render`);
}

function tooLarge(): Failure {
  return overLimit(`renders more than ${MAX_MANIFEST_MIB} MiB`);
}

function overLimit(problem: string): Failure {
  return new Failure('LimitExceeded', `the chart ${problem}`, { fix: 'Look for a loop in its templates' });
}

/** Helm's error message, without the preceding log lines, which may show values. */
function helmErrorMessage({ stderr, code }: ExitError): string {
  const [, message] = /^Error: (?:(?:INSTALLATION|UPGRADE) FAILED: )?(.*)/ms.exec(stderr) ?? [];
  return message?.replace(/\s*Use --debug flag.*/s, '').trim() || `helm exited with code ${code}`;
}
