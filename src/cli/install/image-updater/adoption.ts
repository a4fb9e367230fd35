/** Takes over the settings of the Argo CD Image Updater that an instance replaces. */
import { servesOnlyArgo } from '../../../api/argo-kinds.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { flagOf, readUpdater, runsImageUpdater } from '../../../inspect/cluster/image-updater/process.ts';
import { isRunning } from '../../../inspect/cluster/image-updater/running.ts';
import { updatedNamespaces } from '../../../inspect/cluster/image-updater/scope.ts';
import type { AdoptedSettings } from '../adoption.ts';
import type { ClusterReader } from '../cluster.ts';
import { stillRunning } from '../flux-findings.ts';
import { type Instance, instanceFrom } from '../instance.ts';
import { podFindings } from '../pod-findings.ts';
import { argsOf, type InstallRequest, overlaySettings } from '../settings.ts';
import { isTrusted, type Predecessors } from '../tenant-objects.ts';
import { NOWHERE, type ReplacedUpdater } from './scope.ts';
import { UpdaterSettings } from './settings.ts';

const PRODUCT = 'Image Updater';

export interface UpdaterTakeover {
  instance: Instance;
  replaced: ReplacedUpdater[];
  /** Undefined if the instance replaces none, or has done so before. */
  adopted: AdoptedSettings | undefined;
  findings: Failure[];
  warnings: Failure[];
}

interface Circumstances {
  before: Instance | undefined;
  installed: KubeObject | undefined;
  predecessors: Predecessors;
  request: InstallRequest;
}

/** As for Flux, adopting happens once, and again with `--reset`. */
export async function takeOverUpdater(
  kube: ClusterReader,
  asked: Instance,
  { before, installed, predecessors, request }: Circumstances,
): Promise<UpdaterTakeover> {
  const replaced = await replacedBy(kube, asked, predecessors);
  const trusted = replaced.filter(({ process }) => predecessors.adoptable.includes(process.deployment));
  const isTakeover = !before?.flags.controllers.includes('argocd') || request.reset;
  const [only, second] = trusted;
  if (!only)
    return {
      instance: asked,
      replaced,
      adopted: undefined,
      findings: rivalsOf(asked, replaced),
      warnings: [],
    };

  const theirs = second ? unadoptable(trusted) : await UpdaterSettings.read(kube, only, asked);
  const declined = [
    ...request.unset,
    ...((before && !request.reset) || asked.settings.has('watch-all-namespaces') ? ['watch-namespaces'] : []),
  ];
  const taken = new Map([...theirs.adopted].filter(([name]) => isTakeover && !declined.includes(name)));
  const instance = instanceFrom(asked, overlaySettings(taken, asked.settings));
  const args = [...taken.keys()].flatMap((name) =>
    argsOf(instance.settings, name).filter((arg) => !argsOf(asked.settings, name).includes(arg)),
  );
  const steps = theirs.steps.filter(
    ({ decidedBy }) => !decidedBy.some((name) => asked.settings.has(name) || request.unset.includes(name)),
  );
  const lost = [
    ...steps.flatMap(({ failure, isOptional }) => (isOptional ? [] : failure)),
    ...(await podFindings(kube, instance, PRODUCT, theirs.pod ? [theirs.pod] : [], installed)),
  ];
  const missed = [...theirs.adopted.keys()].filter(
    (name) => !instance.settings.has(name) && !declined.includes(name) && name !== 'dry-run',
  );
  const message = `${PRODUCT} runs as with ${missed.flatMap((name) => argsOf(theirs.adopted, name)).join(' ')}, and this instance doesn't`;
  const fix = 'To adopt its settings, give --reset and all the flags that the instance should keep';
  return {
    instance,
    replaced,
    adopted: isTakeover
      ? { from: PRODUCT, args, notes: theirs.notes, withoutEffect: theirs.withoutEffect }
      : undefined,
    // Once it has been replaced, what it had must not stop an upgrade.
    findings: [...rivalsOf(instance, replaced), ...(isTakeover ? lost : [])],
    warnings: [
      ...(isTakeover ? [] : lost),
      ...steps.flatMap(({ failure, isOptional }) => (isOptional ? failure : [])),
      ...(missed.length > 0 ? [new Failure('FlagLost', message, { fix })] : []),
    ],
  };
}

async function replacedBy(kube: ClusterReader, instance: Instance, { real = [] }: Predecessors) {
  const replaced: ReplacedUpdater[] = [];
  for (const deployment of instance.flags.controllers.includes('argocd')
    ? real.filter(runsImageUpdater)
    : []) {
    const process = await readUpdater(kube, deployment);
    const namespaces = await updatedNamespaces(process, isTrusted(instance, process.namespace), kube);
    if (namespaces?.some((name) => instance.watched.matches(name)) ?? true)
      replaced.push({ process, namespaces });
  }
  return replaced;
}

/** Two may run side by side while one of them only does a dry run. */
function rivalsOf({ settings, flags }: Instance, replaced: readonly ReplacedUpdater[]): Failure[] {
  // Such an instance may be meant only for Flux's work.
  const others = flags.controllers.filter((name) => name !== 'argocd');
  const orKeep = servesOnlyArgo(flags.controllers) ? '' : `. To keep it, add --controllers=${others}`;
  return replaced
    .filter(
      ({ process }) =>
        isRunning(process.deployment) && flagOf(process, 'dry-run') !== 'true' && !settings.has('dry-run'),
    )
    .map(({ process }) => stillRunning(process.deployment, 'would update the same Applications'))
    .map((failure) => failure.with({ fix: `${failure.fix}${orKeep}` }));
}

function unadoptable(several: readonly ReplacedUpdater[]) {
  const names = shortList(several.map(({ process }) => formatRef(refOf(process.deployment))));
  const failure = new Failure(
    'FlagLost',
    `${names} each run ${PRODUCT}, so the settings of none are adopted`,
    {
      fix: 'Install one instance for each, with --watch-namespaces. Or give --application-namespaces after "--", and the other flags',
    },
  );
  return {
    adopted: new Map([['application-namespaces', [NOWHERE]]]),
    steps: [{ failure, decidedBy: ['application-namespaces'], isOptional: false }],
    notes: [],
    withoutEffect: [],
    pod: undefined,
  };
}

/** Its manifests hold the CRD, and deleting that would delete every ImageUpdater. */
export function updaterRemovalAdvice(replaced: readonly ReplacedUpdater[]): string[] {
  return replaced
    .filter(({ process }) => !isRunning(process.deployment))
    .map(({ process: { namespace, deployment } }) => {
      const command = `kubectl -n ${namespace} delete deployment ${deployment.metadata.name}`;
      return `Once you are sure that you won't go back, remove ${PRODUCT} with "${command}". Keep the CRD in its manifests, which holds your ImageUpdaters; see docs/migrating.md.`;
    });
}
