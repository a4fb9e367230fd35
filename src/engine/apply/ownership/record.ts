import { valueAt } from '../../../base/json.ts';
import type { KubeObject, ObjectRef } from '../../../base/objects.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import type { Blocker } from './blocker.ts';

/** Which version of each of an owner's inputs a run has used. */
export interface InputVersions {
  source: string;
  /** Of its spec, ConfigMaps and Secrets. */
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

/** Another owner, or a possible input of one, that an owner has built and that the caches don't show yet. */
export interface PendingWrite {
  ref: ObjectRef;
  /** Of what is to be applied. Helm's objects have none. */
  digest?: string | undefined;
  /** Of an owner that doesn't exist yet. */
  manifest?: KubeObject | undefined;
  /** False if what the cluster holds is unknown, as after a restart, so it may need no write at all. */
  certain: boolean;
  /** Set once it is written, while the watch has yet to deliver that version. */
  written?: KubeObject | undefined;
}

/** What this process has itself seen of one owner. Unlike a status or a label, no tenant can edit it. */
export interface OwnerRecord {
  readonly owner: Party;
  readonly uid: string | undefined;
  wake(): void;
  /** The inputs of its latest run. */
  attempted?: InputVersions | undefined;
  /** The inputs that `declared` is known to hold for. */
  built?: InputVersions | undefined;
  /** By id, what its last build holds. Absent until it has built. */
  declared?: ReadonlySet<string> | undefined;
  /** Its spec, its sources' specs, its ConfigMaps and its Secrets are as they were when it was last Ready. */
  hasSameSupply?: boolean | undefined;
  /** By id, what left its build while only its source's files changed. No supplier's commit has moved those. */
  droppedBySource?: ReadonlySet<string> | undefined;
  /** By id, what it has applied with success. */
  readonly applied: Set<string>;
  /** Those that fed it when it last built. Once it is being deleted, its source and its parent may be gone. */
  repositories?: readonly string[] | undefined;
  /** Where it has applied other owners or their inputs. */
  readonly supplies: Set<string>;
  readonly pending: Map<string, PendingWrite>;
  /** Why it last failed to build or to apply, and since when. Absent once it has applied in full. */
  trouble?: Required<Pick<Blocker, 'cause' | 'since'>> | undefined;
  /** Its latest run ended on that trouble, and nothing has changed since. */
  stuck: boolean;
}
