/** For each provider: how a ServiceAccount's annotations, or a Secret's values, become an identity. */
import { Failure } from '../../../base/failure.ts';
import type { AwsCredentials, AwsIdentity, AwsLogin } from '../../../clients/cloud/aws.ts';
import type { AzureIdentity, AzureLogin } from '../../../clients/cloud/azure.ts';
import {
  GoogleIdentity,
  type GoogleLogin,
  isSelfContained,
  parseGoogleCredentials,
} from '../../../clients/cloud/google.ts';
import type { KubernetesIdentity } from '../../../clients/cloud/kubernetes.ts';
import type { TokenNetwork } from '../../../clients/cloud/network.ts';
import type { SubjectToken } from '../../../clients/cloud/token-cache.ts';

/** The keys that Flux reads for Azure. With only `clientId`, it names a managed identity of the node. */
export interface AzureSecret {
  tenantId?: string | undefined;
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  clientCertificate?: string | undefined;
  clientCertificatePassword?: string | undefined;
  clientCertificateSendChain?: boolean | undefined;
  authorityHost?: string | undefined;
}

export interface CloudTypes {
  aws: { identity: AwsIdentity; login: AwsLogin; secret: AwsCredentials };
  azure: { identity: AzureIdentity; login: AzureLogin; secret: AzureSecret };
  /** The secret is the text of a credentials file. */
  gcp: { identity: GoogleIdentity; login: GoogleLogin; secret: string };
}

export type CloudProvider = keyof CloudTypes;

export interface AnnotatedAccount {
  identity: KubernetesIdentity;
  annotations: Readonly<Record<string, string>>;
  audiences?: readonly string[] | undefined;
}

interface Logins<T extends CloudTypes[CloudProvider]> {
  environment: T['login'];
  fromAccount(account: AnnotatedAccount): T['login'];
  /** `borrows` says that the values only point at what is Fairlead's: its identity, or also its files. */
  fromSecret(secret: T['secret']): { login: T['login']; borrows?: 'identity' | 'files' };
  open(key: string, login: T['login'], network: TokenNetwork): Promise<T['identity']>;
}

const annotations = {
  'eks.amazonaws.com/role-arn': [
    /^arn:aws[\w-]*:iam::\d{1,30}:role\/.{1,200}$/,
    'arn:aws:iam::ACCOUNT:role/NAME',
  ],
  'azure.workload.identity/tenant-id': [/^[\w.-]+$/, "the directory's ID"],
  'azure.workload.identity/client-id': [/^\S+$/, "the identity's client ID"],
  'iam.gke.io/gcp-service-account': [
    /^(?:[\w-]{1,100}@[\w.-]{1,100}\.gserviceaccount\.com)?$/,
    'NAME@PROJECT.iam.gserviceaccount.com',
  ],
  'gcp.auth.fluxcd.io/workload-identity-provider': [
    /^(?:projects\/\d{1,30}\/locations\/global\/workloadIdentityPools\/[^/]{1,100}\/providers\/[^/]{1,100})?$/,
    'projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/NAME',
  ],
} as const;

function annotation(account: AnnotatedAccount, key: keyof typeof annotations): string {
  const [pattern, example] = annotations[key];
  const value = account.annotations[key]?.trim() ?? '';
  if (pattern.test(value)) return value;
  const { namespace, name } = account.identity.account;
  const problem = value ? `has ${JSON.stringify(value)} in its annotation` : 'has no annotation';
  throw new Failure('AuthenticationFailed', `the ServiceAccount ${namespace}/${name} ${problem} ${key}`, {
    fix: `Set it to ${example}`,
  });
}

function tokenOf({ identity, audiences }: AnnotatedAccount, defaultAudience: string): SubjectToken {
  return (signal) => identity.token(audiences ?? [defaultAudience], signal);
}

function azureFromSecret(secret: AzureSecret): ReturnType<Logins<CloudTypes['azure']>['fromSecret']> {
  const [tenantId, clientId, clientSecret, authorityHost] = [
    secret.tenantId,
    secret.clientId,
    secret.clientSecret,
    secret.authorityHost,
  ].map((value) => value?.trim());
  if (!clientId) {
    throw new Failure('AuthenticationFailed', 'the Azure credentials have no clientId', {
      fix: 'Give tenantId and clientId, with clientSecret or clientCertificate',
    });
  }
  const { clientCertificate: certificate, clientCertificatePassword: password } = secret;
  const proof = clientSecret
    ? { secret: clientSecret }
    : certificate && { certificate, password, sendChain: secret.clientCertificateSendChain };
  if (tenantId && proof) return { login: { type: 'application', tenantId, clientId, authorityHost, proof } };
  return { login: { type: 'managed', clientId }, borrows: 'identity' };
}

export const logins: { [P in CloudProvider]: Logins<CloudTypes[P]> } = {
  aws: {
    environment: { type: 'environment' },
    fromAccount: (account) => ({
      type: 'webIdentity',
      roleArn: annotation(account, 'eks.amazonaws.com/role-arn'),
      account: `${account.identity.account.name}.${account.identity.account.namespace}`,
      token: tokenOf(account, 'sts.amazonaws.com'),
    }),
    fromSecret({ accessKeyId, secretAccessKey, sessionToken }) {
      const keys = { accessKeyId: accessKeyId.trim(), secretAccessKey: secretAccessKey.trim() };
      return { login: { type: 'keys', keys: { ...keys, sessionToken: sessionToken?.trim() || undefined } } };
    },
    open: async (...parts) => new (await import('../../../clients/cloud/aws.ts')).AwsIdentity(...parts),
  },
  azure: {
    environment: { type: 'environment' },
    fromAccount: (account) => ({
      type: 'application',
      tenantId: annotation(account, 'azure.workload.identity/tenant-id'),
      clientId: annotation(account, 'azure.workload.identity/client-id'),
      proof: { assertion: tokenOf(account, 'api://AzureADTokenExchange') },
    }),
    fromSecret: azureFromSecret,
    open: async (...parts) => new (await import('../../../clients/cloud/azure.ts')).AzureIdentity(...parts),
  },
  gcp: {
    environment: { type: 'environment' },
    fromAccount: (account) => ({
      type: 'federation',
      provider: annotation(account, 'gcp.auth.fluxcd.io/workload-identity-provider') || undefined,
      email: annotation(account, 'iam.gke.io/gcp-service-account') || undefined,
      token: (audience) => tokenOf(account, audience),
    }),
    fromSecret(json) {
      const credentials = parseGoogleCredentials(json, 'the key in the Secret');
      const login = { type: 'credentials', credentials } as const;
      return isSelfContained(credentials) ? { login } : { login, borrows: 'files' };
    },
    open: async (...parts) => new GoogleIdentity(...parts),
  },
};
