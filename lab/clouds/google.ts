import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { randomName } from '../keys.ts';
import { type AccountVerifier, verifiedClaims } from './jwt.ts';
import { bearerOf, type CloudRequest, type CloudServer, formOf, NODE, Refusal } from './server.ts';

const CLOUD_PLATFORM = 'https://www.googleapis.com/auth/cloud-platform';
const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const GKE_POOL = 'lab.svc.id.goog';

/** Google's OAuth and Security Token Service, IAM's impersonation, and the metadata server of GKE. */
export class GoogleStandIn {
  /** Whom the metadata server gives tokens for. */
  readonly nodeAccount = 'node@lab.iam.gserviceaccount.com';
  /** A workload identity provider that trusts the cluster, as one outside GKE needs. */
  readonly provider = 'projects/123/locations/global/workloadIdentityPools/lab/providers/cluster';
  /** Of the tokens that are issued from now on. */
  lifetimeMs = 3600_000;
  readonly #keys = new Map<string, KeyObject>();
  readonly #trusted = new Set<string>();
  readonly #tokens = new Map<string, { principal: string; scopes: readonly string[]; expiresAt: number }>();
  readonly #accountOf: AccountVerifier;

  constructor(server: CloudServer, accountOf: AccountVerifier) {
    this.#accountOf = accountOf;
    server.serve(/^oauth2\.googleapis\.com$/, (request) => this.#oauth(request));
    server.serve(/^sts\.googleapis\.com$/, (request) => this.#sts(request));
    server.serve(/^iamcredentials\.googleapis\.com$/, (request) => this.#impersonate(request));
    server.serve(NODE, (request) => this.#metadata(request));
  }

  /** The text of a service account's key file. */
  createKey(email: string): string {
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.#keys.set(email, publicKey);
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const file = { type: 'service_account', project_id: 'lab', client_email: email, private_key: pem };
    return JSON.stringify({ ...file, private_key_id: randomName(), token_uri: TOKEN_URL });
  }

  /** Lets a Kubernetes service account (`namespace/name`) or another principal impersonate `email`. */
  trust(email: string, who: string): void {
    this.#trusted.add(`${email} ${who}`);
  }

  /** The email, or the `namespace/name` of a federated account, behind a token with `scope`. Or it refuses. */
  principalOf(from: CloudRequest | string, scope = CLOUD_PLATFORM): string {
    const token = this.#tokens.get(typeof from === 'string' ? from : bearerOf(from));
    if (token?.scopes.includes(scope) && token.expiresAt > Date.now()) return token.principal;
    throw googleError(401, 'Request had invalid authentication credentials.');
  }

  revokeTokensOf(principal: string): void {
    for (const [token, holder] of this.#tokens)
      if (holder.principal === principal) this.#tokens.delete(token);
  }

  #issue(principal: string, scopes: readonly string[]) {
    const token = `ya29.${randomName(24)}`;
    this.#tokens.set(token, { principal, scopes, expiresAt: Date.now() + this.lifetimeMs });
    return { token_type: 'Bearer', access_token: token, expires_in: this.lifetimeMs / 1000 };
  }

  #oauth(request: CloudRequest) {
    const { assertion = '', grant_type: grant } = formOf(request);
    for (const [email, key] of grant === 'urn:ietf:params:oauth:grant-type:jwt-bearer' ? this.#keys : []) {
      const claims = verifiedClaims(assertion, [key], TOKEN_URL);
      if (claims?.iss === email) return { body: this.#issue(email, claims.scope?.split(' ') ?? []) };
    }
    throw invalidGrant('Invalid JWT Signature.');
  }

  async #sts(request: CloudRequest) {
    const { audience, subject_token: jwt, scope = '', grant_type: grant } = formOf(request);
    const gke = `identitynamespace:${GKE_POOL}:https://container.googleapis.com/v1/projects/lab/locations/europe-west1/clusters/home`;
    const expected = audience === gke ? GKE_POOL : `//iam.googleapis.com/${this.provider}`;
    if (
      grant !== 'urn:ietf:params:oauth:grant-type:token-exchange' ||
      (audience !== gke && audience !== expected)
    )
      throw invalidGrant('The target service indicated by the "audience" parameters is invalid.');
    const account = await this.#accountOf(jwt, expected);
    if (!account) throw invalidGrant('The audience or the signature of the ID token does not match.');
    return { body: this.#issue(account, scope.split(' ')) };
  }

  #impersonate(request: CloudRequest) {
    const email = /^\/v1\/projects\/-\/serviceAccounts\/(.+):generateAccessToken$/.exec(
      request.url.pathname,
    )?.[1];
    if (!email || !this.#trusted.has(`${email} ${this.principalOf(request)}`))
      throw googleError(403, "Permission 'iam.serviceAccounts.getAccessToken' denied on resource.");
    const { access_token: accessToken } = this.#issue(email, JSON.parse(request.body.toString()).scope);
    return { body: { accessToken, expireTime: new Date(Date.now() + this.lifetimeMs).toISOString() } };
  }

  #metadata({ url, headers }: CloudRequest) {
    const path = /^\/computeMetadata\/v1\/(.+)$/.exec(url.pathname)?.[1];
    if (!path) return undefined;
    if (headers['metadata-flavor'] !== 'Google') return { status: 403 };
    if (path === 'instance/service-accounts/default/token')
      return {
        body: this.#issue(this.nodeAccount, url.searchParams.get('scopes')?.split(',') ?? [CLOUD_PLATFORM]),
      };
    const body = {
      'project/project-id': 'lab',
      'instance/attributes/cluster-location': 'europe-west1',
      'instance/attributes/cluster-name': 'home',
    }[path];
    return body ? { body } : { status: 404 };
  }
}

export function googleError(code: number, message: string): Refusal {
  return new Refusal(code, { error: { code, message } });
}

function invalidGrant(description: string): Refusal {
  return new Refusal(400, { error: 'invalid_grant', error_description: description });
}
