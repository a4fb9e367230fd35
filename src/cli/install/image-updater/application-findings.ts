/** Says which Applications an instance would follow otherwise than Image Updater, and whose settings would fail. */
import { Application } from '../../../api/application.ts';
import { hasImageList } from '../../../api/application-annotations.ts';
import { matchingApplicationRef } from '../../../api/application-refs.ts';
import type { Kind } from '../../../api/define-kind.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { matchesSelector, parseSelector } from '../../../api/selectors.ts';
import { groupBy } from '../../../base/collections.ts';
import { asFailure, Failure, unlessInvalid } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectType, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../../clients/kube/errors.ts';
import { matchesPattern, Patterns } from '../../../dialects/patterns.ts';
import { claimOf, rankClaims, type UpdaterClaim } from '../../../engine/argocd/updater-claims.ts';
import { flagOf, isBefore } from '../../../inspect/cluster/image-updater/process.ts';
import { validate } from '../../../inspect/validate.ts';
import { refusalOf } from '../../../runtime/access/access-denied.ts';
import { CachedAccess, liveReads } from '../../../runtime/access/cached-access.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { specErrorsOf } from '../../../runtime/validation.ts';
import { instanceScope, scopeMatcher } from '../../run/instance-scope.ts';
import type { Instance } from '../instance.ts';
import { settingFaults } from './application-settings.ts';
import { namePatternsOf, type ReplacedUpdater } from './scope.ts';

const MAX_NAMED = 20;

interface Fault {
  object: KubeObject;
  failure: Failure;
}

export interface ApplicationChecks {
  /** The instance would update Applications that Image Updater leaves alone. */
  widenings: Failure[];
  /** Each stops only its own Application or ImageUpdater. */
  faults: Failure[];
}

/** `replaced` is empty unless this run takes over. It contacts no registry and no Git server. */
export async function checkApplications(
  kube: KubeClient,
  instance: Instance,
  replaced: readonly ReplacedUpdater[],
): Promise<ApplicationChecks> {
  const { flags, tenancy } = instance;
  const [applications, updaters] = await Promise.all([
    listWatched(kube, Application, instance),
    listWatched(kube, ImageUpdater, instance),
  ]);
  const isOurs = scopeMatcher(instanceScope(flags, instance.namespace));
  const annotated = Patterns.parse(flags.applicationNamespaces ?? flags.argocdNamespace);
  const access = new CachedAccess(liveReads(kube), tenancy);
  const visible = updaters.filter(({ metadata }) => instance.watched.matches(metadata.namespace ?? ''));
  const faults = visible.flatMap((object) =>
    specFaults(ImageUpdater, object).map((failure) => ({ object, failure })),
  );
  const [started, stopped]: [KubeObject[], KubeObject[]] = [[], []];

  for (const object of applications) {
    const { metadata } = object;
    const to: ObjectId = { kind: Application.kind, name: metadata.name, namespace: metadata.namespace ?? '' };
    const claims = isOurs(object)
      ? visible.flatMap((one) => unlessInvalid(() => claimOf(one, metadata)) ?? [])
      : [];
    let [claim, refusal]: [UpdaterClaim?, Failure?] = [];
    for (const one of rankClaims(claims, metadata)) {
      const request = { from: one.updater, to, use: 'write' } as const;
      const decision = await access.decide(request);
      if (decision.allowed) claim ??= one;
      else refusal ??= refusalOf(request, tenancy, decision);
    }
    const byAnnotations =
      hasImageList(metadata.annotations) && isOurs(object) && annotated.matches(to.namespace);
    const wasFollowed = replaced.some((one) => follows(one, object, updaters));
    if (claim || byAnnotations) {
      if (replaced.length > 0 && !wasFollowed) started.push(object);
      const failures = await settingFaults(object, claim, { kube, instance, access });
      faults.push(...failures.map((failure) => ({ object, failure })));
    } else if (refusal) faults.push({ object, failure: refusal });
    else if (wasFollowed) stopped.push(object);
  }

  const about = (objects: readonly KubeObject[], reason: string, problem: string, fix: string) =>
    objects.length > 0 ? [new Failure(reason, `${problem} ${namesOf(objects)}`, { fix })] : [];
  const flagsToCheck = '--application-namespaces, --watch-namespaces and the ImageUpdaters that select them';
  return {
    widenings: about(
      started,
      'UpdatesWiden',
      'unlike Image Updater, this instance would update',
      `Narrow ${flagsToCheck}`,
    ),
    faults: [
      ...about(
        stopped,
        'UpdatesStop',
        'unlike Image Updater, this instance would not update',
        `Check ${flagsToCheck}`,
      ),
      ...byCause(faults),
    ],
  };
}

/** All that the user may list, since those outside the instance's namespaces may be Image Updater's. */
async function listWatched(
  kube: KubeClient,
  type: ObjectType,
  { confinedTo = [] }: Instance,
): Promise<KubeObject[]> {
  const list = (namespace?: string) => unlessForbidden(unlessUnknownKind(kube.list(type, { namespace })));
  return (await list()) ?? (await Promise.all(confinedTo.map(list))).flatMap((some) => some ?? []);
}

function specFaults(kind: Kind, object: KubeObject): Failure[] {
  try {
    // A bad image is reported with each Application that would get it.
    return specErrorsOf(kind, object, validate).flatMap(({ failure, blocking }) => (blocking ? failure : []));
  } catch (error) {
    return [asFailure(error, 'InvalidSpec')];
  }
}

function follows(
  { process, namespaces }: ReplacedUpdater,
  { metadata }: KubeObject,
  updaters: readonly KubeObject[],
): boolean {
  if (namespaces?.includes(metadata.namespace ?? '') === false) return false;
  if (isBefore(process, 1)) {
    const [names, selector] = [namePatternsOf(process), flagOf(process, 'match-application-label') ?? ''];
    const matches = () =>
      (names.length === 0 || names.some((pattern) => matchesPattern(pattern, metadata.name))) &&
      matchesSelector(metadata.labels, parseSelector(selector));
    return hasImageList(metadata.annotations) && (unlessInvalid(matches) ?? false);
  }
  // The other releases ignore the field.
  const readsNamespace = ['1.0.0', '1.0.1', '1.0.2', '1.1.0'].includes(process.version.join('.'));
  return updaters.some((object) => {
    const updater = tryParse(ImageUpdater, object);
    if (!updater) return false;
    const spec = { ...updater.spec, namespace: readsNamespace ? updater.spec.namespace : undefined };
    const asTheirs = { ...updater, metadata: { ...updater.metadata, annotations: {} }, spec };
    return unlessInvalid(() => matchingApplicationRef(asTheirs, metadata)) !== undefined;
  });
}

/** One for each cause, since a hundred Applications often share it. */
function byCause(faults: readonly Fault[]): Failure[] {
  return [...groupBy(faults, ({ failure }) => failure.message).values()].map((group) =>
    group[0].failure.wrap(namesOf(group.map(({ object }) => object))),
  );
}

function namesOf(objects: readonly KubeObject[]): string {
  return shortList([...new Set(objects.map((object) => formatRef(refOf(object))))], MAX_NAMED);
}
