/** Logins for Azure Container Registry and AKS. Each is one call of a REST API with a token from MSAL. */
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { Failure, messageOf } from '../../base/failure.ts';
import { listAt, textAt, valueAt } from '../../base/json.ts';
import { parseKubeconfig, selectContext } from '../kube/kubeconfig.ts';
import type { AzureIdentity } from './azure.ts';
import { type ClusterEndpoint, cloudJson, type Login } from './network.ts';
import { cachedToken, expiringJwt } from './token-cache.ts';

/** The IDs of the applications Azure DevOps and Azure Kubernetes Service AAD Server. */
export const DEVOPS_SCOPE = '499b84ac-1321-427f-aa17-267ca6975798/.default';
export const AKS_SCOPE = '6dae42f8-4368-4678-94ff-3960e28e3630/.default';
const ACR_SCOPE = 'https://containerregistry.azure.net/.default';
const ACR_USER = '00000000-0000-0000-0000-000000000000';
const AKS_API_VERSION = '2024-09-01';

const environmentFile = z.object({
  resourceManagerEndpoint: z.string(),
  tokenAudience: z.string(),
  containerRegistryDNSSuffix: z.string().optional(),
});
type AzureEnvironment = z.infer<typeof environmentFile>;

const nationalClouds = [
  ['chinacloudapi.cn', 'management.chinacloudapi.cn', 'management.core.chinacloudapi.cn'],
  ['microsoftonline.us', 'management.usgovcloudapi.net', 'management.core.usgovcloudapi.net'],
] as const;

/** A private cloud, such as Azure Stack, as the file in `AZURE_ENVIRONMENT_FILEPATH` describes it. */
export async function privateAzureCloud(): Promise<AzureEnvironment | undefined> {
  const path = process.env.AZURE_ENVIRONMENT_FILEPATH;
  if (!path) return undefined;
  try {
    return environmentFile.parse(JSON.parse((await readFile(path, 'utf8')).replace(/^\uFEFF/, '')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'a field is missing' : messageOf(error);
    throw new Failure(
      'AuthenticationFailed',
      `the file in AZURE_ENVIRONMENT_FILEPATH is not usable: ${cause}`,
      {
        fix: 'Give it resourceManagerEndpoint and tokenAudience, in JSON',
      },
    );
  }
}

function publicAzureCloud(): AzureEnvironment {
  const [, endpoint = 'management.azure.com', audience = 'management.core.windows.net'] =
    nationalClouds.find(([authority]) => process.env.AZURE_AUTHORITY_HOST?.includes(authority)) ?? [];
  return { resourceManagerEndpoint: `https://${endpoint}`, tokenAudience: `https://${audience}/` };
}

export async function acrLogin(
  identity: AzureIdentity,
  registry: string,
  signal: AbortSignal,
): Promise<Login> {
  const { value } = await cachedToken([identity.key, 'acr', registry], signal, async (issuing) => {
    const cloud = await privateAzureCloud();
    const token = await identity.token(
      cloud ? `${cloud.resourceManagerEndpoint}/.default` : ACR_SCOPE,
      issuing,
    );
    const request = {
      url: `https://${registry}/oauth2/exchange`,
      method: 'POST',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: String(
        new URLSearchParams({ grant_type: 'access_token', service: registry, access_token: token }),
      ),
    } as const;
    const fix = 'Give the identity the role AcrPull on that registry';
    return expiringJwt(textAt(await cloudJson(identity.network, request, fix, issuing), 'refresh_token'));
  });
  return { username: ACR_USER, password: value };
}

/** `id` is the cluster's resource ID, which starts with `/subscriptions/`. */
export async function describeAksCluster(
  identity: AzureIdentity,
  id: string,
  signal: AbortSignal,
): Promise<ClusterEndpoint[]> {
  const { resourceManagerEndpoint, tokenAudience } = (await privateAzureCloud()) ?? publicAzureCloud();
  const headers = { authorization: `Bearer ${await identity.token(`${tokenAudience}/.default`, signal)}` };
  const call = (method: 'GET' | 'POST', action: string) => {
    const url = `${resourceManagerEndpoint.replace(/\/$/, '')}${id}${action}?api-version=${AKS_API_VERSION}`;
    const fix = 'Check its ID, and give the identity the Azure Kubernetes Service Cluster User Role';
    return cloudJson(identity.network, { url, method, headers }, fix, signal);
  };
  if (!valueAt(await call('GET', ''), 'properties', 'aadProfile')) {
    throw new Failure('AuthenticationFailed', `the AKS cluster ${id} doesn't accept Microsoft Entra ID`, {
      fix: 'Turn that on with "az aks update --enable-aad", or use a kubeconfig in a Secret',
    });
  }
  return listAt(await call('POST', '/listClusterUserCredential'), 'kubeconfigs').map((entry) => {
    const text = Buffer.from(textAt(entry, 'value'), 'base64').toString();
    const { cluster } = selectContext([
      { path: '', content: parseKubeconfig(text, `the kubeconfig of ${id}`) },
    ]);
    const ca = Buffer.from(cluster['certificate-authority-data'] ?? '', 'base64').toString();
    return { address: cluster.server, ca };
  });
}
