/** The clouds' key services. A file names a key, and never a server: that follows from the key, and is the cloud's. */
import { Failure, unlessThrows } from '../../../../base/failure.ts';
import { isRecord, textAt, valueAt } from '../../../../base/json.ts';
import { awsDecrypt, azureDecrypt, googleDecrypt } from '../../../../clients/cloud/kms.ts';
import type { Send } from '../../../../clients/cloud/network.ts';
import { httpRequest } from '../../../../clients/http/client.ts';
import { parseYaml } from '../../../../dialects/yaml.ts';
import { type CloudRequest, cloudIdentity } from '../../../credentials/cloud/identity.ts';
import type { CloudProvider } from '../../../credentials/cloud/logins.ts';
import { awsKeyIn, azureKeyIn, googleKeyIn } from './cloud-keys.ts';
import type { KeyService, KeyServiceContext } from './context.ts';

/** sops's names begin with `sops@`, which a role's trust policy may ask for. */
const SESSION_NAME = 'sops@fairlead';

export function awsKms(context: KeyServiceContext): KeyService {
  return {
    describe: (fields) => `the AWS key ${textAt(fields, 'arn')}`,
    async decrypt(fields, signal) {
      const { role, ...key } = awsKeyIn(fields);
      const given = settingsIn(context, 'sops.aws-kms');
      const secret = given && {
        accessKeyId: given.text('aws_access_key_id'),
        secretAccessKey: given.secret('aws_secret_access_key'),
        sessionToken: given.secret('aws_session_token'),
      };
      if (secret && !(secret.accessKeyId && secret.secretAccessKey))
        throw invalidEntry('sops.aws-kms', 'Give it aws_access_key_id and aws_secret_access_key');
      const own = await identityOf(context, 'aws', secret);
      return awsDecrypt(
        role ? own.assuming(role, SESSION_NAME) : own,
        key,
        senderOf(context, signal),
        signal,
      );
    },
  };
}

export function azureKeyVault(context: KeyServiceContext): KeyService {
  return {
    describe: (fields) => `the Azure key ${textAt(fields, 'name')}`,
    async decrypt(fields, signal) {
      const key = azureKeyIn(fields);
      const given = settingsIn(context, 'sops.azure-kv');
      // The second name of each pair is in what `az ad sp create-for-rbac` prints.
      const secret = given && {
        tenantId: given.text('tenantId') || given.text('tenant'),
        clientId: given.text('clientId') || given.text('appId'),
        clientSecret: given.secret('clientSecret') || given.secret('password'),
        clientCertificate: given.secret('clientCertificate'),
        clientCertificatePassword: given.secret('clientCertificatePassword'),
        clientCertificateSendChain: given.text('clientCertificateSendChain') === 'true',
        authorityHost: given.text('authorityHost'),
      };
      const identity = await identityOf(context, 'azure', secret);
      return azureDecrypt(await identity.token(key.scope, signal), key, senderOf(context, signal));
    },
  };
}

export function googleKms(context: KeyServiceContext): KeyService {
  return {
    describe: (fields) => `the Google key ${textAt(fields, 'resource_id')}`,
    async decrypt(fields, signal) {
      const key = googleKeyIn(fields);
      const identity = await identityOf(context, 'gcp', context.keys['sops.gcp-kms']);
      return googleDecrypt(await identity.token(signal), key, senderOf(context, signal));
    },
  };
}

function identityOf<P extends CloudProvider>(
  { ctx, serviceAccountName }: KeyServiceContext,
  provider: P,
  secret: CloudRequest<P>['secret'],
) {
  return cloudIdentity(ctx, provider, { use: 'decryption', serviceAccountName, exposed: false, secret });
}

function senderOf({ ctx, mirrors }: KeyServiceContext, signal: AbortSignal): Send {
  return ({ url, headers, ...request }) =>
    httpRequest({
      ...request,
      ...mirrors.route(String(url), ctx.addressGuard()),
      credentials: headers,
      readOnly: true,
      signal,
    });
}

/** An entry of the decryption Secret that holds YAML or JSON. As in Go, a field's name may be in any case. */
function settingsIn({ keys, ctx }: KeyServiceContext, entry: string) {
  const source = keys[entry];
  if (source === undefined) return undefined;
  // The parser's own message would quote the credentials.
  const parsed = unlessThrows(() => parseYaml(source));
  if (!isRecord(parsed)) throw invalidEntry(entry, 'Write it as a map in YAML or JSON; see docs/builds.md');
  const text = (name: string) => {
    const field = Object.keys(parsed).find((key) => key.toLowerCase() === name.toLowerCase());
    return String(valueAt(parsed, field ?? name) ?? '');
  };
  const secret = (name: string) => {
    if (text(name)) ctx.conceal(text(name));
    return text(name);
  };
  return { text, secret };
}

function invalidEntry(entry: string, fix: string): Failure {
  return new Failure('AuthenticationFailed', `${entry} in the decryption Secret is not valid`, { fix });
}
