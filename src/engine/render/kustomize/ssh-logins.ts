/** Which SSH keys a Kustomization's remote bases are fetched with. */
import { GitRepository } from '../../../api/git-repository.ts';
import { UNGUARDED } from '../../../base/address-guard.ts';
import { Failure, unlessInvalid } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { type GitRemote, parseGitUrl } from '../../../clients/git/remote.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { canI } from '../../apply/access-review.ts';
import type { OpenSource } from '../../artifacts/open.ts';
import { impersonationOf, tenantIdentityOf } from '../../credentials/cluster.ts';
import { remoteFromSecret } from '../../credentials/git.ts';
import type { SshLogins } from './remote-address.ts';

type Source = Pick<OpenSource, 'source' | 'paths'>;

/** The key of the source, and then Fairlead's own, which is all that Flux has. */
export function sshLoginsOf(source: Source, ctx: RunContext, mirrors: Mirrors): SshLogins {
  return async (url) =>
    [await sourceLogin(url, source, ctx, mirrors), ownLogin(url, ctx)].flatMap((one) => one ?? []);
}

/** The key may open other repositories and paths, so only a build that could read it anyway may use it. */
async function sourceLogin(
  url: string,
  { source, paths }: Source,
  ctx: RunContext,
  mirrors: Mirrors,
): Promise<GitRemote | Failure | undefined> {
  if (source.kind !== GitRepository.kind) return undefined;
  const spec = await ctx.observe(GitRepository, source, (git) => {
    const { url, secretRef, proxySecretRef } = git?.spec ?? {};
    return { url, secretRef, proxySecretRef };
  });
  const origin = unlessInvalid(() => parseGitUrl(spec.url ?? '').origin);
  if (!spec.secretRef || origin !== parseGitUrl(url).origin) return undefined;

  const secret = { apiVersion: 'v1', kind: 'Secret', namespace: source.namespace, name: spec.secretRef.name };
  const withheld = (why: string, fix: string) =>
    new Failure('AuthenticationFailed', `the source's SSH key is not used for ${url}, because ${why}`, {
      fix: `${fix}, or give the base a GitRepository and a Kustomization of its own`,
    });
  if (paths !== 'all')
    return withheld('a Grant limits the source to some paths', 'Copy the base into those paths');
  const identity = tenantIdentityOf(ctx.object.spec, ctx.self.namespace, ctx.tenancy);
  if (!(await canI(ctx.kube.as(impersonationOf(identity)), 'get', secret))) {
    return withheld(
      `the service account ${identity.serviceAccount?.name} may not read the Secret ${secret.namespace}/${secret.name}`,
      'Let it get that Secret',
    );
  }
  const proxy = spec.proxySecretRef && (await ctx.secret(spec.proxySecretRef.name, source));
  const options = { mirrors, guard: ctx.addressGuard(source), signal: ctx.signal, proxy };
  return remoteFromSecret(url, await ctx.secret(secret.name, source), options);
}

function ownLogin(url: string, { tenancy, self, dryRun }: RunContext): GitRemote | Failure {
  if (tenancy.crossNamespaceRefsDisabled && !tenancy.adminNamespaces.matches(self.namespace)) {
    return new Failure(
      'AuthenticationFailed',
      `only --admin-namespaces may use Fairlead's own SSH keys for ${url}`,
      {
        fix: 'Use an https:// address, or a source on the same server whose key may read the base',
      },
    );
  }
  if (!dryRun) return { url, guard: UNGUARDED, ownSsh: true };
  return new Failure('NotSimulated', `${url} needs the SSH keys of Fairlead's Pod`, { terminal: true });
}
