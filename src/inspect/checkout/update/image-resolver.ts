import type { ImagePolicy, ImageRef } from '../../../api/image-policy.ts';
import type { ImageRepository } from '../../../api/image-repository.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { parseRepository, splitImage } from '../../../clients/oci/name.ts';
import type { RegistryRepository } from '../../../clients/oci/repository.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { openRepositoryAsUser, type RegistryContext } from '../../../engine/credentials/registry.ts';
import type { PolicyClaim } from '../../../engine/images/fields/policy-claims.ts';
import { resolveImage } from '../../../engine/images/select/resolve-image.ts';
import { scanTags, type TagScan } from '../../../engine/images/select/scan-tags.ts';
import type { KnownPolicy } from '../walk/automations.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';

/** Scans registries as the user, and chooses as the controller does. */
export class LocalImageResolver {
  readonly #context: Pick<RegistryContext, 'mirrors' | 'signal'>;
  readonly #scans = new Map<string, Promise<{ repository: RegistryRepository; scan: TagScan }>>();

  constructor(context: Pick<RegistryContext, 'mirrors' | 'signal'>) {
    this.#context = context;
  }

  /** `claims` are the values that follow the policy. With no status to read, they give its previous image. */
  async choose(known: KnownPolicy, claims: readonly PolicyClaim[]): Promise<ImageRef> {
    const spec = known.policy?.spec;
    const source = known.repository?.spec;
    if (!spec) throw unusable('the ImagePolicy is invalid', 'Run "fairlead check" to see why');
    if (!source)
      throw unusable(
        'its ImageRepository is not in this checkout, or is invalid',
        'Declare it here, or run "fairlead check"',
      );
    if (hasUnknownValue([spec.policy, withoutGroups(spec.filterTags), source.image, source.exclusionList]))
      throw unusable(
        'it uses a variable whose value is not in this checkout',
        'Set the variable in spec.postBuild, or in a ConfigMap here',
      );
    const key = canonicalJson([source.image, source.exclusionList, source.insecure]);
    const { repository, scan } = await getOrInsert(this.#scans, key, () => this.#scan(source));
    const digestOf = (tag: string) => repository.digestOf(tag, this.#context.signal);
    const offer = { source, tags: scan.tags, digestOf };
    return (await resolveImage(spec, offer, currentOf(source.image, claims))).image;
  }

  async #scan(source: ImageRepository['spec']) {
    const image = parseRepository(source.image);
    const timeoutMs = parseDuration(source.timeout ?? '60s');
    const repository = await openRepositoryAsUser(image, source, this.#context, timeoutMs);
    return { repository, scan: await scanTags(repository, source, this.#context.signal, performance.now()) };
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
