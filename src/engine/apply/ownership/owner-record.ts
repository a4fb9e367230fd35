import { valueAt } from '../../../base/json.ts';
import type { KubeObject, ObjectRef } from '../../../base/objects.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import type { Blocker } from './blocker.ts';

/** Which version of each of an owner's inputs a run has used. */
export interface InputVersions {
  source: string;
  /** The versions of the spec, ConfigMaps and Secrets. */
  rest: string;
}

export function areSameVersions(a: InputVersions | undefined, b: InputVersions | undefined): boolean {
  return a !== undefined && a.source === b?.source && a.rest === b.rest;
}

export function keyOfVersions({ source, rest }: InputVersions): string {
  return `${source} ${rest}`;
}

export function artifactVersion(artifact: unknown): string {
  return `${valueAt(artifact, 'revision')} ${valueAt(artifact, 'digest')}`;
}

/** A built owner, or possible input of an owner, whose write the caches don't show yet. */
export interface PendingWrite {
  ref: ObjectRef;
  /** The digest of the object to apply. Helm's objects have none. */
  digest?: string | undefined;
  /** Set for an owner that doesn't exist yet. */
  manifest?: KubeObject | undefined;
  /** False if the live state is unknown, as after a restart, so the write may not be needed. */
  certain: boolean;
  /** Set once it is written, while the watch has yet to deliver that version. */
  written?: KubeObject | undefined;
}

/** What this process has itself seen of one owner. Unlike a status or a label, no tenant can edit it. */
export interface OwnerRecord {
  readonly owner: ObjectId;
  readonly uid: string | undefined;
  wake(): void;
  /** The inputs of its latest run. */
  attempted?: InputVersions | undefined;
  /** The inputs for which `declared` is known to be valid. */
  built?: InputVersions | undefined;
  /** The ids in the last build. Absent until the first build. */
  declared?: ReadonlySet<string> | undefined;
  /** Its spec, its sources' specs, its ConfigMaps and its Secrets are as they were when it was last Ready. */
  hasSameConfig?: boolean | undefined;
  /** The ids that left the build when only source files changed. No supplier's commit moved these. */
  droppedBySource?: ReadonlySet<string> | undefined;
  /** The cluster in which it has applied `applied`. Its spec may name another by now. */
  cluster?: string;
  /** The ids that it has applied successfully. */
  readonly applied: Set<string>;
  /** The repositories upstream of its last build. A deleted owner's source and parent may be gone. */
  repositories?: readonly string[] | undefined;
  /** By id, whether RBAC lets it write the owners and possible inputs that are new in its build. */
  mayWrite?: ReadonlyMap<string, boolean> | undefined;
  readonly pending: Map<string, PendingWrite>;
  /** Why it last failed to build or to apply, and since when. Absent once it has applied in full. */
  lastLag?: Required<Pick<Blocker, 'cause' | 'since'>> | undefined;
  /** Its latest run ended with `lastLag`, and nothing has changed since. */
  stuck: boolean;
}
