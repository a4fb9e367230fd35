import { Failure } from '../../base/failure.ts';
import type { ImageName } from '../../clients/oci/name.ts';
import { RegistryRepository } from '../../clients/oci/repository.ts';
import { loginFor } from '../../engine/credentials/docker-config.ts';
import { chooseLogin } from '../../engine/credentials/registry.ts';
import { fetchImageBuild } from '../../engine/images/select/image-builds.ts';
import type { AppRun } from './app-run.ts';
import { chooseVersion, type TagLookup } from './choose-version.ts';
import { authorizeCredentials } from './credential-access.ts';
import {
  credentialSourceName,
  invalidateScriptOutput,
  parseCredentialSource,
  type RegistryCredentialSource,
  readLogins,
} from './credential-source.ts';
import type { FollowedImage } from './followed-image.ts';
import type { ChosenImage } from './image-location.ts';
import { type RegistryEndpoint, resolveEndpoint } from './registries-conf.ts';

/** Asks the image's registry which version it should be at. */
export async function chooseFromRegistry(
  followed: FollowedImage,
  known: Pick<TagLookup, 'since' | 'current'>,
  run: AppRun,
): Promise<ChosenImage> {
  const { signal } = run.ctx;
  const { endpoint, image } = resolveEndpoint(run.settings.endpoints, followed.image);
  const own = followed.pullSecret ? parseCredentialSource(followed.pullSecret) : undefined;
  if (own) await authorizeCredentials(own, image.registry, run);
  const source = own ?? endpoint?.credentials;

  const repository = new RegistryRepository(image, {
    ...(await loginAccess(source, image, followed.image, own ? undefined : endpoint, run)),
    mirrors: run.settings.mirrors,
    insecure: endpoint?.url.protocol === 'http:',
    basePath: endpoint?.url.pathname.replace(/(?:\/v2)?\/*$/, ''),
    connection: { ca: endpoint?.ca, skipVerify: endpoint?.skipVerify },
    requestsPerSecond: endpoint?.requestsPerSecond,
  });
  try {
    const version = await chooseVersion(followed, { ...known, repository, order: endpoint?.order, signal });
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

async function loginAccess(
  source: RegistryCredentialSource | undefined,
  image: ImageName,
  written: ImageName,
  endpoint: RegistryEndpoint | undefined,
  { ctx, settings }: AppRun,
) {
  if (!source)
    return {
      loginFix:
        "Check the image's name; if it is private, set a pull secret, or credentials in registries.conf",
    };
  const ttlMs = endpoint ? (endpoint.credentialsTtlMs ?? Number.POSITIVE_INFINITY) : settings.intervalMs;
  const logins = await readLogins(source, ctx, ttlMs);
  const access = chooseLogin(logins, credentialSourceName(source), image, settings.mirrors);
  // A pull Secret is keyed by the name that Pods use, which registries.conf may map to another host.
  return { ...access, credentials: access.credentials ?? loginFor(logins, written) };
}
