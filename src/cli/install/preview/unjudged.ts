/** Finds the objects about which a preview can't say that the takeover leaves them working. */
import { isSuspended } from '../../../api/common-fields.ts';
import { REVERTED } from '../../../api/conditions.ts';
import { textAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { isOwner } from '../../../engine/apply/ownership/inputs.ts';
import { generatedChartOf, knownReferencesOf } from '../../../inspect/references.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { Prediction } from './changes.ts';
import type { Rehearsed } from './rehearsal.ts';

/** With these, the controller has looked at the release and decided to leave it as it is. */
const LEFT_AS_FAILED = ['RetriesExceeded', 'MissingRollbackTarget'];
/** The API groups of sources and of image scans. */
const FETCHES = /^(?:source|image)\.\w+\.fluxcd\.io\//;
const CLOUDS = ['aws', 'azure', 'gcp'];

export interface RehearsalResults {
  objects: ReadonlyMap<string, Rehearsed>;
  unlisted: ReadonlyMap<string, string>;
}

/**
 * `objects` are those in the cluster. A source that fails keeps Flux's artifact in its status, so its users may look
 * fine: they get its cause. A source has a line of its own only if no user has it.
 */
export function unjudgedAmong(objects: readonly KubeObject[], results: RehearsalResults): Prediction[] {
  const all = new Map(objects.map((object) => [formatRef(refOf(object)), object]));
  for (const [name, { object }] of results.objects) all.set(name, object);
  const explained = new Set<string>();

  const ownCause = (name: string, object: KubeObject) => {
    const rehearsed = results.objects.get(name);
    if (isSuspended(object)) return undefined;
    if (rehearsed) return whyUnjudged(rehearsed);
    if (scansWithCloudIdentity(object)) return "it needs a cloud identity, and a dry run doesn't use yours";
    return results.unlisted.get(object.kind) ?? (isOwner(object) ? NOT_FINISHED : undefined);
  };
  /** The failing source that is furthest up, since the others fail because of it. */
  const sourceCause = (user: string, seen: Set<string>): string | undefined => {
    const rehearsed = results.objects.get(user);
    const causes = sourcesOf(rehearsed?.result ?? all.get(user)).flatMap((name) => {
      const source = all.get(name);
      if (!source || seen.has(name) || isSuspended(source)) return [];
      const own = ownCause(name, source);
      if (own) explained.add(name);
      return sourceCause(name, seen.add(name)) ?? (own ? `${name}: ${own}` : []);
    });
    return causes[0];
  };

  const lineFor = (object: KubeObject, reason: string | undefined): Prediction[] =>
    reason ? [{ ref: refOf(object), action: 'unknown', reason }] : [];
  const owners = [...all].flatMap(([name, object]) => {
    if (!isOwner(object) || isSuspended(object)) return [];
    const isGone = object.metadata.deletionTimestamp !== undefined;
    return lineFor(object, (isGone ? undefined : sourceCause(name, new Set())) ?? ownCause(name, object));
  });
  const others = [...all].flatMap(([name, object]) =>
    !FETCHES.test(object.apiVersion) || explained.has(name) ? [] : lineFor(object, ownCause(name, object)),
  );
  return [...owners, ...others];
}

const NOT_FINISHED = 'its run did not finish in time';

/** A pull Secret overrides the provider. */
function scansWithCloudIdentity({ kind, spec }: KubeObject): boolean {
  return (
    kind === 'ImageRepository' &&
    CLOUDS.includes(textAt(spec, 'provider')) &&
    !textAt(spec, 'secretRef', 'name')
  );
}

function sourcesOf(object: KubeObject | undefined): string[] {
  if (!object) return [];
  const named = knownReferencesOf(object).flatMap(({ type, to }) => (type === 'source' ? to : []));
  return [...named, generatedChartOf(object) ?? []].flat().map(formatRef);
}

function whyUnjudged({ isDone, result, error }: Rehearsed): string | undefined {
  if (!isDone) return NOT_FINISHED;
  // A finalizer that has run leaves the status as it was.
  if (error || !result || (result.metadata.deletionTimestamp && !result.metadata.finalizers?.length))
    return error;
  const [ready, stalled, pruned] = ['Ready', 'Stalled', 'Pruned'].map((type) =>
    storedCondition(result, type),
  );
  if (pruned?.status === 'False') return pruned.message;
  if (ready?.status === 'True' || ready?.reason === REVERTED) return undefined;
  if (LEFT_AS_FAILED.includes(stalled?.reason ?? '')) return undefined;
  // A HelmRepository of the type oci has no conditions.
  return ready?.message ?? (isOwner(result) ? 'it has no result' : undefined);
}
