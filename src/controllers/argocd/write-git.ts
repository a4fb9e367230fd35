import type { WriteBackConfig } from '../../api/image-updater.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, type Failure } from '../../base/failure.ts';
import { restrictTree } from '../../base/file-tree.ts';
import { PullRequests } from '../../clients/forge/pull-requests.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { DamagedClone } from '../../clients/git/failures.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { Checkout, Edit, WriteRights } from '../../engine/writeback/write-request.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { runningAs } from './application.ts';
import { type FollowedImage, invalidSetting } from './followed-image.ts';
import type { Gathering, Ticket } from './gathering.ts';
import { gitAccess } from './git-credentials.ts';
import { branchOf, branchSetting, type InGit, normalUrl, placeInGit, sourcesIn } from './git-destination.ts';
import { Draft, type FileChange } from './git-edit.ts';
import { rightsOf } from './git-rights.ts';
import { commitMessage, pushBranch } from './git-templates.ts';
import { type Choice, isRunning, placeOf } from './placement.ts';
import type { AppRun, Writer } from './run.ts';
import { nameOf, type Tally } from './tally.ts';

export interface GitServices {
  writes: GitWriteQueue;
  git: GitCache;
  gathering: Gathering;
}

type Target = InGit & Choice;
type GitConfig = NonNullable<WriteBackConfig['gitConfig']>;

interface Route {
  remote: GitRemote;
  base: string;
  branch: string;
  rights: WriteRights | undefined;
  requests: PullRequests | undefined;
}

interface Edited {
  changes: FileChange[];
  undone: Array<{ change: FileChange; culprit: string }>;
  problems: Failure[];
}

/** What Git was last seen to hold. While that is also what runs, there is no need to look again. */
const confirmed = defineMemory(() => ({ fingerprint: '' }));

/** Writes to the Application's repository. */
export function gitWriter(
  run: AppRun,
  images: readonly FollowedImage[],
  { method = 'git', gitConfig: config = {} }: WriteBackConfig,
  services: GitServices,
): Writer<InGit> {
  let first: InGit | undefined;
  let ticket: Ticket | undefined;
  return {
    place(followed) {
      const others = images.filter((other) => other !== followed);
      const placed = placeInGit(followed, others, {
        app: run.app,
        config,
        argoNamespace: run.settings.namespace,
      });
      first ??= placed;
      ticket ??= services.gathering.join(normalUrl(placed.url));
      if (normalUrl(placed.url) === normalUrl(first.url) && placed.branch === first.branch) return placed;
      throw invalidSetting(
        `its source is in another repository or branch than that of ${nameOf(first.followed)}`,
        'Split the Application',
      );
    },

    async write(targets, tally) {
      const seen = run.ctx.memory(confirmed);
      const wanted = fingerprint([
        method,
        config,
        targets.map((one) => [one.url, one.branch, placeOf(one), one.version]),
      ]);
      if (!first || (seen.fingerprint === wanted && targets.every((target) => isRunning(target, run.app))))
        return;
      const route = await routeOf(run, first, targets, { method: method.trim(), config, services });
      const problemsBefore = tally.problems.length;
      const isSettled = route && (await commit(run, route, targets, { tally, config, services, ticket }));
      seen.fingerprint = isSettled && tally.problems.length === problemsBefore ? wanted : '';
    },

    close: () => ticket?.leave(),
  };
}

