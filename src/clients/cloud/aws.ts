/** Loads AWS's SDK: import it only with `await import()`, or for its types. */
import { Readable } from 'node:stream';
import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import { Failure, messageOf } from '../../base/failure.ts';
import { textAt, valueAt } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { HttpRequest } from '../http/client.ts';
import { type Send, sendThrough, type TokenNetwork } from './network.ts';
import { cachedToken, type Expiring, type SubjectToken } from './token-cache.ts';

// On Node 20 its first client would print a notice about future versions into the JSON log.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const MAX_SESSION_NAME_LENGTH = 64;
/** Global, regional, FIPS and VPC endpoints. Not any name in that domain, where anyone can have a bucket. */
const STS_ENDPOINT =
  /^https:\/\/(?:sts(?:-fips)?(?:\.[a-z]+(?:-[a-z]+)+-\d+)?|vpce-[a-z0-9-]+\.sts(?:-fips)?\.[a-z0-9-]+\.vpce)\.amazonaws\.com(?:\.cn)?$/;

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

export type AwsLogin =
  /** The SDK's default chain: variables, shared files, IRSA, EKS Pod Identity, then the node's role. */
  | { type: 'environment' }
  | { type: 'keys'; keys: AwsCredentials }
  | { type: 'webIdentity'; roleArn: string; account: string; token: SubjectToken }
  | { type: 'role'; roleArn: string; source: AwsIdentity; sessionName: string };

type SdkRequest = Parameters<SignatureV4['presign']>[0];

export class AwsIdentity {
  /** Equal for identities that may share what they fetched. It doesn't change with the token. */
  readonly key: string;
  readonly network: TokenNetwork;
  readonly #login: AwsLogin;

  constructor(key: string, login: AwsLogin, network: TokenNetwork) {
    this.key = key;
    this.#login = login;
    this.network = network;
  }

  /** The identity that this one gets from `sts:AssumeRole`. */
  assuming(roleArn: string, sessionName: string): AwsIdentity {
    const login = { type: 'role', roleArn, source: this, sessionName } as const;
    return new AwsIdentity(`${this.key} ${roleArn}`, login, this.network);
  }

  /** `region` chooses the STS endpoint, unless `stsEndpoint` names one. */
  async credentials(region: string, signal: AbortSignal, stsEndpoint?: string): Promise<AwsCredentials> {
    return (await this.expiringCredentials(region, signal, stsEndpoint)).value;
  }

  async expiringCredentials(
    region: string,
    signal: AbortSignal,
    stsEndpoint?: string,
  ): Promise<Expiring<AwsCredentials>> {
    checkRegion(region);
    if (stsEndpoint) checkStsEndpoint(stsEndpoint);
    return cachedToken([this.key, region, stsEndpoint], signal, (issuing) =>
      this.#issue(region, issuing, stsEndpoint || undefined),
    );
  }

  /** For the constructor of any of the SDK's clients. Give `send` for a server that a spec names. */
  async clientConfig(region: string, signal: AbortSignal, send = sendThrough(this.network, signal)) {
    // A copy, since the SDK writes to it.
    return { ...sdkConfig(region, send), credentials: { ...(await this.credentials(region, signal)) } };
  }

