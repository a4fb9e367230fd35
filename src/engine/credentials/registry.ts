import type { ChartLimits } from '../../api/flux-flags/flags.ts';
import { type AddressGuard, UNGUARDED } from '../../base/address-guard.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { shortList } from '../../base/text.ts';
import type { HttpConnectionOptions } from '../../clients/http/connection.ts';
import { type ImageName, resolveMirror } from '../../clients/oci/name.ts';
import { type RegistryAccess, RegistryRepository } from '../../clients/oci/repository.ts';
import type { SecretData } from '../../runtime/context.ts';
import type { CloudProvider } from './cloud/logins.ts';
import { connectionFrom } from './connection.ts';
import { loginFor, loginsInSecret, type RegistryLogin } from './docker-config.ts';
import { localDockerLogin } from './docker-helper.ts';

/** The fields that ImageRepository, OCIRepository and HelmRepository share. */
export interface RegistrySpec {
  provider?: 'generic' | CloudProvider;
  /** Only a HelmRepository has it. */
  type?: string;
  secretRef?: { name: string };
  serviceAccountName?: string;
  certSecretRef?: { name: string };
  proxySecretRef?: { name: string };
  insecure?: boolean;
}

/** What the object may use. Names are in its own namespace. */
export interface RegistryContext {
  chartLimits?: ChartLimits;
  signal: AbortSignal;
  mirrors: Mirrors;
  guard: AddressGuard;
  secret(name: string): Promise<SecretData>;
  /** The names in a service account's `imagePullSecrets`. */
  pullSecretsOf(serviceAccount: string): Promise<readonly string[]>;
  /** The login for a spec whose provider is a cloud. */
  cloudLogin(request: CloudLoginRequest): Promise<LoginAccess>;
}

export interface CloudLoginRequest {
  provider: CloudProvider;
  image: ImageName;
  spec: RegistrySpec;
  connection: HttpConnectionOptions;
}

/** Opens the repository of `image`. A pull Secret overrides `provider`. `timeoutMs` is per request. */
export async function openRepository(
  image: ImageName,
  spec: RegistrySpec,
  context: RegistryContext,
  timeoutMs?: number,
): Promise<RegistryRepository> {
  const read = (ref: { name: string } | undefined) => ref && context.secret(ref.name);
  const connection = connectionFrom({
    cert: await read(spec.certSecretRef),
    proxy: await read(spec.proxySecretRef),
  });
  const { provider = 'generic', insecure } = spec;
  const secrets = [
    ...(spec.secretRef ? [spec.secretRef.name] : []),
    ...(spec.serviceAccountName ? await context.pullSecretsOf(spec.serviceAccountName) : []),
  ];
  const login = await (provider === 'generic' || secrets.length > 0
    ? secretLogin(image, secrets, context)
    : context.cloudLogin({ provider, image, spec, connection }));
  const { mirrors, guard } = context;
  return new RegistryRepository(image, { ...login, connection, insecure, timeoutMs, mirrors, guard });
}

/** For commands that a user runs. */
export async function openRepositoryAsUser(
  image: ImageName,
  { insecure }: Pick<RegistrySpec, 'insecure'>,
  context: Pick<RegistryContext, 'mirrors' | 'signal'>,
  timeoutMs?: number,
): Promise<RegistryRepository> {
  // Someone else's `insecure` must not send the user's password in the clear.
  const login = insecure
    ? { loginFix: 'Remove spec.insecure, since your Docker login is not sent with it' }
    : await userLogin(image, context);
  const { mirrors } = context;
  return new RegistryRepository(image, { ...login, insecure, timeoutMs, mirrors, guard: UNGUARDED });
}

export type LoginAccess = Pick<RegistryAccess, 'credentials' | 'loginFix'>;

/** The user's Docker login. As in `chooseLogin`, a mirror with no login of its own gets the registry's. */
export async function userLogin(
  image: ImageName,
  { mirrors, signal }: Pick<RegistryContext, 'mirrors' | 'signal'>,
): Promise<LoginAccess> {
  const fetchedFrom = resolveMirror(image, mirrors);
  return {
    credentials: (await localDockerLogin(fetchedFrom, signal)) ?? (await localDockerLogin(image, signal)),
    loginFix: `Check the image's name, and run "docker login ${fetchedFrom.registry}"`,
  };
}

async function secretLogin(
  image: ImageName,
  names: readonly string[],
  context: RegistryContext,
): Promise<LoginAccess> {
  if (names.length === 0) {
    return { loginFix: "Check the image's name; if it is private, name a pull Secret in spec.secretRef" };
  }
  const logins = await Promise.all(
    names.map(async (name) => loginsInSecret(name, await context.secret(name))),
  );
  return chooseLogin(logins.flat(), `the Secret ${shortList(names, 3, ' or ')}`, image, context.mirrors);
}

/** Prefers a login for the mirror. Without one, the mirror gets the login for the original registry. */
export function chooseLogin(
  logins: readonly RegistryLogin[],
  source: string,
  image: ImageName,
  mirrors: Mirrors,
): LoginAccess {
  const credentials = loginFor(logins, resolveMirror(image, mirrors)) ?? loginFor(logins, image);
  return {
    credentials,
    loginFix: credentials
      ? `Check the user name and password in ${source}, and that they may pull ${image.name}`
      : `Add a login for ${image.registry} to ${source}, which has none for it`,
  };
}