/** Undefined if a branch would be named after its changes and there are none. */
async function routeOf(
  run: AppRun,
  { url, branch: named, path }: InGit,
  targets: readonly Target[],
  { method, config, services }: { method: string; config: GitConfig; services: GitServices },
): Promise<Route | undefined> {
  const { app, settings, ctx } = run;
  const { pushTemplate } = branchSetting(config);
  if (pushTemplate && config.pullRequest)
    throw invalidSetting('a pull request has a branch of its own', 'Name only the base branch');
  const steps = targets
    .filter((target) => !isRunning(target, app))
    .map((target) => ({ ...target, before: runningAs(app, target.followed.image.name)[0] ?? {} }));
  if (pushTemplate && steps.length === 0) return undefined;

  const { remote, shared } = await gitAccess(method, url, run);
  const confined = shared && settings.multiTenant;
  const defaultBranch = () => services.git.defaultBranch(remote, { signal: ctx.signal });
  const base = named ?? (await defaultBranch());
  const proposalBranch =
    config.pullRequest && `image-updater-${fingerprint([app.namespace, app.name, base, path]).slice(0, 16)}`;
  const followsDefault = confined && sourcesIn(app, url).some((source) => !branchOf(source));
  const forge = config.pullRequest?.gitlab ? 'gitlab' : 'github';
  return {
    remote,
    base,
    branch:
      proposalBranch ?? (pushTemplate ? pushBranch(pushTemplate, app, steps, { url, base, path }) : base),
    rights: confined
      ? rightsOf(app, {
          url,
          base,
          proposalBranch,
          defaultBranch: followsDefault ? await defaultBranch() : undefined,
        })
      : undefined,
    requests: proposalBranch
      ? new PullRequests(
          { forge, remote, mirrors: settings.mirrors, signal: ctx.signal },
          { head: proposalBranch, base },
        )
      : undefined,
  };
}

/** Resolves with whether the base branch now holds every version. */
async function commit(
  run: AppRun,
  route: Route,
  targets: readonly Target[],
  {
    tally,
    config,
    services,
    ticket,
  }: { tally: Tally; config: GitConfig; services: GitServices; ticket: Ticket | undefined },
): Promise<boolean> {
  const { remote, base, branch, rights, requests } = route;
  const standing = await requests?.standing();
  await ticket?.ready();
  const written = await services.writes.write({
    remote,
    branch,
    rights,
    home: { branch: base },
    checkout: { branch: base },
    rebuild: standing && { area: rights?.paths ?? 'all', spentTip: standing.spentTip },
    author: run.settings.author,
    signal: run.ctx.signal,
    edit: (checkout) => edit(run, route, targets, checkout, tally),
  });

  const { changes, undone, problems } = written.result;
  tally.problems.push(...problems);
  for (const { change, culprit } of undone) {
    tally.reverted(
      change,
      culprit,
      'Let only one writer set it: change what this Application follows, or stop the other',
    );
  }
  if (written.commit) {
    run.ctx.eventMetadata.revision = `${branch}@sha1:${written.commit}`;
    for (const change of changes) tally.wrote(change);
  }
  // An image that failed is missing from the proposal, which is no reason to close the request.
  if (requests && (written.proposal !== undefined || tally.problems.length === 0)) {
    const kept = await requests.keep(standing?.open, written.proposal);
    if (kept && kept.action !== 'kept')
      run.ctx.event('Normal', 'PullRequest', `${kept.action} ${kept.request.url}`);
    if (kept?.action === 'opened') await requests.addLabels(kept.request, config.pullRequest?.labels ?? []);
  }
  return branch === base || changes.length === 0;
}

/** The queue may run it again, so it only reads the tally. */
async function edit(
  run: AppRun,
  route: Route,
  targets: readonly Target[],
  checkout: Checkout,
  tally: Tally,
): Promise<Edit<Edited>> {
  const { rights, branch, base } = route;
  const tree = rights
    ? restrictTree(checkout.tree, rights.paths, (path) => rights.refuse({ path }))
    : checkout.tree;
  const draft = new Draft(tree, run.app);
  const result: Edited = { changes: [], undone: [], problems: [] };
  for (const target of targets) {
    const proposal = await draft.propose(target).catch((error: unknown) => {
      if (error instanceof DamagedClone) throw error;
      result.problems.push(asFailure(error, 'UpdateFailed').within(nameOf(target.followed)));
    });
    if (!proposal) continue;
    const { change, accept } = proposal;
    // Another branch may start again from the base, which lacks the change until it is merged.
    if (branch === base && tally.wasUndone(change)) {
      const author = await checkout.lastAuthor([change.file]);
      result.undone.push({
        change,
        culprit: author ? `a commit by ${author.name} <${author.email}>` : 'a commit',
      });
      if (tally.isHeld(change)) continue;
    }
    accept();
    result.changes.push(change);
  }
  const message =
    result.changes.length > 0
      ? await commitMessage(run.settings.messageTemplate, run.app, result.changes)
      : '';
  return { files: draft.files, message, result };
}
