/** Reads a cloud's key from a file's metadata. Nothing in it may lead a token to a server that isn't that cloud's. */
import { Failure } from '../../../../base/failure.ts';
import { isRecord, textAt, valueAt } from '../../../../base/json.ts';
import type { AwsKey, AzureKey, GoogleKey } from '../../../../clients/cloud/kms.ts';

/** The region becomes part of a host's name, and with `s3` that would be a stranger's bucket. */
const KMS_ARN = /^arn:aws[a-z-]*:kms:([a-z]+(?:-[a-z]+){1,3}-\d+):\d+:(?:key|alias)\/\S+$/;
/** The domain says which cloud it is, and whom the token is for. */
const KEY_VAULT_URL =
  /^https:\/\/((?:[a-z\d-]+\.)+((?:vault|managedhsm)\.(?:azure\.net|azure\.cn|usgovcloudapi\.net)))(?::443)?\/*$/i;
const GOOGLE_KEY = /^projects\/\w[\w.:-]*\/locations\/[\w-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/;

/** As in Flux, `aws_profile` is ignored. */
export function awsKeyIn(fields: unknown): AwsKey & { role: string } {
  const [arn, region] = matching(fields, 'arn', KMS_ARN, 'arn:aws:kms:REGION:ACCOUNT:key/ID');
  const context = valueAt(fields, 'context');
  const pairs = Object.entries(isRecord(context) ? context : {}).filter(([, value]) => value !== null);
  return {
    arn,
    region: region ?? '',
    role: textAt(fields, 'role'),
    context: Object.fromEntries(pairs.map(([name, value]) => [name, String(value)])),
    ciphertext: textAt(fields, 'enc'),
  };
}

export function azureKeyIn(fields: unknown): AzureKey & { scope: string } {
  const [, host, domain = ''] = matching(fields, 'vault_url', KEY_VAULT_URL, 'https://NAME.vault.azure.net');
  const [name] = matching(fields, 'name', /^[a-z\d-]+$/i, 'letters, digits and dashes');
  const [version] = matching(fields, 'version', /^[a-z\d]*$/i, 'letters and digits');
  return {
    url: [`https://${host}/keys`, name, version].filter(Boolean).join('/'),
    scope: `https://${domain.toLowerCase()}/.default`,
    ciphertext: textAt(fields, 'enc'),
  };
}

export function googleKeyIn(fields: unknown): GoogleKey {
  const form = 'projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY';
  const [name] = matching(fields, 'resource_id', GOOGLE_KEY, form);
  return { name, ciphertext: textAt(fields, 'enc') };
}

function matching(fields: unknown, field: string, pattern: RegExp, form: string): RegExpExecArray {
  const match = pattern.exec(textAt(fields, field));
  if (match) return match;
  throw new Failure('BuildFailed', `its ${field} is not valid`, {
    fix: `Encrypt the file for a key whose ${field} is written as ${form}`,
  });
}
