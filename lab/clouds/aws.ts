import { randomName } from '../keys.ts';
import type { AccountVerifier } from './jwt.ts';
import { type CloudRequest, type CloudServer, formOf, NODE, Refusal } from './server.ts';
import { isRecent, signatureOf, signedParts } from './sigv4.ts';

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** STS, the instance metadata service (IMDSv2) and the agent of EKS Pod Identity. */
export class AwsStandIn {
  /** The role of the node, and that which the Pod Identity agent gives out. */
  readonly nodeRole = 'arn:aws:iam::123456789012:role/node';
  readonly podRole = 'arn:aws:iam::123456789012:role/pod';
  /** Of the sessions that start from now on. */
  lifetimeMs = 3600_000;
  readonly #keys = new Map<string, AwsKeys & { principal: string; expiresAt: number }>();
  readonly #trusted = new Set<string>();
  readonly #imdsToken = randomName();
  readonly #accountOf: AccountVerifier;

  constructor(server: CloudServer, accountOf: AccountVerifier) {
    this.#accountOf = accountOf;
    server.serve(/(?:^|\.)sts\.(?:.+\.)?amazonaws\.com(?:\.cn)?$/, (request) => this.#sts(request));
    server.serve(NODE, (request) => this.#node(request));
  }

  /** Long-lived keys of an IAM user. */
  createKeys(principal: string): AwsKeys {
    const keys = { accessKeyId: `AKIA${randomName(8).toUpperCase()}`, secretAccessKey: randomName(20) };
    this.#keys.set(keys.accessKeyId, { ...keys, principal, expiresAt: Infinity });
    return keys;
  }

  /** Lets a service account (`namespace/name`) or another principal assume the role. */
  trust(roleArn: string, who: string): void {
    this.#trusted.add(`${roleArn} ${who}`);
  }

  /** The ARN of the user or role that signed a request for `service`, in the region of its host. Or it refuses. */
  principalOf(request: CloudRequest, service: string): string {
    const parts = signedParts(request);
    const region = /\.([a-z]+(?:-[a-z]+)+-\d)\./.exec(request.url.hostname)?.[1] ?? parts.region;
    const isInScope =
      parts.service === service && parts.region === region && parts.signedHeaders.includes('host');
    const principal = isInScope ? this.signerOf(parts) : undefined;
    if (principal) return principal;
    throw awsError(service, 'InvalidSignatureException', 'The signature does not match');
  }

  /** As `principalOf`, for a protocol that builds its own canonical request. */
  signerOf(
    parts: Record<
      'accessKeyId' | 'sessionToken' | 'time' | 'scope' | 'canonicalRequest' | 'signature',
      string
    >,
  ): string | undefined {
    const keys = this.#keys.get(parts.accessKeyId);
    if (!keys || keys.expiresAt < Date.now() || (keys.sessionToken ?? '') !== parts.sessionToken)
      return undefined;
    const expected = signatureOf(keys.secretAccessKey, parts.time, parts.scope, parts.canonicalRequest);
    return isRecent(parts.time) && expected === parts.signature ? keys.principal : undefined;
  }

  #session(principal: string) {
    const expiresAt = Date.now() + this.lifetimeMs;
    const keys = { ...this.createKeys(principal), sessionToken: `${randomName(24)}+/=` };
    this.#keys.set(keys.accessKeyId, { ...keys, principal, expiresAt });
    return {
      AccessKeyId: keys.accessKeyId,
      SecretAccessKey: keys.secretAccessKey,
      Token: keys.sessionToken,
      Expiration: new Date(expiresAt).toISOString(),
    };
  }

  async #sts(request: CloudRequest) {
    const {
      Action: action,
      RoleArn: role = '',
      RoleSessionName: name = '',
      WebIdentityToken: jwt,
    } = formOf(request);
    if (!/^[\w+=,.@-]{2,64}$/.test(name)) throw awsError('sts', 'ValidationError', 'Invalid RoleSessionName');
    const who =
      action === 'AssumeRoleWithWebIdentity'
        ? await this.#accountOf(jwt, 'sts.amazonaws.com')
        : this.principalOf(request, 'sts');
    if (!who) throw awsError('sts', 'InvalidIdentityToken', 'Incorrect token audience or signature');
    if (!this.#trusted.has(`${role} ${who}`))
      throw awsError('sts', 'AccessDenied', `Not authorized to perform sts:${action}`);
    const { Token, ...session } = this.#session(role);
    const fields = Object.entries({ ...session, SessionToken: Token }).map(([tag, text]) => xml(tag, text));
    return { body: xml(`${action}Response`, xml(`${action}Result`, xml('Credentials', fields.join('')))) };
  }

  async #node({ method, url: { pathname }, headers }: CloudRequest) {
    if (pathname === '/v1/credentials') {
      const account = await this.#accountOf(headers.authorization, 'pods.eks.amazonaws.com');
      return account ? { body: this.#session(this.podRole) } : { status: 401 };
    }
    if (!pathname.startsWith('/latest/')) return undefined;
    if (method === 'PUT' && pathname === '/latest/api/token') return { body: this.#imdsToken };
    if (headers['x-aws-ec2-metadata-token'] !== this.#imdsToken) return { status: 401 };
    if (pathname === '/latest/meta-data/iam/security-credentials/') return { body: 'node' };
    return pathname.endsWith('/security-credentials/node')
      ? { body: this.#session(this.nodeRole) }
      : undefined;
  }
}

const xml = (tag: string, content: string) => `<${tag}>${content}</${tag}>`;

/** In XML or JSON, as the service speaks. */
export function awsError(service: string, code: string, message: string): Refusal {
  const error = xml('Error', xml('Code', code) + xml('Message', message));
  if (service === 'sts') return new Refusal(403, xml('ErrorResponse', error));
  if (service === 's3') return new Refusal(403, error);
  return new Refusal(400, { __type: code, message }, { 'x-amzn-errortype': code });
}
