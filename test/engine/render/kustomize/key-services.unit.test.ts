import { describe, expect, test } from 'vitest';
import { causeAndFix } from '../../../../src/base/failure.ts';
import {
  awsKeyIn,
  azureKeyIn,
  googleKeyIn,
} from '../../../../src/engine/render/kustomize/key-services/cloud-keys.ts';
import { chooseVaultLogin } from '../../../../src/engine/render/kustomize/key-services/vault-login.ts';
import { sopsFormats } from '../../../../src/engine/render/kustomize/sops-formats.ts';
import { keysIn } from '../../../../src/engine/render/kustomize/sops-metadata.ts';

describe("what is sent to a file's Vault address", () => {
  const VAULT = 'https://vault.test:8200';
  const listed = { address: VAULT, loginPath: 'auth/k8s/login' };
  const own = { VAULT_TOKEN: 'own', VAULT_ADDR: VAULT };
  const choose = (address: string, facts: object) => {
    const none = {
      secretToken: undefined,
      instances: undefined,
      env: {},
      mayUseOwnIdentity: true,
      isDryRun: false,
    };
    try {
      const login = chooseVaultLogin(address, { ...none, ...facts });
      return 'token' in login ? `token ${login.token}` : `login ${login.loginPath}`;
    } catch (error) {
      return causeAndFix(error);
    }
  };

  test.each([
    [
      "the Secret's token goes first",
      VAULT,
      { secretToken: 's', instances: [listed], env: own },
      /^token s$/,
    ],
    ['then a login', `${VAULT}/`, { instances: [listed], env: own }, /^login auth/],
    ["then Fairlead's token", VAULT, { instances: [], env: own }, /^token own$/],
    ['a tenant never gets that', VAULT, { env: own, mayUseOwnIdentity: false }, /^there is no token/],
    ["a dry run doesn't take the user's", VAULT, { env: own, isDryRun: true }, /^only Fairlead's Pod/],
    ['it goes to no other server', 'https://other.test', { env: own }, /name the server in VAULT_ADDR/],
    ['or to none, if none is named', VAULT, { env: { VAULT_TOKEN: 'own' } }, /name the server in VAULT_ADDR/],
    ['or without TLS', 'http://vault.test:8200', { env: own, instances: [listed] }, /^there is no token/],
    [
      'an allowlist names servers too',
      VAULT,
      { env: { VAULT_TOKEN: 'own', SOPS_HC_VAULT_ALLOWLIST: `https://a.test, ${VAULT}` } },
      /^token own$/,
    ],
    [
      "it also binds a Secret's token",
      'https://vault.test.other.test',
      { secretToken: 's', env: { SOPS_HC_VAULT_ALLOWLIST: 'https://vault.test' } },
      /^SOPS_HC_VAULT_ALLOWLIST does not list/,
    ],
    [
      'it may list none',
      VAULT,
      { secretToken: 's', env: { SOPS_HC_VAULT_ALLOWLIST: 'none' } },
      /does not list/,
    ],
    ['a user name hides the host', `${VAULT}@other.test`, { env: own }, /not a plain HTTP/],
    ['a huge address is not read', `${VAULT}${'/'.repeat(600)}a`, { secretToken: 's' }, /not a plain HTTP/],
    ['a query would cut off the path', `${VAULT}/v1/sys/seal?`, { secretToken: 's' }, /not a plain HTTP/],
  ])('%s', (_, address, facts, expected) => expect(choose(address, facts)).toMatch(expected));
});

test.each([
  ['https://shop.vault.azure.net', 'https://shop.vault.azure.net', 'https://vault.azure.net'],
  ['https://shop.vault.azure.cn:443/', 'https://shop.vault.azure.cn', 'https://vault.azure.cn'],
  ['https://a.managedhsm.azure.net', 'https://a.managedhsm.azure.net', 'https://managedhsm.azure.net'],
])("the token for %s is for that vault's cloud", (vault_url, server, resource) => {
  expect(azureKeyIn({ vault_url, name: 'k', version: '' })).toMatchObject({
    url: `${server}/keys/k`,
    scope: `${resource}/.default`,
  });
});

const azure = { vault_url: 'https://shop.vault.azure.net', name: 'k', version: '1' };

test.each([
  ['vault_url', azureKeyIn, { ...azure, vault_url: 'https://shop.vault.azure.net.other.test' }],
  ['vault_url', azureKeyIn, { ...azure, vault_url: 'https://other.test/shop.vault.azure.net' }],
  ['vault_url', azureKeyIn, { ...azure, vault_url: 'http://shop.vault.azure.net' }],
  ['name', azureKeyIn, { ...azure, name: '../secrets' }],
  ['version', azureKeyIn, { ...azure, version: '1/rotate?' }],
  ['arn', awsKeyIn, { arn: 'arn:aws:kms:other.test/:1:key/k' }],
  ['arn', awsKeyIn, { arn: 'arn:aws:kms:s3-us-west-2:1:key/k' }],
  ['resource_id', googleKeyIn, { resource_id: 'projects/p/locations/l/keyRings/r/cryptoKeys/k:destroy#' }],
  ['resource_id', googleKeyIn, { resource_id: 'projects/../locations/l/keyRings/r/cryptoKeys/k' }],
])("a key's %s can't lead a token elsewhere (%#)", (field, read, fields) => {
  expect(() => read(fields)).toThrow(`its ${field} is not valid`);
});

test.each([
  ['dotenv', 'A=b\r\n', (key: string, value: string) => `sops_${key}=${value}\r\n`],
  ['ini', '[a]\r\nb = c\r\n[sops]\r\n', (key: string, value: string) => `\`${key}\` = \`${value}\`\r\n`],
] as const)("the flattened key groups of a %s file are read in sops's order", (format, data, line) => {
  const group = (index: number) => `key_groups__list_${index}__map_kms__list_0__map_`;
  const entries = [10, 2].flatMap((index) => [
    line(`${group(index)}arn`, `arn-${index}`),
    line(`${group(index)}context__map_app:name`, 'a#b'),
  ]);
  const { metadata } = sopsFormats[format].parse(data + entries.join('') + line('shamir_threshold', '2'));
  const keyOf = (arn: string) => ({
    remote: [{ service: 'kms', fields: { arn, context: { 'app:name': 'a#b' } } }],
  });
  expect(keysIn(metadata)).toMatchObject({ threshold: 2, groups: [keyOf('arn-2'), keyOf('arn-10')] });
});

test('metadata that is nested deeper than sops writes it is left unread', () => {
  const { metadata } = sopsFormats.dotenv.parse(`sops_version=3\nsops_a${'__map_a'.repeat(20_000)}=b\n`);
  expect(metadata).toEqual({ version: '3', a: { a: { a: { a: { a: {} } } } } });
});
