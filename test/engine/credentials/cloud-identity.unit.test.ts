import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError, failuresOf } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { AwsIdentity } from '../../../src/clients/cloud/aws.ts';
import {
  ecrRegionOf,
  isAzureDevOps,
  isAzureRegistry,
  isGoogleRegistry,
} from '../../../src/clients/cloud/hosts.ts';
import { metadataNetwork } from '../../../src/clients/cloud/network.ts';
import { cachedToken } from '../../../src/clients/cloud/token-cache.ts';
import { routeTo } from '../../../src/clients/http/route.ts';
import { parseRepository } from '../../../src/clients/oci/name.ts';
import { chooseAccount, type IdentityQuestion } from '../../../src/engine/credentials/cloud/choose.ts';
import { parseClusterSettings } from '../../../src/engine/credentials/cloud/cluster-settings.ts';
import { withCloudLogin } from '../../../src/engine/credentials/cloud/git.ts';
import { cloudIdentity } from '../../../src/engine/credentials/cloud/identity.ts';
import { identitiesOf, userIdentities } from '../../../src/engine/credentials/cloud/on-demand.ts';
import { cloudRegistryLogin } from '../../../src/engine/credentials/cloud/registries.ts';
import { type TenancyFlags, tenancySettings } from '../../../src/runtime/access/settings.ts';
import type { RunContext } from '../../../src/runtime/context.ts';

const { signal } = new AbortController();
const lockdown = { noCrossNamespaceRefs: true, defaultServiceAccount: 'default' };
const multiTenant = { multiTenant: true, adminNamespaces: 'platform' };
const withDefault = { defaultCloudServiceAccount: 'cloud' };

describe('whose identity an object gets', () => {
  test.each<[string, TenancyFlags, Partial<IdentityQuestion>, string]>([
    ['with no lockdown', {}, { exposed: true }, 'own'],
    ['with an account', {}, { serviceAccountName: 'puller' }, 'puller'],
    ['a tenant', multiTenant, {}, 'AccessDenied'],
    ["a tenant in Fairlead's namespace", multiTenant, { namespace: 'home' }, 'AccessDenied'],
    ['a tenant with an account', multiTenant, { serviceAccountName: 'puller', exposed: true }, 'puller'],
    ['a tenant with the default account', { ...multiTenant, ...withDefault }, {}, 'cloud'],
    ['an admin namespace', multiTenant, { namespace: 'platform', exposed: true }, 'own'],
    ["under Flux's lockdown", lockdown, {}, 'own'],
    ['under it, with a server of its choice', lockdown, { exposed: true }, 'AccessDenied'],
    ['with only closed references', { noCrossNamespaceRefs: true }, { exposed: true }, 'AccessDenied'],
    ['with only impersonation', { defaultServiceAccount: 'a' }, { exposed: true }, 'AccessDenied'],
    ["under it, in Fairlead's namespace", lockdown, { namespace: 'home', exposed: true }, 'own'],
    ['the default account holds everywhere', withDefault, { namespace: 'home' }, 'cloud'],
    ['but only for its use', withDefault, { use: 'kubeconfig' }, 'own'],
    ['and still hides the token', withDefault, { use: 'kubeconfig', exposed: true }, 'AccessDenied'],
    ["a team's HelmRepository", withDefault, { lacksAccountField: true }, 'cloud'],
    [
      "a HelmRepository in Fairlead's namespace",
      withDefault,
      { lacksAccountField: true, namespace: 'home' },
      'own',
    ],
  ])('%s', (_, flags, question, expected) => {
    const rules = { tenancy: tenancySettings(flags), objectLevel: true, ownNamespace: 'home' };
    const choose = () =>
      chooseAccount({ use: 'cloud', namespace: 'shop', exposed: false, ...question }, rules);
    expect(failuresOf(choose)[0]?.reason ?? choose() ?? 'own').toBe(expected);
  });

  test('an account needs the feature gate', () => {
    const rules = { tenancy: tenancySettings(), objectLevel: false, ownNamespace: 'home' };
    const question = {
      use: 'cloud',
      namespace: 'shop',
      exposed: false,
      serviceAccountName: 'puller',
    } as const;
    expect(failuresOf(() => chooseAccount(question, rules))).toMatchObject([
      { reason: 'FeatureGateDisabled' },
    ]);
  });
});

