import { constants, createPublicKey, verify } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Receiver } from '../../../api/receiver.ts';
import type { AddressGuard } from '../../../base/address-guard.ts';
import { Failure, orFailure, unlessThrows } from '../../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../../base/json.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import { compileCel } from '../../../dialects/cel.ts';
import type { WebhookRequest } from '../../../engine/webhooks/server.ts';
import type { SecretData } from '../../../runtime/context.ts';

type OidcProvider = NonNullable<Receiver['spec']['oidcProviders']>[number];

/** Resolves to the claims of the request's ID token, or throws a Failure that says why it is refused. */
export type Authenticator = (request: WebhookRequest) => Promise<object>;

interface Issuer {
  name: string;
  audience: string;
  /** Default: the one in its discovery document. */
  keysUrl?: string;
  /** The messages of the rules that these claims break. */
  brokenRules(claims: object): string[];
}

const GOOGLE = {
  names: ['https://accounts.google.com', 'accounts.google.com'],
  keysUrl: 'https://www.googleapis.com/oauth2/v3/certs',
};
const DEFAULT_AUDIENCE = 'notification-controller';
const CLOCK_SKEW_SECONDS = 300;
/** Anyone can work out such a Receiver's path, and must not be able to flood the issuer through it. */
const KEYS_TTL_MS = 60_000;
const FAILURE_TTL_MS = 5000;

const registeredClaims = z.looseObject({
  iss: z.string(),
  aud: z.union([z.string(), z.array(z.string())]),
  exp: z.number(),
  nbf: z.number().optional(),
});

/** By the start of a token's `alg`. There is no row for `none` or for a shared secret. */
const signatureSchemes: Record<string, { kty: string; options?: object }> = {
  RS: { kty: 'RSA' },
  PS: { kty: 'RSA', options: { padding: constants.RSA_PKCS1_PSS_PADDING } },
  ES: { kty: 'EC', options: { dsaEncoding: 'ieee-p1363' } },
  EdDSA: { kty: 'OKP' },
};

const refused = (why: string) => new Failure('AuthenticationFailed', `the bearer token ${why}`);

export function oidcAuthenticator(
  providers: readonly OidcProvider[],
  mirrors: Mirrors,
  guard: AddressGuard,
  signal: AbortSignal,
): Authenticator {
  const issuers = providers.map((provider) => ({
    name: provider.issuerURL,
    audience: provider.audience || DEFAULT_AUDIENCE,
    brokenRules: (claims: object) => compileTokenRules(provider)(claims),
  }));
  return authenticator(issuers, mirrors, guard, signal);
}

/** For a push subscription of Pub/Sub, which signs in as the service account `email`. */
export function googleAuthenticator(
  secret: SecretData,
  mirrors: Mirrors,
  guard: AddressGuard,
  signal: AbortSignal,
): Authenticator {
  const [email, audience] = ['email', 'audience'].map((key) => secret[key]?.toString().trim());
  if (!email || !audience)
    throw new Failure(
      'TokenNotFound',
      `the Secret of spec.secretRef has no ${email ? 'audience' : 'email'}`,
      {
        fix: 'Set its keys "email" and "audience" to the service account and the audience of the push subscription',
      },
    );
  const brokenRules = (claims: object) =>
    textAt(claims, 'email') === email && valueAt(claims, 'email_verified') === true
      ? []
      : ['its verified email must be the one in the Secret'];
  const issuers = GOOGLE.names.map((name) => ({ name, audience, keysUrl: GOOGLE.keysUrl, brokenRules }));
  return authenticator(issuers, mirrors, guard, signal);
}

