/** Says what `install` would adopt from the Flux that a checkout installs, and what it would stop at. */

import { isSuspended } from '../../../api/common-fields.ts';
import { podSettingsOf } from '../../../api/flux-flags/pod.ts';
import { fluxMinorOf } from '../../../api/flux-flags/process.ts';
import { isPaused, PAUSE } from '../../../api/flux-operator.ts';
import { groupBy } from '../../../base/collections.ts';
import { textAt } from '../../../base/json.ts';
import { shortList } from '../../../base/text.ts';
import { unpausableFailure } from '../../../engine/apply/flux-pause.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { LocalBuild } from '../walk/cluster.ts';
import { isGiven } from '../walk/installation/flags.ts';
import type { FluxPart } from '../walk/installation/installation.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector, Problem, RatedProblem } from './findings.ts';

/** The minor version of Flux 2 from which a controller's CRDs serve the API versions that Fairlead reads. */
const SERVED_SINCE = {
  'source-controller': 6,
  'image-reflector-controller': 7,
  'image-automation-controller': 7,
};

const FLUX_REPOSITORY = /\/fluxcd\/flux2(?:\.git)?(?:$|\/releases\/.*\/install\.yaml$)/;
const GIVE_FLAGS = 'Give them to this command; "fairlead install --dry-run" prints them';

export function checkTakeover(index: CheckoutIndex, findings: FindingCollector): void {
  const { flux, fairlead } = index.installation;
  for (const { set } of index.cluster.expansions) {
    const failure = unpausableFailure(set.object);
    if (failure) findings.addAtField(set, ['spec'], 'error', failure);
  }
  if (!fairlead) for (const build of index.cluster.builds) checkRemoteFlux(build, findings);
  for (const part of flux) {
    const problems = [...unreadSettings(part), ...(fairlead ? [] : stepsBeforeTakeover(part))];
    for (const [severity, problem] of problems)
      findings.addAtField(part.declared, part.at, severity, problem);
  }
  const builder = flux.find(({ controllers }) =>
    controllers.some(({ process }) => process.controller === 'kustomize-controller'),
  );
  const main = builder ?? flux[0];
  if (!main || fairlead) return;
  for (const [severity, problem] of [...adoptedFlags(index), ...oldVersion(flux), ...lostPodSettings(flux)])
    findings.addAtField(main.declared, main.at, severity, problem);
}

/** Of a Flux that a build fetches, only the address is known. */
function checkRemoteFlux(build: LocalBuild, findings: FindingCollector): void {
  const url = build.missing.remotes.find((remote) => FLUX_REPOSITORY.test(remote));
  if (!url || build.self.spec.kubeConfig) return;
  findings.addAtBuild(build, 'note', {
    reason: 'UnknownFlags',
    message: `Flux comes from ${url}, so its flags and those in your patches were not checked`,
    fix: GIVE_FLAGS,
  });
  const [, major, minor] = /\/releases\/download\/v(\d+)\.(\d+)\./.exec(url) ?? [];
  // A release's manifests hold every controller.
  const needed = Math.max(...Object.values(SERVED_SINCE));
  if (major === '0' || (major === '2' && Number(minor) < needed))
    findings.addAtBuild(build, 'error', tooOld(needed));
}

function* unreadSettings({ unread, declared }: FluxPart): Generator<RatedProblem> {
  if (!unread) return;
  yield [
    'note',
    {
      reason: 'UnknownFlags',
      message: `${declared.id.name} may give Flux flags that were not checked: ${unread.message}`,
      fix: GIVE_FLAGS,
    },
  ];
}

function* stepsBeforeTakeover({
  declared: { object, id },
  instance,
  isFluxChart,
}: FluxPart): Generator<RatedProblem> {
  if (isFluxChart && !isSuspended(object)) {
    const fix = `Before you install, suspend it with "flux -n ${id.namespace} suspend helmrelease ${id.name}"`;
    return yield [
      'warning',
      { reason: 'InstallsFlux', message: 'it installs Flux, and would start it again', fix },
    ];
  }
  if (!instance || isPaused(instance)) return;
  const message =
    'the Flux Operator would start Flux again, unless the FluxInstance is paused before the takeover';
  // Git can't show a pause that was made in the cluster, so only the opposite is a warning.
  if (textAt(instance, 'metadata', 'annotations', PAUSE))
    yield [
      'warning',
      { reason: 'FluxNotPaused', message, fix: `Change its annotation ${PAUSE} to disabled, in Git` },
    ];
  else
    yield [
      'note',
      { reason: 'FluxNotPaused', message, fix: '"fairlead install --dry-run" prints the command for that' },
    ];
}

function* adoptedFlags({ installation: { adoption }, given }: CheckoutIndex): Generator<RatedProblem> {
  if (adoption.args.length > 0) {
    const because = adoption.notes.map((note) => `; ${note}`).join('');
    const message = `install will adopt ${adoption.args.join(' ')} from this Flux${because}`;
    yield ['note', { reason: 'FlagsAdopted', message }];
  }
  for (const { setting, isGate, cause, message, fix } of adoption.notAdopted) {
    if (isGate ? Object.hasOwn(given.featureGates ?? {}, setting) : isGiven(given, setting)) continue;
    const reason = isGate ? 'FeatureGateLost' : 'FlagLost';
    // The cluster may have the value of a variable, but no flag or gate that Fairlead lacks.
    yield [cause === 'unreadable' || hasUnknownValue(message) ? 'note' : 'error', { reason, message, fix }];
  }
}

function* oldVersion(flux: readonly FluxPart[]): Generator<RatedProblem> {
  const processes = flux.flatMap(({ controllers }) => controllers.map(({ process }) => process));
  const minor = Math.min(...processes.flatMap((process) => fluxMinorOf(process) ?? []));
  const since: Partial<Record<string, number>> = SERVED_SINCE;
  const needed = Math.max(...processes.map(({ controller }) => since[controller] ?? 0));
  if (minor < needed) yield ['error', tooOld(needed)];
}

function tooOld(needed: number): Problem {
  return {
    reason: 'OldStoredVersion',
    message: `this Flux is older than 2.${needed}, so its CRDs don't serve the API versions that Fairlead reads`,
    fix: 'Upgrade Flux, then run "flux migrate", and "flux migrate -f ." in each repository',
  };
}

function* lostPodSettings(flux: readonly FluxPart[]): Generator<RatedProblem> {
  const lost = flux
    .flatMap(({ controllers }) => controllers)
    .flatMap(({ process, deployment }) => {
      const { variables, others } = podSettingsOf(deployment, process.controller);
      const settings = [...variables.map((name) => `the variable ${name}`), ...others];
      return settings.map((what) => ({ what, name: deployment.metadata.name }));
    });
  for (const [what, group] of groupBy(lost, (one) => one.what))
    yield [
      'warning',
      {
        reason: 'PodSettingLost',
        message: `Flux has ${what} in ${shortList(group.map(({ name }) => name))}, which install does not adopt`,
        fix: "If anything needs it, give it to Fairlead's Deployment; see docs/migrating.md",
      },
    ];
}
