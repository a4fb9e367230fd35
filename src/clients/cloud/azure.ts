/** Loads Microsoft's MSAL: import it only with `await import()`, or for its types. */
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import {
  AuthError,
  ConfidentialClientApplication,
  type INetworkModule,
  ManagedIdentityApplication,
  type NetworkRequestOptions,
  type NodeAuthOptions,
} from '@azure/msal-node';
import { asFailure, Failure, messageOf, unlessThrows } from '../../base/failure.ts';
import { httpRequest } from '../http/client.ts';
import { parseJsonBody } from '../http/response.ts';
import { cloudFailure, metadataNetwork, type Send, sendThrough, type TokenNetwork } from './network.ts';
import { cachedToken, type Expiring, type SubjectToken } from './token-cache.ts';

const PUBLIC_AUTHORITY = 'https://login.microsoftonline.com';
const APPLICATION_FIX = 'Check the tenant ID, the client ID, and the credential of that application';
const MANAGED_FIX = 'Give Fairlead a workload identity, or its node a managed identity; see docs/clouds.md';

/** An application in Microsoft Entra ID, and what proves that we are it. */
export interface AzureApplication {
  tenantId: string;
  clientId: string;
  /** Default: `AZURE_AUTHORITY_HOST`, or else the public cloud's. */
  authorityHost?: string | undefined;
  proof:
    | { secret: string }
    | { certificate: string; password?: string | undefined; sendChain?: boolean }
    | { assertion: SubjectToken };
}

export type AzureLogin =
  /** As in Flux: a secret or certificate in the variables, then workload identity, then a managed identity. */
  | { type: 'environment' }
  | { type: 'managed'; clientId?: string | undefined }
  | ({ type: 'application' } & AzureApplication);

export class AzureIdentity {
  /** Equal for identities that may share what they fetched. It doesn't change with the token. */
  readonly key: string;
  readonly network: TokenNetwork;
  readonly #login: AzureLogin;

  constructor(key: string, login: AzureLogin, network: TokenNetwork) {
    this.key = key;
    this.#login = login;
    this.network = network;
  }

  /** `scope` is such as `https://vault.azure.net/.default`. */
  async token(scope: string, signal: AbortSignal): Promise<string> {
    return (await this.expiringToken(scope, signal)).value;
  }

  expiringToken(scope: string, signal: AbortSignal): Promise<Expiring<string>> {
    return cachedToken([this.key, scope], signal, async (issuing) => {
      const login = this.#login.type === 'environment' ? await loginFromEnvironment() : this.#login;
      const asking =
        login.type === 'managed'
          ? managedToken(login.clientId, scope)
          : applicationToken(login, scope, sendThrough(this.network, issuing), issuing);
      const result = await asking.catch((error: unknown) => {
        throw failureIn(error).wrap(`cannot get an Azure token for ${scope}`);
      });
      if (result?.accessToken) return { value: result.accessToken, expiresAt: Number(result.expiresOn ?? 0) };
      throw new Failure('InvalidResponse', `the answer to a request for ${scope} holds no Azure token`, {
        fix: 'Check the authority host, and any proxy in between',
      });
    });
  }
}

async function loginFromEnvironment(): Promise<Exclude<AzureLogin, { type: 'environment' }>> {
  const { env } = process;
  const { AZURE_TENANT_ID: tenantId, AZURE_CLIENT_ID: clientId, AZURE_FEDERATED_TOKEN_FILE: tokenFile } = env;
  if (!tenantId || !clientId) return { type: 'managed', clientId };
  const application = { type: 'application', tenantId, clientId } as const;
  if (env.AZURE_CLIENT_SECRET) return { ...application, proof: { secret: env.AZURE_CLIENT_SECRET } };
  if (env.AZURE_CLIENT_CERTIFICATE_PATH) {
    const certificate = await readNamedFile('AZURE_CLIENT_CERTIFICATE_PATH');
    const sendChain = /^(?:1|true)$/i.test(env.AZURE_CLIENT_SEND_CERTIFICATE_CHAIN ?? '');
    const password = env.AZURE_CLIENT_CERTIFICATE_PASSWORD;
    return { ...application, proof: { certificate, password, sendChain } };
  }
  if (!tokenFile) return { type: 'managed', clientId };
  return { ...application, proof: { assertion: () => readNamedFile('AZURE_FEDERATED_TOKEN_FILE') } };
}

async function readNamedFile(variable: string): Promise<string> {
  try {
    return (await readFile(process.env[variable] ?? '', 'utf8')).trim();
  } catch (error) {
    throw new Failure('AuthenticationFailed', `the file in ${variable} can't be read: ${messageOf(error)}`, {
      fix: 'Mount it, or correct the variable',
    });
  }
}

