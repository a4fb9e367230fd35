import type { ImageUpdateAutomation } from '../../api/image-update-automation.ts';
import { Failure } from '../../base/failure.ts';
import { inScope } from '../../base/paths.ts';
import { checkedRef } from '../../clients/git/names.ts';
import type { RefSelector } from '../../clients/git/refs.ts';
import type { WriteRequest, WriteRights } from './write-request.ts';

const HEADS = 'refs/heads/';

export type GitSpec = NonNullable<ImageUpdateAutomation['spec']['git']>;

export type PushTarget = Pick<WriteRequest, 'refspec' | 'branch'>;

export function refOfBranch(branch: string): string {
  return checkedRef(HEADS + branch);
}

export function branchOfRef(ref: string): string | undefined {
  return ref.startsWith(HEADS) ? ref.slice(HEADS.length) : undefined;
}

/** The branch whose tip a selector follows; undefined for a tag or a pinned commit. */
export function followedBranch({ commit, name, tag, semver, branch }: RefSelector): string | undefined {
  if (commit) return undefined;
  if (name) return branchOfRef(name);
  return tag || semver ? undefined : branch || 'master';
}

/** `trackedRef` is the GitRepository's ref, which stands in for what the automation doesn't set. */
export function pushTargetOf(git: GitSpec, trackedRef: RefSelector) {
  const checkout = git.checkout?.ref ?? trackedRef;
  const branch = git.push?.branch || followedBranch(checkout) || checkout.branch;
  if (branch) return { trackedRef, checkout, branch, refspec: git.push?.refspec, options: git.push?.options };
  const problem = 'what is checked out is no branch, so there is none to push to';
  throw new Failure('SourceManagerFailed', `failed configuring source manager: ${problem}`, {
    fix: 'Set spec.git.push.branch',
    terminal: true,
  });
}

/** Where a change ends up: on the branch that it is merged into, which may not be the push branch. */
export function finalPushOf(target: Pick<WriteRequest, 'checkout' | 'branch' | 'trackedRef'>) {
  const branch = followedBranch(target.checkout) ?? target.branch;
  return { branch, ownBranch: followedBranch(target.trackedRef) };
}

/** The `destination` is a full ref name. */
export function parseRefspec({ refspec, branch }: PushTarget) {
  if (!refspec) return undefined;
  const [, plus, ...sides] = /^(\+?)([^:]+):([^:]+)$/.exec(refspec) ?? [];
  const [source = '', target = ''] = withoutWildcard(sides, HEADS + branch);
  if (![branch, HEADS + branch, 'HEAD'].includes(source) || target === 'HEAD') {
    throw invalidSource(
      `the refspec ${JSON.stringify(refspec)} does not send the branch ${JSON.stringify(branch)} to a reference`,
      `Write it as ${HEADS}${branch}:${HEADS}<destination>`,
    );
  }
  return {
    destination: target.startsWith('refs/') ? checkedRef(target) : refOfBranch(target),
    force: plus === '+',
  };
}

/** The two sides of a refspec, with each `*` replaced by what it stands for in `ref`. */
function withoutWildcard(sides: readonly string[], ref: string): readonly string[] {
  const [prefix = '', suffix] = sides[0]?.split('*') ?? [];
  if (suffix === undefined || !sides[1]?.includes('*')) return sides;
  return sides.map((side) => side.replace('*', () => ref.slice(prefix.length, ref.length - suffix.length)));
}

/** Each reference that a write pushes to: a branch by its short name, any other by its full name. */
export function destinationsOf(request: PushTarget): [string, ...string[]] {
  const ref = parseRefspec(request)?.destination;
  return ref ? [request.branch, branchOfRef(ref) ?? ref] : [request.branch];
}

/** The same references, each by its full name. */
export function destinationRefsOf(request: PushTarget): string[] {
  const ref = parseRefspec(request)?.destination;
  return [refOfBranch(request.branch), ...(ref ? [ref] : [])];
}

/** The checks that need no access to the repository. */
export function checkDestinations(
  request: PushTarget & Pick<WriteRequest, 'trackedRef' | 'rights' | 'rebuild'>,
): void {
  const { trackedRef, branch, rights } = request;
  const refspec = parseRefspec(request);
  const ref = refOfBranch(branch);
  const denied = rights && destinationsOf(request).find((name) => !rights.allowsBranch(name));
  if (rights && denied) throw rights.refuse({ branch: denied });
  // A tag releases every path, and a push to refs/for/… can replace anyone's change under review.
  if (!branchOfRef(refspec?.destination ?? ref)) checkWritablePaths(rights, ['']);

  const forced = [request.rebuild && ref, refspec?.force && refspec.destination];
  const followed = refsOf(trackedRef).find((name) => forced.includes(name));
  if (followed) {
    throw invalidSource(
      `${followed} is what the repository's source follows, and is never force-pushed`,
      'Push to another branch, or remove the + from the refspec',
    );
  }
}

function refsOf(trackedRef: RefSelector): string[] {
  const branch = trackedRef.branch || followedBranch(trackedRef);
  return [trackedRef.name, trackedRef.tag && `refs/tags/${trackedRef.tag}`, branch && HEADS + branch].flatMap(
    (ref) => ref || [],
  );
}

export function checkWritablePaths(rights: WriteRights | undefined, paths: readonly string[]): void {
  const path = rights && paths.find((candidate) => !inScope(candidate, rights.paths));
  if (rights && path !== undefined) throw rights.refuse({ path });
}

export function invalidSource(message: string, fix: string): Failure {
  return new Failure('InvalidSourceConfiguration', message, { fix, terminal: true });
}
