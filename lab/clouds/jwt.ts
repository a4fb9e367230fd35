import { constants, createPublicKey, type JsonWebKey, type KeyObject, verify } from 'node:crypto';
import type { KubeClient } from '../kube-client.ts';

export interface Claims {
  iss?: string;
  sub?: string;
  aud?: string | string[];
  exp?: number;
  scope?: string;
}

const decode = (part = '') => JSON.parse(Buffer.from(part, 'base64url').toString());

/** The claims of a JWT that one of `keys` signed for `audience`, and that hasn't expired. */
export function verifiedClaims(
  jwt: string,
  keys: readonly KeyObject[],
  audience: string,
): Claims | undefined {
  const [header, payload, signature] = jwt.split('.');
  if (!signature) return undefined;
  const padding = decode(header).alg === 'PS256' ? constants.RSA_PKCS1_PSS_PADDING : undefined;
  const isSigned = keys.some((key) =>
    verify(
      'sha256',
      Buffer.from(`${header}.${payload}`),
      { key, padding, dsaEncoding: 'ieee-p1363' },
      Buffer.from(signature, 'base64url'),
    ),
  );
  const claims: Claims = decode(payload);
  const isCurrent = (claims.exp ?? 0) * 1000 > Date.now();
  return isSigned && isCurrent && [claims.aud].flat().includes(audience) ? claims : undefined;
}

/** The `namespace/name` of the service account whose token this is, if it is valid for the audience. */
export type AccountVerifier = (jwt: string | undefined, audience: string) => Promise<string | undefined>;

/** Verifies as a cloud does that trusts a cluster's OIDC issuer: with the keys that the API server publishes. */
export function accountVerifier(kube: KubeClient | undefined): AccountVerifier {
  return async (jwt = '', audience) => {
    const published = await kube?.request<string | object>('GET', '/openid/v1/jwks', {
      headers: { accept: '*/*' },
    });
    const { keys = [] }: { keys?: JsonWebKey[] } =
      typeof published === 'string' ? JSON.parse(published) : (published ?? {});
    const claims = verifiedClaims(
      jwt,
      keys.map((key) => createPublicKey({ key, format: 'jwk' })),
      audience,
    );
    return /^system:serviceaccount:(.+)$/.exec(claims?.sub ?? '')?.[1]?.replace(':', '/');
  };
}
