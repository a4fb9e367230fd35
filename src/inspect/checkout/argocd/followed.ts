/** The Applications whose images the controller would follow, each with its settings. */
import { Application } from '../../../api/application.ts';
import { ANNOTATION_PREFIX, hasImageList, type UpdateConfig } from '../../../api/application-annotations.ts';
import { matchingApplicationRef } from '../../../api/application-refs.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { groupBy } from '../../../base/collections.ts';
import { type Failure, failuresOf, unlessThrows } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, keyOf } from '../../../base/objects.ts';
import { compareText } from '../../../base/text.ts';
import { type ArgoApp, parseApplication } from '../../../engine/argocd/application.ts';
import { parseCredentialSource } from '../../../engine/argocd/credential-source.ts';
import { type FollowedImage, parseFollowedImage } from '../../../engine/argocd/followed-image.ts';
import {
  claimOf,
  rankClaims,
  type UpdaterClaim,
  updateConfigOf,
} from '../../../engine/argocd/updater-claims.ts';
import { parseWriteBack, type WriteBack } from '../../../engine/argocd/write-back-settings.ts';
import { parseCached } from '../../../runtime/observations.ts';
import type { Problem, Severity } from '../check/findings.ts';
import { fieldAt } from '../walk/locate.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import { type ArgoObject, hasUnknownPart, isOfType } from './argo-object.ts';
import { type ArgoFindings, applicationSetOf } from './declarations.ts';

export type DeclaredClaim = UpdaterClaim & { declared: ArgoObject; at: FieldPath };

export interface FollowedApplication {
  declared: ArgoObject;
  app: ArgoApp;
  claim: DeclaredClaim | undefined;
  /** The valid ones whose settings the checkout has in full. */
  images: FollowedImage[];
  writeBack: WriteBack;
  /** The object that holds the settings, which several Applications may share. */
  configuredBy: ArgoObject;
  /** At an image's settings, or else at the write-back method. `annotations` are tried first, without the prefix. */
  report(
    image: FollowedImage | undefined,
    severity: Severity,
    problem: Problem,
    annotations?: string[],
  ): void;
}

/** Each ImageUpdater that selects an Application, best first, whether or not it has access. */
export function claimsOn(application: ArgoObject, argo: ArgoCheckout): DeclaredClaim[] {
  const { metadata } = application.object;
  const twins = argo.selected.filter(({ id }) => formatRef(id) === formatRef(application.id));
  const closeness = (updater: ArgoObject, other = application) =>
    sharedDepth(updater.origin.folder, other.origin.folder);
  // A name that is declared twice is in two clusters, and each cluster's objects lie closest to each other.
  const updaters = [...groupBy(argo.ofType(ImageUpdater), ({ id }) => keyOf(id))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, copies]) => copies.sort((a, b) => closeness(b) - closeness(a)).slice(0, 1))
    .filter((updater) => twins.every((twin) => closeness(updater, twin) <= closeness(updater)));
  const claims = updaters.flatMap((declared) => {
    const claim = unlessThrows(() => claimOf(declared.object, metadata));
    if (!claim) return [];
    const updater = parseCached(ImageUpdater, declared.object);
    const entry = matchingApplicationRef(updater, metadata);
    const at = ['spec', 'applicationRefs', entry ? updater.spec.applicationRefs.indexOf(entry) : 0];
    return { ...claim, declared, at };
  });
  return rankClaims(claims, metadata);
}

function sharedDepth(a: string, b: string): number {
  const [ours, theirs] = [a.split('/'), b.split('/')];
  const depth = ours.findIndex((name, index) => name !== theirs[index]);
  return depth < 0 ? ours.length : depth;
}

/** Reports the settings that are invalid, and leaves out what they stop. */
export function followedApplications(argo: ArgoCheckout, findings: ArgoFindings): FollowedApplication[] {
  return argo.selected
    .filter(({ object }) => isOfType(object, Application))
    .flatMap((declared) => {
      const claim = claimsOn(declared, argo).find(
        ({ updater }) => argo.decide({ from: updater, to: declared.id, use: 'write' }).allowed,
      );
      const { annotations } = declared.object.metadata;
      const isAnnotated =
        hasImageList(annotations) && argo.followsAnnotationsIn(declared.id.namespace) !== false;
      return ((claim || isAnnotated) && follow(declared, claim, findings)) || [];
    });
}

