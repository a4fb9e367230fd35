import { expect, test } from 'vitest';
import { failuresOf } from '../../../src/base/failure.ts';
import { checkCloudLogin, cloudLoginIn } from '../../../src/controllers/argocd/cloud-login.ts';

const AZURE = 'https://dev.azure.com/shop/_git/cart';
const OTHER = 'https://git.test/cart';
const workload = { useAzureWorkloadIdentity: 'true' };
const principal = {
  azureServicePrincipalTenantID: 't',
  azureServicePrincipalClientID: 'c',
  azureServicePrincipalClientSecret: 's',
};
const google = (type: string) => ({ gcpServiceAccountKey: `\uFEFF${JSON.stringify({ type })}\n` });

test.each([
  ["Fairlead's identity for Azure Repos", workload, AZURE, true, 'azure'],
  ['for another host', workload, OTHER, true, 'AccessDenied'],
  ["from a team's Secret", workload, AZURE, false, 'AccessDenied'],
  ["a team's service principal", principal, OTHER, false, 'azure'],
  ["a team's Google key", google('service_account'), OTHER, false, 'gcp'],
  ['a Google file that names other files', google('external_account'), OTHER, true, 'AccessDenied'],
])('%s', (_, keys, url, isInArgoNamespace, expected) => {
  const login = cloudLoginIn(
    Object.fromEntries(Object.entries(keys).map(([key, text]) => [key, Buffer.from(text)])),
  );
  const [refusal] = failuresOf(() => login && checkCloudLogin(login, url, isInArgoNamespace));
  expect(refusal?.reason ?? login?.provider).toBe(expected);
});
