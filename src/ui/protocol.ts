/** The messages between the server and the page. This file imports nothing, since both compile it. */

/** `missing`, `unseen` and `external` describe objects that are known only from a reference. */
export type ItemState = 'failed' | 'missing' | 'progressing' | 'suspended' | 'ready' | 'unseen' | 'external';

export interface Item {
  /** `Kind/namespace/name`. */
  id: string;
  kind: string;
  namespace: string;
  name: string;
  state: ItemState;
  reason: string;
  message: string;
  since?: string | undefined;
  /** What it last fetched, chose, pushed or applied, or the tags that it runs. */
  revision: string;
  /** The images that it scans, chooses for or runs, without tags. */
  images: readonly string[];
  /** The images that an Application follows, as `name:version` for the current and the chosen one. */
  versions?: readonly string[] | undefined;
}

/** The state of a cross-namespace reference. */
export type LinkAccess = {
  /** The id of the object that a badge links to: the Grant, or else the referring object. */
  shownBy: string;
} & (
  | { state: 'allowed'; by: string; grants: readonly string[]; paths: 'all' | readonly string[] }
  | { state: 'refused' | 'ungranted' | 'unknown' }
);

/** Points in the direction that changes propagate. */
export interface ItemLink {
  id: string;
  from: string;
  to: string;
  relation:
    | 'image'
    | 'choice'
    | 'commit'
    | 'update'
    | 'source'
    | 'dependency'
    | 'data'
    | 'applies'
    | 'notice';
  access?: LinkAccess | undefined;
}

export interface ClusterStatus {
  /** The context's name, or the API server's host. */
  name: string;
  /** False until the first lists are complete. */
  loaded: boolean;
  /** Why what is shown may be out of date. */
  trouble?: string | undefined;
  /** Sentences that say which kinds the user may not list, and where. */
  gaps: readonly string[];
  /** Sentences that say which objects Fairlead leaves to a running Flux. */
  standby: readonly string[];
  /** Whether the user may list nothing at all. */
  forbidden: boolean;
}

export interface ListChanges<T> {
  put: readonly T[];
  removed: readonly string[];
}

/** One line of `/api/feed`. The first holds everything, and each later one what changed. */
export interface Delta {
  status: ClusterStatus;
  items: ListChanges<Item>;
  links: ListChanges<ItemLink>;
}

export type UiAction = 'reconcile' | 'suspend' | 'resume';

export interface DetailFault {
  reason: string;
  message: string;
  fix?: string | undefined;
  /** For denied access, the Grant that would allow it, as YAML. */
  grant?: string | undefined;
}

export interface DetailCause extends DetailFault {
  /** Ids, from the object itself to the one that fails first. */
  chain: readonly string[];
}

/** An image that Fairlead keeps up to date in an Application. */
export interface DetailImage {
  /** Its alias, or else the same as `image`. */
  name: string;
  image: string;
  phase: 'Pending' | 'Current' | 'Skipped' | 'WouldUpdate' | 'Proposed' | 'Deploying' | 'Failed';
  state: ItemState;
  current?: string | undefined;
  chosen?: string | undefined;
  passedOver: readonly { tag: string; why: string }[];
  location?: string | undefined;
  message?: string | undefined;
  write?:
    | { version: string; time: string; commit?: string | undefined; undoneBy?: string | undefined }
    | undefined;
  /** Without the first cause, which is shown above. `firstCause` has its reason, if it is this image's. */
  faults: readonly DetailFault[];
  firstCause?: string | undefined;
}

/** The followed images of one Application. */
export interface DetailFollowed {
  /** Its id. */
  application: string;
  /** Sentences that hold for all of them, such as that the report is stale. */
  remarks: readonly string[];
  faults: readonly DetailFault[];
  images: readonly DetailImage[];
}

export interface DetailCondition {
  type: string;
  status: string;
  reason: string;
  message: string;
  time?: string | undefined;
}

export interface DetailEvent {
  id: string;
  warning: boolean;
  reason: string;
  message: string;
  time?: string | undefined;
  count: number;
}

/** Each line of `/api/detail`. */
export interface Detail {
  facts: readonly (readonly [label: string, value: string])[];
  cause?: DetailCause | undefined;
  followed: readonly DetailFollowed[];
  conditions: readonly DetailCondition[];
  /** Newest first. Absent while they are being read. */
  events?: readonly DetailEvent[] | undefined;
  /** Why the events can't be read. */
  eventsTrouble?: string | undefined;
  actions: readonly UiAction[];
  /** Whether the user may patch the object, or the report that holds an Application's requests. */
  mayAct: boolean;
}
