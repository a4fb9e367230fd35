import { sleep } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { DEFAULT_TIMEOUT_MS, ExitError, type RunOptions, type RunResult, runProgram } from '../exec/run.ts';
import { PLAIN_REDIRECT_FIX } from '../http/client.ts';
import { Retries } from '../http/retry.ts';
import { explainGitError, retryDelayAfter } from './failures.ts';
import { type GitAddress, type GitRemote, parseGitUrl } from './remote.ts';
import { type GitTransport, secretsOf, sendsCredentials, withTransport } from './transport.ts';

export interface GitLimits {
  signal: AbortSignal;
  /** A source's `spec.timeout`, per command. Default: one minute, and errors don't suggest raising it. */
  timeoutMs?: number;
  /** The size limit of one fetch. Default: `MAX_CLONE_BYTES`. */
  maxFileBytes?: number;
}

export const MAX_CLONE_BYTES = 2 * 1024 ** 3;

export type CommandOptions = Pick<
  RunOptions,
  'stdin' | 'env' | 'okCodes' | 'maxOutputBytes' | 'tooMuchOutput'
>;

/** Limits a command's output. `what` names that output in the error message. */
export function outputLimit(mebibytes: number, what: string, fix: string): CommandOptions {
  return {
    maxOutputBytes: mebibytes * 1024 ** 2,
    tooMuchOutput: (limit) => new Failure('LimitExceeded', `${what} is larger than ${limit}`, { fix }),
  };
}

const NO_REPOSITORY = '/nonexistent';
const MAX_REDIRECTS = 3;
/** Git was told to follow no redirect, or none to plain HTTP. */
const REDIRECTED = /^(?!remote:).*(?:returned error: 30\d|Protocol "?http"? )/m;

const fixedConfig = {
  'core.hooksPath': '/dev/null',
  'protocol.version': '2',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  // Never unpack: a pack is written atomically, and is one file however many objects it holds.
  'fetch.unpackLimit': '1',
};

const fixedEnv = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
};

/** Runs `git` for one remote, which is named `origin` in commands. */
export class GitConnection {
  readonly #remote: GitRemote;
  readonly #limits: GitLimits;
  #address: GitAddress;

  constructor(remote: GitRemote, mirrors: Mirrors, limits: GitLimits) {
    const { url, guard } = mirrors.route(remote.url, remote.guard);
    this.#remote = { ...remote, guard };
    this.#limits = { maxFileBytes: MAX_CLONE_BYTES, ...limits };
    this.#address = parseGitUrl(url);
  }

  /** Where we connect, with no password. */
  get url(): string {
    return this.#address.url;
  }

  /** Runs a command with no network access. */
  async local(gitDir: string, args: readonly string[], options: CommandOptions = {}): Promise<RunResult> {
    try {
      return await this.#run(gitDir, args, options);
    } catch (error) {
      throw this.#toFailure(args, error);
    }
  }

