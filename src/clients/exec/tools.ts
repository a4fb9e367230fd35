import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { Failure } from '../../base/failure.ts';

const howToGet: Readonly<Record<string, string>> = {
  git: 'Install Git (https://git-scm.com/downloads)',
  ssh: 'Install the OpenSSH client',
  'ssh-keygen': 'Install the OpenSSH client',
  gpg: 'Install GnuPG (https://gnupg.org/download/)',
  kustomize: 'Install kustomize 5 (https://kubectl.docs.kubernetes.io/installation/kustomize/)',
  helm: 'Install Helm 4 (https://helm.sh/docs/intro/install/)',
  sops: 'Install SOPS (https://getsops.io/docs/)',
};

const found = new Map<string, string>();

/** The full path of a program on PATH, or of one named by a path. */
export function findTool(name: string): string | undefined {
  const key = `${process.env.PATH}\0${name}`;
  const known = found.get(key);
  if (known) return known;
  const folders = name.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const path = folders.map((folder) => resolve(folder, name)).find(isProgram);
  if (path) found.set(key, path);
  return path;
}

export function requireTool(name: string): string {
  const path = findTool(name);
  if (path) return path;
  throw new Failure('MissingTool', `the program ${name} was not found`, { fix: installFix(name) });
}

export function installFix(name: string): string {
  return `${howToGet[name] ?? `Install ${name}`} and put it on PATH`;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