  async #issue(region: string, signal: AbortSignal, endpoint?: string): Promise<Expiring<AwsCredentials>> {
    const login = this.#login;
    if (login.type === 'keys') return { value: login.keys, expiresAt: Infinity };
    const config = { ...sdkConfig(region, sendThrough(this.network, signal)), endpoint };
    if (login.type === 'environment') {
      const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
      const { accessKeyId, secretAccessKey, sessionToken, expiration } = await awsCall(
        'no AWS credentials were found in the environment',
        'Give Fairlead a role, through IRSA, EKS Pod Identity or its node; see docs/clouds.md',
        defaultProvider({ clientConfig: config })(),
      );
      return {
        value: { accessKeyId, secretAccessKey, sessionToken },
        expiresAt: Number(expiration ?? Infinity),
      };
    }
    const sts = await import('@aws-sdk/client-sts');
    const RoleArn = login.roleArn;
    const assume = async () => {
      if (login.type === 'role') {
        const credentials = { ...(await login.source.credentials(region, signal, endpoint)) };
        const command = new sts.AssumeRoleCommand({ RoleArn, RoleSessionName: login.sessionName });
        return new sts.STSClient({ ...config, credentials }).send(command);
      }
      // Flux's name for the session, which a trust policy may ask for.
      const RoleSessionName = `${login.account}.${region}.fluxcd.io`.slice(0, MAX_SESSION_NAME_LENGTH);
      const input = { RoleArn, RoleSessionName, WebIdentityToken: await login.token(signal) };
      return new sts.STSClient(config).send(new sts.AssumeRoleWithWebIdentityCommand(input));
    };
    const fix = "Check the role's name and its trust policy";
    const { Credentials: given } = await awsCall(`cannot assume the role ${RoleArn}`, fix, assume());
    if (!given?.AccessKeyId || !given.SecretAccessKey) throw incompleteAnswer('STS');
    const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = given;
    return {
      value: { accessKeyId, secretAccessKey, sessionToken },
      expiresAt: Number(given.Expiration ?? 0),
    };
  }
}

/** A region becomes part of a host name, and with one such as `s3` that is the name of somebody's bucket. */
function checkRegion(region: string): void {
  if (/^(?!s3\b)[a-z0-9]+(?:-[a-z0-9]+)*$/.test(region)) return;
  throw new Failure('AuthenticationFailed', `${JSON.stringify(region)} is not an AWS region`, {
    fix: 'Name one such as eu-west-1',
    terminal: true,
  });
}

function checkStsEndpoint(endpoint: string): void {
  if (STS_ENDPOINT.test(endpoint)) return;
  throw new Failure('AuthenticationFailed', `${JSON.stringify(endpoint)} is not an endpoint of AWS STS`, {
    fix: 'Use one such as https://sts.eu-west-1.amazonaws.com',
    terminal: true,
  });
}

/** Retries are left to clients/http. A `defaultsMode` of `auto` would ask the metadata service. */
export function sdkConfig(region: string, send: Send) {
  const handle = async ({
    protocol,
    hostname,
    port,
    path,
    query = {},
    method,
    headers,
    body,
  }: SdkRequest) => {
    const url = `${protocol}//${hostname}${port ? `:${port}` : ''}${path}${queryString(query)}`;
    const answer = await send({ url, method: method as HttpRequest['method'], headers, body });
    const response = {
      statusCode: answer.status,
      headers: answer.headers as Record<string, string>,
      body: Readable.from([answer.body]),
    };
    return { response };
  };
  return { region, maxAttempts: 1, defaultsMode: 'standard', requestHandler: { handle } } as const;
}

export function queryString(query: NonNullable<SdkRequest['query']>): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().map((value) => `${encodeURIComponent(name)}=${encodeURIComponent(value ?? '')}`),
  );
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

/** AWS's Signature Version 4, for a request that none of the SDK's clients makes. */
export function awsSigner(credentials: AwsCredentials, service: string, region: string): SignatureV4 {
  const uriEscapePath = service !== 's3';
  return new SignatureV4({ credentials, service, region, sha256: Sha256, uriEscapePath });
}

/** Awaits a call of the SDK, and turns its error into a Failure that starts with `subject`. */
export async function awsCall<T>(subject: string, fix: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof Failure) throw error.wrap(subject);
    const status = Number(valueAt(error, '$metadata', 'httpStatusCode'));
    // The SDK's message for an answer that it can't parse quotes that answer.
    const isUnreadable = status > 0 && !valueAt(error, '$fault');
    const cause = isUnreadable
      ? `the answer, with status ${status}, is not one of AWS's`
      : `${textAt(error, 'name')}: ${truncateMiddle(messageOf(error), 600)}`;
    throw new Failure('AuthenticationFailed', `${subject}: ${cause}`, {
      fix: status >= 500 || status === 429 ? "Check the health of AWS's service" : fix,
      cause: error,
    });
  }
}

export function incompleteAnswer(service: string): Failure {
  return new Failure('InvalidResponse', `the answer of ${service} is incomplete`, {
    fix: 'Check the AWS_ENDPOINT_URL variables, and any proxy in between',
  });
}