  /** Runs a command with the remote's credentials. */
  async online(gitDir: string | undefined, args: readonly string[], options: CommandOptions = {}) {
    for (let redirects = 0; ; redirects++) {
      // Each address gets a transport of its own, which is where the guard judges it.
      const result = await withTransport(this.#remote, this.#address, this.#limits.signal, (transport) =>
        this.#runWithRetries(gitDir ?? NO_REPOSITORY, args, options, transport).catch((error: unknown) => {
          const redirected = error instanceof ExitError && REDIRECTED.test(error.stderr);
          if (!redirected) throw this.#toFailure(args, error);
          if (redirects < MAX_REDIRECTS) return this.#followRedirect(transport);
          const message = `${this.url} redirects more than ${MAX_REDIRECTS} times`;
          throw new Failure('GitOperationFailed', message, { fix: 'Use the final address as the URL' });
        }),
      );
      if (result) return result;
    }
  }

  /** A push is never repeated here: its caller finds out first whether it arrived. */
  async #runWithRetries(
    gitDir: string,
    args: readonly string[],
    options: CommandOptions,
    transport: GitTransport,
  ) {
    const retries = new Retries(args.includes('push') ? 'write' : 'read');
    // Each run has the whole timeout, so a server that is slow to fail would hold a worker for several.
    const lastStart = performance.now() + (this.#limits.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 2;
    for (;;) {
      try {
        return await this.#run(gitDir, args, options, transport);
      } catch (error) {
        const delayMs = error instanceof ExitError ? retryDelayAfter(error.stderr, retries) : undefined;
        if (delayMs === undefined || performance.now() > lastStart) throw error;
        await sleep(delayMs, this.#limits.signal);
      }
    }
  }

  /** Git can't be told which redirects to follow, so we read the target from its trace. */
  async #followRedirect(transport: GitTransport): Promise<undefined> {
    const options = { env: { GIT_TRACE_CURL: '1', GIT_TRACE_CURL_NO_DATA: '1' }, okCodes: [0, 2, 128] };
    const { stderr } = await this.#run(NO_REPOSITORY, ['ls-remote', 'origin', 'HEAD'], options, transport);
    const [, location] = /Recv header: location: *(\S+)/i.exec(stderr) ?? [];
    const from = `${this.url.replace(/\/$/, '')}/info/refs`;
    if (!location || !URL.canParse(location, from)) return;
    const target = parseGitUrl(new URL(location, from).href.replace(/(?:\/info\/refs)?(?:\?.*)?$/, ''));
    if (target.transport !== 'http') {
      throw new Failure('GitOperationFailed', `${this.url} redirects to something that is not an HTTP URL`, {
        fix: 'Use the final address as the URL',
      });
    }
    if (isHttps(this.#address) && !isHttps(target)) {
      const message = `${this.url} redirects from HTTPS to plain HTTP, at ${target.url}`;
      throw new Failure('GitOperationFailed', message, { fix: PLAIN_REDIRECT_FIX });
    }
    if (target.origin !== this.#address.origin && sendsCredentials(this.#remote, this.#address)) {
      throw new Failure(
        'GitOperationFailed',
        `${this.url} redirects to ${target.url}, and credentials are not sent to another origin`,
        { fix: 'If you trust that address, use it as the URL' },
      );
    }
    this.#address = { ...target, username: this.#address.username, password: this.#address.password };
  }

  #run(gitDir: string, args: readonly string[], options: CommandOptions, transport?: GitTransport) {
    const config = { ...fixedConfig, 'remote.origin.url': this.url, ...transport?.config };
    // Git applies this list to its redirects too.
    const protocols = isHttps(this.#address) ? 'https' : 'http:https:ssh';
    return runProgram('git', args, {
      ...options,
      ...this.#limits,
      timedBySpec: this.#limits.timeoutMs !== undefined,
      cwd: '/',
      pool: transport ? 'network' : 'brief',
      env: {
        ...options.env,
        ...transport?.env,
        ...fixedEnv,
        ...configVariables(config),
        GIT_DIR: gitDir,
        GIT_ALLOW_PROTOCOL: transport ? protocols : 'none',
      },
    });
  }

  #toFailure(args: readonly string[], error: unknown): unknown {
    if (error instanceof Failure && error.reason === 'Timeout') {
      // Go's words, which Alerts' exclusion lists match.
      return error.wrap(`${this.url}: context deadline exceeded`, 'GitOperationFailed');
    }
    if (error instanceof Failure && error.code === 'OutOfMemory') {
      return new Failure(error.reason, `${this.url}: ${error.message}`, {
        fix: 'Keep the manifests in a repository without huge files, or publish them to an OCI registry',
      });
    }
    if (!(error instanceof ExitError)) return error;
    return explainGitError(args[0] ?? '', this.url, error.stderr, secretsOf(this.#remote, this.#address));
  }
}

function isHttps({ origin }: GitAddress): boolean {
  return origin.startsWith('https:');
}

function configVariables(config: GitTransport['config']): Record<string, string | undefined> {
  const settings = Object.entries(config).filter(([, value]) => value !== undefined);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}
