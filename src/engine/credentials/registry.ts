import type { ChartLimits } from '../../api/flux-flags/flags.ts';
import { type AddressGuard, UNGUARDED } from '../../base/address-guard.ts';
import { Failure, unsupported } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { shortList } from '../../base/text.ts';
import { type ImageName, type RepositoryName, resolveMirror } from '../../clients/oci/name.ts';
import { type RegistryAccess, RegistryRepository } from '../../clients/oci/repository.ts';
import type { SecretData } from '../../runtime/context.ts';
import { connectionFrom } from './connection.ts';
import { loginFor, loginsInSecret, type RegistryLogin } from './docker-config.ts';
import { credentialsFromHelper, localDockerLogin } from './docker-helper.ts';

/** The controller's cloud token works for all its account's registries, so only that cloud's hosts get it. */
const clouds = {
  aws: {
    helper: 'ecr-login',
    example: '123456789012.dkr.ecr.eu-west-1.amazonaws.com',
    hosts:
      /^(?:public\.ecr\.aws|\d{12}\.dkr[.-]ecr(?:-fips)?\.[a-z]+(?:-[a-z]+)+-\d+\.(?:amazonaws\.(?:com|com\.cn|eu)|on\.aws|sc2s\.sgov\.gov|c2s\.ic\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov))$/,
  },
  azure: { helper: 'acr-env', example: 'name.azurecr.io', hosts: /^[a-z0-9.-]+\.azurecr\.(?:io|cn|de|us)$/ },
  gcp: {
    helper: 'gcr',
    example: 'europe-docker.pkg.dev',
    hosts: /^(?:(?:[a-z0-9-]+\.)?gcr\.io|[a-z0-9-]+-docker\.pkg\.dev)$/,
  },
};

/** The fields that ImageRepository, OCIRepository and HelmRepository share. */
export interface RegistrySpec {
  provider?: 'generic' | keyof typeof clouds;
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
  /** Throws unless the object may use the controller's own cloud identity. */
  requireCloudIdentityAccess(spec: RegistrySpec): void;
}

/** Opens the repository of `image`. `secretRef` overrides `provider`. `timeoutMs` is per request. */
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
  const login = await (provider === 'generic' || spec.secretRef
    ? secretLogin(image, spec, context)
    : cloudLogin(provider, image, spec, context));
  const { mirrors, guard } = context;
  return new RegistryRepository(image, { ...login, connection, insecure, timeoutMs, mirrors, guard });
}

/** For commands that a user runs. As in `chooseLogin`, a mirror with no login of its own gets the registry's. */
export async function openRepositoryAsUser(
  image: ImageName,
  { insecure }: Pick<RegistrySpec, 'insecure'>,
  { mirrors, signal }: Pick<RegistryContext, 'mirrors' | 'signal'>,
  timeoutMs?: number,
): Promise<RegistryRepository> {
  const fetchedFrom = resolveMirror(image, mirrors);
  // Someone else's `insecure` must not send the user's password in the clear.
  const login: LoginAccess = insecure
    ? { loginFix: 'Remove spec.insecure, since your Docker login is not sent with it' }
    : {
        credentials: (await localDockerLogin(fetchedFrom, signal)) ?? (await localDockerLogin(image, signal)),
        loginFix: `Check the image's name, and run "docker login ${fetchedFrom.registry}"`,
      };
  return new RegistryRepository(image, { ...login, insecure, timeoutMs, mirrors, guard: UNGUARDED });
}

type LoginAccess = Pick<RegistryAccess, 'credentials' | 'loginFix'>;

async function secretLogin(
  image: ImageName,
  spec: RegistrySpec,
  context: RegistryContext,
): Promise<LoginAccess> {
  const names = [
    ...(spec.secretRef ? [spec.secretRef.name] : []),
    ...(spec.serviceAccountName ? await context.pullSecretsOf(spec.serviceAccountName) : []),
  ];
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

export function checkRegistryProvider({ provider = 'generic', serviceAccountName }: RegistrySpec): void {
  if (serviceAccountName && provider !== 'generic') {
    throw unsupported(
      `spec.serviceAccountName with spec.provider ${provider} (object-level workload identity)`,
      "Remove spec.serviceAccountName to use Fairlead's own identity, or use a pull Secret with provider generic",
    );
  }
}

async function cloudLogin(
  provider: keyof typeof clouds,
  image: ImageName,
  spec: RegistrySpec,
  context: RegistryContext,
): Promise<LoginAccess> {
  checkRegistryProvider(spec);
  context.requireCloudIdentityAccess(spec);
  const { helper, hosts, example } = clouds[provider];
  const inCloud = ({ registry }: RepositoryName) => hosts.test(registry);
  const target = [resolveMirror(image, context.mirrors), image].find(inCloud);
  if (!target) {
    const message = `${image.registry} is not a registry of the provider ${provider}`;
    throw new Failure('AuthenticationFailed', message, {
      fix: `Use a host like ${example}, or set spec.provider to generic`,
      terminal: true,
    });
  }
  const credentials = await credentialsFromHelper(helper, target.registry, context.signal);
  return {
    credentials,
    loginFix: credentials
      ? `Give Fairlead's ${provider} identity the right to read ${image.name}`
      : `Give Fairlead an identity in ${provider}: docker-credential-${helper} found none`,
  };
}
