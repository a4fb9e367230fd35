import { type GateValues, gateEntries, parseGate, parseGoBoolean } from '../../../../api/flux-flags/gates.ts';
import { givenFlags } from '../../../../api/flux-flags/process.ts';
import { unlessInvalid } from '../../../../base/failure.ts';
import { valueAt } from '../../../../base/json.ts';
import type { TenancyFlags } from '../../../../runtime/access/settings.ts';

/** The flags of `fairlead run` that decide whether a checkout works. */
export interface ControllerFlags extends TenancyFlags {
  featureGates?: GateValues | undefined;
  sopsAgeSecret?: string | undefined;
  ignoreFluxLockdown?: boolean | undefined;
  controllers?: string | undefined;
  watchNamespaces?: string | undefined;
  watchAllNamespaces?: boolean | undefined;
  watchLabelSelector?: string | undefined;
  argocdNamespace?: string | undefined;
  applicationNamespaces?: string | undefined;
  argocdAllowCredentials?: string | undefined;
}

const SWITCHES = [
  'multi-tenant',
  'ignore-flux-lockdown',
  'no-cross-namespace-refs',
  'no-remote-bases',
  'watch-all-namespaces',
];

/** Reads the arguments of `fairlead run`. */
export function flagsOf(args: readonly string[]): ControllerFlags {
  const given = givenFlags({ namespace: '', args });
  const values = given.map(({ name, value }) => [
    fieldOf(name),
    SWITCHES.includes(name) ? parseGoBoolean(value) : value,
  ]);
  const gates = given
    .flatMap(({ name, value }) => (name === 'feature-gates' ? gateEntries(value) : []))
    .flatMap((entry) => unlessInvalid(() => [parseGate(entry)]) ?? []);
  return { ...Object.fromEntries(values), featureGates: Object.fromEntries(gates) };
}

/** `name` is written as on a command line, without the dashes before it. */
export function isGiven(flags: ControllerFlags, name: string): boolean {
  return valueAt(flags, fieldOf(name)) !== undefined;
}

function fieldOf(name: string): string {
  return name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function watchesEverything(flags: ControllerFlags): boolean {
  return (flags.watchNamespaces ?? '*') === '*' && flags.watchAllNamespaces !== false;
}
