import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { Failure } from '../src/base/failure.ts';
import { findTool, requireTool } from '../src/clients/exec/tools.ts';

export const projectRoot = fileURLToPath(new URL('..', import.meta.url));

const labPrograms = [
  'age',
  'crane',
  'etcd',
  'flux',
  'gitea',
  'helm',
  'kube-apiserver',
  'kube-controller-manager',
  'kubectl',
  'kustomize',
  'sops',
];
const condaClients = ['micromamba', 'mamba', 'conda'];

/** Puts the lab's programs on this process's PATH, and first installs them if they are missing. */
export function ensureTools(prefix = join(projectRoot, '.lab', 'tools')): void {
  const bin = join(prefix, 'bin');
  if (existsSync(bin) || !labPrograms.every(findTool)) {
    const packages = pinnedPackages('environment.yml');
    const missing = labPrograms.filter((program) => !findTool(program));
    if (!isInstalled(prefix, packages)) install(prefix, packages, missing);
    if (!process.env.PATH?.startsWith(bin)) process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
  }
  for (const program of ['git', 'openssl', 'ssh-keygen']) requireTool(program);
}

/** Returns the path of a Node of this major version, and first installs it if it is missing. */
export function ensureNode(major: string): string {
  const prefix = join(projectRoot, '.lab', `node-${major}`);
  const packages = [`nodejs=${major}`];
  if (!isInstalled(prefix, packages)) install(prefix, packages, [`Node ${major}`]);
  return join(prefix, 'bin', 'node');
}

const servicesPrefix = join(projectRoot, '.lab', 'services');

/** Installs the programs of lab/services.yml if they are missing. */
export function ensureServices(): void {
  const packages = pinnedPackages('lab/services.yml');
  if (!isInstalled(servicesPrefix, packages)) install(servicesPrefix, packages, packages);
}

/** The path of a program of lab/services.yml. They stay off PATH, so that no controller can come to rely on one. */
export function serviceProgram(name: string): string {
  return requireTool(join(servicesPrefix, 'bin', name));
}

/** `name=version` for each package of a conda environment file. */
function pinnedPackages(file: string): string[] {
  const environment = parse(readFileSync(join(projectRoot, file), 'utf8'));
  return z.object({ dependencies: z.array(z.string()) }).parse(environment).dependencies;
}

function isInstalled(prefix: string, packages: readonly string[]): boolean {
  const folder = join(prefix, 'conda-meta');
  const records = existsSync(folder) ? readdirSync(folder) : [];
  // As in conda, `nodejs=26` admits 26.1.0.
  const matches = (pin: string, record: string) =>
    ['-', '.'].some((next) => record.startsWith(pin.replace('=', '-') + next));
  return packages.every((pin) => records.some((record) => matches(pin, record)));
}

function install(prefix: string, packages: readonly string[], missing: readonly string[]): void {
  const client = condaClients.map(findTool).find(Boolean);
  if (!client) {
    throw new Failure('MissingTool', `the lab needs ${missing.join(', ')}, and no conda client was found`, {
      fix: 'Install micromamba (https://mamba.readthedocs.io), mamba or conda, or put the programs of environment.yml on PATH',
    });
  }
  console.error(`Installing the lab's programs into ${prefix} (once)`);
  const action = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const args = [action, '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages];
  if (spawnSync(client, args, { stdio: ['ignore', 2, 2] }).status !== 0) {
    throw new Failure('MissingTool', `${client} could not install the lab's programs`, {
      fix: `Check that conda-forge is reachable, remove ${prefix} and try again`,
    });
  }
}