/** No token is asked for, so nothing connects. */
describe("what only points at Fairlead's identity", () => {
  const contextWith = (flags: TenancyFlags, more = {}) =>
    ({
      self: { namespace: 'shop' },
      tenancy: tenancySettings(flags),
      settings: { gates: {}, ownNamespace: 'home' },
      addressGuard: () => UNGUARDED,
      ...more,
    }) as unknown as RunContext;
  const request = { use: 'cloud', exposed: false } as const;
  const outcomeOf = (identity: Promise<unknown>) =>
    identity.then(
      () => 'allowed',
      (error) => error.reason,
    );

  test.each([
    ['service_account', multiTenant, 'allowed'],
    ['authorized_user', multiTenant, 'allowed'],
    ['external_account', { adminNamespaces: 'shop' }, 'allowed'],
    ['external_account', {}, 'AccessDenied'],
    ['external_account', lockdown, 'AccessDenied'],
    ['external_account', multiTenant, 'AccessDenied'],
    ['impersonated_service_account', multiTenant, 'AccessDenied'],
    ['a type of the future', multiTenant, 'AccessDenied'],
  ])('a Google file of the type %s (%#)', async (type, flags, expected) => {
    const secret = JSON.stringify({ type });
    expect(await outcomeOf(cloudIdentity(contextWith(flags), 'gcp', { ...request, secret }))).toBe(expected);
  });

  test.each([
    [{ tenantId: 't', clientSecret: 's' }, multiTenant, 'allowed'],
    [{}, lockdown, 'allowed'],
    [{}, withDefault, 'AccessDenied'],
    [{}, multiTenant, 'AccessDenied'],
    [{ tenantId: 't', clientSecret: '\n' }, multiTenant, 'AccessDenied'],
  ])('an Azure client ID with %j (%#)', async (fields, flags, expected) => {
    const secret = { clientId: 'c', ...fields };
    expect(await outcomeOf(cloudIdentity(contextWith(flags), 'azure', { ...request, secret }))).toBe(
      expected,
    );
  });

  test.each([
    ['https://mirror.test', 'allowed'],
    ['mirror.test', 'allowed'],
    ['http://mirror.test', 'AccessDenied'],
    ['127.0.0.1:5000', 'AccessDenied'],
  ])("a team's proxy in front of the mirror %s", async (mirror, expected) => {
    const ofTeam = identitiesOf(contextWith(lockdown));
    const context = {
      signal,
      mirrors: new Mirrors([`gcr.io=${mirror}`, `https://dev.azure.com=${mirror}`]),
      // Stops before a token is asked for.
      identities: (...asked: Parameters<typeof ofTeam>) =>
        ofTeam(...asked).then(() => Promise.reject({ reason: 'allowed' })),
    };
    const connection = { proxy: 'http://proxy.test' };
    const registry = {
      provider: 'gcp',
      image: parseRepository('gcr.io/shop'),
      spec: {},
      connection,
    } as const;
    const remote = { url: 'https://dev.azure.com/shop', guard: UNGUARDED, ...connection };
    const reasonOf = (login: Promise<unknown>) => login.catch((error) => error.reason);
    expect(await reasonOf(cloudRegistryLogin('gcp', registry, context))).toBe(expected);
    expect(await reasonOf(withCloudLogin(remote, { provider: 'azure' }, context))).toBe(expected);
  });

  test("a preview doesn't use the user's identity in its place", async () => {
    expect(await outcomeOf(cloudIdentity(contextWith({}, { dryRun: {} }), 'gcp', request))).toBe(
      'NotSimulated',
    );
  });

  test("a command doesn't send the user's token where a spec says", async () => {
    expect(await outcomeOf(userIdentities('azure', { exposed: true }))).toBe('AccessDenied');
  });
});

test.each([
  ['123456789012.dkr.ecr.us-gov-west-1.amazonaws.com', ecrRegionOf, 'us-gov-west-1'],
  ['123456789012.dkr-ecr.eu-west-1.on.aws', ecrRegionOf, 'eu-west-1'],
  ['123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn', ecrRegionOf, 'cn-north-1'],
  ['123456789012.dkr.ecr.eu-west-1.amazonaws.com.other.test', ecrRegionOf, undefined],
  ['shop.azurecr.cn', isAzureRegistry, true],
  ['shop.azurecr.io.other.test', isAzureRegistry, false],
  ['eu.gcr.io', isGoogleRegistry, true],
  ['notgcr.io', isGoogleRegistry, false],
  ['https://shop@dev.azure.com/shop/_git/a', isAzureDevOps, true],
  ['https://dev.azure.com@other.test/a', isAzureDevOps, false],
  ['http://dev.azure.com/a', isAzureDevOps, false],
] as const)("whether %s is a cloud's", (host, judge, expected) => expect(judge(host)).toBe(expected));

