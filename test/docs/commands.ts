import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from 'commander';
import { readFolder } from '../../lab/manifests.ts';
import { projectRoot } from '../../lab/tools.ts';
import type { Excerpt, Page } from './markdown.ts';

/** Flags of other programs, which these pages name outside a command of theirs. */
const foreignFlags: Record<string, string> = {
  'docs/argocd.md': '--enable-helm',
  'docs/compatibility.md': '--git-commit-method',
  'docs/kustomizations.md': '--field-manager',
  'docs/migrating.md': `--field-manager --receiverAddr --sops-age-secret --sops-vault-configmap --insecure-kubeconfig-exec
    --insecure-kubeconfig-tls --default-decryption-service-account --default-kubeconfig-service-account
    --insecure-allow-http --ssh-hostkey-algos --ssh-kex-algos --match-application-name --match-application-label
    --interval`,
};

const commandsFolder = join(projectRoot, 'src/cli/commands');
const modules = await Promise.all(
  (await readdir(commandsFolder)).map((file) => import(join(commandsFolder, file))),
);
const commands = modules
  .flatMap(Object.values)
  .flat()
  .filter((value) => value instanceof Command);
const { scripts } = JSON.parse(await readFile(join(projectRoot, 'package.json'), 'utf8'));

/** A script starts work when it is imported, so its flags are read from its text. */
const scriptTexts = await Promise.all(
  ['bench', 'lab', 'soak'].map((name) => readFolder(join(projectRoot, name))),
);
const scriptFlags = new Set(
  scriptTexts
    .flatMap(Object.values)
    .join('')
    .match(/(?<=option\(\s*')--[a-z-]+/gi),
);

/** Commands, flags and npm scripts that a page shows and that don't exist. */
export function commandFaults(page: Page): string[] {
  const foreign = foreignFlags[page.path]?.split(/\s+/) ?? [];
  return [...page.spans, ...page.blocks.flatMap(typedLines)].flatMap(({ text, line }) =>
    text
      .replace(/'[^']*'|"[^"]*"/g, 'QUOTED')
      .replace(/\s#.*/, '')
      .split(/&&|\s\|\s|;|\$\(|\)/)
      .flatMap((command) => faultsOf(command.trim().split(/\s+/), foreign))
      .map((fault) => `${page.path}:${line}: ${fault}`),
  );
}

function typedLines({ language, text, line }: Page['blocks'][number]): Excerpt[] {
  const lines = text.replaceAll('\\\n', ' ').split('\n');
  if (language === 'sh') return lines.map((typed) => ({ text: typed, line }));
  return lines.filter((typed) => typed.startsWith('$ ')).map((typed) => ({ text: typed.slice(2), line }));
}

function faultsOf(words: readonly string[], foreign: readonly string[]): string[] {
  const start = words.findIndex((word) => !/^[A-Z_]+=/.test(word));
  const [first = '', ...rest] = words.slice(start);
  if (first === 'fairlead') return usageFaults(rest);
  if (first === 'npm') return scriptFaults(rest);
  if (commands.some((command) => command.name() === first)) return usageFaults(words);
  if (!first.startsWith('--')) return [];
  return flagsIn(words)
    .filter((flag) => !foreign.includes(flag) && !scriptFlags.has(flag))
    .filter((flag) => !commands.some((command) => takes(command, flag)))
    .map((flag) => `no command takes ${flag}`);
}

function scriptFaults([verb = '', ...args]: readonly string[]): string[] {
  if (verb !== 'run' && verb !== 'start') return [];
  const script = verb === 'run' ? args.find((word) => !word.startsWith('-')) : verb;
  if (script && !(script in scripts)) return [`there is no script ${script}`];
  if (script && scripts[script].includes('vitest')) return [];
  const passedOn = args.includes('--') ? flagsIn(args.slice(args.indexOf('--') + 1)) : [];
  return passedOn.filter((flag) => !scriptFlags.has(flag)).map((flag) => `no script takes ${flag}`);
}

function usageFaults([name = '', ...args]: readonly string[]): string[] {
  if (/^(?:|[A-Z]+|--help|--version)$/.test(name)) return [];
  const command = commands.find((candidate) => candidate.name() === name);
  if (!command) return [`there is no command ${name}`];
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const unknown = flagsIn(args.slice(0, end)).filter((flag) => !takes(command, flag));
  const passedOn = end < args.length ? usageFaults(['run', ...args.slice(end + 1)]) : [];
  return [...unknown.map((flag) => `${name} doesn't take ${flag}`), ...passedOn];
}

function flagsIn(words: readonly string[]): string[] {
  return words.flatMap((word) => /^\[?(--?[a-z][\w*-]*)/i.exec(word)?.[1] ?? []);
}

/** `--helm-cache-*` stands for all that start so. */
function takes({ options }: Command, flag: string): boolean {
  const names = ['--help', ...options.flatMap(({ long, short }) => [long, short])];
  return names.some((name) => (flag.endsWith('*') ? name?.startsWith(flag.slice(0, -1)) : name === flag));
}
