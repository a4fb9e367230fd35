import type { FileTree } from '../../base/file-tree.ts';
import type { PathScope } from '../../base/paths.ts';
import type { Clone } from '../../clients/git/clone.ts';
import type { Author, Signer } from '../../clients/git/commit.ts';
import type { RefSelector } from '../../clients/git/refs.ts';
import type { GitRemote } from '../../clients/git/remote.ts';

/** The symlinks are not among its files. */
export interface CheckoutTree extends FileTree {
  /** The target of each, as written. */
  symlinks: ReadonlyMap<string, string>;
}

/** The tip that an edit starts from. It is usable only until the edit returns. */
export interface EditCheckout {
  /** Unrestricted: an edit that reads for a tenant narrows it with `restrictTree`. */
  tree: CheckoutTree;
  /** The tree is that of a push branch that exists already, and not the checkout's. */
  isOnPushBranch: boolean;
  /** The last commit of a branch that is being rebuilt, unless it was merged or its pull request was closed. */
  replacedCommit(): Promise<{ commit: string; message: string; tree: FileTree } | undefined>;
  /** The last author of any of these files. Costs a fetch. */
  lastAuthor(paths: readonly string[]): Promise<Required<Author> | undefined>;
}

export interface Edit<T> {
  /** New contents by path. A file that equals the tip's is no change, and no change means no commit. */
  files: ReadonlyMap<string, Buffer>;
  message: string;
  /** Replaces a rebuilt branch even if it has these files already, since the message has changed. */
  amend?: boolean | undefined;
  /** Returned in `WriteResult.result`. */
  result: T;
}

/** What the writer was granted. */
export interface WriteRights {
  paths: PathScope;
  /** `name` is a branch's short name, or the full name of any other ref. */
  allowsBranch(name: string): boolean;
  /** The error for a write that needs these paths or this branch. The path '' is the whole repository. */
  refuse(need: { path: string } | { branch: string }): Error;
}

/** An automation that pushes under a Grant, with another namespace's credentials. */
export interface Borrower {
  namespace: string;
  name: string;
}

/** Resets the push branch to one commit on top of the checkout, unless it has someone else's commits. */
export interface RebuildOptions {
  /** The writer's paths. A branch that changes other paths gets a new commit on top instead of a reset. */
  paths: PathScope;
  /** This writer's last commit, or ''. If set, no other commit counts as its own, even by the same author. */
  ownTip?: string;
  /** The head of a merged or closed pull request. A branch at this tip may be reset, whoever committed it. */
  closedTip?: string;
}

export interface WriteRequest<T = unknown> {
  remote: GitRemote;
  /** The ref that the source tracks. It is never force-pushed, and new branches are diffed against it. */
  trackedRef: RefSelector;
  /** Where `branch` starts if it doesn't exist. */
  checkout: RefSelector;
  branch: string;
  /** Without this, an existing branch is continued from its tip. */
  rebuild?: RebuildOptions;
  /** `[+]source:destination`, pushed after the branch. The source is the branch. */
  refspec?: string;
  /** The last commit known to be pushed to the refspec. A later one by `author` is pushed again. */
  lastDelivered?: string;
  options?: Readonly<Record<string, string>>;
  /** If absent, only the credentials limit the write. */
  rights?: WriteRights;
  borrower?: Borrower;
  /**
   * Decides again whether the write is still wanted and allowed, just before each push and each change of a
   * pull request. If it throws, this write fails with that error, and the rest of its batch goes ahead.
   */
  confirm?(): Promise<void>;
  author: Author;
  signer?: Signer;
  /** Sees this write's finished commit before it is pushed. If it throws, only this write fails. */
  checkCommit?(clone: Clone, commit: string): Promise<void>;
  /** Runs again after a rejected push, so it must have no side effects. */
  edit(checkout: EditCheckout): Promise<Edit<T>>;
  signal: AbortSignal;
  /** For each Git command. */
  timeoutMs?: number;
}

export interface WriteResult<T = unknown> {
  result: T;
  /** The commit that this write pushed, if it pushed one. */
  commit?: string;
  /** Where the branch is now; undefined if it doesn't exist. */
  tip?: string;
  /** Where the checkout is now, such as `main@sha1:5d12…`. */
  revision: string;
  /** Only for `rebuild`: the commit message of the branch's unmerged change, if it has one. */
  proposal?: string;
}
