/** Registries and chart repositories, reached as the user. */
import { UNGUARDED } from '../../../../base/address-guard.ts';
import { Failure } from '../../../../base/failure.ts';
import { parseRepository } from '../../../../clients/oci/name.ts';
import { RegistryRepository } from '../../../../clients/oci/repository.ts';
import { chooseVersion } from '../../../../engine/argocd/choose-version.ts';
import type { FollowedImage } from '../../../../engine/argocd/followed-image.ts';
import {
  readRegistriesConf,
  repositoryOptionsOf,
  resolveEndpoint,
} from '../../../../engine/argocd/registries-conf.ts';
import { cosignPolicyOf } from '../../../../engine/argocd/signature-check.ts';
import { userLogin } from '../../../../engine/credentials/registry.ts';
import { chartRepositoryAt, readChartSource } from '../../../../engine/render/argocd/packaged-sources.ts';
import { dataOf } from '../../../../runtime/core-kinds.ts';
import type { UpdateOptions } from '../../update/report.ts';
import type { ArgoCheckout } from '../argo-checkout.ts';
import { hasUnknownPart, isOfType, Secret } from '../argo-object.ts';
import type { ChartFetcher } from '../argo-sources.ts';
import type { FollowedApplication } from '../followed.ts';

/** Chooses as the controller does, but with the user's Docker login. */
export class VersionChooser {
  readonly #argo: ArgoCheckout;
  readonly #options: UpdateOptions;
  readonly #endpoints: ReturnType<typeof readRegistriesConf>;
  /** Applications share each tag list. */
  readonly #since = performance.now();

  constructor(argo: ArgoCheckout, options: UpdateOptions) {
    this.#argo = argo;
    this.#options = options;
    this.#endpoints = options.registriesConfPath ? readRegistriesConf(options.registriesConfPath) : [];
  }

  async choose(application: FollowedApplication, followed: FollowedImage, current: readonly string[]) {
    const { mirrors, signal } = this.#options;
    const { endpoint, image } = resolveEndpoint(this.#endpoints, followed.image);
    const signedBy = this.#keyOf(application, followed);
    const login = await userLogin(image, this.#options);
    return chooseVersion(followed, {
      repository: new RegistryRepository(image, {
        ...login,
        ...repositoryOptionsOf(endpoint),
        mirrors,
        guard: UNGUARDED,
      }),
      order: endpoint?.order,
      since: this.#since,
      current,
      signedBy,
      signal,
      onExplained({ warnings }) {
        for (const warning of warnings) application.report(followed, 'warning', warning);
      },
    });
  }

  #keyOf({ app }: FollowedApplication, { cosignKey }: FollowedImage) {
    if (!cosignKey) return undefined;
    const secret = this.#argo.objects.find(
      ({ id, object }) =>
        isOfType(object, Secret) && id.namespace === app.namespace && id.name === cosignKey.secretName,
    )?.object;
    if (secret && !hasUnknownPart(secret)) return cosignPolicyOf(cosignKey, dataOf(secret));
    throw new Failure(
      'VerificationError',
      `its public key, in the Secret ${cosignKey.secretName}, is not in this checkout`,
      {
        fix: 'Commit that Secret unencrypted, since the key is public',
      },
    );
  }
}

export function chartFetcher(context: Pick<UpdateOptions, 'mirrors' | 'signal'>): ChartFetcher {
  const { mirrors, signal } = context;
  const repositoryAt = async (url: string) => {
    const isRegistry = url.startsWith('oci://') || !url.includes('://');
    const name = `${url.replace(/^oci:\/\/|\/+$/g, '')}/chart`;
    const { credentials } = isRegistry ? await userLogin(parseRepository(name), context) : {};
    const login =
      credentials && 'password' in credentials
        ? { username: Buffer.from(credentials.username), password: Buffer.from(credentials.password) }
        : undefined;
    return chartRepositoryAt(url, { guard: UNGUARDED, login }, { mirrors, signal });
  };
  return {
    repositoryAt,
    filesOf: async ({ repoURL, chart = '', targetRevision }) =>
      readChartSource(await repositoryAt(repoURL), { chart, targetRevision }, signal),
  };
}
