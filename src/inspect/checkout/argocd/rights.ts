/** The credentials and the pushes that the controller would refuse. */
import { Failure, orFailure } from '../../../base/failure.ts';
import { parseGitUrl } from '../../../clients/git/remote.ts';
import {
  authorizeCredentials,
  type CredentialUser,
  credentialUserOf,
} from '../../../engine/argocd/credential-access.ts';
import { parseCredentialSource } from '../../../engine/argocd/credential-source.ts';
import type { FollowedImage } from '../../../engine/argocd/followed-image.ts';
import { ownProposalBranch, proposalBranchOf } from '../../../engine/argocd/git-proposal.ts';
import { projectLimit, sourceLimit, withinLimits } from '../../../engine/argocd/git-rights.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import { hasUnknownPart } from './argo-object.ts';
import type { FollowedApplication } from './followed.ts';
import { isInGit, type Placed } from './place.ts';

/** Resolves with the places that may be written. While the flags are unknown, a refusal is a warning, and stops nothing. */
export async function withinRights(
  followed: FollowedApplication,
  placed: readonly Placed[],
  argo: ArgoCheckout,
): Promise<Placed[]> {
  const { declared, app, images } = followed;
  if (hasUnknownPart([declared.id.namespace, app.project])) return [...placed];
  const user = credentialUserOf({ ...declared.id, namespace: app.namespace }, followed.claim, argo);
  const isCertain = argo.knowsFlags || argo.tenancy.multiTenant;
  const refused = new Set<FollowedImage>();
  const refuse = (image: FollowedImage | undefined, failure: Failure, annotations?: string[]) =>
    followed.report(image, isCertain ? 'error' : 'warning', failure, annotations);

  for (const image of images) {
    const { pullSecret, alias } = image;
    const outcome =
      pullSecret &&
      (await orFailure(() =>
        authorizeCredentials(parseCredentialSource(pullSecret), image.image.registry, user),
      ));
    if (!(outcome instanceof Failure)) continue;
    refused.add(image);
    refuse(image, outcome, [`${alias}.pull-secret`, 'pull-secret']);
  }
  const push = await orFailure(() => pushRights(followed, placed, user, argo));
  const { allowed, refusals } = push instanceof Failure ? { allowed: [], refusals: [push] } : push;
  for (const failure of refusals) refuse(undefined, failure);
  return isCertain ? allowed.filter((one) => !refused.has(one.followed)) : [...placed];
}

async function pushRights(
  { app, writeBack: { method, config } }: FollowedApplication,
  placed: readonly Placed[],
  user: CredentialUser,
  { argoNamespace, tenancy, sources }: ArgoCheckout,
): Promise<{ allowed: readonly Placed[]; refusals: Failure[] }> {
  const all = { allowed: placed, refusals: [] };
  const inGit = placed.filter(isInGit);
  const [first] = inGit;
  if (
    method.type !== 'git' ||
    !first ||
    hasUnknownPart(inGit.map(({ url, branch, path }) => [url, branch, path]))
  )
    return all;
  const { url } = first;
  const secret = method.secret && {
    type: 'secret' as const,
    name: method.secret.name,
    namespace: method.secret.namespace ?? app.namespace,
  };
  const { shared } = secret
    ? await authorizeCredentials(secret, parseGitUrl(url).host, user)
    : { shared: true };
  // Only the server knows its default branch.
  const { defaultBranch } = sources.repository;
  const base = first.branch ?? defaultBranch;
  if (!shared || !tenancy.multiTenant || !base) return all;

  const rightsOn = async (proposalBranch: string | undefined) => {
    const destination = { url, base, proposalBranch, defaultBranch: async () => defaultBranch ?? base };
    const limits = [await sourceLimit(app, destination)];
    if (!secret || secret.namespace === argoNamespace)
      limits.push(await projectLimit({ app, argoNamespace, tenancy, decide: user.ctx.decide }, destination));
    return withinLimits(inGit, limits);
  };
  const rights = await rightsOn(config.pullRequest && proposalBranchOf(app, base, first));
  // A Grant may name only the Application's own branch.
  const alone =
    config.pullRequest &&
    rights.allowed.length === 0 &&
    (await rightsOn(ownProposalBranch(app, base, first.path)));
  return alone && alone.allowed.length > 0 ? alone : rights;
}
