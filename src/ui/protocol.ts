/** What the server and the page say to each other. It imports nothing, since both compile it. */

/** `missing`, `unseen` and `external` are of things that are only referred to. */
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
}

/** How a reference into another namespace stands. */
export type Access = {
  /** The id of the object that tells more: the Grant, or else the one that refers. */
  shownBy: string;
} & (
  | { state: 'allowed'; by: string; grants: readonly string[]; paths: 'all' | readonly string[] }
  | { state: 'refused' | 'ungranted' | 'unknown' }
);

/** Points the way that change travels. */
export interface Link {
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
  access?: Access | undefined;
}

export interface ClusterStatus {
  /** The context's name, or the API server's host. */
  name: string;
  /** False until the first reading is whole. */
  loaded: boolean;
  /** Why what is shown may be out of date. */
  trouble?: string | undefined;
  /** Where the user may not look, a sentence each. */
  gaps: readonly string[];
  /** Whether the user may list nothing at all. */
  forbidden: boolean;
}

export interface Changes<T> {
  put: readonly T[];
  removed: readonly string[];
}

/** One line of `/api/feed`. The first holds everything, and each later one what changed. */
export interface Delta {
  status: ClusterStatus;
  items: Changes<Item>;
  links: Changes<Link>;
}

export type Action = 'reconcile' | 'suspend' | 'resume';

export interface Cause {
  /** Ids, from the object itself to the one where the trouble starts. */
  chain: readonly string[];
  reason: string;
  message: string;
  fix?: string | undefined;
  /** For a refusal, the Grant that would end it, as YAML. */
  grant?: string | undefined;
}

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  time?: string | undefined;
}

export interface Happening {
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
  cause?: Cause | undefined;
  conditions: readonly Condition[];
  /** Newest first. Absent while they are being read. */
  events?: readonly Happening[] | undefined;
  /** Why the events can't be read. */
  eventsTrouble?: string | undefined;
  actions: readonly Action[];
  /** Whether the user may patch the object. */
  mayAct: boolean;
}
