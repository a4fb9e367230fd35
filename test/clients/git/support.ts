import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { GitCache } from '../../../src/clients/git/cache.ts';
import { fetchRef, type RefSelector, resolveRef, revisionOf } from '../../../src/clients/git/refs.ts';
import type { GitRemote } from '../../../src/clients/git/remote.ts';
import { localRepository, temporaryFolder } from './backend.ts';

export const limits = { signal: new AbortController().signal };
export const main = { branch: 'main' };

/** The revision that a selector gives, and the text of the first file there. */
export async function read(
  cache: GitCache,
  given: Omit<GitRemote, 'guard'> & Partial<GitRemote>,
  selector: RefSelector = main,
) {
  const remote: GitRemote = { guard: UNGUARDED, ...given };
  const resolved = await resolveRef(cache, remote, selector, limits);
  return cache.withClone(remote, limits, async (clone) => {
    const fetched = await fetchRef(clone, resolved);
    const [item] = await clone.listTree(fetched.commit);
    return `${revisionOf(fetched)} ${await clone.readObject(item?.id ?? '')}`;
  });
}

export const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => 'no failure',
    (error) => `${error.reason}: ${describeError(error)}`,
  );

export async function setUp() {
  const repo = await localRepository();
  const commit = await repo.commit({ 'a.txt': 'one' });
  const folder = await temporaryFolder();
  return { repo, commit, folder, cache: new GitCache(folder), expected: `main@sha1:${commit} one` };
}