test.each([
  ['eu-west-1', 'https://vpce-0a1-b2.sts.eu-west-1.vpce.amazonaws.com', 'id'],
  ['eu-west-1', 'https://sts.amazonaws.com', 'id'],
  ['eu-west-1', 'https://other.test/.sts.amazonaws.com', 'is not an endpoint of AWS STS'],
  ['eu-west-1', 'https://sts.s3.amazonaws.com', 'is not an endpoint of AWS STS'],
  ['s3', undefined, 'is not an AWS region'],
  ['s3-us-west-2', undefined, 'is not an AWS region'],
  ['other.test/', undefined, 'is not an AWS region'],
])('the region %s and the STS endpoint %s', async (region, endpoint, expected) => {
  const keys = { accessKeyId: 'id', secretAccessKey: 'secret' };
  const identity = new AwsIdentity('endpoints', { type: 'keys', keys }, { guard: UNGUARDED });
  const asking = identity.credentials(region, signal, endpoint);
  expect(await asking.then(({ accessKeyId }) => accessKeyId, describeError)).toMatch(expected);
});

test('a metadata service is asked past the proxy', () => {
  vi.stubEnv('HTTP_PROXY', 'http://proxy.test').stubEnv('NO_PROXY', '').stubEnv('no_proxy', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const proxyWith = (own?: string) => routeTo(new URL('http://metadata.test'), own, UNGUARDED).proxy?.host;
  expect([proxyWith(), proxyWith(metadataNetwork.connection.proxy)]).toEqual(['proxy.test', undefined]);
});

describe('the cache of tokens', () => {
  test.each([
    ['most of its lifetime', 600, 480],
    ['an hour at most', 43_200, 3600],
  ])('keeps a token for %s', async (key, lifetime, kept) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    let issued = 0;
    const issue = async () => ({ value: ++issued, expiresAt: Date.now() + lifetime * 1000 });
    const tokenIn = async (seconds: number) => {
      vi.setSystemTime(Date.now() + seconds * 1000);
      return (await cachedToken([key], signal, issue)).value;
    };
    expect([await tokenIn(0), await tokenIn(kept - 1), await tokenIn(2)]).toEqual([1, 1, 2]);
  });

  test('drops the oldest tokens once they are large', async () => {
    const issue = vi.fn(async () => ({ value: 'x'.repeat(12 * 1024 * 1024), expiresAt: Infinity }));
    const issuedAfter = async (...keys: number[]) => {
      for (const key of keys) await cachedToken(['large', key], signal, issue);
      return issue.mock.calls.length;
    };
    expect([await issuedAfter(1, 2, 1, 2), await issuedAfter(3, 1)]).toEqual([2, 4]);
  });

  test('keeps no failure, and one caller that leaves fails no other', async () => {
    await expect(cachedToken(['shared'], signal, () => Promise.reject(new Error('down')))).rejects.toThrow(
      'down',
    );
    const leaving = new AbortController();
    const issue = vi.fn(async () => ({ value: 'token', expiresAt: Infinity }));
    const callers = [leaving.signal, signal].map((own) => cachedToken(['shared'], own, issue));
    leaving.abort();
    expect((await Promise.allSettled(callers)).map(({ status }) => status)).toEqual([
      'rejected',
      'fulfilled',
    ]);
    expect(issue).toHaveBeenCalledOnce();
  });
});

describe("a kubeConfig's ConfigMap", () => {
  const parse = (values: Record<string, string>) =>
    parseClusterSettings(
      Object.fromEntries(Object.entries(values).map(([key, text]) => [key, Buffer.from(text)])),
      'it',
    );

  test('may end its values with a newline', () => {
    expect(
      parse({ provider: 'generic\n', address: 'api.test\r\n', audiences: ' a\r\n\r\nb\n' }),
    ).toMatchObject({
      address: 'api.test',
      audiences: ['a', 'b'],
    });
  });

  test.each([
    [{}, 'has no provider'],
    [{ provider: 'AWS' }, 'unknown provider "AWS"'],
    [{ provider: 'generic' }, 'no https address'],
    [{ provider: 'generic', address: 'http://api.test' }, 'no https address'],
    [{ provider: 'generic', address: 'api.test', 'ca.crt': 'LS0tLS1CRUdJTg==' }, 'no certificate'],
    [{ provider: 'aws', cluster: 'prod' }, 'names no cluster of aws'],
    [{ provider: 'gcp', address: 'api.test' }, 'names no cluster of gcp'],
    [{ provider: 'gcp', cluster: 'projects/../locations/a/clusters/b' }, 'names no cluster of gcp'],
    [{ provider: 'gcp', cluster: 'projects/a/locations/a/clusters/b?x' }, 'names no cluster of gcp'],
  ])('%j is refused', (values, problem) => expect(() => parse(values)).toThrow(problem));
});
