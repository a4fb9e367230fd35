/** The flags that describe an instance, as data, so that those of two runs of `install` can be merged. */
import { Command, CommanderError, type OptionValues } from 'commander';
import { gateEntries } from '../../api/flux-flags/gates.ts';
import { usageError } from '../../base/failure.ts';
import { closestMatch } from '../../base/text.ts';
import { runCommand } from '../commands/run.ts';
import type { RunFlags } from '../run/options.ts';
import { describeFileSetting, FILE_FLAGS, fileSetting, isFileFlag } from './file-flags.ts';

/** Each flag's name, without dashes, and its value for each time that it is given. `true` is no value. */
export type Settings = ReadonlyMap<string, ReadonlyArray<string | true>>;

/** What one command line asks for. */
export interface InstallRequest {
  name: string | undefined;
  namespace: string | undefined;
  given: Settings;
  unset: readonly string[];
  reset: boolean;
}

export const ROOT_FLAGS = [
  'url',
  'branch',
  'tag',
  'tag-semver',
  'path',
  'secret-ref',
  'provider',
  'verify-secret-ref',
  'verify-issuer',
  'verify-subject',
];
/** Each value of these is a `KEY=VALUE`. */
const PAIR_FLAGS = ['env', 'env-from-secret', 'service-account-annotation'];
/** Giving one entry of these leaves the others as they are. */
const KEYED_FLAGS = [...PAIR_FLAGS, 'feature-gates'];
/** These shape the manifests. All other settings are flags of `run`. */
const OWN_FLAGS = [
  'image',
  'image-pull-secret',
  'replicas',
  'metrics-namespaces',
  ...FILE_FLAGS,
  ...PAIR_FLAGS,
  ...ROOT_FLAGS,
];
/** The flags of `run` that `install` also takes before `--`. */
const FORWARDED_FLAGS = [
  'multi-tenant',
  'no-cross-namespace-refs',
  'no-remote-bases',
  'default-service-account',
  'admin-namespaces',
  'tenant-addresses',
  'watch-namespaces',
  'controllers',
  'ignore-flux-lockdown',
];
/** The manifests' ports, probes and volumes depend on these. */
const FIXED_FLAG =
  /^(?:(?:health|metrics|storage|receiver)-addr|webhook-(?:port|tls-path)|storage-path|kubeconfig|context)$/;
/** These have no default to return to. */
const PERMANENT_FLAGS = ['image', 'url'];

/** `options` are those of the `install` command, and `runArgs` is what follows `--`. */
export function installRequest(options: OptionValues, runArgs: readonly string[]): InstallRequest {
  const given = new Map<string, ReadonlyArray<string | true>>();
  for (const name of [...OWN_FLAGS, ...FORWARDED_FLAGS]) {
    const value: unknown = options[name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())];
    if (value !== undefined)
      given.set(
        name,
        [value]
          .flat()
          .map((one) => one === true || (isFileFlag(name) ? fileSetting(name, String(one)) : String(one))),
      );
  }
  const run = parseRunArgs(runArgs);
  // Unlike the other addresses, it may also hold a URL, which has no effect.
  if (run.flags.eventsAddr)
    throw usageError(
      '--events-addr can\'t be passed to an installed "fairlead run"',
      'See docs/operations.md',
    );
  for (const [name, values] of run.settings) given.set(name, [...(given.get(name) ?? []), ...values]);
  // An empty shell variable must not turn a restriction off.
  const [empty] = [...given].find(([, values]) => values.some((value) => `${value}`.trim() === '')) ?? [];
  if (empty) {
    const or = PERMANENT_FLAGS.includes(empty) ? '' : `, or turn it off with --unset=${empty}`;
    throw usageError(`--${empty} is empty`, `Give it a value${or}`);
  }
  const lists: readonly string[] = options.unset ?? [];
  const unset = lists.flatMap((list) => list.split(',')).map((name) => name.trim().replace(/^--/, ''));
  for (const name of unset) checkUnset(name, given);
  return { name: options.name, namespace: options.namespace, given, unset, reset: options.reset === true };
}

