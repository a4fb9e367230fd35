/** Compares the flags that a FluxInstance gives Flux's controllers with those that this process has. */
import { adoptFluxFlags } from '../../api/flux-flags/adopt.ts';
import { fluxControllers } from '../../api/flux-flags/controllers.ts';
import { flagRows } from '../../api/flux-flags/flags.ts';
import {
  type FeatureGates,
  formatGates,
  type GateRow,
  gateNames,
  gateRows,
} from '../../api/flux-flags/gates.ts';
import { fluxProcessOf } from '../../api/flux-flags/process.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';

/** Fairlead may be stricter than Flux with these. `lockdownFailure` tells when it is less so. */
const LOCKDOWN_FLAGS = ['no-cross-namespace-refs', 'no-remote-bases', 'default-service-account'];

/** The flags that change what is deployed. Tuning, and which objects an instance takes, are its own matter. */
const comparedFlags = flagRows
  .filter(({ merge }) => merge === 'equal' || merge === 'equalIfGiven' || merge === 'managers')
  .map(({ name, as = name }) => as)
  .filter((name) => !LOCKDOWN_FLAGS.includes(name));

interface Running {
  /** The parsed flags of `fairlead run`. */
  flags: object;
  gates: FeatureGates;
}

export function flagChanges(
  deployments: readonly KubeObject[],
  fluxVersion: string,
  running: Running,
): Failure[] {
  const { args, gates, notAdopted } = adoptFluxFlags(
    deployments.flatMap((deployment) => {
      const controller = fluxControllers.find((name) => name === deployment.metadata.name);
      return controller ? { ...fluxProcessOf(controller, deployment), fluxVersion } : [];
    }),
  );
  // Where the controllers disagree, the user has chosen for Fairlead.
  const isComparable = (name: string) => !notAdopted.some(({ setting }) => setting === name);
  const argsOf = (name: string) => args.filter((arg) => arg.split('=')[0] === `--${name}`);
  const changed = comparedFlags.filter(isComparable).filter((name) => {
    const ours = valueAt(
      running.flags,
      name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()),
    );
    const theirs = argsOf(name).map((arg) => arg.slice(name.length + 3) || true);
    return entriesOf(ours) !== entriesOf(theirs);
  });
  const changedGates = gateNames.filter(isComparable).filter((name) => {
    const { permits }: GateRow = gateRows[name];
    return running.gates[name] !== gates[name] && !(permits && running.gates[name]);
  });
  const unknown = notAdopted
    .filter(({ cause }) => cause === 'unsupported')
    .map(({ message, fix }) => new Failure('FlagLost', message, { fix }));
  if (changed.length + changedGates.length === 0) return unknown;

  // `install` replaces the list as a whole, so it has to repeat the gates that stay.
  const list = formatGates({
    ...running.gates,
    ...Object.fromEntries(changedGates.map((name) => [name, gates[name]])),
  });
  const gateArgs = changedGates.length > 0 && list ? [`--feature-gates=${list}`] : [];
  const unset = [
    ...changed.filter((name) => argsOf(name).length === 0),
    ...(changedGates.length > 0 && !list ? ['feature-gates'] : []),
  ];
  const given = [...changed.flatMap(argsOf), ...gateArgs];
  const command = [
    'fairlead install',
    unset.length > 0 && `--unset=${unset}`,
    given.length > 0 && '--',
    ...given,
  ];
  const names = [...changed.map((name) => `--${name}`), ...changedGates].join(', ');
  const message = `its settings for Flux's controllers don't reach Fairlead, which differs in ${names}`;
  return [
    new Failure('FlagLost', message, { fix: `Run "${command.filter(Boolean).join(' ')}"` }),
    ...unknown,
  ];
}

/** The same text for a list, however it is ordered or split. A kind of the core group may start with a slash. */
function entriesOf(value: unknown): string {
  const entries = String(value || '').split(',');
  return entries
    .map((entry) => entry.trim().replace(/^\//, ''))
    .sort()
    .join();
}
