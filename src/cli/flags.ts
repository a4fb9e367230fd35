/** Flags that several commands share. This file is loaded for `--help`, so it imports nothing heavy. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type GateValues, parseGates } from '../api/flux-flags/gates.ts';
import { addressRanges } from '../base/addresses.ts';
import { describeError, messageOf } from '../base/failure.ts';
import { parseDuration } from '../dialects/duration.ts';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
}

export interface SessionFlags extends ClusterFlags {
  namespace?: string;
  /** In milliseconds. */
  timeout: number;
  json?: boolean;
}

export interface MirrorFlags {
  mirror?: string[];
}

export interface GateFlags {
  featureGates?: GateValues;
}

export interface CheckoutFlags {
  path?: string[];
  json?: boolean;
}

export interface ListenAddress {
  host: string;
  port: number;
}

export function withClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig (default: $KUBECONFIG, in-cluster, or ~/.kube/config)')
    .option('--context <name>', 'the kubeconfig context to use');
}

/** A command's action, whose code is loaded only when that command runs. */
export function lazily<Args extends unknown[]>(load: () => Promise<(...args: Args) => void | Promise<void>>) {
  return async (...args: Args) => (await load())(...args);
}

export function examples(...commands: readonly string[]): string {
  return ['\nExamples:', ...commands].join('\n  fairlead ');
}

/** Moves global flags after the command, since kubectl and flux also accept `-n shop get ks`. */
export function withCommandFirst(argv: readonly string[]): string[] {
  const args = argv.slice(2);
  let at = 0;
  for (;;) {
    const match = /^(?:-n|--namespace|--kubeconfig|--context|--timeout)(=.*)?$/s.exec(args[at] ?? '');
    if (!match) break;
    at += match[1] ? 1 : 2;
  }
  return [...argv.slice(0, 2), ...args.slice(at, at + 1), ...args.slice(0, at), ...args.slice(at + 1)];
}

export function withMirrorFlag(command: Command): Command {
  return command.option(
    '--mirror <FROM=TO>',
    'fetch URLs and images that start with FROM from TO instead; repeatable',
    collectRepeated,
  );
}

export function withFeatureGatesFlag(command: Command): Command {
  return command.option(
    '--feature-gates <Name=bool,...>',
    "Flux's feature gates, such as UseHelm3Defaults=true; repeatable",
    (list: string, earlier: GateValues | undefined) => {
      try {
        return parseGates(list, earlier);
      } catch (error) {
        throw new InvalidArgumentError(describeError(error));
      }
    },
  );
}

/** Adds the options of `TenancyFlags`. */
export function withTenancyFlags(command: Command): Command {
  return command
    .option(
      '--multi-tenant',
      'short for --no-cross-namespace-refs --no-remote-bases --default-service-account=default',
    )
    .addOption(
      nonNegatingFlag('--no-cross-namespace-refs', 'allow cross-namespace references only with a Grant'),
    )
    .addOption(nonNegatingFlag('--no-remote-bases', "don't let builds load anything from a URL"))
    .option('--default-service-account <name>', 'apply as this service account when an object names none')
    .option('--admin-namespaces <patterns>', 'namespaces whose objects may refer to any other namespace');
}

export function withTenantAddressesFlag(command: Command): Command {
  return command.option(
    '--tenant-addresses <CIDR,...>',
    "the loopback, link-local and metadata addresses that tenants and Applications' files may reach",
    parseAddressRanges,
  );
}

function parseAddressRanges(text: string): string {
  try {
    addressRanges(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}. Write ranges such as 127.0.0.1/32,fe80::/64.`);
  }
}

/** commander would read a name that starts with `--no-` as the negation of another flag. */
export function nonNegatingFlag(flag: string, description: string): Option {
  return Object.assign(new Option(flag, description), { negate: false });
}

/** Rewrites `--flag=true` and `--flag=false`: common with Flux, but commander rejects them for a boolean. */
export function normalizeBooleanFlags(args: readonly string[], program: Pick<Command, 'commands'>): string[] {
  const options = program.commands.flatMap((command) => command.options);
  return args.flatMap((arg) => {
    const [, flag, value] = /^(--[a-z-]+)=(true|false)$/.exec(arg) ?? [];
    if (!flag || !options.some((option) => option.long === flag && option.isBoolean())) return [arg];
    const opposite = options.find((option) => option.negate && option.long === flag.replace('--', '--no-'));
    return value === 'true' ? [flag] : (opposite?.long ?? []);
  });
}

export function collectRepeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function durationOption(flags: string, description: string, fallback: string): Option {
  return new Option(flags, description).default(parseDuration(fallback), fallback).argParser((text) => {
    try {
      return parseDuration(text);
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)}. Write a duration such as 30s or 5m.`);
    }
  });
}

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number from 1 up.');
  return Number(text);
}

/** `host:port`, `[::1]:port`, or `:port` for every interface. */
export function parseListenAddress(text: string): ListenAddress {
  const [, bracketed, host, port] = /^(?:\[([\da-f:.]+)\]|([^:\s]*)):(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new InvalidArgumentError('Write host:port, such as 127.0.0.1:8080.');
  return { host: bracketed ?? host ?? '', port: Number(port) };
}
