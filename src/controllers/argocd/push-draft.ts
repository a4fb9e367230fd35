import { type FileTree, restrictTree } from '../../base/file-tree.ts';
import { keyOf } from '../../base/objects.ts';
import { sanitizeAuthor } from '../../clients/git/commit.ts';
import { type CommitDraft, draftCommit, type GitImageChange } from '../../engine/argocd/commit-draft.ts';
import { formatProposals, mergeProposals, proposalsMadeBy } from '../../engine/argocd/git-proposal.ts';
import { renderArgoCommitMessage } from '../../engine/argocd/git-templates.ts';
import { type Conflict, isBinding } from '../../engine/argocd/place-claims.ts';
import { kustomizationIn } from '../../engine/images/fields/used-images.ts';
import { appendTrailer } from '../../engine/writeback/trailer.ts';
import type { EditCheckout } from '../../engine/writeback/write-request.ts';
import type { AppRun } from './app-run.ts';
import type { PushPlan } from './push-plan.ts';

export interface PushDraft extends CommitDraft {
  message: string;
  /** The changes that were left out because another Application wants another version. */
  conflicts: Conflict[];
  /** The commit from which earlier proposals were taken. */
  copiedFrom?: string | undefined;
  /** It was drafted on the push branch, so a target without a change may still be missing from the base. */
  isOnPushBranch: boolean;
}

/** The files and the message of a commit. A write may draft several times, so this changes nothing. */
export async function draftPush(
  run: AppRun,
  { targets, readable, isShared, branch, destination }: PushPlan,
  conflicts: readonly Conflict[],
  checkout: EditCheckout,
  holds: (change: GitImageChange) => boolean,
): Promise<PushDraft> {
  const { app, settings, result } = run;
  const { isOnPushBranch } = checkout;
  const tree = readable
    ? restrictTree(checkout.tree, readable.paths, (path) => readable.refuse([path]))
    : checkout.tree;
  const [target] = targets;
  const file = target?.layout === 'kustomization' ? kustomizationIn(tree, target.path) : target?.path;
  const replaced = isShared ? await checkout.replacedCommit() : undefined;
  const recorded =
    replaced && file !== undefined
      ? await proposalsMadeBy(replaced.message, await contentOf(replaced.tree, file))
      : [];
  const proposers = recorded.map(({ application }) => application);
  const conflictOf = ({ followed, document }: GitImageChange) =>
    conflicts.find(
      (one) =>
        one.target.followed === followed &&
        one.target.document === document &&
        isBinding(one, app, { isProposal: branch !== destination.base, proposers }),
    );

  const own = await draftCommit(
    tree,
    app,
    targets,
    (change) => conflictOf(change) !== undefined || holds(change),
  );
  const message =
    own.changes.length > 0 ? await renderArgoCommitMessage(settings.messageTemplate, app, own.changes) : '';
  const draft: PushDraft = {
    ...own,
    held: own.held.filter((change) => !conflictOf(change)),
    conflicts: own.held.flatMap((change) => conflictOf(change) ?? []),
    message: signedOff(message, run),
    isOnPushBranch,
  };
  if (!isShared || isOnPushBranch || file === undefined) return draft;

  const { content, proposals, isAmended } = await mergeProposals(await contentOf(tree, file), recorded, {
    application: keyOf(app),
    content: own.files.get(file),
    message,
    hasFailed: result.problems.length + own.problems.length + own.held.length > 0,
  });
  return {
    ...draft,
    files: new Map(proposals.length > 0 ? [[file, content]] : []),
    message: signedOff(formatProposals(proposals), run),
    amend: isAmended,
    copiedFrom:
      !own.files.has(file) || proposals.some(({ application }) => application !== keyOf(app))
        ? replaced?.commit
        : undefined,
  };
}

async function contentOf(tree: FileTree, file: string): Promise<Buffer> {
  return tree.entry(file)?.type === 'file' ? tree.read(file) : Buffer.alloc(0);
}

function signedOff(message: string, { settings }: AppRun): string {
  const { name, email } = sanitizeAuthor(settings.author);
  return settings.signOff ? appendTrailer(message, `Signed-off-by: ${name} <${email}>`) : message;
}