function checkUnset(name: string, given: Settings): void {
  if (given.has(name) && !KEYED_FLAGS.includes(name))
    throw usageError(`--${name} is both given and turned off`, 'Leave one of them out');
  if (PERMANENT_FLAGS.includes(name))
    throw usageError(`--${name} can't be turned off`, 'Give it another value, or see "fairlead uninstall"');
  const known = [...OWN_FLAGS, ...runCommand.options.map((option) => option.name())];
  if (known.includes(name)) return;
  const meant = closestMatch(name, known);
  throw usageError(
    `--unset: an instance has no flag ${JSON.stringify(name)}`,
    meant ? `Write --unset=${meant}` : 'Name a flag of "fairlead install" or "fairlead run"',
  );
}

/** Reads the arguments of an installed `fairlead run`, as that command would. */
export function parseRunArgs(args: readonly string[]): { settings: Settings; flags: RunFlags } {
  // A command keeps what it has parsed, so each list gets its own.
  const parser = new Command().exitOverride().configureOutput({ outputError() {} });
  const settings = new Map<string, ReadonlyArray<string | true>>();
  for (const option of runCommand.options) {
    const name = option.name();
    parser.addOption(option).on(`option:${name}`, (value?: string | null) => {
      settings.set(name, [...(settings.get(name) ?? []), value ?? true]);
    });
  }
  try {
    const { operands, unknown } = parser.parseOptions([...args]);
    const fixed = [...settings.keys()].filter((name) => FIXED_FLAG.test(name)).map((name) => `--${name}`);
    const [stray] = [...unknown, ...operands, ...fixed];
    if (stray === undefined) return { settings, flags: parser.opts<RunFlags>() };
    throw usageError(`${stray} can't be passed to an installed "fairlead run"`, 'See docs/operations.md');
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw usageError(error.message.replace(/^error: |\.$/g, ''), 'See "fairlead run --help"');
  }
}

/** Whether the request decides this flag, so that its installed value doesn't count. */
export function decides({ given, unset, reset }: InstallRequest, name: string): boolean {
  return given.has(name) || unset.includes(name) || (reset && !PERMANENT_FLAGS.includes(name));
}

export function mergeSettings(installed: Settings, request: InstallRequest): Settings {
  const isDropped = (name: string) => decides({ ...request, given: new Map() }, name);
  // An emptied flag keeps its place, so that giving it again doesn't restart the Pods.
  const staying = [...installed].flatMap(([name, values]) =>
    !isDropped(name) ? [[name, values] as const] : request.given.has(name) ? [[name, []] as const] : [],
  );
  return overlaySettings(new Map(staying), request.given);
}

/** `upper` wins, flag by flag or, for gates and variables, entry by entry. */
export function overlaySettings(lower: Settings, upper: Settings): Settings {
  const merged = new Map([...lower, ...upper]);
  for (const name of KEYED_FLAGS.filter((one) => upper.has(one))) {
    const values = [lower, upper].flatMap((settings) => settings.get(name) ?? []).map(String);
    const entries = name === 'feature-gates' ? values.flatMap(gateEntries) : values;
    const latest = [...new Map(entries.map((entry) => [entry.split('=')[0]?.trim(), entry])).values()];
    merged.set(name, name === 'feature-gates' ? [latest.join(',')] : latest);
  }
  return merged;
}

/** The last value, which is the one that counts. */
export function settingOf(settings: Settings, name: string): string | undefined {
  return settings.get(name)?.at(-1)?.toString();
}

export function argsOf(settings: Settings, name: string): string[] {
  return (settings.get(name) ?? []).map((value) =>
    value === true ? `--${name}` : `--${name}=${isFileFlag(name) ? describeFileSetting(value) : value}`,
  );
}

export function runArgsOf(settings: Settings): string[] {
  return [...settings.keys()].flatMap((name) => (OWN_FLAGS.includes(name) ? [] : argsOf(settings, name)));
}

export interface SettingsDiff {
  kept: string[];
  /** `from` and `to` are the flag's arguments, or empty. */
  changed: Array<{ flag: string; from: string[]; to: string[] }>;
}

export function diffSettings(before: Settings, after: Settings): SettingsDiff {
  const diff: SettingsDiff = { kept: [], changed: [] };
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [from, to] = [argsOf(before, name), argsOf(after, name)];
    if (from.join('\0') === to.join('\0')) diff.kept.push(...to);
    else diff.changed.push({ flag: `--${name}`, from, to });
  }
  return diff;
}
