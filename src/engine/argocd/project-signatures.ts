/** Which signatures an AppProject asks for. */
import type { AppProjectSpec } from '../../api/application.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { matchesPattern } from '../../dialects/patterns.ts';

export type VerifyingProject = Pick<AppProjectSpec, 'signatureKeys' | 'sourceIntegrity'>;

/**
 * The IDs of the GnuPG keys that a project accepts for a repository; undefined if it doesn't verify that. As in
 * Argo CD, `sourceIntegrity` replaces `signatureKeys`, and its globs match the URL as it is written.
 */
export function acceptedKeysOf(project: VerifyingProject, url: string): string[] | undefined {
  const { signatureKeys, sourceIntegrity } = project;
  if (!sourceIntegrity) return signatureKeys.length > 0 ? listedKeysOf(project) : undefined;
  const matches = (glob: string) => unlessInvalid(() => matchesPattern(glob, url));
  const policies = sourceIntegrity.git.policies.filter(({ repos, gpg }) => {
    const globs = repos.map((repo) => repo.url);
    const isExcluded = globs.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
    return gpg.mode !== 'none' && !isExcluded && globs.some(matches);
  });
  return policies.length > 0 ? policies.flatMap(({ gpg }) => gpg.keys.map(keyIdOf)) : undefined;
}

/** The IDs of the keys that it accepts for any repository. */
export function listedKeysOf({ signatureKeys, sourceIntegrity }: VerifyingProject): string[] {
  const listed = sourceIntegrity?.git.policies.flatMap(({ gpg }) => gpg.keys);
  return (listed ?? signatureKeys.map(({ keyID }) => keyID)).map(keyIdOf);
}

/** A fingerprint ends with the ID. */
function keyIdOf(key: string): string {
  return key.slice(-16);
}
