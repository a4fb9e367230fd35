import type { FileTree } from '../../base/file-tree.ts';
import type { PathScope } from '../../base/paths.ts';
import type { Author, Signer } from '../../clients/git/commit.ts';
import type { RefSelector } from '../../clients/git/refs.ts';
import type { GitRemote } from '../../clients/git/remote.ts';

/** The tip that an edit starts from. It is usable only until the edit returns. */
export interface Checkout {
  /** Unrestricted: an edit that reads for a tenant narrows it with `restrictTree`. */
  tree: FileTree;
  /** Who last changed any of these files. It costs a fetch. */
  lastAuthor(paths: readonly string[]): Promise<Required<Author> | undefined>;
}

export interface Edit<T> {
  /** New contents by path. A file that equals the tip's is no change, and no change means no commit. */
  files: ReadonlyMap<string, Buffer>;
  message: string;
  /** Handed back once the write is done. */
  result: T;
}

/** What the writer was granted. */
export interface WriteRights {
  paths: PathScope;
  /** It gets a branch's short name, and the full name of any other reference. */
  allowsBranch(name: string): boolean;
  /** The error for a write that needs these paths or this branch. The path '' is the whole repository. */
  refuse(need: { path: string } | { branch: string }): Error;
}

/** Keeps the push branch at one commit above the checkout, for as long as it holds nobody else's work. */
export interface Rebuild {
  /** The writer's part of the repository. A branch that changes anything else is continued, not replaced. */
  area: PathScope;
  /** Where writers may share a branch and an author: this one's last commit, which alone is its own. '' for none. */
  ownTip?: string;
  /** A tip that may be replaced whatever it holds, such as the head of a request that was merged. */
  spentTip?: string;
}

export interface WriteRequest<T> {
  remote: GitRemote;
  /** What the repository's owner follows. It is never force-pushed, and a new branch is judged against it. */
  home: RefSelector;
  /** Where `branch` starts if it doesn't exist. */
  checkout: RefSelector;
  branch: string;
  /** Without this, an existing branch is continued from its tip. */
  rebuild?: Rebuild;
  /** `[+]source:destination`, pushed after the branch. The source is the branch. */
  refspec?: string;
  /** The last commit known to have reached the refspec. A later one by `author` is sent again. */
  lastDelivered?: string;
  options?: Readonly<Record<string, string>>;
  /** Absent for a writer that may do all that the credentials may. */
  rights?: WriteRights;
  author: Author;
  signer?: Signer;
  /** Runs again after a rejected push, so it must have no side effects. */
  edit(checkout: Checkout): Promise<Edit<T>>;
  signal: AbortSignal;
  /** For each Git command. */
  timeoutMs?: number;
}

export interface Written<T> {
  result: T;
  /** The commit that this write pushed, if it pushed one. */
  commit?: string;
  /** Where the branch is now; undefined if it doesn't exist. */
  tip?: string;
  /** Where the checkout is now, such as `main@sha1:5d12…`. */
  revision: string;
  /** Only for `rebuild`: the message of the change that the branch proposes to the checkout, if it has one. */
  proposal?: string;
}