function follow(
  declared: ArgoObject,
  claim: DeclaredClaim | undefined,
  findings: ArgoFindings,
): FollowedApplication | undefined {
  const updater = claim && !claim.useAnnotations ? claim : undefined;
  const { object } = declared;
  const annotations = object.metadata.annotations ?? {};
  const nonText = Object.keys(annotations).find(
    (key) => key.startsWith(ANNOTATION_PREFIX) && typeof annotations[key] !== 'string',
  );
  if (nonText) {
    const problem = {
      reason: 'InvalidSpec',
      message: `${nonText} in metadata.annotations is not a string`,
      fix: 'Put the value in quotes',
    };
    return void findings.add(declared, ['metadata', 'annotations', nonText], 'error', problem);
  }

  const settings = readSettings(object, claim);
  for (const failure of settings.config?.warnings ?? [])
    findings.add(declared, failure.field ?? [], 'warning', failure);
  let isPartial = hasUnknownPart([settings.config?.images, settings.config?.writeBack.method]);
  for (const { failure, position } of settings.faults) {
    const at = failure.field ?? (updater ? undefined : blame(failure, object, claim));
    if (hasUnknownPart(at ? fieldAt(object, at) : failure.message)) isPartial = true;
    else if (at) findings.add(declared, at, 'error', failure);
    else if (updater) findings.add(updater.declared, fieldIn(updater, position), 'error', failure);
  }
  if (isPartial) {
    findings.add(declared, updater ? ['metadata', 'name'] : annotationAt(object, []), 'note', {
      reason: 'NotRendered',
      message: 'an image was left out, because its settings depend on a value that only the cluster has',
    });
  }
  const { app, writeBack, images } = settings;
  if (!app || !writeBack || hasUnknownPart(settings.config?.writeBack.method)) return undefined;

  return {
    declared,
    app,
    claim,
    images: [...images.keys()],
    writeBack,
    configuredBy: updater?.declared ?? applicationSetOf(declared) ?? declared,
    report(image, severity, problem, preferred = []) {
      const { reason, fix, grant } = problem;
      const message = image ? `${image.label}: ${problem.message}` : problem.message;
      const [holder, at] = updater
        ? [updater.declared, fieldIn(updater, image && images.get(image))]
        : [declared, annotationAt(object, [...preferred, image ? 'image-list' : 'write-back-method'])];
      findings.add(holder, at, severity, { reason, message, fix, grant }, declared);
    },
  };
}

/** A fault with a `position` is that image's. */
function readSettings(object: KubeObject, claim: UpdaterClaim | undefined) {
  const faults: { failure: Failure; position?: number }[] = [];
  const attempt = <T>(read: () => T, position?: number) => {
    let value: T | undefined;
    for (const failure of failuresOf(() => (value = read()))) faults.push({ failure, position });
    return value;
  };
  const config = attempt(() => updateConfigOf(object, claim));
  const images = new Map<FollowedImage, number>();
  for (const [position, entry] of config?.images.entries() ?? []) {
    const image = hasUnknownPart(entry) ? undefined : attempt(() => parseImage(entry), position);
    if (image) images.set(image, position);
  }
  const app = config && attempt(() => parseApplication(object));
  return {
    config,
    app,
    images,
    writeBack: config && attempt(() => parseWriteBack(config.writeBack)),
    faults,
  };
}

function parseImage(entry: UpdateConfig['images'][number]): FollowedImage {
  const image = parseFollowedImage(entry);
  if (image.pullSecret) parseCredentialSource(image.pullSecret);
  return image;
}

/** The annotation without which the fault is gone. */
function blame({ message }: Failure, object: KubeObject, claim: UpdaterClaim | undefined): FieldPath {
  const { metadata } = object;
  const entries = Object.entries(metadata.annotations ?? {});
  const isCause = (name: string) => {
    const annotations = Object.fromEntries(entries.filter(([key]) => key !== ANNOTATION_PREFIX + name));
    const { faults } = readSettings({ ...object, metadata: { ...metadata, annotations } }, claim);
    return !faults.some(({ failure }) => failure.message === message);
  };
  const names = entries.flatMap(([key]) =>
    key.startsWith(ANNOTATION_PREFIX) ? key.slice(ANNOTATION_PREFIX.length) : [],
  );
  // These two turn other settings on, so many faults go with them.
  const specific = names.filter((name) => name !== 'image-list' && name !== 'write-back-method');
  const cause = [...specific, 'write-back-method'].find(isCause);
  return annotationAt(object, cause ? [cause] : []);
}

function annotationAt({ metadata }: KubeObject, names: readonly string[]): FieldPath {
  const key = names
    .map((name) => ANNOTATION_PREFIX + name)
    .find((one) => metadata.annotations?.[one] !== undefined);
  return ['metadata', 'annotations', key ?? `${ANNOTATION_PREFIX}image-list`];
}

/** An image's entry, or else the write-back settings. */
function fieldIn({ declared, at }: DeclaredClaim, position: number | undefined): FieldPath {
  if (position !== undefined) return [...at, 'images', position];
  const isInherited =
    !valueAt(fieldAt(declared.object, at), 'writeBackConfig') &&
    valueAt(declared.object.spec, 'writeBackConfig');
  return [...(isInherited ? ['spec'] : at), 'writeBackConfig'];
}
