import { annotationOf, checkAnnotations, REQUESTED_AT } from '../../api/annotations.ts';
import { type ApplicationRef, ImageUpdater } from '../../api/image-updater.ts';
import { unknownFields } from '../../api/parse.ts';
import { matchesSelector } from '../../api/selectors.ts';
import { describe, unsupported } from '../../base/failure.ts';
import type { KubeObject, ObjectMeta } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { matchesPattern, Patterns } from '../../dialects/patterns.ts';
import type { Party } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import { parseCached } from '../../runtime/observations.ts';
import type { Instructions } from './annotations.ts';

export type Selectable = Pick<ObjectMeta, 'name' | 'namespace' | 'labels'>;

/** An ImageUpdater's claim on one Application. It is plain JSON, so only a change in it wakes the Application. */
export interface Claim extends Instructions {
  by: Party;
  /** Changes with the ImageUpdater's spec, and when someone asks it for a run. */
  version: string;
  useAnnotations: boolean;
  /** For images that come from annotations. */
  verification: ApplicationRef['imagesVerification'];
  specificity: number;
  /** Why the ImageUpdater is stalled, if it is. */
  fault?: string;
}

export function partyOf({ metadata }: ImageUpdater): Party {
  return { kind: ImageUpdater.kind, namespace: metadata.namespace, name: metadata.name };
}

export function versionOf({ metadata }: ImageUpdater): string {
  return [metadata.uid, metadata.generation, metadata.annotations?.[REQUESTED_AT]].join(' ');
}

export function otherNamespacesOf(updater: ImageUpdater): Patterns {
  return Patterns.parse(annotationOf(updater, 'application-namespaces') ?? '');
}

/** The most specific entry that selects the Application, whether or not access is granted. */
export function entryFor(
  updater: ImageUpdater,
  { name, namespace = '', labels }: Selectable,
): ApplicationRef | undefined {
  if (namespace !== updater.metadata.namespace && !otherNamespacesOf(updater).matches(namespace))
    return undefined;
  return updater.spec.applicationRefs
    .filter(
      (entry) =>
        matchesPattern(entry.namePattern, name) && matchesSelector(labels, entry.labelSelectors ?? {}),
    )
    .sort((a, b) => specificityOf(b) - specificityOf(a))[0];
}

/** An exact name, then a selector and its number of tests, then the number of literal characters. */
function specificityOf({ namePattern, labelSelectors }: ApplicationRef): number {
  const literal = namePattern.replace(/\[[^\]]*\]|[*?]/g, '');
  const tests =
    Object.keys(labelSelectors?.matchLabels ?? {}).length + (labelSelectors?.matchExpressions?.length ?? 0);
  return (literal === namePattern ? 1e6 : 0) + (labelSelectors ? 1e4 + 100 * tests : 0) + literal.length;
}

/** An entry's images, with the settings that they inherit. */
export function imagesOf(spec: ImageUpdater['spec'], entry: ApplicationRef): Instructions['images'] {
  return (entry.images ?? []).map((image) => ({
    ...image,
    commonUpdateSettings: {
      ...spec.commonUpdateSettings,
      ...entry.commonUpdateSettings,
      ...image.commonUpdateSettings,
    },
    imagesVerification: image.imagesVerification ?? entry.imagesVerification ?? spec.imagesVerification,
  }));
}

function claimOf(object: KubeObject, app: Selectable): Claim | undefined {
  const updater = parseCached(ImageUpdater, object);
  const entry = updater.metadata.deletionTimestamp ? undefined : entryFor(updater, app);
  if (!entry) return undefined;
  const { spec } = updater;
  return {
    by: partyOf(updater),
    version: versionOf(updater),
    useAnnotations: entry.useAnnotations,
    verification: entry.imagesVerification ?? spec.imagesVerification,
    specificity: specificityOf(entry),
    fault: faultOf(object),
    images: imagesOf(spec, entry),
    writeBack: {
      method: entry.writeBackConfig?.method ?? spec.writeBackConfig?.method,
      gitConfig: { ...spec.writeBackConfig?.gitConfig, ...entry.writeBackConfig?.gitConfig },
    },
  };
}

const faults = new WeakMap<KubeObject, string | undefined>();

/** Found once for each version, since every Application asks whenever the ImageUpdater's status is written. */
function faultOf(object: KubeObject): string | undefined {
  if (!faults.has(object)) faults.set(object, findFault(object));
  return faults.get(object);
}

function findFault(object: KubeObject): string | undefined {
  try {
    checkAnnotations(object);
    const unknown = unknownFields(ImageUpdater, object);
    return unknown.length > 0 ? describe(unsupported(some(unknown))) : undefined;
  } catch (error) {
    return describe(error);
  }
}

/** Made apart from the run, because a view outlives it. */
function claimView(app: Selectable) {
  return (object: KubeObject) => {
    try {
      return claimOf(object, app);
    } catch {
      // It can't be told what it selects. It says so in its own status, and must not stop others' Applications.
      return undefined;
    }
  };
}

/** The one ImageUpdater that handles an Application: of its own namespace first, then the most specific, then by name. */
export async function winningClaim(app: Selectable, ctx: RunContext): Promise<Claim | undefined> {
  const { name, namespace, labels } = app;
  const claims = await ctx.observations.all(ImageUpdater, undefined, claimView({ name, namespace, labels }));
  const isOwn = ({ by }: Claim) => Number(by.namespace === namespace);
  for (const claim of claims.sort((a, b) => isOwn(b) - isOwn(a) || b.specificity - a.specificity)) {
    if ((await ctx.decide(ctx.self, { use: 'write', from: claim.by })).allowed) return claim;
  }
  return undefined;
}
