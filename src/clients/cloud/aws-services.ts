/** Logins for ECR, CodeCommit and EKS. Loads AWS's SDK: import it only with `await import()`. */
import { sha256 } from '../../base/digest.ts';
import { type AwsIdentity, awsCall, awsSigner, incompleteAnswer, queryString } from './aws.ts';
import type { ClusterEndpoint, Login } from './network.ts';
import { cachedToken, type Expiring } from './token-cache.ts';

/** EKS accepts a token for 15 minutes, whatever it says itself. */
const EKS_TOKEN_MS = 15 * 60_000;

export async function ecrLogin(
  identity: AwsIdentity,
  { region, isPublic }: { region: string; isPublic: boolean },
  signal: AbortSignal,
): Promise<Login> {
  const { value } = await cachedToken([identity.key, 'ecr', region, isPublic], signal, async (issuing) => {
    const config = await identity.clientConfig(region, issuing);
    const ask = async () => {
      if (isPublic) {
        const { ECRPUBLICClient, GetAuthorizationTokenCommand } = await import('@aws-sdk/client-ecr-public');
        return (await new ECRPUBLICClient(config).send(new GetAuthorizationTokenCommand())).authorizationData;
      }
      const { ECRClient, GetAuthorizationTokenCommand } = await import('@aws-sdk/client-ecr');
      return (await new ECRClient(config).send(new GetAuthorizationTokenCommand())).authorizationData?.[0];
    };
    const actions = isPublic
      ? 'ecr-public:GetAuthorizationToken and sts:GetServiceBearerToken'
      : 'ecr:GetAuthorizationToken';
    const data = await awsCall('cannot get a login for ECR', `Allow the role ${actions}`, ask());
    const [, username, password] = /^([^:]+):(.+)$/s.exec(decode(data?.authorizationToken)) ?? [];
    if (!username || !password) throw incompleteAnswer('ECR');
    return { value: { username, password }, expiresAt: Number(data?.expiresAt ?? 0) };
  });
  return value;
}

/** The password is a signature of the repository's path. It lasts 15 minutes, and needs no request. */
export async function codeCommitLogin(
  identity: AwsIdentity,
  { url, region }: { url: URL; region: string },
  signal: AbortSignal,
): Promise<Login> {
  const credentials = await identity.credentials(region, signal);
  const signingDate = new Date();
  // Unlike any other service's, this time has no final Z.
  const time = signingDate.toISOString().replace(/[-:]|\..*/g, '');
  const scope = `${time.slice(0, 8)}/${region}/codecommit/aws4_request`;
  const request = `GIT\n${url.pathname}\n\nhost:${url.host}\n\nhost\n`;
  const text = ['AWS4-HMAC-SHA256', time, scope, sha256(request)].join('\n');
  const signature = await awsSigner(credentials, 'codecommit', region).sign(text, { signingDate });
  const { accessKeyId, sessionToken } = credentials;
  return {
    username: sessionToken ? `${accessKeyId}%${sessionToken}` : accessKeyId,
    password: `${time}Z${signature}`,
  };
}

export interface EksCluster {
  region: string;
  name: string;
}

export async function describeEksCluster(
  identity: AwsIdentity,
  { region, name }: EksCluster,
  signal: AbortSignal,
): Promise<ClusterEndpoint[]> {
  const { EKSClient, DescribeClusterCommand } = await import('@aws-sdk/client-eks');
  const { cluster } = await awsCall(
    `cannot describe the EKS cluster ${name}`,
    'Check its ARN, and allow the role eks:DescribeCluster',
    new EKSClient(await identity.clientConfig(region, signal)).send(new DescribeClusterCommand({ name })),
  );
  return cluster?.endpoint
    ? [{ address: cluster.endpoint, ca: decode(cluster.certificateAuthority?.data) }]
    : [];
}

/** A signed call of `sts:GetCallerIdentity`, which the cluster makes to learn who we are. */
export function eksToken(
  identity: AwsIdentity,
  { region, name }: EksCluster,
  signal: AbortSignal,
): Promise<Expiring<string>> {
  return cachedToken([identity.key, 'eks', region, name], signal, async (issuing) => {
    const { STSClient } = await import('@aws-sdk/client-sts');
    const { value: credentials, expiresAt } = await identity.expiringCredentials(region, issuing);
    const { config } = new STSClient(await identity.clientConfig(region, issuing));
    const UseFIPS = await config.useFipsEndpoint();
    const { protocol, hostname } = config.endpointProvider({ Region: region, UseFIPS }).url;
    const { query = {} } = await awsSigner(credentials, 'sts', region).presign(
      {
        method: 'GET',
        protocol,
        hostname,
        path: '/',
        query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
        headers: { host: hostname, 'x-k8s-aws-id': name },
      },
      { expiresIn: EKS_TOKEN_MS / 1000 },
    );
    const url = `${protocol}//${hostname}/${queryString(query)}`;
    return {
      value: `k8s-aws-v1.${Buffer.from(url).toString('base64url')}`,
      expiresAt: Math.min(Date.now() + EKS_TOKEN_MS, expiresAt),
    };
  });
}

function decode(base64 = ''): string {
  return Buffer.from(base64, 'base64').toString();
}
