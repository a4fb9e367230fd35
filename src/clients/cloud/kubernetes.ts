import { asFailure } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { readJson } from '../kube/response.ts';
import { cachedToken, type Expiring, expiringJwt } from './token-cache.ts';

export interface AccountName {
  namespace: string;
  name: string;
}

/** A service account, as a server that trusts the cluster's OIDC issuer sees it. */
export class KubernetesIdentity {
  /** Equal for identities that may share what they fetched. It doesn't change with the token. */
  readonly key: string;
  readonly account: AccountName;
  readonly #kube: KubeClient;

  constructor(key: string, account: AccountName, kube: KubeClient) {
    this.key = key;
    this.account = account;
    this.#kube = kube;
  }

  async token(audiences: readonly string[], signal: AbortSignal): Promise<string> {
    return (await this.expiringToken(audiences, signal)).value;
  }

  expiringToken(audiences: readonly string[], signal: AbortSignal): Promise<Expiring<string>> {
    return cachedToken([this.key, 'kubernetes', audiences], signal, async (issuing) => {
      const { namespace, name } = this.account;
      try {
        const response = await this.#kube.withSignal(issuing).send({
          method: 'POST',
          path: `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ spec: { audiences } }),
          repeatable: true,
        });
        return expiringJwt(textAt(await readJson(response), 'status', 'token'));
      } catch (error) {
        const subject = `cannot get a token of the ServiceAccount ${namespace}/${name}`;
        const failure = asFailure(error, 'AuthenticationFailed').wrap(subject);
        throw hasStatus(error, 403)
          ? failure.with({ fix: 'Let Fairlead create serviceaccounts/token in that namespace' })
          : failure;
      }
    });
  }
}

/** The service account that `kube` acts as. Undefined for any other kind of user. */
export async function ownAccount(kube: KubeClient): Promise<AccountName | undefined> {
  const { value } = await cachedToken(['account', kube.config.server.href], kube.signal, async (signal) => {
    const review = {
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'SelfSubjectReview',
      metadata: { name: '' },
    };
    const user = textAt(await kube.withSignal(signal).create(review), 'status', 'userInfo', 'username');
    const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user) ?? [];
    return { value: namespace && name ? { namespace, name } : undefined, expiresAt: Infinity };
  });
  return value;
}
