import { randomUUID, X509Certificate } from 'node:crypto';
import { randomName } from '../keys.ts';
import { type AccountVerifier, verifiedClaims } from './jwt.ts';
import { bearerOf, type CloudRequest, type CloudServer, formOf, NODE, Refusal } from './server.ts';

/** `account` is the `namespace/name` of a federated credential, and `certificate` is in PEM. */
export type AzureProof =
  { secret: string } | { certificate: string } | { account: string } | { onNode: true };

/** Microsoft Entra ID's client credentials flow, and the node's instance metadata service. */
export class AzureStandIn {
  readonly tenantId = randomUUID();
  /** The client ID of the node's system-assigned identity. */
  readonly nodeIdentity = randomUUID();
  /** Of the tokens that are issued from now on. */
  lifetimeMs = 3600_000;
  readonly #applications = new Map<string, AzureProof>([[this.nodeIdentity, { onNode: true }]]);
  readonly #tokens = new Map<string, { clientId: string; resource: string; expiresAt: number }>();
  readonly #accountOf: AccountVerifier;

  constructor(server: CloudServer, accountOf: AccountVerifier) {
    this.#accountOf = accountOf;
    server.serve(/^login\.(?:microsoftonline\.(?:com|us)|chinacloudapi\.cn)$/, (request) =>
      this.#login(request),
    );
    server.serve(NODE, (request) => this.#imds(request));
  }

  /** Registers an application or a managed identity, and returns its client ID. */
  register(proof: AzureProof): string {
    const clientId = randomUUID();
    this.#applications.set(clientId, proof);
    return clientId;
  }

  /** The client ID behind a token for `resource`, such as `https://vault.azure.net`. Or it refuses. */
  principalOf(from: CloudRequest | string, resource: string): string {
    const token = this.#tokens.get(typeof from === 'string' ? from : bearerOf(from));
    if (token?.resource === resource && token.expiresAt > Date.now()) return token.clientId;
    const message = `The token is missing, has expired, or is not for ${resource}`;
    throw new Refusal(401, { error: { code: 'InvalidAuthenticationToken', message } });
  }

  #issue(clientId: string, resource: string) {
    const token = randomName(24);
    const expiresAt = Date.now() + this.lifetimeMs;
    this.#tokens.set(token, { clientId, resource, expiresAt });
    return { token_type: 'Bearer', access_token: token, expires_in: this.lifetimeMs / 1000 };
  }

  async #login(request: CloudRequest) {
    const { client_id: clientId = '', scope: scopes = '', grant_type: grant } = formOf(request);
    const refuse = (error: string, description: string) =>
      new Refusal(400, { error, error_description: description });
    if (request.url.pathname !== `/${this.tenantId}/oauth2/v2.0/token` || grant !== 'client_credentials')
      throw refuse('invalid_request', 'AADSTS90002: Tenant not found.');
    // MSAL for Go adds these to every request.
    const scope = scopes.replace(/ (?:openid|offline_access|profile)\b/g, '');
    if (!/^\S+\/\.default$/.test(scope))
      throw refuse('invalid_scope', 'AADSTS1002012: The scope is not valid.');
    if (!(await this.#isProven(clientId, request)))
      throw refuse('invalid_client', 'AADSTS700213: No matching credential was found.');
    return { body: this.#issue(clientId, scope.slice(0, -'/.default'.length)) };
  }

  async #isProven(clientId: string, request: CloudRequest): Promise<boolean> {
    const { client_secret: secret, client_assertion: assertion = '' } = formOf(request);
    const proof = this.#applications.get(clientId);
    if (!proof || 'onNode' in proof) return false;
    if ('secret' in proof) return proof.secret === secret;
    if ('account' in proof)
      return proof.account === (await this.#accountOf(assertion, 'api://AzureADTokenExchange'));
    const { origin, pathname } = request.url;
    return (
      verifiedClaims(assertion, [new X509Certificate(proof.certificate).publicKey], origin + pathname)
        ?.sub === clientId
    );
  }

  #imds({ url, headers }: CloudRequest) {
    if (!url.pathname.startsWith('/metadata/identity/oauth2/token')) return undefined;
    const clientId = url.searchParams.get('client_id') ?? this.nodeIdentity;
    const resource = url.searchParams.get('resource');
    if (headers.metadata !== 'true' || !resource || !('onNode' in (this.#applications.get(clientId) ?? {})))
      throw new Refusal(400, { error: 'invalid_request', error_description: 'Identity not found' });
    const expiresOn = String(Math.floor((Date.now() + this.lifetimeMs) / 1000));
    return { body: { ...this.#issue(clientId, resource), expires_on: expiresOn, resource } };
  }
}
