import { Failure } from '../../base/failure.ts';
import type { AwsCredentials } from '../cloud/aws.ts';
import { BucketHttpError, type BucketServer, type CallLimits, sender, xmlText } from './object-store.ts';

/** MinIO's exchange of an LDAP login for temporary keys. AWS's SDK doesn't have it. */
export async function ldapCredentials(
  sts: BucketServer,
  login: { username: string; password: string },
  limits: CallLimits,
): Promise<AwsCredentials> {
  const form = new URLSearchParams({
    Action: 'AssumeRoleWithLDAPIdentity',
    Version: '2011-06-15',
    LDAPUsername: login.username,
    LDAPPassword: login.password,
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const send = sender(sts, { ...limits, maxBytes: 1024 * 1024 });
  const response = await send({ url: sts.url, method: 'POST', headers, body: form.toString() }).catch(
    (error: unknown) => {
      const fix = 'Check spec.sts.endpoint, and the login in the Secret of spec.sts.secretRef';
      throw error instanceof BucketHttpError ? error.with({ fix }) : error;
    },
  );
  const [accessKeyId, secretAccessKey, sessionToken] = ['AccessKeyId', 'SecretAccessKey', 'SessionToken'].map(
    (name) => xmlText(response, name),
  );
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  throw new Failure('InvalidResponse', `${response.label} answered with no credentials`, {
    fix: 'Check spec.sts.endpoint',
  });
}
