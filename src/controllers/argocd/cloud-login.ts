/** The cloud credentials in a Secret of Argo CD's. Its tenants write such Secrets too, as a project's repositories. */
import { Failure, unlessThrows } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import { isAzureDevOps } from '../../clients/cloud/hosts.ts';
import type { CloudGitLogin } from '../../engine/credentials/cloud/git.ts';
import type { SecretData } from '../../runtime/context.ts';

/** In Argo CD's order. */
export function cloudLoginIn(data: SecretData): CloudGitLogin | undefined {
  const read = (key: string) => data[key]?.toString().trim() || undefined;
  const key = read('gcpServiceAccountKey');
  if (key) return { provider: 'gcp', secret: key, username: fieldOf(key, 'client_email') };
  if (/^(?:1|t|true)$/i.test(read('useAzureWorkloadIdentity') ?? '')) return { provider: 'azure' };
  // A repository's Secret spells these keys with Id, and a template's with ID.
  const idOf = (name: string) =>
    read(`azureServicePrincipal${name}Id`) ?? read(`azureServicePrincipal${name}ID`);
  const secret = {
    tenantId: idOf('Tenant'),
    clientId: idOf('Client'),
    clientSecret: read('azureServicePrincipalClientSecret'),
    authorityHost: read('azureActiveDirectoryEndpoint'),
  };
  return secret.tenantId && secret.clientId && secret.clientSecret
    ? { provider: 'azure', secret }
    : undefined;
}

/** Argo CD confines its tenants without any of Fairlead's tenancy flags, so these rules depend on none. */
export function checkCloudLogin(login: CloudGitLogin, url: string, isInArgoNamespace: boolean): void {
  const refuse = (message: string, fix: string) => new Failure('AccessDenied', message, { fix });
  if (login.provider === 'gcp' && fieldOf(login.secret, 'type') !== 'service_account') {
    throw refuse(
      "gcpServiceAccountKey is not a service account's key",
      'Use the JSON that "gcloud iam service-accounts keys create" writes',
    );
  }
  if (login.provider !== 'azure' || login.secret || (isInArgoNamespace && isAzureDevOps(url))) return;
  throw refuse(
    "useAzureWorkloadIdentity works only in a Secret in Argo CD's namespace, and for an HTTPS URL of Azure Repos",
    'Give the Secret a password, an SSH key or a service principal',
  );
}

function fieldOf(json: string, field: string): string {
  return textAt(
    unlessThrows(() => JSON.parse(json)),
    field,
  );
}
