import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { acrLogin, privateAzureCloud } from '../../../clients/cloud/azure-services.ts';
import { ecrRegionOf, isAzureRegistry, isGoogleRegistry, PUBLIC_ECR } from '../../../clients/cloud/hosts.ts';
import type { Login } from '../../../clients/cloud/network.ts';
import { resolveMirror } from '../../../clients/oci/name.ts';
import { proxyCanRead } from '../connection.ts';
import type { CloudLoginRequest, LoginAccess } from '../registry.ts';
import type { CloudProvider, CloudTypes } from './logins.ts';
import type { CloudIdentities } from './on-demand.ts';

interface Registries<P extends CloudProvider> {
  example: string;
  includes(registry: string): boolean | Promise<boolean>;
  login(identity: CloudTypes[P]['identity'], registry: string, signal: AbortSignal): Promise<Login>;
}

const cloudRegistries: { [P in CloudProvider]: Registries<P> } = {
  aws: {
    example: '123456789012.dkr.ecr.eu-west-1.amazonaws.com',
    includes: (registry) => ecrRegionOf(registry) !== undefined,
    async login(identity, registry, signal) {
      const { ecrLogin } = await import('../../../clients/cloud/aws-services.ts');
      const service = { region: ecrRegionOf(registry) ?? '', isPublic: registry === PUBLIC_ECR };
      return ecrLogin(identity, service, signal);
    },
  },
  azure: {
    example: 'name.azurecr.io',
    includes: async (registry) =>
      isAzureRegistry(registry, (await privateAzureCloud())?.containerRegistryDNSSuffix),
    login: acrLogin,
  },
  gcp: {
    example: 'europe-docker.pkg.dev',
    includes: isGoogleRegistry,
    login: async (identity, _, signal) => ({
      username: 'oauth2accesstoken',
      password: await identity.token(signal),
    }),
  },
};

/** A mirror in the same cloud gets a login of its own. Any other mirror gets that of the registry. */
export async function cloudRegistryLogin<P extends CloudProvider>(
  provider: P,
  { image, spec, connection }: CloudLoginRequest,
  { mirrors, identities, signal }: { mirrors: Mirrors; identities: CloudIdentities; signal: AbortSignal },
): Promise<LoginAccess> {
  const { includes, example, login } = cloudRegistries[provider];
  const identity = await identities(provider, {
    serviceAccountName: spec.serviceAccountName,
    lacksAccountField: spec.type !== undefined,
    proxy: connection.proxy,
    exposed: spec.insecure === true || proxyCanRead(connection, mirrors),
  });
  const mirror = resolveMirror(image, mirrors).registry;
  const registry = (await includes(mirror)) ? mirror : image.registry;
  if (!(await includes(registry))) {
    throw new Failure('AuthenticationFailed', `${registry} is not a registry of the provider ${provider}`, {
      fix: `Use a host like ${example}, or set spec.provider to generic`,
      terminal: true,
    });
  }
  return {
    credentials: await login(identity, registry, signal),
    loginFix: `Check the image's name, and that the identity in ${provider} may read ${image.name}`,
  };
}
