import { Failure } from '../../base/failure.ts';
import type { ImageName } from '../../clients/oci/name.ts';
import { Repository } from '../../clients/oci/repository.ts';
import { loginFor } from '../../engine/credentials/docker-config.ts';
import { chooseLogin } from '../../engine/credentials/registry.ts';
import { buildOf } from './builds.ts';
import {
  type CredentialSource,
  forgetAnswer,
  loginsFrom,
  nameOfSource,
  parseCredentialSource,
} from './credential-source.ts';
import type { FollowedImage } from './followed-image.ts';
import { permit } from './permissions.ts';
import type { Choice } from './placement.ts';
import { type Endpoint, route } from './registries-conf.ts';
import type { AppRun } from './run.ts';
import { chooseVersion, type Lookup } from './strategies.ts';

/** Asks the image's registry which version it should be at. */
export async function choose(
  followed: FollowedImage,
  known: Pick<Lookup, 'since' | 'current'>,
  run: AppRun,
): Promise<Choice> {
  const { signal } = run.ctx;
  const { endpoint, image } = route(run.settings.endpoints, followed.image);
  const own = followed.pullSecret ? parseCredentialSource(followed.pullSecret) : undefined;
  if (own) await permit(own, image.registry, run);
  const source = own ?? endpoint?.credentials;

  const repository = new Repository(image, {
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
      (await buildOf(repository, version.digest ?? version.tag, followed.platforms, signal))?.labels ?? {};
    return { followed, version, labels };
  } catch (error) {
    if (source && error instanceof Failure && error.reason === 'AuthenticationFailed') forgetAnswer(source);
    throw error;
  }
}

async function loginAccess(
  source: CredentialSource | undefined,
  image: ImageName,
  written: ImageName,
  endpoint: Endpoint | undefined,
  { ctx, settings }: AppRun,
) {
  if (!source)
    return {
      loginFix:
        "Check the image's name; if it is private, set a pull secret, or credentials in registries.conf",
    };
  const lastsMs = endpoint ? (endpoint.credentialsLastMs ?? Number.POSITIVE_INFINITY) : settings.intervalMs;
  const logins = await loginsFrom(source, ctx, lastsMs);
  const access = chooseLogin(logins, nameOfSource(source), image, settings.mirrors);
  // A pull Secret is made for the name that Pods use, which registries.conf may send elsewhere.
  return { ...access, credentials: access.credentials ?? loginFor(logins, written) };
}
