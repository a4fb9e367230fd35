import type { ImagePolicy, ImageRef } from '../../../api/image-policy.ts';
import type { ImageRepository } from '../../../api/image-repository.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { parseRepository, splitImage } from '../../../clients/oci/name.ts';
import type { RegistryRepository } from '../../../clients/oci/repository.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { openRepositoryAsUser } from '../../../engine/credentials/registry.ts';
import type { PolicyClaim } from '../../../engine/images/fields/policy-claims.ts';
import { resolveImage } from '../../../engine/images/select/resolve-image.ts';
import { scanTags, type TagScan } from '../../../engine/images/select/scan-tags.ts';
import type { KnownPolicy } from '../walk/automations.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';

type RepositoryScanSpec = ImageRepository['spec'];

/** Scans registries as the user, and chooses as the controller does. */
export class LocalImageResolver {
  readonly #mirrors: Mirrors;
  readonly #signal: AbortSignal;
  readonly #scans = new Map<string, Promise<{ repository: RegistryRepository; scan: TagScan }>>();

  constructor(mirrors: Mirrors, signal: AbortSignal) {
    this.#mirrors = mirrors;
    this.#signal = signal;
  }

  /** `claims` are the values that follow the policy. With no status to read, they give its previous image. */
  async choose(
    { policy, repository: source }: KnownPolicy,
    claims: readonly PolicyClaim[],
  ): Promise<ImageRef> {
    if (!policy) throw unusable('the ImagePolicy is invalid', 'Run "fairlead check" to see why');
    if (!source)
      throw unusable(
        'its ImageRepository is not in this checkout, or is invalid',
        'Declare it here, or run "fairlead check"',
      );
    const [spec, sourceSpec] = [policy.resource.spec, source.resource.spec];
    if (
      hasUnknownValue([
        spec.policy,
        withoutGroups(spec.filterTags),
        sourceSpec.image,
        sourceSpec.exclusionList,
      ])
    ) {
      throw unusable(
        'it uses a variable whose value is not in this checkout',
        'Set the variable in spec.postBuild, or in a ConfigMap here',
      );
    }
    const { repository, scan } = await this.#scan(sourceSpec);
    const offer = {
      source: sourceSpec,
      tags: scan.tags,
      digestOf: (tag: string) => repository.digestOf(tag, this.#signal),
    };
    return (await resolveImage(spec, offer, currentOf(sourceSpec.image, claims))).image;
  }

  #scan(source: RepositoryScanSpec) {
    const key = canonicalJson([source.image, source.exclusionList, source.insecure]);
    const scanning =
      this.#scans.get(key) ??
      this.#open(source).then(async (repository) => ({
        repository,
        scan: await scanTags(repository, source, this.#signal, performance.now()),
      }));
    this.#scans.set(key, scanning);
    return scanning;
  }

  #open(source: RepositoryScanSpec): Promise<RegistryRepository> {
    const context = { mirrors: this.#mirrors, signal: this.#signal };
    return openRepositoryAsUser(
      parseRepository(source.image),
      source,
      context,
      parseDuration(source.timeout ?? '60s'),
    );
  }
}

/** Removes capture groups from `extract`, since they look like variables. `$${x}` is still unsubstituted. */
function withoutGroups({ pattern = '', extract = '' }: ImagePolicy['spec']['filterTags'] = {}): string[] {
  const isGroup = (name: string) => /^\d+$/.test(name) || pattern.includes(`<${name}>`);
  return [pattern, extract.replace(/(?<!\$)\$\{(\w+)\}/g, (whole, name) => (isGroup(name) ? '' : whole))];
}

function unusable(message: string, fix: string): Failure {
  return new Failure('DependencyNotReady', message, { fix });
}

function currentOf(name: string, claims: readonly PolicyClaim[]): ImageRef | undefined {
  const parts = claims.map(({ setter, policy, current }) => {
    const field = setter.slice(policy.length + 1);
    if (field === 'digest') return { digest: current };
    return field === 'name' ? {} : splitImage(field === 'tag' ? `${name}:${current}` : current);
  });
  const only = (field: 'tag' | 'digest') => {
    const values = new Set(parts.flatMap((part: { tag?: string; digest?: string }) => part[field] || []));
    return values.size === 1 ? [...values][0] : undefined;
  };
  const tag = only('tag');
  return tag === undefined ? undefined : { name, tag, digest: only('digest') };
}
