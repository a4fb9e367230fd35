/** Finds out what the programs on this host can do. Each question is asked once, and only when it matters. */
import { type ExecFileException, execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Failure } from '../../base/failure.ts';
import { maxProgramBytes } from './pools.ts';
import { findTool, installFix } from './tools.ts';

const PROBE_TIMEOUT_MS = 20_000;

/** The oldest versions that know Fairlead's flags and settings. */
const minimums: Readonly<Record<string, { name: string; version: readonly number[]; args: string[] }>> = {
  helm: { name: 'Helm', version: [4], args: ['version', '--short'] },
  kustomize: { name: 'kustomize', version: [5], args: ['version'] },
  git: { name: 'Git', version: [2, 31], args: ['version'] },
};

type Probe = { isRefused: boolean; stdout: string };
const probes = new Map<string, Promise<Probe>>();

function probe(program: string, args: readonly string[]): Promise<Probe> {
  const key = [program, ...args].join('\0');
  const env = { PATH: process.env.PATH, HOME: '/nonexistent', LC_ALL: 'C' };
  const run = async () => promisify(execFile)(program, args, { env, cwd: '/', timeout: PROBE_TIMEOUT_MS });
  const known =
    probes.get(key) ??
    run().then(
      ({ stdout }) => ({ isRefused: false, stdout }),
      (error: ExecFileException) => {
        // Without an exit code, the host was too busy to tell. That is no reason to drop a program's limits.
        const isRefused = typeof error.code === 'number';
        if (!isRefused) probes.delete(key);
        return { isRefused, stdout: error.stdout ?? '' };
      },
    );
  probes.set(key, known);
  return known;
}

/** What goes before a command so that it dies with its parent and has resource limits, where the host allows. */
export async function limitPrefix(maxMemoryBytes: number, maxFileBytes?: number): Promise<string[]> {
  const parentDeath = ['--pdeathsig', 'KILL', '--'];
  // The data limit, not the address space: Go programs reserve far more than they use.
  const limits = (bytes: number) => [`--data=${bytes}`, '--core=0'];
  const [setpriv, prlimit] = await Promise.all([
    wrapperThatTakes('setpriv', parentDeath),
    wrapperThatTakes('prlimit', [...limits(maxProgramBytes()), '--']),
  ]);
  const fileLimit = maxFileBytes ? [`--fsize=${maxFileBytes}`] : [];
  return [
    ...(setpriv ? [setpriv, ...parentDeath] : []),
    ...(prlimit ? [prlimit, ...limits(maxMemoryBytes), ...fileLimit, '--'] : []),
  ];
}

/** BusyBox and util-linux before 2.33 have programs of the same names that lack these options. */
async function wrapperThatTakes(name: string, args: readonly string[]): Promise<string | undefined> {
  const path = findTool(name);
  return path && !(await probe(path, [...args, '/bin/sh', '-c', ':'])).isRefused ? path : undefined;
}

/** Explains a failed run of `program` if it is too old. A run that succeeds doesn't pay for this question. */
export async function tooOldFailure(tool: string, program: string): Promise<Failure | undefined> {
  const minimum = minimums[tool];
  if (!minimum) return undefined;
  const [found] = /\d+\.\d+(?:\.\d+)?/.exec((await probe(program, minimum.args)).stdout) ?? [];
  const parts = found?.split('.').map(Number) ?? [];
  const difference = minimum.version.map((wanted, index) => (parts[index] ?? wanted) - wanted).find(Boolean);
  if (!difference || difference > 0) return undefined;
  const message = `${minimum.name} ${minimum.version.join('.')} is needed, and ${program} is version ${found}`;
  return new Failure('MissingTool', message, { fix: installFix(tool) });
}
