import { Failure } from '../../base/failure.ts';
import { inScope } from '../../base/paths.ts';
import { checkedRef } from '../../clients/git/names.ts';
import type { RefSelector } from '../../clients/git/refs.ts';
import type { WriteRequest, WriteRights } from './write-request.ts';

const HEADS = 'refs/heads/';

export interface Refspec {
  /** A full ref name. */
  destination: string;
  force: boolean;
}

type PushDestinations = Pick<
  WriteRequest<unknown>,
  'home' | 'branch' | 'refspec' | 'options' | 'rebuild' | 'rights'
>;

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

export function parseRefspec({
  refspec,
  branch,
}: Pick<PushDestinations, 'refspec' | 'branch'>): Refspec | undefined {
  if (!refspec) return undefined;
  const [, plus, source = '', target = ''] = /^(\+?)([^:]+):([^:]+)$/.exec(refspec) ?? [];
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

/** Each reference that a write pushes to: a branch by its short name, any other by its full name. */
export function destinationsOf(request: Pick<PushDestinations, 'refspec' | 'branch'>): [string, ...string[]] {
  const ref = parseRefspec(request)?.destination;
  return ref ? [request.branch, branchOfRef(ref) ?? ref] : [request.branch];
}

/** The checks that need no access to the repository. */
export function checkDestinations(request: PushDestinations): void {
  const { home, branch, rights, options = {} } = request;
  const refspec = parseRefspec(request);
  const ref = refOfBranch(branch);
  const denied = rights && destinationsOf(request).find((name) => !rights.allowsBranch(name));
  if (rights && denied) throw rights.refuse({ branch: denied });
  // Refs such as refs/for/main%submit can do what push options can, so both need the whole repository.
  if (Object.keys(options).length > 0 || !branchOfRef(refspec?.destination ?? ref))
    checkWritablePaths(rights, ['']);

  const forced = [request.rebuild && ref, refspec?.force && refspec.destination];
  const followed = refsOf(home).find((name) => forced.includes(name));
  if (followed) {
    throw invalidSource(
      `${followed} is what the repository's source follows, and is never force-pushed`,
      'Push to another branch, or remove the + from the refspec',
    );
  }
}

function refsOf(home: RefSelector): string[] {
  const branch = home.branch || followedBranch(home);
  return [home.name, home.tag && `refs/tags/${home.tag}`, branch && HEADS + branch].flatMap(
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
