/** Which version each Application wants in each place in Git, so that two of them don't undo each other's commits. */

import { Application } from '../../api/application.ts';
import { canonicalJson } from '../../base/digest.ts';
import { keyOf } from '../../base/objects.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { formatVersion } from '../images/fields/image-field.ts';
import type { ArgoApp } from './application.ts';
import type { GitTarget } from './commit-draft.ts';
import type { GitDestination } from './git-rights.ts';
import type { ChosenImage } from './image-location.ts';

type Wish = Pick<ChosenImage, 'followed' | 'version'>;

/** Whether an Application changes the branch itself, or only asks for a merge. */
export type WriteRight = 'commit' | 'propose';

interface Claimant {
  app: ArgoApp;
  dryRun: boolean;
}

interface PlaceClaim extends Wish {
  application: ObjectId;
  project: string;
  /** The repository, the file and the field. */
  place: string;
  /** Undefined for the repository's default. */
  branch: string | undefined;
  isDryRun: boolean;
  /** What a push, or the Application's access to Git, has shown that it may do there. */
  right?: WriteRight | undefined;
}

/** Another Application's claim on the place of `target`, for another version. */
export interface Conflict {
  target: GitTarget;
  claim: PlaceClaim;
}

export class PlaceClaims {
  readonly #byApplication = new Map<string, PlaceClaim[]>();

  /** An image that isn't among `targets`, as when its registry is down, keeps its claims. */
  claim({ app, dryRun }: Claimant, targets: readonly GitTarget[]): void {
    const earlier = this.#byApplication.get(keyOf(app)) ?? [];
    const claims = earlier.filter(
      (one) => !targets.some(({ followed }) => followed.label === one.followed.label),
    );
    for (const target of targets) {
      const { followed, version, branch } = target;
      const same = earlier.find((one) => isFor(one, target));
      const fresh = {
        application: { kind: Application.kind, namespace: app.namespace, name: app.name },
        project: app.project,
        place: placeOf(target),
        branch,
        isDryRun: dryRun,
        followed,
        version,
      };
      // Changed in place, since a write that is under way holds it.
      claims.push(Object.assign(same ?? {}, fresh));
    }
    this.#byApplication.set(keyOf(app), claims);
  }

  setRight({ app }: Claimant, targets: readonly GitTarget[], right: WriteRight | undefined): void {
    for (const claim of this.#byApplication.get(keyOf(app)) ?? [])
      if (targets.some((target) => isFor(claim, target))) claim.right = right;
  }

  /** For an Application that is gone, or has other settings. */
  release(key: string): void {
    this.#byApplication.delete(key);
  }

  async conflictsOf(
    { app, dryRun }: Claimant,
    targets: readonly GitTarget[],
    { base, defaultBranch }: GitDestination,
  ): Promise<Conflict[]> {
    const others = [...this.#byApplication]
      .flatMap(([key, claims]) => (key === keyOf(app) ? [] : claims))
      .filter(({ isDryRun }) => dryRun || !isDryRun);
    const found = targets.flatMap((target) => {
      const place = placeOf(target);
      return others
        .filter((claim) => claim.place === place && disagree(claim, target))
        .map((claim) => ({ target, claim }));
    });
    const fallback = found.some(({ claim }) => claim.branch === undefined)
      ? await defaultBranch()
      : undefined;
    return found.filter(({ claim }) => (claim.branch ?? fallback) === base);
  }
}

/**
 * Whether a claim stops a write by `app`. Another tenant's must be backed by a right, or naming a repository would be
 * enough to stop its updates. One that only proposes undoes no commit, so it stops only other proposals.
 * `proposers` have a change in the file's pull request.
 */
export function isBinding(
  { claim }: Conflict,
  app: ArgoApp,
  { isProposal, proposers }: { isProposal: boolean; proposers: readonly string[] },
): boolean {
  if (claim.application.namespace === app.namespace && claim.project === app.project) return true;
  if (claim.right === 'commit') return true;
  return isProposal && (claim.right === 'propose' || proposers.includes(keyOf(claim.application)));
}

function placeOf({ url, path, field }: GitTarget): string {
  return canonicalJson([normalizeRepoUrl(url), path, field.id]);
}

function isFor(claim: PlaceClaim, target: GitTarget): boolean {
  return (
    claim.followed.label === target.followed.label &&
    claim.branch === target.branch &&
    claim.place === placeOf(target)
  );
}

/** False where they would choose alike from the same tags, so that one of them has just not seen the latest yet. */
export function disagree(a: Wish, b: Wish): boolean {
  if (formatVersion(a.version) === formatVersion(b.version)) return false;
  const rulesOf = ({ followed: { image, strategy, platforms, cosignKey } }: Wish) =>
    canonicalJson([image.name, strategy, platforms, cosignKey]);
  return rulesOf(a) !== rulesOf(b) || !a.followed.admits(b.version.tag) || !b.followed.admits(a.version.tag);
}
