import { groupBy } from '../../base/collections.ts';
import type { PullRequest } from '../../clients/forge/forge.ts';
import { type ForgeAccess, type PullRequestChange, PullRequests } from '../../clients/forge/pull-requests.ts';
import type { RevertCheck } from './reverts.ts';
import type { GitWriteQueue } from './write-queue.ts';
import type {
  CheckoutTree,
  Edit,
  EditCheckout,
  RebuildOptions,
  WriteRequest,
  WriteResult,
} from './write-request.ts';

export interface WriteBackPlan<Change> {
  /** New contents by path. */
  files: Map<string, Buffer>;
  changes: Change[];
  /** The changes that were left out because they are in backoff. */
  held: Change[];
  amend?: Edit<unknown>['amend'];
}

export interface PullRequestOptions extends Omit<RebuildOptions, 'closedTip'> {
  access: Pick<ForgeAccess, 'forge' | 'mirrors' | 'apiCredentials'>;
  base: string;
  /** Added when the pull request is opened. */
  labels?: readonly string[];
  /** The pull request's text, if it isn't the commit's whole message. */
  textOf?(message: string): string;
  /** Replaces an error of the forge. */
  onError?(error: unknown): never;
}

export interface WriteBackRequest<Change, Plan> extends Omit<WriteRequest, 'edit'> {
  /** Proposes the branch in a pull request, and keeps it one commit above its base. */
  pullRequest: PullRequestOptions | undefined;
  /** Undefined if the branch may restart from its base, where an unmerged change would look reverted. */
  reverts: RevertCheck<Change> | undefined;
  /** Looks up who reverted each file, at one fetch a file, and not the last author of them all. */
  blameEachFile?: boolean;
  /** Runs again after a rejected push, so it must have no side effects. */
  plan(tree: CheckoutTree, holds: (change: Change) => boolean, checkout: EditCheckout): Promise<Plan>;
  message(changes: readonly Change[], plan: Plan): Promise<string> | string;
}

export interface WriteBackResult<Change, Plan> extends Omit<WriteResult, 'result'> {
  plan: Plan;
  message: string;
  /** The changes that keep being reverted, whether they were written again or held. */
  reverted: Change[];
  /** The author to blame for each of their files, as `name <email>`. */
  revertedBy: ReadonlyMap<string, string>;
  /**
   * Opens, updates or closes the pull request, and resolves to its URL if it is open. It is a separate step,
   * so that the caller can record the push even if the forge fails.
   */
  syncPullRequest(
    onChange: (action: PullRequestChange['action'], url: string) => void,
  ): Promise<string | undefined>;
}

/** Commits what `plan` changes, except for values in backoff, and pushes it. */
export async function writeBack<Change extends { file: string }, Plan extends WriteBackPlan<Change>>(
  queue: GitWriteQueue,
  { pullRequest, reverts, plan: makePlan, message: describe, ...request }: WriteBackRequest<Change, Plan>,
): Promise<WriteBackResult<Change, Plan>> {
  const edit = async (checkout: EditCheckout) => {
    const { tree, lastAuthor } = checkout;
    const plan = await makePlan(tree, (change) => reverts?.holds(change) ?? false, checkout);
    const reverted = [...plan.changes, ...plan.held].filter((change) => reverts?.statusOf(change).reverted);
    const files = new Set(reverted.map(({ file }) => file));
    const revertedBy = new Map<string, string>();
    for (const group of groupBy([...files], (file) => (request.blameEachFile ? file : '')).values()) {
      const author = await lastAuthor(group);
      if (author) for (const file of group) revertedBy.set(file, `${author.name} <${author.email}>`);
    }
    const message = plan.files.size > 0 ? await describe(plan.changes, plan) : '';
    return { files: plan.files, message, amend: plan.amend, result: { plan, message, reverted, revertedBy } };
  };
  const { remote, branch: head, signal, timeoutMs } = request;
  const client =
    pullRequest &&
    new PullRequests({ ...pullRequest.access, remote, signal, timeoutMs }, { head, base: pullRequest.base });
  const state = await client?.getState().catch(pullRequest?.onError);
  const rebuild = pullRequest ? { ...pullRequest, closedTip: state?.closedTip } : request.rebuild;
  const { result, ...written } = await queue.write({ ...request, rebuild, edit });

  return {
    ...written,
    ...result,
    async syncPullRequest(onChange) {
      if (!client) return undefined;
      const { labels = [], textOf = String, onError } = pullRequest;
      const change = client.changeFor(state?.open, written.proposal && textOf(written.proposal));
      if (!change) return state?.open?.url;
      await request.confirm?.();
      let changed: PullRequest;
      try {
        changed = await change.send();
      } catch (error) {
        // Another writer of the branch may have just opened it.
        const now = change.action === 'opened' ? await client.getState().catch(() => undefined) : undefined;
        if (now?.open) return now.open.url;
        throw onError ? onError(error) : error;
      }
      onChange(change.action, changed.url);
      if (change.action === 'opened') await client.addLabels(changed, labels).catch(onError);
      return change.action === 'closed' ? undefined : changed.url;
    },
  };
}
