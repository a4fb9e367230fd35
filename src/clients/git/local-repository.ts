import { Failure } from '../../base/failure.ts';
import { ExitError, type RunResult, runProgram } from '../exec/run.ts';
import { ObjectDatabase } from './clone.ts';
import type { CommandOptions } from './connection.ts';

/** The repository around a folder of the user's. It is only read. */
export class LocalRepository extends ObjectDatabase {
  readonly #folder: string;
  readonly #signal: AbortSignal;

  constructor(folder: string, signal: AbortSignal) {
    super();
    this.#folder = folder;
    this.#signal = signal;
  }

  async git(args: readonly string[], options?: CommandOptions): Promise<RunResult> {
    // The user's own settings hold `safe.directory`, which a CI job needs for a checkout of another owner.
    const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env;
    const settings = { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL };
    const env = { ...settings, GIT_NO_REPLACE_OBJECTS: '1', GIT_ALLOW_PROTOCOL: 'none' };
    try {
      return await runProgram('git', ['-C', this.#folder, ...args], {
        ...options,
        env,
        signal: this.#signal,
      });
    } catch (error) {
      if (!(error instanceof ExitError)) throw error;
      throw new Failure('GitOperationFailed', `cannot read ${this.#folder} with Git: ${error.message}`, {
        fix: 'Name a folder of a clone that has fetched the commit and its files',
      });
    }
  }

  /** The ID of this folder's tree in a commit. `ref` is any name that Git takes, such as `origin/main~1`. */
  async treeAt(ref: string): Promise<string> {
    const commit = await this.#resolve(`${ref}^{commit}`, `has no commit ${JSON.stringify(ref)}`);
    return this.#resolve(`${commit}:./`, `is not in the commit ${JSON.stringify(ref)}`);
  }

  async #resolve(name: string, problem: string): Promise<string> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', name];
    const { code, stdout } = await this.git(args, { okCodes: [0, 1] });
    if (code === 0) return stdout.toString().trim();
    throw new Failure('NotFound', `${this.#folder} ${problem}`, {
      fix: 'Check the name, and fetch the commit',
    });
  }
}
