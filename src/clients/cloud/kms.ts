/** Decrypts with a key that a cloud holds. For Azure and Google that is one request, which needs no SDK. */
import { Failure } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import { parseJsonBody } from '../http/response.ts';
import type { AwsIdentity } from './aws.ts';
import { cloudFailure, type Send } from './network.ts';

export interface AwsKey {
  arn: string;
  region: string;
  context: Record<string, string>;
  /** In base64. */
  ciphertext: string;
}

export interface AzureKey {
  /** With its version, unless that is the newest. */
  url: string;
  /** In base64url. */
  ciphertext: string;
}

export interface GoogleKey {
  name: string;
  /** In base64. */
  ciphertext: string;
}

export async function awsDecrypt(
  identity: AwsIdentity,
  { arn, region, context, ciphertext }: AwsKey,
  send: Send,
  signal: AbortSignal,
): Promise<Buffer> {
  const [{ awsCall, incompleteAnswer }, { DecryptCommand, KMSClient }] = await Promise.all([
    import('./aws.ts'),
    import('@aws-sdk/client-kms'),
  ]);
  const client = new KMSClient(await identity.clientConfig(region, signal, send));
  const input = { KeyId: arn, CiphertextBlob: Buffer.from(ciphertext, 'base64'), EncryptionContext: context };
  const fix = 'Check that the key is enabled, and that the identity may do kms:Decrypt with it';
  const { Plaintext } = await awsCall('KMS did not decrypt', fix, client.send(new DecryptCommand(input)));
  if (!Plaintext) throw incompleteAnswer('KMS');
  return Buffer.from(Plaintext);
}

export function azureDecrypt(token: string, { url, ciphertext }: AzureKey, send: Send): Promise<Buffer> {
  return post(send, token, {
    url: `${url}/decrypt?api-version=7.4`,
    body: { alg: 'RSA-OAEP-256', value: ciphertext },
    answer: 'value',
    fix: 'Check that the key is enabled, and that the identity has a role such as Key Vault Crypto User for it',
  });
}

export function googleDecrypt(token: string, { name, ciphertext }: GoogleKey, send: Send): Promise<Buffer> {
  return post(send, token, {
    url: `https://cloudkms.googleapis.com/v1/${name}:decrypt`,
    body: { ciphertext },
    answer: 'plaintext',
    fix: 'Check that the key is enabled, and that the identity has roles/cloudkms.cryptoKeyDecrypter for it',
  });
}

/** `answer` is the field that holds the plain text, in either kind of base64. */
async function post(
  send: Send,
  token: string,
  { url, body, answer, fix }: { url: string; body: object; answer: string; fix: string },
): Promise<Buffer> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await send({ url, method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw cloudFailure(response, fix);
  const plain = textAt(parseJsonBody(response), answer);
  if (plain) return Buffer.from(plain, 'base64');
  throw new Failure('InvalidResponse', `the answer of ${response.label} holds no plain text`, {
    fix: 'Check any proxy or mirror in between',
  });
}
