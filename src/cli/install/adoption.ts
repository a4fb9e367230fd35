/** Takes over the flags, gates and variables of the Flux that an instance replaces. */
import { adoptFluxFlags, canonicalSelector, type NotAdopted } from '../../api/flux-flags/adopt.ts';
import { type FluxControllerName, fluxControllers } from '../../api/flux-flags/controllers.ts';
import { featureGates, gateNames } from '../../api/flux-flags/gates.ts';
import { podSettingsOf, variableReaders } from '../../api/flux-flags/pod.ts';
import { fluxProcessOf, givenFlags } from '../../api/flux-flags/process.ts';
import { Failure, failuresOf } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { fluxControllerIn } from '../../engine/apply/flux-installation.ts';
import { namespacesWatchedBy } from './flux-findings.ts';
import { type Instance, instanceFrom } from './instance.ts';
import { argsOf, type InstallRequest, overlaySettings, parseRunArgs, type Settings } from './settings.ts';

/** One Deployment of Flux whose objects an instance reconciles. */
export interface ReplacedController {
  controller: FluxControllerName;
  deployment: KubeObject;
}

export interface AdoptedSettings {
  /** The program that the instance replaces. */
  from: string;
  /** The arguments that the instance gets from it. */
  args: string[];
  notes: string[];
  withoutEffect: string[];
}

export interface Takeover {
  instance: Instance;
  replaced: ReplacedController[];
  /** Undefined if the instance replaces no Flux, or has done so before. */
  adopted: AdoptedSettings | undefined;
  /** Settings that can't be adopted, and that the command doesn't decide. */
  undecided: Failure[];
  /** Settings that the instance has with another value, or not at all. */
  differences: Failure[];
}

/** `FluxLockdown` asks for a decision on these. */
const LOCKDOWN_FLAGS = ['no-cross-namespace-refs', 'no-remote-bases', 'default-service-account'];
const SCOPE_FLAGS = ['watch-namespaces', 'watch-all-namespaces', 'watch-label-selector'];

/**
 * Adopting happens once, or a flag that was turned off would come back with the next upgrade. `--reset` adopts again,
 * so that a command gives the same instance each time. `deployments` hold none that a tenant could have made.
 */
export function takeOver(
  asked: Instance,
  before: Instance | undefined,
  deployments: readonly KubeObject[],
  request: InstallRequest,
): Takeover {
  const replaced = replacedBy(asked, deployments);
  const startsAfresh = !before || request.reset;
  const earlier = startsAfresh ? [] : replacedBy(before, deployments).map(({ deployment }) => deployment);
  const isTakeover = replaced.some(({ deployment }) => !earlier.includes(deployment));

  const flux = adoptFluxFlags(
    replaced.map(({ controller, deployment }) => fluxProcessOf(controller, deployment)),
  );
  const refused = flux.args.flatMap(refusalOfArg);
  const usable = flux.args.filter((arg) => !refused.some(({ setting }) => setting === flagNameOf(arg)));
  const variables = sharedVariables(replaced);
  const theirs: Settings = new Map([
    ...parseRunArgs(usable.map(withClusterRights)).settings,
    ...(variables.length > 0 ? [['env', variables] as const] : []),
  ]);
  const declined = [
    ...request.unset,
    ...(asked.flags.ignoreFluxLockdown ? LOCKDOWN_FLAGS : []),
    ...(!startsAfresh ? SCOPE_FLAGS : asked.settings.has('watch-all-namespaces') ? ['watch-namespaces'] : []),
  ];
  const taken = new Map([...theirs].filter(([name]) => isTakeover && !declined.includes(name)));
  const instance = instanceFrom(asked, overlaySettings(taken, asked.settings));
  const args = [...taken.keys()].flatMap((name) =>
    argsOf(instance.settings, name).filter((arg) => !argsOf(asked.settings, name).includes(arg)),
  );

  const isDecided = ({ setting, isGate }: NotAdopted) =>
    isGate
      ? Object.hasOwn(asked.flags.featureGates ?? {}, setting)
      : asked.settings.has(setting) || [...declined, ...LOCKDOWN_FLAGS].includes(setting);
  const gates = featureGates(instance.flags.featureGates);
  const lostGates = replaced.length > 0 ? gateNames.filter((name) => gates[name] !== flux.gates[name]) : [];
  const isDisputed = (name: string) => flux.notAdopted.some(({ setting }) => setting === name);
  return {
    instance,
    replaced,
    adopted: isTakeover
      ? {
          from: 'Flux',
          args,
          notes: [...flux.notes, ...(taken.has('sops-vault-configmap') ? [vaultNote(instance)] : [])],
          withoutEffect: flux.withoutEffect,
        }
      : undefined,
    undecided: [...flux.notAdopted, ...refused]
      .filter((one) => !isDecided(one))
      .map(
        ({ isGate, message, fix }) => new Failure(isGate ? 'FeatureGateLost' : 'FlagLost', message, { fix }),
      ),
    differences: [
      ...lostGates
        .filter((name) => !isDisputed(name))
        .map((name) => difference('FeatureGateLost', [`--feature-gates=${name}=${flux.gates[name]}`])),
      ...[...theirs]
        .filter(
          ([name, values]) => !request.unset.includes(name) && !hasEqual(instance, name, values.map(String)),
        )
        .map(([name]) => difference('FlagLost', argsOf(theirs, name))),
    ],
  };
}

