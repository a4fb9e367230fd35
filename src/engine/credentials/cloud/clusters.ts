/** Another cluster, reached with a workload identity. */
import type { AddressGuard } from '../../../base/address-guard.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { AKS_SCOPE, describeAksCluster } from '../../../clients/cloud/azure-services.ts';
import { describeGkeCluster } from '../../../clients/cloud/google-services.ts';
import type { KubernetesIdentity } from '../../../clients/cloud/kubernetes.ts';
import type { ClusterEndpoint } from '../../../clients/cloud/network.ts';
import { cachedToken, forgetToken } from '../../../clients/cloud/token-cache.ts';
import { proxyFromEnvironment } from '../../../clients/http/proxy.ts';
import type { ClusterConfig } from '../../../clients/kube/config.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { type ClusterSettings, eksClusterOf, parseClusterSettings, serverAt } from './cluster-settings.ts';
import { cloudIdentity, kubernetesIdentity } from './identity.ts';
import type { CloudProvider, CloudTypes } from './logins.ts';

/** It outlives the run, so the functions that make one are not given the run's context. */
interface ClusterLogin {
  /** That of the identity. */
  key: string;
  /** Is asked for each request, and answers from a cache. */
  token(signal: AbortSignal): Promise<string>;
  describe?(signal: AbortSignal): Promise<ClusterEndpoint[]>;
}

const awsServices = () => import('../../../clients/cloud/aws-services.ts');

const managedClusters: {
  [P in CloudProvider]: (identity: CloudTypes[P]['identity'], cluster: string) => ClusterLogin;
} = {
  aws: (identity, arn) => ({
    key: identity.key,
    token: async (signal) =>
      (await (await awsServices()).eksToken(identity, eksClusterOf(arn), signal)).value,
    describe: async (signal) => (await awsServices()).describeEksCluster(identity, eksClusterOf(arn), signal),
  }),
  azure: (identity, id) => ({
    key: identity.key,
    token: (signal) => identity.token(AKS_SCOPE, signal),
    describe: (signal) => describeAksCluster(identity, id, signal),
  }),
  gcp: (identity, name) => ({
    key: identity.key,
    token: (signal) => identity.token(signal),
    describe: (signal) => describeGkeCluster(identity, name, signal),
  }),
};

function genericCluster(
  identity: KubernetesIdentity,
  { audiences, address = '' }: ClusterSettings,
): ClusterLogin {
  return { key: identity.key, token: (signal) => identity.token(audiences ?? [address], signal) };
}

/** `connection` is equal for ConfigMaps that reach one server as one identity. */
export async function clusterInConfigMap(name: string, ctx: RunContext) {
  const qualifiedName = `${ctx.self.namespace}/${name}`;
  const data = await ctx.sharedData('ConfigMap', qualifiedName);
  if (!data) {
    throw new Failure('InvalidKubeconfig', `the ConfigMap ${qualifiedName} doesn't exist`, {
      code: 'IdentityUnavailable',
      fix: 'Create it, or correct spec.kubeConfig.configMapRef',
    });
  }
  const settings = parseClusterSettings(data, `the ConfigMap ${qualifiedName}`);
  const login = await signIn(settings.provider, settings, ctx);
  // A refused identity is reported here, and not as the failure of some request.
  await login.token(ctx.signal);
  const { server, ca } = await endpointOf(settings, login, ctx.signal);
  const guard = ctx.addressGuard();
  const config = configOf(server, ca, login, guard);
  return {
    connection: fingerprint([
      login.key,
      settings.cluster,
      settings.audiences,
      settings.address,
      server.href,
      ca,
      guard,
    ]),
    load: async () => config,
  };
}

async function signIn<P extends CloudProvider>(
  provider: P | 'generic',
  settings: ClusterSettings,
  ctx: RunContext,
): Promise<ClusterLogin> {
  const { serviceAccountName, audiences, address, ca } = settings;
  const request = {
    use: 'kubeconfig',
    serviceAccountName,
    audiences,
    // Whoever makes a cluster also chooses its private address, and only the cloud's CA proves who answers there.
    exposed: address !== undefined || ca !== undefined,
  } as const;
  if (provider === 'generic') return genericCluster(await kubernetesIdentity(ctx, request), settings);
  return managedClusters[provider](await cloudIdentity(ctx, provider, request), settings.cluster);
}

/** What the ConfigMap leaves out comes from the cloud. */
async function endpointOf(settings: ClusterSettings, { key, describe }: ClusterLogin, signal: AbortSignal) {
  const { address, ca, cluster } = settings;
  const given = address ? serverAt(address) : undefined;
  // As in Flux, a generic cluster's address has no path.
  if (given && !describe) return { server: new URL(given.origin), ca };
  if (given && ca) return { server: given, ca };
  const { value: endpoints } = await cachedToken([key, 'endpoints', cluster], signal, async (issuing) => {
    const found = (await describe?.(issuing)) ?? [];
    // A cluster that is being created has no endpoint yet.
    return { value: found, expiresAt: found.length > 0 ? Infinity : 0 };
  });
  const described = endpoints.find((one) => serverAt(one.address)?.origin === given?.origin) ?? endpoints[0];
  const server = given ?? serverAt(described?.address ?? '');
  if (server && described) return { server, ca: ca ?? (described.ca || undefined) };
  throw new Failure('InvalidKubeconfig', `the cluster ${cluster} has no https endpoint`, {
    fix: 'Wait until it is running, or set address and ca.crt in the ConfigMap',
  });
}

function configOf(
  server: URL,
  ca: string | undefined,
  { token }: ClusterLogin,
  guard: AddressGuard,
): ClusterConfig {
  return {
    server,
    ca,
    guard,
    proxyUrl: proxyFromEnvironment(server, process.env),
    credentials: {
      current: async (signal) => ({ authorization: `Bearer ${await token(signal)}` }),
      invalidate({ authorization = '' }) {
        forgetToken(authorization.slice('Bearer '.length));
        return true;
      },
    },
    namespace: 'default',
    inCluster: false,
  };
}
