/**
 * Keeps the clouds' SDKs, in Fairlead and in its peers, away from the metadata service of the machine that runs
 * the tests. Every server of the lab, and every test, starts with these. Nothing listens on port 1.
 */
export const noMetadataServices = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_EC2_METADATA_SERVICE_ENDPOINT: 'http://127.0.0.1:1',
  AZURE_POD_IDENTITY_AUTHORITY_HOST: 'http://127.0.0.1:1',
  GCE_METADATA_HOST: '127.0.0.1:1',
  METADATA_SERVER_DETECTION: 'none',
};
