import { checkAnnotations, REQUESTED_AT } from '../../api/annotations.ts';
import type { UpdateConfig } from '../../api/application-annotations.ts';
import { matchingApplicationRef, type SelectableApp, specificityOf } from '../../api/application-refs.ts';
import { type ApplicationRef, ImageUpdater } from '../../api/image-updater.ts';
import { unknownFields } from '../../api/parse.ts';
import { describeError, unsupported } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import { parseCached } from '../../runtime/observations.ts';

/** An ImageUpdater's claim on one Application. It is plain JSON, so only a change in it wakes the Application. */
export interface UpdaterClaim extends UpdateConfig {
  updater: ObjectId;
  /** Changes with the ImageUpdater's spec, and on a reconcile request. */
  version: string;
  useAnnotations: boolean;
  /** For images that come from annotations. */
  verification: ApplicationRef['imagesVerification'];
  specificity: number;
  /** Why the ImageUpdater is stalled, if it is. */
  specError?: string;
}

export function partyOf({ metadata }: ImageUpdater): ObjectId {
  return { kind: ImageUpdater.kind, namespace: metadata.namespace, name: metadata.name };
}

export function claimVersionOf({ metadata }: ImageUpdater): string {
  return [metadata.uid, metadata.generation, metadata.annotations?.[REQUESTED_AT]].join(' ');
}

/** An entry's images, with the settings that they inherit. */
export function imagesOf(spec: ImageUpdater['spec'], entry: ApplicationRef): UpdateConfig['images'] {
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

function claimOf(object: KubeObject, app: SelectableApp): UpdaterClaim | undefined {
  const updater = parseCached(ImageUpdater, object);
  const entry = updater.metadata.deletionTimestamp ? undefined : matchingApplicationRef(updater, app);
  if (!entry) return undefined;
  const { spec } = updater;
  return {
    updater: partyOf(updater),
    version: claimVersionOf(updater),
    useAnnotations: entry.useAnnotations,
    verification: entry.imagesVerification ?? spec.imagesVerification,
    specificity: specificityOf(entry),
    specError: specErrorOf(object),
    images: imagesOf(spec, entry),
    writeBack: {
      method: entry.writeBackConfig?.method ?? spec.writeBackConfig?.method,
      gitConfig: { ...spec.writeBackConfig?.gitConfig, ...entry.writeBackConfig?.gitConfig },
    },
  };
}

const specErrors = new WeakMap<KubeObject, string | undefined>();

/** Cached per object version: every Application calls this whenever the ImageUpdater's status is written. */
function specErrorOf(object: KubeObject): string | undefined {
  if (!specErrors.has(object)) specErrors.set(object, findSpecError(object));
  return specErrors.get(object);
}

function findSpecError(object: KubeObject): string | undefined {
  try {
    checkAnnotations(object);
    const unknown = unknownFields(ImageUpdater, object);
    return unknown.length > 0 ? describeError(unsupported(shortList(unknown))) : undefined;
  } catch (error) {
    return describeError(error);
  }
}

/** Not a closure inside the run, because the view outlives the run and would keep it in memory. */
function claimView(app: SelectableApp) {
  return (object: KubeObject) => {
    try {
      return claimOf(object, app);
    } catch {
      // An invalid ImageUpdater reports that in its own status, and must not block other Applications.
      return undefined;
    }
  };
}

/** The ImageUpdater that handles an Application: same namespace first, then most specific, then by name. */
export async function winningClaim(app: SelectableApp, ctx: RunContext): Promise<UpdaterClaim | undefined> {
  const { name, namespace, labels } = app;
  const claims = await ctx.observations.all(ImageUpdater, undefined, claimView({ name, namespace, labels }));
  const isOwn = ({ updater: by }: UpdaterClaim) => Number(by.namespace === namespace);
  for (const claim of claims.sort((a, b) => isOwn(b) - isOwn(a) || b.specificity - a.specificity)) {
    if ((await ctx.decide(ctx.self, { use: 'write', from: claim.updater })).allowed) return claim;
  }
  return undefined;
}