/** MSAL keeps the first network client for the whole process, so this one belongs to no run. */
function managedToken(userAssignedClientId: string | undefined, resource: string) {
  const send: Send = ({ headers, ...request }) =>
    httpRequest({
      ...request,
      ...metadataNetwork,
      credentials: headers,
      signal: new AbortController().signal,
      timeoutMs: 10_000,
    }).catch((error: unknown) => {
      throw asFailure(error, 'AuthenticationFailed').with({ fix: MANAGED_FIX });
    });
  return new ManagedIdentityApplication({
    managedIdentityIdParams: { userAssignedClientId: userAssignedClientId || undefined },
    system: { networkClient: networkClient(send, MANAGED_FIX), disableInternalRetries: true },
  }).acquireToken({ resource, forceRefresh: true });
}

async function applicationToken(login: AzureApplication, scope: string, send: Send, signal: AbortSignal) {
  const { clientId, tenantId, proof } = login;
  const host = (login.authorityHost || process.env.AZURE_AUTHORITY_HOST || PUBLIC_AUTHORITY).replace(
    /\/+$/,
    '',
  );
  if (!host.startsWith('https://') || !URL.canParse(host))
    throw invalid(
      `the authority host ${JSON.stringify(host)} is no https URL`,
      `Write it as ${PUBLIC_AUTHORITY}`,
    );
  if (!/^[a-z0-9][a-z0-9.-]*$/i.test(tenantId))
    throw invalid(`${JSON.stringify(tenantId)} is not a tenant ID`, "Use the directory's GUID or its domain");
  const authority = `${host}/${tenantId}`;
  const auth: NodeAuthOptions = {
    clientId,
    authority,
    // With these two MSAL discovers nothing, so only the authority itself is ever asked.
    knownAuthorities: [new URL(host).host],
    authorityMetadata: JSON.stringify({
      authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
      token_endpoint: `${authority}/oauth2/v2.0/token`,
      issuer: `${authority}/v2.0`,
      jwks_uri: `${authority}/discovery/v2.0/keys`,
    }),
    ...('secret' in proof && { clientSecret: proof.secret }),
    ...('certificate' in proof && { clientCertificate: parseCertificate(proof) }),
    ...('assertion' in proof && { clientAssertion: await proof.assertion(signal) }),
  };
  const system = { networkClient: networkClient(send, APPLICATION_FIX), disableInternalRetries: true };
  return new ConfidentialClientApplication({ auth, system }).acquireTokenByClientCredential({
    scopes: [scope],
    azureRegion: 'DisableMsalForceRegion',
  });
}

function parseCertificate(proof: Extract<AzureApplication['proof'], { certificate: string }>) {
  const { certificate: pem, password, sendChain } = proof;
  const key = unlessThrows(() => createPrivateKey({ key: pem, passphrase: password ?? '' }));
  const chain = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const own = chain.find((one) => key && unlessThrows(() => new X509Certificate(one).checkPrivateKey(key)));
  if (!key || !own) {
    throw invalid(
      'the client certificate is not a certificate with its private key in PEM, or its password is wrong',
      'Convert a PKCS #12 file with "openssl pkcs12 -in FILE -nodes"',
    );
  }
  return {
    thumbprintSha256: new X509Certificate(own).fingerprint256.replaceAll(':', ''),
    privateKey: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
    x5c: sendChain ? [own, ...chain.filter((one) => one !== own)].join('\n') : undefined,
  };
}

function invalid(message: string, fix: string): Failure {
  return new Failure('AuthenticationFailed', message, { fix });
}

function failureIn(error: unknown): Failure {
  const carried = error instanceof AuthError && error.cause instanceof Failure;
  return asFailure(carried ? error.cause : error, 'AuthenticationFailed');
}

function networkClient(send: Send, fix: string): INetworkModule {
  const call = async <T>(method: 'GET' | 'POST', url: string, options: NetworkRequestOptions = {}) => {
    try {
      const response = await send({ url, method, headers: options.headers, body: options.body });
      const headers = response.headers as Record<string, string>;
      // Azure Arc's agent answers with a challenge first, which MSAL follows.
      const isChallenge = response.status === 401 && headers['www-authenticate']?.startsWith('Basic realm=');
      if (!response.ok && !(isChallenge && method === 'GET')) throw cloudFailure(response, fix);
      return { status: response.status, headers, body: parseJsonBody(response) as T };
    } catch (error) {
      // MSAL replaces any error but its own with a bare "network error".
      throw Object.assign(new AuthError('request_failed', ''), { cause: error });
    }
  };
  return {
    sendGetRequestAsync: (url, options) => call('GET', url, options),
    sendPostRequestAsync: (url, options) => call('POST', url, options),
  };
}
