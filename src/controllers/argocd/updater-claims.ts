import { REQUESTED_AT } from '../../api/annotations.ts';
import type { UpdateConfig } from '../../api/application-annotations.ts';
import { matchingApplicationRef, type SelectableApp, specificityOf } from '../../api/application-refs.ts';
import { type ApplicationRef, ImageUpdater } from '../../api/image-updater.ts';
import { describeError, unlessThrows } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { imagesOf } from '../../engine/argocd/followed-image.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';
import { parseCached } from '../../runtime/observations.ts';
import { generalFailuresOf } from '../../runtime/validation.ts';

/** An ImageUpdater's claim on one Application. It is plain JSON, so only a change in it wakes the Application. */
export interface UpdaterClaim extends UpdateConfig {
  updater: ObjectId;
  /** Changes with the ImageUpdater's spec, and on a reconcile request. */
  version: string;
  useAnnotations: boolean;
  /** For images that come from annotations. */
  verification: ApplicationRef['imagesVerification'];
  specificity: number;
  /** Why none of the ImageUpdater's entries can be used. A fault in one entry doesn't stop the others. */
  specError?: string;
}

export function claimVersionOf({ metadata }: ImageUpdater): string {
  return [metadata.uid, metadata.generation, metadata.annotations?.[REQUESTED_AT]].join(' ');
}

export function claimOf(object: KubeObject, app: SelectableApp): UpdaterClaim | undefined {
  const updater = parseCached(ImageUpdater, object);
  const entry = updater.metadata.deletionTimestamp ? undefined : matchingApplicationRef(updater, app);
  if (!entry) return undefined;
  const { metadata, spec } = updater;
  const [specError] = generalFailuresOf(ImageUpdater, object);
  return {
    updater: { kind: ImageUpdater.kind, namespace: metadata.namespace, name: metadata.name },
    version: claimVersionOf(updater),
    useAnnotations: entry.useAnnotations,
    verification: entry.imagesVerification ?? spec.imagesVerification,
    specificity: specificityOf(entry),
    specError: specError && describeError(specError),
    images: imagesOf(spec, entry),
    writeBack: {
      method: entry.writeBackConfig?.method ?? spec.writeBackConfig?.method,
      gitConfig: { ...spec.writeBackConfig?.gitConfig, ...entry.writeBackConfig?.gitConfig },
    },
  };
}

/** Not a closure inside the run, because the view outlives the run and would keep it in memory. */
function claimView(app: SelectableApp) {
  // An invalid ImageUpdater reports that in its own status, and must not block other Applications.
  return (object: KubeObject) => unlessThrows(() => claimOf(object, app));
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