function vaultNote({ name, namespace }: Instance): string {
  return `Without a decryption service account, Vault's role is now ${namespace}_${name}, so copy that of kustomize-controller`;
}

function flagNameOf(arg: string): string {
  return arg.slice(2).replace(/=.*/s, '');
}

/** Flux may run with a value that Fairlead's parser refuses. */
function refusalOfArg(arg: string): NotAdopted[] {
  const setting = flagNameOf(arg);
  return failuresOf(() => parseRunArgs([arg])).map(({ message }) => ({
    setting,
    isGate: false,
    cause: 'unsupported',
    message: `Flux's ${arg} can't be adopted: ${message}`,
    fix: `Give --${setting} another value after "--", or add --unset=${setting}`,
  }));
}

function difference(reason: string, args: readonly string[]): Failure {
  const fix = `To do as Flux did, add "-- ${args.join(' ')}" to this command`;
  return new Failure(reason, `Flux runs as with ${args.join(' ')}, and this instance doesn't`, { fix });
}

function replacedBy({ flags, watched }: Instance, deployments: readonly KubeObject[]): ReplacedController[] {
  const overlapping = deployments.flatMap((deployment) => {
    const controller = fluxControllers.find((name) => name === fluxControllerIn(deployment));
    const namespaces = namespacesWatchedBy(deployment);
    const runsHere = flags.controllers.some((name) => controller?.startsWith(name));
    return controller && runsHere && (namespaces === '*' || watched.matches(namespaces))
      ? { controller, deployment }
      : [];
  });
  // An instance with the selector of one shard replaces only that shard.
  const ours = canonicalSelector(flags.watchLabelSelector ?? '');
  const shard = overlapping.filter((one) => ours !== '' && canonicalSelector(selectorOf(one)) === ours);
  return overlapping.filter(
    (one) => shard.includes(one) || !shard.some(({ controller }) => controller === one.controller),
  );
}

function selectorOf({ controller, deployment }: ReplacedController): string {
  const flags = givenFlags(fluxProcessOf(controller, deployment));
  return flags.findLast(({ name }) => name === 'watch-label-selector')?.value ?? '';
}

/** A Flux that watches one namespace still applies to all, whereas a plain name would confine the instance's RBAC. */
function withClusterRights(arg: string): string {
  return arg.replace(/^--watch-namespaces=(.*)/, '--watch-namespaces=/^$1$$/');
}

/** As `NAME=value`. A proxy that only some controllers have would send the others' requests elsewhere. */
function sharedVariables(replaced: readonly ReplacedController[]): string[] {
  const pods = replaced.map(({ controller, deployment }) => ({
    controller,
    variables: podSettingsOf(deployment, controller).portable,
  }));
  return [...new Set(pods.flatMap(({ variables }) => Object.keys(variables)))].flatMap((name) => {
    const readers = pods.filter(({ controller }) => (variableReaders.get(name) ?? controller) === controller);
    const [value, ...others] = readers.map(({ variables }) => variables[name]);
    return value && others.every((other) => other === value) ? `${name}=${value}` : [];
  });
}

function hasEqual(
  { settings, flags, tenancy, watched }: Instance,
  name: string,
  values: readonly string[],
): boolean {
  const [value = ''] = values;
  if (name === 'default-service-account') return (tenancy.defaultServiceAccount ?? value) === value;
  if (name === 'watch-namespaces') return `${watched}` !== '*';
  if (name === 'watch-label-selector')
    return canonicalSelector(value) === canonicalSelector(flags.watchLabelSelector ?? '');
  // Each of these is compared elsewhere.
  if ([...LOCKDOWN_FLAGS, 'feature-gates', 'env'].includes(name)) return true;
  return values.every((one) => settings.get(name)?.map(String).includes(one));
}
