import { trusting } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { RegistryRepository } from '../../clients/oci/repository.ts';
import { chooseVersion, type TagLookup } from '../../engine/argocd/choose-version.ts';
import { credentialSourceName, parseCredentialSource } from '../../engine/argocd/credential-source.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { ChosenImage } from '../../engine/argocd/image-location.ts';
import { repositoryOptionsOf, resolveEndpoint } from '../../engine/argocd/registries-conf.ts';
import { loginFor } from '../../engine/credentials/docker-config.ts';
import { chooseLogin } from '../../engine/credentials/registry.ts';
import { fetchImageBuild } from '../../engine/images/select/image-builds.ts';
import type { AppRun } from './app-run.ts';
import { authorizeCredentials } from './credential-access.ts';
import { invalidateScriptOutput, readLogins } from './read-logins.ts';

const NO_LOGIN_FIX =
  "Check the image's name; if it is private, set a pull secret, or credentials in registries.conf";

/** Asks the image's registry which version it should be at. */
export async function chooseFromRegistry(
  followed: FollowedImage,
  current: TagLookup['current'],
  run: AppRun,
): Promise<ChosenImage> {
  const { since, ctx, settings } = run;
  const { signal } = ctx;
  const { endpoint, image } = resolveEndpoint(settings.endpoints, followed.image);
  const own = followed.pullSecret ? parseCredentialSource(followed.pullSecret) : undefined;
  if (own) await authorizeCredentials(own, image.registry, run);
  const source = own ?? endpoint?.credentials;
  const { order, credentialsTtlMs = Infinity } = endpoint ?? {};
  const logins = source && (await readLogins(source, ctx, own ? settings.intervalMs : credentialsTtlMs));
  const login = logins && chooseLogin(logins, credentialSourceName(source), image, settings.mirrors);

  const repository = new RegistryRepository(image, {
    ...(login ?? { loginFix: NO_LOGIN_FIX }),
    // A pull Secret is keyed by the name that Pods use, which registries.conf may map to another host.
    credentials: login?.credentials ?? loginFor(logins ?? [], followed.image),
    mirrors: settings.mirrors,
    // The servers in registries.conf are the administrator's own.
    guard: endpoint ? trusting(ctx.addressGuard(), image.registry) : ctx.addressGuard(),
    ...repositoryOptionsOf(endpoint),
  });
  try {
    const version = await chooseVersion(followed, { repository, order, since, current, signal });
    const labels = async () =>
      (await fetchImageBuild(repository, version.digest ?? version.tag, followed.platforms, signal))
        ?.labels ?? {};
    return { followed, version, labels };
  } catch (error) {
    if (source && error instanceof Failure && error.reason === 'AuthenticationFailed')
      invalidateScriptOutput(source);
    throw error;
  }
}