function authenticator(
  issuers: readonly Issuer[],
  mirrors: Mirrors,
  guard: AddressGuard,
  signal: AbortSignal,
): Authenticator {
  const getJson = async (url: string) =>
    parseJsonBody(await httpRequestOk({ ...mirrors.route(url, guard), signal, maxBytes: 1024 * 1024 }));
  const discoverKeysUrl = async (issuer: string) => {
    const discovery = await getJson(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    if (textAt(discovery, 'issuer') !== issuer) throw refused('has an issuer that goes by another name');
    return textAt(discovery, 'jwks_uri');
  };
  const fetchKeys = async ({ name, keysUrl }: Issuer) =>
    listAt(await getJson(keysUrl ?? (await discoverKeysUrl(name))), 'keys');
  const keysByIssuer = new LRUCache<Issuer, unknown[] | Failure>({
    max: issuers.length + 1,
    ttl: KEYS_TTL_MS,
    async fetchMethod(issuer, _, { options }) {
      const keys = await orFailure(() => fetchKeys(issuer));
      if (keys instanceof Failure) options.ttl = FAILURE_TTL_MS;
      return keys;
    },
  });
  return async ({ headers }) => {
    const token = parseToken(headers.authorization);
    const { iss, aud, exp, nbf = 0 } = token.claims;
    const issuer = issuers.find(({ name }) => name === iss);
    if (!issuer) throw refused('has an issuer that the Receiver does not trust');
    const keys = await keysByIssuer.forceFetch(issuer);
    if (keys instanceof Failure) throw keys;
    if (!keys.some((key) => isSignedWith(token, key)))
      throw refused("is not signed with one of its issuer's keys");
    if (![aud].flat().includes(issuer.audience)) throw refused('has another audience');
    const now = Date.now() / 1000;
    if (exp < now || nbf > now + CLOCK_SKEW_SECONDS) throw refused('has expired, or is not valid yet');
    const broken = issuer.brokenRules(token.claims);
    if (broken.length > 0) throw refused(`fails validations: ${broken.join('; ')}`);
    return token.claims;
  };
}

/** Returns a function that gives the messages of the validations which these claims fail. */
export function compileTokenRules({ variables = [], validations }: OidcProvider) {
  const compile = <T extends { expression: string }>(rule: T) => ({
    ...rule,
    program: compileCel(rule.expression, ['claims', 'vars'], { numbers: 'double' }),
  });
  const [definitions, rules] = [variables.map(compile), validations.map(compile)];
  return (claims: object): string[] => {
    const vars = new Map<string, unknown>();
    for (const { name, program } of definitions) vars.set(name, program.evaluate({ claims, vars }));
    return rules
      .filter(({ program }) => !program.evaluateBoolean({ claims, vars }))
      .map(({ message }) => message);
  };
}

function parseToken(authorization = '') {
  const [, head = '', body = '', signature = ''] =
    /^Bearer +([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(authorization) ?? [];
  const decode = (part: string) =>
    unlessThrows((): unknown => JSON.parse(Buffer.from(part, 'base64url').toString()));
  const { data: claims } = registeredClaims.safeParse(decode(body));
  if (!claims) throw refused('is missing, or is no JWT with an issuer, an audience and an expiry');
  const signed = Buffer.from(`${head}.${body}`);
  return { header: decode(head), claims, signed, signature: Buffer.from(signature, 'base64url') };
}

function isSignedWith({ header, signed, signature }: ReturnType<typeof parseToken>, jwk: unknown): boolean {
  const [, family, bits] = /^(RS|PS|ES)(256|384|512)$|^EdDSA$/.exec(textAt(header, 'alg')) ?? [];
  const scheme = signatureSchemes[family ?? (textAt(header, 'alg') === 'EdDSA' ? 'EdDSA' : '')];
  const id = textAt(header, 'kid');
  if (!scheme || !isRecord(jwk) || jwk.kty !== scheme.kty || (id && jwk.kid !== id)) return false;
  const isValid = () => {
    const key = createPublicKey({ key: jwk, format: 'jwk' });
    return verify(bits && `sha${bits}`, signed, { key, ...scheme.options }, signature);
  };
  return unlessThrows(isValid) ?? false;
}
