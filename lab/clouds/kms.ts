import { constants, generateKeyPairSync, privateDecrypt, publicEncrypt, randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { awsError } from './aws.ts';
import type { LabCloud } from './cloud.ts';
import { googleError } from './google.ts';
import { type CloudRequest, Refusal } from './server.ts';

const KEY_VAULT = 'https://vault.azure.net';
const OAEP_256 = { padding: constants.RSA_PKCS1_OAEP_PADDING, oaepHash: 'sha256' };

/** Encrypt and decrypt of AWS KMS, Azure Key Vault and Google Cloud KMS. Any key exists, and anyone signed in may encrypt. */
export class KmsStandIn {
  /** Who decrypted, in order. */
  readonly decryptedBy: string[] = [];
  readonly #cloud: LabCloud;
  readonly #allowed = new Set<string>();
  /** By ciphertext, which is only a handle. */
  readonly #sealed = new Map<string, { key: string; plain: string; context?: unknown }>();
  readonly #rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });

  constructor(cloud: LabCloud) {
    this.#cloud = cloud;
    cloud.server.serve(/^kms\.[\w-]+\.amazonaws\.com$/, (request) => this.#aws(request));
    cloud.server.serve(/\.vault\.azure\.net$/, (request) => this.#azure(request));
    cloud.server.serve(/^cloudkms\.googleapis\.com$/, (request) => this.#google(request));
    cloud.server.serve(/^login\.microsoftonline\.com$/, (request) => this.#discovery(request));
  }

  /** Lets principals decrypt with a key, which is an ARN, a URL with its version, or a resource name. */
  allow(key: string, ...principals: string[]): void {
    for (const principal of principals) this.#allowed.add(`${key} ${principal}`);
  }

  #mayDecrypt(key: string, principal: string): boolean {
    const isAllowed = this.#allowed.has(`${key} ${principal}`);
    if (isAllowed) this.decryptedBy.push(principal);
    return isAllowed;
  }

  #seal(key: string, plain: string, context?: unknown): string {
    const ciphertext = randomBytes(64).toString('base64');
    this.#sealed.set(ciphertext, { key, plain, context });
    return ciphertext;
  }

  #aws(request: CloudRequest) {
    const principal = this.#cloud.aws.principalOf(request, 'kms');
    const { KeyId, Plaintext, CiphertextBlob, EncryptionContext = {} } = JSON.parse(request.body.toString());
    if (KeyId.split(':')[3] !== request.url.hostname.split('.')[1])
      throw awsError('kms', 'NotFoundException', 'The key is in another region');
    if (request.headers['x-amz-target'] === 'TrentService.Encrypt')
      return { body: { KeyId, CiphertextBlob: this.#seal(KeyId, Plaintext, EncryptionContext) } };
    if (!this.#mayDecrypt(KeyId, principal))
      throw awsError('kms', 'AccessDeniedException', `${principal} is not authorized to perform kms:Decrypt`);
    const sealed = this.#sealed.get(CiphertextBlob);
    if (!sealed || sealed.key !== KeyId || !isDeepStrictEqual(sealed.context, EncryptionContext))
      throw awsError('kms', 'InvalidCiphertextException', 'The ciphertext or its context is wrong');
    return { body: { KeyId, Plaintext: sealed.plain } };
  }

  #azure(request: CloudRequest) {
    const { azure } = this.#cloud;
    const { origin, pathname, searchParams } = request.url;
    const refuse = (status: number, code: string, headers?: Record<string, string>) =>
      new Refusal(status, { error: { code, message: code } }, headers);
    if (!request.headers.authorization) {
      const challenge = `Bearer authorization="https://login.microsoftonline.com/${azure.tenantId}", resource="${KEY_VAULT}"`;
      throw refuse(401, 'Unauthorized', { 'www-authenticate': challenge });
    }
    const principal = azure.principalOf(request, KEY_VAULT);
    const [, path, operation] = /^(\/keys\/[\w-]+\/\w+)\/(encrypt|decrypt)$/.exec(pathname) ?? [];
    const { alg, value } = JSON.parse(request.body.toString());
    if (!path || alg !== 'RSA-OAEP-256' || !searchParams.has('api-version'))
      throw refuse(400, 'BadParameter');
    const kid = origin + path;
    if (operation === 'decrypt' && !this.#mayDecrypt(kid, principal)) throw refuse(403, 'Forbidden');
    const given = Buffer.from(value, 'base64url');
    const result =
      operation === 'encrypt'
        ? publicEncrypt({ key: this.#rsa.publicKey, ...OAEP_256 }, given)
        : privateDecrypt({ key: this.#rsa.privateKey, ...OAEP_256 }, given);
    return { body: { kid, value: result.toString('base64url') } };
  }

  /** sops asks for this before it signs in. */
  #discovery({ url }: CloudRequest) {
    if (!url.pathname.endsWith('/v2.0/.well-known/openid-configuration')) return undefined;
    const tenant = `${url.origin}/${this.#cloud.azure.tenantId}`;
    const endpoints = {
      authorization_endpoint: `${tenant}/oauth2/v2.0/authorize`,
      token_endpoint: `${tenant}/oauth2/v2.0/token`,
    };
    return { body: { ...endpoints, issuer: `${tenant}/v2.0` } };
  }

  #google(request: CloudRequest) {
    const principal = this.#cloud.google.principalOf(request);
    const [, name = '', operation] = /^\/v1\/(.+):(encrypt|decrypt)$/.exec(request.url.pathname) ?? [];
    if (!operation) throw googleError(404, 'Not found');
    const { plaintext, ciphertext } = JSON.parse(request.body.toString());
    if (operation === 'encrypt') return { body: { name, ciphertext: this.#seal(name, plaintext) } };
    if (!this.#mayDecrypt(name, principal))
      throw googleError(403, "Permission 'cloudkms.cryptoKeyVersions.useToDecrypt' denied on resource");
    const sealed = this.#sealed.get(ciphertext);
    if (sealed?.key !== name) throw googleError(400, 'Decryption failed: the ciphertext is invalid.');
    return { body: { plaintext: sealed.plain } };
  }
}
